// A board on which moves are only tried, with the parts of a game's page that go with it.
import { post } from "./api.js";
import { BoardView } from "./board-view.js";
import { announce, button, fill, html } from "./dom.js";
import * as panel from "./panel.js";
import { pickingText } from "./state.js";

/** @import { Frame, Game, HintedMove } from "./state.js" */
/** @import { NamedMove } from "./tree.js" */

/**
 * Whose board it is: that of a finished game, named as in "#/game/ID"; or the owner's, by its spec.
 * @typedef {{game: string} | {board: string}} Source
 */

/**
 * @typedef {object} Position
 * @property {Frame} frame
 * @property {number} side The side to move.
 * @property {string} result How the rules end the game here, in a sentence; or "".
 * @property {?number} winner
 * @property {?NamedMove} last The move that led to it.
 */

/**
 * The position after some moves, and after any further one, which may be written in any way.
 * @param {Source} source
 * @param {string[]} moves
 * @returns {Promise<Position>}
 */
export function fetchPosition(source, moves, move = "") {
  return post("/analysis/step", { ...source, moves, move });
}

export class TrialBoard {
  /** The side whose name is under the board. */
  near;
  status = html("p", { class: "status", role: "status" });
  /** Buttons for the moves that no click on the board makes. */
  choices = html("div", { class: "offered", tabindex: -1 });
  typing = panel.moveForm({
    send: (move) => this.#send(move),
    onTyped: (typed) => this.#setTyped(typed),
  });

  /** @type {Pick<Game, "sides" | "bottom">} */
  #game;
  #listeners;
  /** @type {{position: Position, text: string, canMove: boolean, hint: ?HintedMove[]}} */
  #shown;
  #picked = [];
  #typed = "";
  #isSending = false;
  #view = new BoardView(
    { onMove: (move) => this.#send(move), onPicked: (picked) => this.#setPicked(picked) },
    { stepsAfterPointer: true },
  );
  #nearBar = html("div", { class: "player" });
  #farBar = html("div", { class: "player" });

  /**
   * @param {{onMove: (move: string) => Promise, onFlip?: () => void}} listeners
   * @param {AbortSignal} leaving
   */
  constructor(game, near, listeners, leaving) {
    this.#game = game;
    this.near = near;
    this.#listeners = listeners;
    const onKey = (event) => event.key === "Escape" && this.#shown && this.#setPicked([]);
    addEventListener("keydown", onKey, { signal: leaving });
  }

  /** A whole page, with these children in the panel beside the board. */
  pageWith(label, ...children) {
    const table = [this.#farBar, this.#view.element, this.#nearBar];
    return html(
      "div",
      { class: "game trial" },
      html("section", { class: "table", "aria-label": "Board" }, table),
      html("section", { class: "panel", "aria-label": label }, children),
    );
  }

  flipButton() {
    return button("Flip", () => {
      this.near = 1 - this.near;
      this.#listeners.onFlip?.();
      this.#draw();
    });
  }

  /** Show a position, and the `text` that says how things stand there. */
  show(position, text, { canMove = true, hint = null } = {}) {
    const isNew = position !== this.#shown?.position;
    const animate = isNew && Math.abs(position.frame.ply - this.#shown?.position.frame.ply) === 1;
    if (isNew) this.#picked = [];
    this.#shown = { position, text, canMove: canMove && !position.result, hint };
    this.#draw(animate);
  }

  focus() {
    this.#view.focus();
  }

  bringIntoView() {
    this.#view.element.scrollIntoView({ block: "nearest" });
  }

  get #canMove() {
    return this.#shown.canMove && !this.#isSending;
  }

  #draw(animate = false) {
    const { position, hint } = this.#shown;
    const { sides, bottom } = this.#game;
    this.#view.show(position.frame, {
      turned: this.near !== (bottom ?? 0),
      canMove: this.#canMove,
      finished: Boolean(position.result),
      disc: sides[position.side].disc,
      hint,
      picked: this.#picked,
      animate,
    });
    fill(this.#nearBar, this.#playerBar(this.near));
    fill(this.#farBar, this.#playerBar(1 - this.near));
    this.#drawPrompts();
  }

  #playerBar(side) {
    const { position } = this.#shown;
    let badge = "";
    if (position.winner === side) badge = "won";
    else if (!position.result && position.side === side) badge = "to move";
    return panel.playerBar(this.#game.sides[side], { badge });
  }

  #drawPrompts() {
    const prompts = { frame: this.#shown.position.frame, picked: this.#picked, typed: this.#typed };
    const text = this.#picked.length > 0 ? pickingText(prompts) : this.#shown.text;
    announce(this.status, text);
    const play = (move) => {
      this.#view.play(move);
      this.typing.reset();
    };
    fill(this.choices, this.#canMove && panel.moveButtons(prompts, play));
  }

  #setPicked(picked) {
    this.#picked = picked;
    this.#view.showPicked(picked);
    this.#drawPrompts();
  }

  #setTyped(typed) {
    this.#typed = typed;
    this.#drawPrompts();
  }

  /** Whatever comes of a move, the board is drawn again, as it may have shown the move already. */
  async #send(move) {
    if (this.#isSending) return;
    this.#isSending = true;
    try {
      await this.#listeners.onMove(move);
    } finally {
      this.#isSending = false;
      this.#draw();
    }
  }
}
