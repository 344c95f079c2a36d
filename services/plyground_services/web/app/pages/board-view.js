// The board on a game's page. It is played on by pointer or by keyboard. Of the board's shape it
// knows only what it is sent: where each cell is, and the outline that they share.
import { ARROWS, arrowSteps } from "./arrows.js";
import { LABEL_LAYER, NAME_LAYER, PIECE_LAYER } from "./board.js";
import { ask, html, svg } from "./dom.js";
import { badge, motion, nextCellMark, routeArrow, translation } from "./marks.js";
import {
  hintedCells,
  hintedPath,
  matchingMoves,
  nextCells,
  openCells,
  pathSoFar,
  pick,
} from "./picking.js";
import { showPicture } from "./picture.js";

/** @import { Frame, HintedMove } from "./state.js" */
/** @import { Cell, LegalMove } from "./picking.js" */

// Neighbouring cells are 100 units apart. A tap this far from a cell's centre still means it.
const REACH = 80;
const DOUBLE_CLICK_MS = 400;
const MOST_MARKED_MOVES = 60;
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export class BoardView {
  element = html("div", { class: "stage" });

  /** @type {{onMove: (move: string) => void, onPicked: (picked: Cell[]) => void}} */
  #listeners;
  /** @type {Frame | null} The position on show. */
  #frame = null;
  /** @type {Map<Cell, {cell: Cell, x: number, y: number, hasText: boolean}>} As they are drawn. */
  #places = new Map();
  /** @type {?ReturnType<typeof arrowSteps>} Where the arrow keys lead, once one is pressed. */
  #steps = null;
  /** Whether this visitor may move now. */
  #canMove = false;
  /** Whether the game is over. */
  #finished = false;
  /** The markup of the mover's plain piece. */
  #disc = "";
  /** @type {HintedMove[]} */
  #hint = [];
  /** @type {Cell[]} The cells that have been clicked towards a move. */
  #picked = [];
  /** @type {Cell | null} The cell that the keyboard is on. */
  #cursor = null;
  /** @type {{ply: number, began: number} | null} The move that was last animated, and when. */
  #animation = null;
  /** @type {Element | null} The picture that the server drew. */
  #picture = null;
  /** What has been picked, and what may be picked next. It lies under the labels and pieces. */
  #marks = svg("g", { class: "marks" });
  /** The piece of a move that is half made, where it is going. */
  #preview = svg("g", { class: "preview" });
  /** The way that a hint's best move goes. It lies under the names on the pieces. */
  #route = svg("g", { class: "route" });
  /** A hint's values. */
  #badges = svg("g", { class: "badges" });
  /** @type {Map<Cell, SVGElement>} The invisible button over each cell. */
  #buttons = new Map();

  constructor(listeners) {
    this.#listeners = listeners;
    this.element.addEventListener("click", (event) => this.#onClick(event));
    this.element.addEventListener("keydown", (event) => this.#onKey(event));
  }

  /**
   * Draw a position. With `animate`, its last move is seen to arrive.
   * @param {Frame} frame
   * @param {{turned: boolean, canMove: boolean, finished: boolean, disc: string,
   *   hint: ?HintedMove[], picked: Cell[], animate: boolean}} options
   */
  show(frame, { turned, canMove, finished, disc, hint, picked, animate }) {
    const hadFocus = this.element.contains(document.activeElement);
    const isTurned = turned && frame.turnedPicture !== null;
    this.#frame = frame;
    this.#canMove = canMove;
    this.#finished = finished;
    this.#disc = disc;
    this.#hint = hint ?? [];
    this.#steps = null;
    this.#places = new Map();
    for (const { cell, hasText, at, turnedAt } of frame.cells) {
      const [x, y] = isTurned ? turnedAt : at;
      this.#places.set(cell, { cell, x, y, hasText });
    }
    this.#picture = showPicture(this.element, isTurned ? frame.turnedPicture : frame.picture);
    const buttons = this.#drawButtons();
    if (frame.cells.length === 0) {
      // The board is only text, as it also is for as long as its diagram fails.
      this.#picture.tabIndex = 0;
      if (hadFocus) this.#picture.focus({ preventScroll: true });
      return;
    }

    this.#addLayers(buttons);
    this.showPicked(picked);
    if (animate || this.#animation?.ply === frame.ply) this.#animate(frame.ply, frame.last);
    if (hadFocus) this.#focusCursor();
  }

  /** Show the cells that have been clicked towards a move, and those that may come next. */
  showPicked(picked) {
    this.#picked = picked;
    const open = openCells(this.#playable, picked);
    this.#drawMarks(nextCells(this.#playable, picked));
    this.#drawPreview();
    this.#drawRoute();
    this.#drawBadges();
    for (const [cell, button] of this.#buttons) {
      const isOpen = open.has(this.#meantBy(cell, open));
      const words = [picked.includes(cell) && "chosen", isOpen && "can be chosen"];
      button.classList.toggle("live", isOpen);
      button.setAttribute("aria-description", words.filter(Boolean).join(", "));
    }
  }

  /** Make a move, and show it at once. The server's own picture replaces ours a moment later. */
  play(move) {
    const { path } = this.#frame.legal.find((each) => each.move === move);
    this.#canMove = false;
    this.#listeners.onPicked([]);
    if (path.length > 0 && !this.#frame.pits) this.#movePiece(path);
    this.#animation = null;
    this.#animate(this.#frame.ply + 1, path);
    this.#listeners.onMove(move);
  }

  // The pointer and the keyboard

  #onClick(event) {
    // A screen reader's click has no place of its own.
    const cell = event.detail > 0 ? this.#nearestTo(event) : null;
    const clicked = cell ?? event.target.dataset.pick;
    // The second half of a double click must not play the next move too.
    const sinceLastMove = this.#animation ? performance.now() - this.#animation.began : Infinity;
    if (event.detail > 1 && sinceLastMove < DOUBLE_CLICK_MS) return;
    if (clicked !== undefined) this.#pick(clicked);
    else if (this.#picked.length > 0) this.#listeners.onPicked([]);
  }

  #nearestTo({ clientX, clientY }) {
    if (this.#places.size === 0) return null;
    const toPicture = this.#picture.getScreenCTM().inverse();
    const point = new DOMPoint(clientX, clientY).matrixTransform(toPicture);
    let nearest = { cell: null, distance: REACH };
    for (const { cell, x, y } of this.#places.values()) {
      const distance = Math.hypot(x - point.x, y - point.y);
      if (distance < nearest.distance) nearest = { cell, distance };
    }
    return nearest.cell;
  }

  #onKey(event) {
    if (!("pick" in event.target.dataset) || event.altKey || event.metaKey) return;
    // In a finished game the arrows are left to the page, which steps through the moves.
    if (event.key in ARROWS && !this.#finished) {
      this.#steps ??= arrowSteps([...this.#places.values()]);
      const from = event.target.dataset.pick;
      this.#setCursor(this.#steps.get(from)[event.key] ?? from);
      this.#buttons.get(this.#cursor).focus();
    } else if (event.key === "Enter" || event.key === " ") {
      if (!event.repeat) this.#pick(event.target.dataset.pick);
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  async #pick(clicked) {
    const frame = this.#frame;
    this.#setCursor(clicked);
    const cell = this.#meantBy(clicked, nextCells(this.#playable, this.#picked));
    const { picked, chosen } = pick(this.#playable, this.#picked, cell);
    if (chosen.length === 1) {
      this.play(chosen[0].move);
      return;
    }
    this.#listeners.onPicked(picked);
    if (chosen.length === 0) return;

    const choices = chosen.map((each) => ({ label: each.name, value: each.move }));
    const move = await ask("Which move?", choices);
    // The game may have moved on while the question was open.
    if (move !== undefined && this.#canMove && this.#frame.ply === frame.ply) this.play(move);
    else this.#listeners.onPicked([]);
  }

  /** @returns {LegalMove[]} */
  get #playable() {
    return this.#canMove ? this.#frame.legal : [];
  }

  /** Where discs drop, any cell above or below the one that they land on stands for that one. */
  #meantBy(cell, next) {
    if (!this.#frame.drops || next.has(cell)) return cell;
    const { x } = this.#places.get(cell);
    return [...next].find((landing) => this.#places.get(landing).x === x) ?? cell;
  }

  #setCursor(cell) {
    this.#buttons.get(this.#cursor)?.setAttribute("tabindex", -1);
    this.#buttons.get(cell).setAttribute("tabindex", 0);
    this.#cursor = cell;
  }

  #focusCursor() {
    this.#buttons.get(this.#cursor).focus({ preventScroll: true });
  }

  // Drawing

  #addLayers(buttons) {
    const picture = this.#picture;
    const lowestFrom = (layer) => [...picture.children].find((each) => each.dataset.layer >= layer);
    picture.insertBefore(this.#marks, lowestFrom(LABEL_LAYER) ?? null);
    picture.insertBefore(this.#route, lowestFrom(NAME_LAYER) ?? null);
    picture.append(this.#preview, this.#badges);
    // The buttons say all that there is to say of each cell.
    for (const child of picture.children) child.ariaHidden = true;
    picture.append(buttons);
    picture.setAttribute("role", "group");

    if (!this.#buttons.has(this.#cursor)) {
      const starts = [...nextCells(this.#frame.legal, [])];
      this.#cursor = starts[Math.floor(starts.length / 2)] ?? this.#frame.cells[0].cell;
    }
    this.#setCursor(this.#cursor);
  }

  #drawButtons() {
    this.#buttons = new Map();
    for (const { cell, label } of this.#frame.cells) {
      const attributes = { role: "button", tabindex: -1, "aria-label": label, "data-pick": cell };
      this.#buttons.set(cell, this.#outlineOf(cell, attributes));
    }
    return svg("g", { class: "cells" }, [...this.#buttons.values()]);
  }

  #outlineOf(cell, attributes) {
    const transform = translation(this.#places.get(cell));
    return svg("path", { d: this.#frame.outline, transform, ...attributes });
  }

  #drawMarks(next) {
    const isBegun = this.#picked.length > 0;
    const marks = this.#picked.map((cell) => this.#outlineOf(cell, { class: "picked" }));
    // Where nearly every cell is open, marks would only hide the board.
    const choices = matchingMoves(this.#playable, []).length;
    const isCrowded = choices > MOST_MARKED_MOVES && next.size === choices;
    if (isBegun || !(isCrowded || next.size > 0.6 * this.#buttons.size)) {
      for (const cell of next) {
        const hasPiece = Boolean(this.#pieceOn(cell));
        marks.push(nextCellMark(this.#places.get(cell), { hasPiece, isBegun }));
      }
    }
    this.#marks.replaceChildren(...marks);
  }

  /** While a man to take or an arrow is still to be chosen, the piece is shown as having moved. */
  #drawPreview() {
    const path = pathSoFar(this.#playable, this.#picked);
    this.#picture.querySelector(".leaving")?.classList.remove("leaving");
    this.#preview.replaceChildren();
    if (path.length === 0 || this.#pieceOn(path.at(-1))) return;
    const piece = this.#pieceOn(path[0]);
    piece?.classList.add("leaving");
    this.#preview.innerHTML = piece?.innerHTML ?? this.#disc;
    this.#preview.setAttribute("transform", translation(this.#places.get(path.at(-1))));
  }

  #drawRoute() {
    const path = this.#frame.pits ? [] : hintedPath(this.#playable, this.#picked, this.#hint);
    const places = path.map((cell) => this.#places.get(cell));
    this.#route.replaceChildren(...(places.length > 1 ? routeArrow(places) : []));
  }

  #drawBadges() {
    const badges = [];
    for (const [cell, hinted] of hintedCells(this.#playable, this.#picked, this.#hint)) {
      const place = this.#places.get(cell);
      const isSmall = place.hasText || Boolean(this.#pieceOn(cell));
      badges.push(badge(place, hinted, { bestScore: this.#hint[0].score, isSmall }));
    }
    this.#badges.replaceChildren(...badges);
  }

  #pieceOn(cell) {
    const { x, y } = this.#places.get(cell);
    return this.#picture.querySelector(`[data-layer="${PIECE_LAYER}"][data-place="${x},${y}"]`);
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
    const place = this.#places.get(end);
    piece.setAttribute("transform", translation(place));
    piece.setAttribute("data-place", `${place.x},${place.y}`);
    this.#preview.before(piece);
  }

  /** Animate the piece that has just moved. One that has been redrawn carries on where it was. */
  #animate(ply, path) {
    if (this.#animation?.ply !== ply) this.#animation = { ply, began: performance.now() };
    if (path.length === 0 || this.#frame.pits || reducedMotion.matches) return;
    const piece = this.#pieceOn(path.at(-1));
    if (!piece) return;
    const places = path.map((cell) => this.#places.get(cell));
    const { keyframes, ...timing } = motion(places, this.#frame.drops);
    piece.animate(keyframes, timing).currentTime = performance.now() - this.#animation.began;
  }
}
