// What a mouse, a finger and the keyboard do on a board. It tells the board of cells, not of moves.
import { ARROWS, arrowSteps } from "./arrows.js";

/** @import { DrawnBoard } from "./drawn-board.js" */
/** @import { Cell } from "./picking.js" */

/**
 * @typedef {object} Listeners
 * @property {(cell: ?Cell) => void} onPick A click, a tap or a key; null if it was on no cell.
 * @property {() => boolean} takesArrows Whether the arrow keys move among the cells just now. If
 *   not, they are left to the page.
 * @property {(cell: Cell) => boolean} canLift Whether there is a piece to drag.
 * @property {(cell: Cell) => void} onLift
 * @property {() => void} onCarry The `pointer` has moved.
 * @property {(cell: ?Cell) => void} onDrop The cell is null if the drag came to nothing.
 */

// A press that strays by fewer pixels than this is a click.
const MOUSE_SLACK = 4;
const FINGER_SLACK = 8;

export class BoardInput {
  /** Whether a pointer has used the board since the keyboard did. */
  isUsedByPointer = false;
  /** @type {?PointerEvent} The latest word of the pointer that is dragging a piece. */
  pointer = null;

  /** @type {HTMLElement} */
  #stage;
  /** @type {Listeners} */
  #listeners;
  /** @type {?DrawnBoard} */
  #board = null;
  /** @type {?Cell} The cell that the keyboard is on. */
  #cursor = null;
  /** @type {?ReturnType<typeof arrowSteps>} Where the arrow keys lead, once one is pressed. */
  #steps = null;
  /** @type {?{cell: Cell, down: PointerEvent}} A press on a piece, which may become a drag. */
  #press = null;
  /** Whether the latest press has been acted on, so that the click which ends it means nothing. */
  #isPressSpent = false;

  constructor(stage, listeners) {
    this.#stage = stage;
    this.#listeners = listeners;
    stage.addEventListener("keydown", (event) => this.#onKey(event));
    // Tab goes down on the control that is left, so only its release is heard here.
    stage.addEventListener("keyup", ({ key }) => {
      if (["Tab", "Enter", " "].includes(key)) this.isUsedByPointer = false;
    });
    stage.addEventListener("click", (event) => this.#onClick(event));
    stage.addEventListener("pointerdown", (event) => this.#onDown(event));
    stage.addEventListener("pointermove", (event) => this.#onMove(event));
    stage.addEventListener("pointerup", (event) => this.#onUp(event));
    stage.addEventListener("lostpointercapture", (event) => this.#onLost(event));
    // A finger on a piece drags it, and one anywhere else scrolls the page. Not every browser heeds
    // `touch-action` inside a picture, so that cannot say this.
    const keepStill = (event) => this.#press && event.cancelable && event.preventDefault();
    stage.addEventListener("touchstart", keepStill, { passive: false });
  }

  /** Work on a board that has just been drawn. The keyboard starts on `cell` if it has no place. */
  attach(board, cell) {
    this.#board = board;
    this.#steps = null;
    if (board.buttons.size === 0) return;
    this.setCursor(board.buttons.has(this.#cursor) ? this.#cursor : cell);
  }

  setCursor(cell) {
    this.#board.buttons.get(this.#cursor)?.setAttribute("tabindex", -1);
    this.#board.buttons.get(cell).setAttribute("tabindex", 0);
    this.#cursor = cell;
  }

  focus() {
    const { buttons, picture } = this.#board;
    (buttons.get(this.#cursor) ?? picture).focus({ preventScroll: true });
  }

  /** Forget a press, and any drag that it has become. */
  letGo() {
    this.#press = null;
    this.pointer = null;
  }

  #onKey(event) {
    if (event.key === "Escape" && this.pointer) this.#drop(null);
    const from = event.target.dataset.pick;
    if (from === undefined || event.altKey || event.metaKey) return;
    if (event.key in ARROWS && this.#listeners.takesArrows()) {
      this.#steps ??= arrowSteps([...this.#board.places.values()]);
      this.setCursor(this.#steps.get(from)[event.key] ?? from);
      this.#board.buttons.get(this.#cursor).focus();
    } else if (event.key === "Enter" || event.key === " ") {
      if (!event.repeat) this.#listeners.onPick(from);
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  #onClick(event) {
    if (event.detail === 0) {
      // A screen reader's click has no place of its own.
      this.#listeners.onPick(event.target.dataset.pick ?? null);
    } else if (!this.#isPressSpent) {
      const cell = this.#board.cellAt(event);
      if (cell !== null) this.#moveFocus(cell);
      this.#listeners.onPick(cell);
    }
  }

  #onDown(event) {
    if (this.#press || !event.isPrimary || event.button !== 0) return;
    this.#isPressSpent = false;
    this.isUsedByPointer = true;
    const cell = this.#board?.cellAt(event) ?? null;
    if (cell === null) return;
    // The stage outlives the picture, so a press is followed to its end through any redrawing.
    this.#stage.setPointerCapture(event.pointerId);
    if (this.#listeners.canLift(cell)) this.#press = { cell, down: event };
  }

  #onMove(event) {
    if (!this.#isPressing(event)) return;
    const { cell, down } = this.#press;
    if (!this.pointer) {
      const distance = Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY);
      if (distance < (event.pointerType === "mouse" ? MOUSE_SLACK : FINGER_SLACK)) return;
      this.#isPressSpent = true;
      this.#moveFocus(cell); // so that Escape is heard
      this.#listeners.onLift(cell);
    }
    if (!this.#press) return; // the piece could no longer be lifted
    this.pointer = event;
    this.#listeners.onCarry();
  }

  #onUp(event) {
    if (!this.#isPressing(event)) return;
    if (this.pointer) {
      this.#drop(this.#board.cellAt(event));
      return;
    }
    const { cell } = this.#press;
    this.letGo();
    // A touch that may not scroll makes no click either.
    if (event.pointerType !== "mouse") {
      this.#isPressSpent = true;
      this.#listeners.onPick(cell);
    }
  }

  /** The browser has cancelled the pointer, or taken it for something else. */
  #onLost(event) {
    if (!this.#isPressing(event) || event.target !== this.#stage) return;
    if (this.pointer) this.#drop(null);
    else this.letGo();
  }

  #isPressing(event) {
    return event.pointerId === this.#press?.down.pointerId;
  }

  #drop(cell) {
    this.letGo();
    this.#listeners.onDrop(cell);
  }

  #moveFocus(cell) {
    this.setCursor(cell);
    this.#board.buttons.get(cell).focus({ preventScroll: true, focusVisible: false });
  }
}

/**
 * A double click does one thing: if the click that has just been made proves to be the first of
 * several, the rest are dropped, whatever has come to be under the pointer by then.
 */
export function ignoreRestOfDoubleClick() {
  // The same listener is added only once.
  addEventListener("click", dropRepeatedClick, { capture: true });
}

function dropRepeatedClick(event) {
  if (event.detail > 1) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    removeEventListener("click", dropRepeatedClick, { capture: true });
  }
}
