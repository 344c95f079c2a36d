// One frame, as it is drawn in the page: the server's picture, and the page's own marks on it. Of
// the board's shape it knows only where each cell is, and the outline that they share.
import { LABEL_LAYER, NAME_LAYER, PIECE_LAYER } from "./board.js";
import { svg } from "./dom.js";
import { translation } from "./marks.js";
import { showPicture } from "./picture.js";

/** @import { Frame } from "./state.js" */
/** @import { Place } from "./marks.js" */
/** @import { Cell } from "./picking.js" */

// Neighbouring cells are 100 units apart. A tap this far from a cell's centre still means it.
const REACH = 80;

export class DrawnBoard {
  /** @type {Frame} */
  frame;
  /** @type {Array[]} The shapes of the picture, which may be the turned one. */
  shapes;
  /** @type {Element} The picture: an `svg`, or a `pre` if the board is only text. */
  picture;
  /** @type {Map<Cell, Place & {cell: Cell}>} */
  places = new Map();
  /** @type {Map<Cell, SVGElement>} The invisible button over each cell. */
  buttons = new Map();
  /** @type {Map<Cell, SVGElement>} */
  pieces = new Map();

  /** What has been picked, and what may be picked next. It lies under the labels and pieces. */
  marks = svg("g", { class: "marks" });
  /** Pieces in motion, which pass over the others. */
  moving = svg("g", { class: "moving" });
  /** The way that a hint's best move goes. It lies under the names on the pieces. */
  route = svg("g", { class: "route" });
  /** The piece of a move that is half made: where it is going, or under the pointer. */
  preview = svg("g", { class: "preview" });
  /** A hint's values. */
  badges = svg("g", { class: "badges" });

  /** Fill `holder` with the frame, upside down if `isTurned`. */
  constructor(holder, frame, isTurned) {
    this.frame = frame;
    this.shapes = isTurned ? frame.turnedPicture : frame.picture;
    this.picture = showPicture(holder, this.shapes);
    if (frame.cells.length === 0) {
      // The board is only text, as it also is for as long as its diagram fails.
      this.picture.tabIndex = 0;
      return;
    }
    const pieces = this.picture.querySelectorAll(`[data-layer="${PIECE_LAYER}"]`);
    const piecesByPlace = new Map([...pieces].map((piece) => [piece.dataset.place, piece]));
    for (const { cell, label, hasText, at, turnedAt } of frame.cells) {
      const [x, y] = isTurned ? turnedAt : at;
      this.places.set(cell, { cell, x, y, hasText });
      const attributes = { role: "button", tabindex: -1, "aria-label": label, "data-pick": cell };
      this.buttons.set(cell, this.outlineOf(cell, attributes));
      const piece = piecesByPlace.get(`${x},${y}`);
      if (piece) this.pieces.set(cell, piece);
    }
    this.#addLayers();
  }

  /** A path round a cell. */
  outlineOf(cell, attributes) {
    const transform = translation(this.places.get(cell));
    return svg("path", { d: this.frame.outline, transform, ...attributes });
  }

  /** Where in the picture a pointer is. */
  pointOf({ clientX, clientY }) {
    return new DOMPoint(clientX, clientY).matrixTransform(this.picture.getScreenCTM().inverse());
  }

  /** The cell that a pointer is at, or else null. */
  cellAt(pointer) {
    if (this.places.size === 0) return null;
    const point = this.pointOf(pointer);
    let nearest = { cell: null, distance: REACH };
    for (const { cell, x, y } of this.places.values()) {
      const distance = Math.hypot(x - point.x, y - point.y);
      if (distance < nearest.distance) nearest = { cell, distance };
    }
    return nearest.cell;
  }

  /** @returns {Map<Cell, string>} The markup of each piece, by which pieces are told apart. */
  looks() {
    return new Map([...this.pieces].map(([cell, piece]) => [cell, piece.innerHTML]));
  }

  /** A piece on a cell, which is not yet in the picture. */
  newPiece(cell, markup) {
    const piece = svg("g", { transform: translation(this.places.get(cell)) });
    piece.innerHTML = markup;
    return piece;
  }

  /** Put a piece on a cell, in place of any that is there. */
  putPiece(cell, markup) {
    this.removePiece(cell);
    const piece = this.newPiece(cell, markup);
    piece.dataset.layer = PIECE_LAYER;
    this.pieces.set(cell, piece);
    this.moving.append(piece);
  }

  removePiece(cell) {
    this.pieces.get(cell)?.remove();
    this.pieces.delete(cell);
  }

  #addLayers() {
    const { picture } = this;
    const lowestFrom = (layer) => [...picture.children].find((each) => each.dataset.layer >= layer);
    picture.insertBefore(this.marks, lowestFrom(LABEL_LAYER) ?? null);
    picture.insertBefore(this.moving, lowestFrom(PIECE_LAYER + 1) ?? null);
    picture.insertBefore(this.route, lowestFrom(NAME_LAYER) ?? null);
    picture.append(this.badges, this.preview);
    // The buttons say all that there is to say of each cell.
    for (const child of picture.children) child.ariaHidden = true;
    picture.append(svg("g", { class: "cells" }, [...this.buttons.values()]));
    picture.setAttribute("role", "group");
  }
}
