// A board that can be played on. It turns the cells that are picked, or a piece that is dragged,
// into a move, and marks on the board how far that has got.
import { Animations, changesBetween, recountedPits } from "./animation.js";
import { BoardInput, ignoreRestOfDoubleClick } from "./board-input.js";
import { html } from "./dom.js";
import { DrawnBoard } from "./drawn-board.js";
import { badge, nextCellMark, routeArrow, translation } from "./marks.js";
import {
  hintedCells,
  hintedPath,
  lift,
  matchingMoves,
  nextCells,
  openCells,
  pathSoFar,
  pick,
} from "./picking.js";
import { askWhichMove } from "./which-move.js";

/** @import { Frame, HintedMove } from "./state.js" */
/** @import { Cell, LegalMove } from "./picking.js" */

const MOST_MARKED_MOVES = 60;

export class BoardView {
  element = html("div", { class: "stage" });

  /** @type {{onMove: (move: string) => void, onPicked: (picked: Cell[]) => void}} */
  #listeners;
  /** @type {?DrawnBoard} The position on show. */
  #board = null;
  /** Whether this visitor may move now. */
  #canMove = false;
  /** Whether the game is over. */
  #finished = false;
  /** Whether the arrow keys are left to the page once a pointer has used the board. */
  #stepsAfterPointer;
  /** Whether a move has been made on the picture, ahead of the server's next one. */
  #isAhead = false;
  /** The markup of the mover's plain piece. */
  #disc = "";
  /** @type {HintedMove[]} */
  #hint = [];
  /** @type {Cell[]} The cells that have been picked towards a move. */
  #picked = [];
  #animations = new Animations();
  #input = new BoardInput(this.element, {
    onPick: (cell) => this.#onPick(cell),
    takesArrows: () => this.#takesArrows(),
    canLift: (cell) => this.#lifted(cell) !== null,
    onLift: (cell) => this.#onLift(cell),
    onCarry: () => this.#drawPreview(),
    onDrop: (cell) => this.#onDrop(cell),
  });

  constructor(listeners, { stepsAfterPointer = false } = {}) {
    this.#listeners = listeners;
    this.#stepsAfterPointer = stepsAfterPointer;
  }

  /**
   * Draw a position. With `animate`, the pieces are seen to get there from the one on show.
   * @param {Frame} frame
   * @param {{turned: boolean, canMove: boolean, finished: boolean, disc: string,
   *   hint: ?HintedMove[], picked: Cell[], animate: boolean}} options
   */
  show(frame, { turned, canMove, finished, disc, hint, picked, animate }) {
    this.#canMove = canMove;
    this.#disc = disc;
    this.#hint = hint ?? [];
    this.#finished = finished;
    const isTurned = turned && frame.turnedPicture !== null;
    const shapes = isTurned ? frame.turnedPicture : frame.picture;
    // A move that was made ahead of the server stays on show, unless it is to be made again.
    const isRefused = this.#isAhead && (canMove || finished);
    if (shapes !== this.#board?.shapes || isRefused) this.#draw(frame, isTurned, animate);
    this.showPicked(picked);
  }

  /** Show the cells that have been picked towards a move, and those that may come next. */
  showPicked(picked) {
    const isHeld = this.#canMove && String(picked) === String(this.#picked);
    if (this.#input.pointer && !isHeld) this.#input.letGo();
    this.#picked = picked;
    const open = openCells(this.#playable, picked);
    this.#drawMarks();
    this.#drawPreview();
    this.#drawHint();
    for (const [cell, button] of this.#board.buttons) {
      const isOpen = open.has(this.#meantBy(cell, open));
      const words = [picked.includes(cell) && "chosen", isOpen && "can be chosen"];
      button.classList.toggle("live", isOpen);
      button.setAttribute("aria-description", words.filter(Boolean).join(", "));
    }
  }

  /** Make a move, and show it at once. The server's own picture replaces ours a moment later. */
  play(move) {
    this.#play(move, 0);
  }

  /** Bring the keyboard to the board. */
  focus() {
    this.#input.focus();
  }

  // Choosing a move

  /** @returns {LegalMove[]} */
  get #playable() {
    return this.#canMove ? this.#board.frame.legal : [];
  }

  /** Arrows that the board leaves alone step through the moves, as they do in a finished game. */
  #takesArrows() {
    if (this.#finished) return false;
    return !(this.#stepsAfterPointer && this.#input.isUsedByPointer);
  }

  #onPick(cell) {
    if (cell !== null) this.#pick(cell, { isDropped: false });
    else if (this.#picked.length > 0) this.#listeners.onPicked([]);
  }

  /** What is picked once the piece on a cell is lifted, or null if it cannot be. */
  #lifted(cell) {
    const { frame, pieces } = this.#board;
    const picked = frame.pits ? null : lift(this.#playable, this.#picked, cell);
    return picked && pieces.has(picked[0]) ? picked : null;
  }

  #onLift(cell) {
    const picked = this.#lifted(cell);
    if (picked) this.#listeners.onPicked(picked);
    else this.#input.letGo();
  }

  #onDrop(cell) {
    const picked = this.#picked;
    this.#drawPreview();
    // A piece that is put down where it was lifted has only been chosen.
    if (cell === picked.at(-1)) return;
    if (openCells(this.#playable, picked).has(cell)) this.#pick(cell, { isDropped: true });
    else if (picked.length === 1) this.#listeners.onPicked([]);
  }

  async #pick(clicked, { isDropped }) {
    const { ply } = this.#board.frame;
    const hadFocus = this.element.contains(document.activeElement);
    this.#input.setCursor(clicked);
    if (hadFocus) this.focus();
    const cell = this.#meantBy(clicked, nextCells(this.#playable, this.#picked));
    const { picked, chosen } = pick(this.#playable, this.#picked, cell);
    let move = chosen[0]?.move;
    if (chosen.length !== 1) {
      this.#listeners.onPicked(picked);
      if (chosen.length === 0) return;
      ignoreRestOfDoubleClick();
      move = await askWhichMove(this.#board, chosen, this.#hint);
      if (hadFocus) this.focus();
    }

    // The game may have moved on while a question was open.
    const legal = this.#playable.find((each) => each.move === move);
    if (!legal || this.#board.frame.ply !== ply) {
      this.#listeners.onPicked([]);
      return;
    }
    const reached = isDropped ? cell : pathSoFar(this.#playable, this.#picked).at(-1);
    this.#play(move, Math.max(0, legal.path.lastIndexOf(reached)));
  }

  /** Where discs drop, any cell above or below the one that they land on stands for that one. */
  #meantBy(cell, next) {
    const { frame, places } = this.#board;
    if (!frame.drops || next.has(cell)) return cell;
    return [...next].find((landing) => places.get(landing).x === places.get(cell).x) ?? cell;
  }

  /** The piece has already been seen to make the first `hops` of its path. */
  #play(move, hops) {
    const { path } = this.#board.frame.legal.find((each) => each.move === move);
    ignoreRestOfDoubleClick();
    this.#canMove = false;
    this.#listeners.onPicked([]);
    if (path.length > 0 && !this.#board.frame.pits) this.#movePiece(path, hops);
    this.#listeners.onMove(move);
  }

  // Drawing

  #draw(frame, isTurned, animate) {
    const hadFocus = this.element.contains(document.activeElement);
    const old = this.#board;
    const board = new DrawnBoard(this.element, frame, isTurned);
    const plies = frame.ply - (old?.frame.ply ?? frame.ply);
    const answersOurMove = this.#isAhead && plies === 1;
    this.#board = board;
    this.#isAhead = false;

    if (plies !== 0 || board.places.size === 0) this.#input.letGo();
    const starts = [...nextCells(frame.legal, [])];
    this.#input.attach(board, starts[Math.floor(starts.length / 2)] ?? frame.cells[0]?.cell);
    if (hadFocus) this.focus();
    if (!old) return;

    const path = plies > 0 && !answersOurMove ? frame.last : [];
    const compare = frame.pits ? recountedPits : changesBetween;
    const changes = compare(old.looks(), board.looks(), path, board.places);
    this.#animations.resume(board, changes);
    if (animate || answersOurMove) this.#animations.start(board, changes);
  }

  /** Put the mover's piece at the end of its path. Only the server knows what else a move does. */
  #movePiece(path, hops) {
    const board = this.#board;
    const before = board.looks();
    const [start, end] = [path[0], path.at(-1)];
    const changes = [];
    if (path.length === 1 && !before.has(end)) {
      board.putPiece(end, this.#disc);
      changes.push({ kind: "place", cell: end });
    } else if (path.length > 1 && before.has(start)) {
      board.removePiece(start);
      if (board.pieces.has(end)) changes.push({ kind: "fade", cell: end, old: before.get(end) });
      board.putPiece(end, before.get(start));
      if (hops < path.length - 1) {
        changes.push({ kind: "slide", cell: end, path: path.slice(hops) });
      }
    }
    this.#isAhead = true;
    this.#animations.start(board, changes);
  }

  #drawMarks() {
    const board = this.#board;
    const next = nextCells(this.#playable, this.#picked);
    const isBegun = this.#picked.length > 0;
    const marks = this.#picked.map((cell) => board.outlineOf(cell, { class: "picked" }));
    // Where nearly every cell is open, marks would only hide the board.
    const choices = matchingMoves(this.#playable, []).length;
    const isCrowded = choices > MOST_MARKED_MOVES && next.size === choices;
    if (isBegun || !(isCrowded || next.size > 0.6 * board.buttons.size)) {
      for (const cell of next) {
        const hasPiece = board.pieces.has(cell);
        marks.push(nextCellMark(board.places.get(cell), { hasPiece, isBegun }));
      }
    }
    board.marks.replaceChildren(...marks);
  }

  /** Until its move is complete, a piece is shown under the pointer, or as far as it has got. */
  #drawPreview() {
    const board = this.#board;
    const { pointer } = this.#input;
    const path = pointer ? this.#picked : pathSoFar(this.#playable, this.#picked);
    const end = path.at(-1);
    this.element.classList.toggle("dragging", pointer !== null);
    board.picture.querySelector(".leaving")?.classList.remove("leaving");
    board.picture.querySelector(".aimed")?.classList.remove("aimed");
    board.preview.replaceChildren();
    if (path.length === 0 || (!pointer && board.pieces.has(end))) return;

    const piece = board.pieces.get(path[0]);
    piece?.classList.add("leaving");
    let transform = translation(board.places.get(end));
    if (pointer) {
      board.buttons.get(board.cellAt(pointer))?.classList.add("aimed");
      transform = translation(board.pointOf(pointer));
      if (pointer.pointerType === "touch") transform += " scale(1.7)"; // or the finger hides it
    }
    board.preview.innerHTML = piece?.innerHTML ?? this.#disc;
    board.preview.setAttribute("transform", transform);
  }

  #drawHint() {
    const { frame, places, pieces, route, badges } = this.#board;
    const path = frame.pits ? [] : hintedPath(this.#playable, this.#picked, this.#hint);
    const stops = path.map((cell) => places.get(cell));
    route.replaceChildren(...(stops.length > 1 ? routeArrow(stops) : []));

    const values = hintedCells(this.#playable, this.#picked, this.#hint).map(([cell, hinted]) => {
      const place = places.get(cell);
      const isSmall = place.hasText || pieces.has(cell);
      return badge(place, hinted, { bestScore: this.#hint[0].score, isSmall });
    });
    badges.replaceChildren(...values);
  }
}
