// The board on a game's page. It is played on by pointer or by keyboard.
import { drawShapes, PIECE_LAYER } from "./board.js";
import { ask, html, svg } from "./dom.js";
import {
  chosenMoves,
  coordinates,
  landingCell,
  matchingMoves,
  nextCells,
  pick,
} from "./picking.js";

/** @import { Frame, HintedMove } from "./state.js" */
/** @import { Cell, LegalMove } from "./picking.js" */

// A cell is 100 units wide, and its shapes are drawn around its middle.
const CELL = 100;
const CELL_SQUARE = { x: -CELL / 2, y: -CELL / 2, width: CELL, height: CELL };
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const DOUBLE_CLICK_MS = 400;
const BAD_MOVE_COST = 0.3; // a hinted move that scores this much less than the best is shown in red
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class BoardView {
  element = html("div", { class: "stage" });

  /** @type {(move: string) => void} Called with each move that is made here. */
  #onMove;
  /** @type {Frame | null} The position on show. */
  #frame = null;
  /** Whether the board is upside down. */
  #turned = false;
  /** Whether this visitor may move now. */
  #canMove = false;
  /** Whether the game is over. */
  #finished = false;
  /** The markup of the mover's plain piece. */
  #disc = "";
  /** @type {Cell[]} The cells that have been clicked towards a move. */
  #picked = [];
  /** @type {Cell | null} The cell that the keyboard is on. */
  #cursor = null;
  /** @type {{ply: number, began: number} | null} The move that was last animated, and when. */
  #animation = null;
  /** @type {Element | null} The picture that the server drew. */
  #picture = null;
  /** The layer that shows what has been picked, and what may be picked next. */
  #marks = svg("g", { class: "marks", "aria-hidden": "true" });
  /** @type {Map<Cell, SVGElement>} The invisible button over each cell. */
  #buttons = new Map();

  constructor(onMove) {
    this.#onMove = onMove;
    this.element.addEventListener("click", (event) => this.#onClick(event));
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /**
   * Draw a position. With `animate`, its last move is seen to arrive.
   * @param {Frame} frame
   * @param {{turned: boolean, canMove: boolean, finished: boolean, disc: string,
   *   hint: ?HintedMove[], animate: boolean}} options
   */
  show(frame, { turned, canMove, finished, disc, hint, animate }) {
    const hadFocus = this.element.contains(document.activeElement);
    if (frame.ply !== this.#frame?.ply || !canMove) this.#picked = [];
    this.#frame = frame;
    this.#turned = turned && frame.turnedPicture !== null;
    this.#canMove = canMove;
    this.#finished = finished;
    this.#disc = disc;
    this.#picture = drawShapes(this.element, this.#turned ? frame.turnedPicture : frame.picture);
    if (frame.cells.length === 0) return; // a board with no diagram is only text

    this.#picture.setAttribute("role", "group");
    this.#picture.append(this.#marks, this.#drawBadges(hint ?? []), this.#drawButtons());
    this.#drawMarks();
    if (animate || this.#animation?.ply === frame.ply) this.#animate(frame.ply, frame.last);
    if (hadFocus) this.#focusCursor();
  }

  /** Make a move, and show it at once. The server's own picture replaces ours a moment later. */
  play(move) {
    const path = this.#pathOf(move);
    this.#canMove = false;
    if (path.length > 0 && !this.#frame.pits) this.#movePiece(path);
    if (this.#frame.cells.length > 0) {
      this.#drawMarks();
      this.#animation = null;
      this.#animate(this.#frame.ply + 1, path);
    }
    this.#onMove(move);
  }

  #onClick(event) {
    const cell = event.target.dataset.pick;
    // The second half of a double click must not play the next move too.
    const sinceLastMove = this.#animation ? performance.now() - this.#animation.began : Infinity;
    const isRepeat = event.detail > 1 && sinceLastMove < DOUBLE_CLICK_MS;
    if (cell && !isRepeat) this.#pick(cell);
  }

  #onKey(event) {
    if (!event.target.dataset.pick || event.altKey || event.metaKey) return;
    // In a finished game the arrows are left to the page, which steps through the moves.
    if (event.key in ARROWS && !this.#finished) {
      this.#stepCursor(...ARROWS[event.key]);
    } else if (event.key === "Enter" || event.key === " ") {
      if (!event.repeat) this.#pick(this.#cursor);
    } else if (event.key === "Escape") {
      this.#picked = [];
      this.#drawMarks();
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  async #pick(clicked) {
    const frame = this.#frame;
    this.#setCursor(clicked);
    this.#picked = pick(this.#playable, this.#picked, this.#meantBy(clicked));
    this.#drawMarks();
    const chosen = chosenMoves(this.#playable, this.#picked, frame);
    if (chosen.length === 0) return;

    let move = chosen[0].move;
    if (chosen.length > 1) {
      const choices = chosen.map((each) => ({ label: each.name, value: each.move }));
      move = await ask("Which move?", choices);
    }
    this.#picked = [];
    // The game may have moved on while the question was open.
    if (move && this.#canMove && this.#frame.ply === frame.ply) this.play(move);
    else this.#drawMarks();
  }

  /** @returns {LegalMove[]} */
  get #playable() {
    return this.#canMove ? this.#frame.legal : [];
  }

  #pathOf(move) {
    return this.#frame.legal.find((each) => each.move === move)?.path ?? [];
  }

  /** Where discs drop, any cell of a column stands for the one that they land on. */
  #meantBy(cell) {
    return this.#frame.drops ? landingCell(this.#frame.legal, cell) : cell;
  }

  #stepCursor(down, right) {
    const direction = this.#turned ? -1 : 1;
    const [row, column] = coordinates(this.#cursor);
    const next = `${row + direction * down},${column + direction * right}`;
    if (this.#buttons.has(next)) this.#setCursor(next);
    this.#focusCursor();
  }

  #setCursor(cell) {
    this.#buttons.get(this.#cursor)?.setAttribute("tabindex", -1);
    this.#buttons.get(cell).setAttribute("tabindex", 0);
    this.#cursor = cell;
  }

  #focusCursor() {
    this.#buttons.get(this.#cursor).focus({ preventScroll: true });
  }

  /** The row and the column in which a cell is drawn. */
  #placeOf(cell) {
    const [row, column] = coordinates(cell);
    if (!this.#turned) return [row, column];
    return [this.#frame.rows - 1 - row, this.#frame.columns - 1 - column];
  }

  #transformTo(cell) {
    const [row, column] = this.#placeOf(cell);
    return `translate(${CELL * column} ${CELL * row})`;
  }

  #pieceOn(cell) {
    const place = this.#placeOf(cell).map((at) => CELL * at).reverse().join(",");
    return this.#picture.querySelector(`[data-layer="${PIECE_LAYER}"][data-place="${place}"]`);
  }

  #drawButtons() {
    const { cells, legal } = this.#frame;
    this.#buttons = new Map();
    for (const { cell, label } of cells) {
      const button = svg("rect", {
        ...CELL_SQUARE,
        transform: this.#transformTo(cell),
        role: "button",
        tabindex: -1,
        "aria-label": label,
        "data-pick": cell,
      });
      this.#buttons.set(cell, button);
    }
    if (!this.#buttons.has(this.#cursor)) {
      const middleMove = legal[Math.floor(legal.length / 2)];
      this.#cursor = middleMove?.path[0] ?? cells[0].cell;
    }
    this.#setCursor(this.#cursor);
    return svg("g", { class: "cells" }, [...this.#buttons.values()]);
  }

  #drawMarks() {
    const picked = this.#picked;
    const next = nextCells(this.#playable, picked);
    const marks = picked.map((cell) =>
      svg("rect", { ...CELL_SQUARE, class: "picked", transform: this.#transformTo(cell) }),
    );
    // Where nearly every cell is open, marks would only hide the board.
    const choices = matchingMoves(this.#playable, picked).length;
    const isWideOpen = next.size > 0.6 * this.#buttons.size || choices > 60;
    if (picked.length > 0 || !isWideOpen) {
      for (const cell of next) marks.push(this.#nextCellMark(cell));
    }
    this.#marks.replaceChildren(...marks);

    for (const [cell, button] of this.#buttons) {
      const isNext = next.has(this.#meantBy(cell));
      let description = "";
      if (isNext) description = "can be chosen";
      else if (picked.includes(cell)) description = "chosen";
      button.classList.toggle("live", isNext);
      button.setAttribute("aria-description", description);
    }
  }

  /** A dot on an empty cell, or a ring around a piece. */
  #nextCellMark(cell) {
    const transform = this.#transformTo(cell);
    if (!this.#pieceOn(cell)) return svg("circle", { class: "open", r: 13, transform });
    const kind = this.#picked.length > 0 ? "capture" : "movable";
    return svg("circle", { class: kind, r: 44, transform });
  }

  /** A hint's values, on the cells that moves end on. Where two end on one, the better shows. */
  #drawBadges(hint) {
    const badges = new Map();
    for (const hinted of hint) {
      const path = this.#pathOf(hinted.move);
      const cell = this.#frame.pits ? path[0] : path.at(-1);
      if (cell && !badges.has(cell)) badges.set(cell, this.#badge(cell, hinted, hint[0].score));
    }
    return svg("g", { class: "badges", "aria-hidden": "true" }, [...badges.values()]);
  }

  #badge(cell, { worth, score, best }, bestScore) {
    let quality = "";
    if (best) quality = "best";
    else if (score < bestScore - BAD_MOVE_COST) quality = "bad";
    let transform = this.#transformTo(cell);
    if (this.#pieceOn(cell)) transform += " translate(0 35) scale(.65)";
    return svg(
      "g",
      { class: quality, transform },
      svg("rect", { x: -38, y: -23, width: 76, height: 46, rx: 12 }),
      svg("text", { y: 11 }, worth),
    );
  }

  /** Put the mover's piece at the end of its path, in place of any that it captures there. */
  #movePiece(path) {
    const start = path[0];
    const end = path.at(-1);
    let piece = this.#pieceOn(start);
    if (path.length === 1) {
      if (piece) return; // only the server knows what a move does to a piece that stays put
      piece = svg("g", { "data-layer": PIECE_LAYER });
      piece.innerHTML = this.#disc;
    }
    if (end !== start) this.#pieceOn(end)?.remove();
    if (!piece) return;
    piece.setAttribute("transform", this.#transformTo(end));
    piece.setAttribute("data-place", this.#placeOf(end).map((at) => CELL * at).reverse().join(","));
    this.#marks.before(piece);
  }

  /** Animate the piece that has just moved. One that has been redrawn carries on where it was. */
  #animate(ply, path) {
    if (this.#animation?.ply !== ply) this.#animation = { ply, began: performance.now() };
    if (path.length === 0 || this.#frame.pits || reducedMotion.matches) return;
    const piece = this.#pieceOn(path.at(-1));
    if (!piece) return;
    const places = path.map((cell) => this.#placeOf(cell));
    const { keyframes, ...timing } = motion(places, this.#frame.drops);
    piece.animate(keyframes, timing).currentTime = performance.now() - this.#animation.began;
  }
}

/** How a piece arrives: it slides along its path, drops down its column, or is set down. */
function motion(places, drops) {
  const at = (row, column, scale = 1) => ({
    transform: `translate(${CELL * column}px, ${CELL * row}px) scale(${scale})`,
  });
  if (places.length > 1) {
    const keyframes = places.map(([row, column]) => at(row, column));
    return { keyframes, duration: 150 * (places.length - 1), easing: "ease-out" };
  }
  const [row, column] = places[0];
  if (drops) {
    const keyframes = [at(-0.3, column), at(row, column)];
    return { keyframes, duration: 110 + 30 * row, easing: "ease-in" };
  }
  return { keyframes: [at(row, column, 1.3), at(row, column)], duration: 120, easing: "ease-out" };
}
