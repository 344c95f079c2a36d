// Pieces are seen to move. What a move did is found by comparing the pieces before and after it, so
// this knows no game.

/** @import { DrawnBoard } from "./drawn-board.js" */
/** @import { Cell } from "./picking.js" */

/**
 * @typedef {object} Change
 * @property {"slide" | "place" | "turn" | "fade"} kind
 * @property {Cell} cell Where the piece is now, or where one that fades was.
 * @property {Cell[]} [path] The way that it slides.
 * @property {string} [old] The look of the piece that fades, or that is turned over.
 */

const HOP_MS = 170;
const LONGEST_SLIDE_MS = 700;
const PLACE_MS = 120;
const TURN_MS = 320;
const FADE_MS = 350;

/**
 * What happened between two positions. A piece that has left one cell, and one that looks the same
 * on another, are taken to be the same piece.
 * @param {Map<Cell, string>} before The look of each piece.
 * @param {Map<Cell, string>} after
 * @param {Cell[]} path That of the move, if it is known.
 * @param {Map<Cell, {x: number, y: number}>} places
 * @returns {Change[]}
 */
export function changesBetween(before, after, path, places) {
  const hasChanged = (cell) => places.has(cell) && before.get(cell) !== after.get(cell);
  const departures = new Set([...before.keys()].filter(hasChanged));
  const arrivals = new Set([...after.keys()].filter(hasChanged));
  const changes = [];

  function slide(way) {
    changes.push({ kind: "slide", cell: way.at(-1), path: way });
    departures.delete(way[0]);
    arrivals.delete(way.at(-1));
  }

  if (path.length > 1 && before.has(path[0]) && after.has(path.at(-1))) slide(path);
  for (const cell of arrivals) {
    // Two pieces that take each other's looks have turned over, and have not traded places.
    const alike = [...departures].filter((start) => before.get(start) === after.get(cell));
    const starts = alike.filter((start) => !after.has(start) || !before.has(cell));
    if (starts.length > 0) slide([nearest(starts, cell, places), cell]);
  }
  for (const cell of arrivals) {
    if (departures.delete(cell)) changes.push({ kind: "turn", cell, old: before.get(cell) });
    else changes.push({ kind: "place", cell });
  }
  for (const cell of departures) changes.push({ kind: "fade", cell, old: before.get(cell) });
  return changes;
}

/** The same for a board of pits, which stay where they are whatever they hold. */
export function recountedPits(before, after) {
  const cells = [...after.keys()].filter((cell) => before.get(cell) !== after.get(cell));
  return cells.map((cell) => ({ kind: "place", cell }));
}

function nearest(cells, to, places) {
  const { x, y } = places.get(to);
  const distance = (cell) => Math.hypot(places.get(cell).x - x, places.get(cell).y - y);
  return cells.toSorted((one, other) => distance(one) - distance(other))[0];
}

/** The changes that are being shown. They carry on where they were when the board is drawn anew. */
export class Animations {
  /** @type {(Change & {began: number})[]} */
  #running = [];

  /**
   * Begin to show changes.
   * @param {DrawnBoard} board
   * @param {Change[]} changes
   */
  start(board, changes) {
    const began = performance.now();
    const started = changes.map((change) => ({ ...change, began }));
    this.#running.push(...started);
    for (const change of started) animate(board, change);
  }

  /** Carry on, on a board that has just been drawn, but for the cells that have changed again. */
  resume(board, changes) {
    const changed = new Set(changes.flatMap(({ cell, path }) => path ?? [cell]));
    const now = performance.now();
    this.#running = this.#running.filter(
      ({ cell, began }) => !changed.has(cell) && now - began < LONGEST_SLIDE_MS,
    );
    for (const change of this.#running) animate(board, change);
  }
}

/**
 * Show one change, unless the reader has asked for less motion.
 * @param {DrawnBoard} board
 */
function animate(board, { kind, cell, path = [cell], old, began }) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const places = path.map((each) => board.places.get(each));
  const piece = board.pieces.get(cell);
  // A later move may have taken the piece away, or even its cells.
  if (places.includes(undefined) || (!piece && kind !== "fade")) return;
  const place = places.at(-1);

  function run(element, keyframes, duration, easing = "ease-out") {
    const animation = element.animate(keyframes, { duration, easing });
    animation.currentTime = performance.now() - began;
    return animation;
  }

  function runOnOldPiece(keyframes, duration, easing) {
    const gone = board.newPiece(cell, old);
    board.moving.prepend(gone);
    gone.classList.add("gone");
    run(gone, keyframes, duration, easing).onfinish = () => gone.remove();
  }

  if (kind === "fade") {
    runOnOldPiece([{ opacity: 1 }, { opacity: 0 }], FADE_MS, "ease-in");
  } else if (kind === "slide") {
    board.moving.append(piece);
    const keyframes = places.map((each) => at(each));
    run(piece, keyframes, Math.min(HOP_MS * (places.length - 1), LONGEST_SLIDE_MS));
  } else if (kind === "turn") {
    const [flat, onEdge] = [at(place), at(place, "0, 1")];
    const shown = [flat, onEdge, onEdge].map((keyframe) => ({ ...keyframe, opacity: 1 }));
    runOnOldPiece(shown, TURN_MS, "linear");
    run(piece, [onEdge, onEdge, flat], TURN_MS, "linear");
  } else if (board.frame.drops) {
    run(piece, [at({ x: place.x, y: -30 }), at(place)], 110 + 0.3 * place.y, "ease-in");
  } else {
    run(piece, [at(place, 1.3), at(place)], PLACE_MS);
  }
}

function at({ x, y }, scale = 1) {
  return { transform: `translate(${x}px, ${y}px) scale(${scale})` };
}
