// "Try your mistakes again": the position before each error of a finished game, to play better.
import { get, post, recall, seatIn } from "./api.js";
import { yourName } from "./choices.js";
import { button, fill, html, notice } from "./dom.js";
import { countText, errorsOf, noErrorsText, stageText } from "./practice.js";
import { ownSide } from "./state.js";
import { TrialBoard, fetchPosition } from "./trial-board.js";
import { counted, sentence } from "./words.js";

/** @import { Practice, Stage } from "./practice.js" */
/** @import { Game, ReviewedMove } from "./state.js" */
/** @import { Position } from "./trial-board.js" */

const TITLE = "Try your mistakes again";
const NOT_OVER = "A game is reviewed once it is over.";
const REVIEWING = "Reviewing the game. A long one takes a while…";
const OUTCOMES = { good: "found", shown: "shown" };

export async function mistakesPage(gameId, signal, place) {
  const { state: game, sides, owner } = await get(`/games/${gameId}`, seatIn(gameId));
  if (!game.finished) return { title: TITLE, content: notice("Not yet", NOT_OVER), isOwner: owner };
  // A guest who only watches is not the person who played.
  const hasPlayed = owner || sides.length > 0;
  const side = hasPlayed ? ownSide({ game, mySides: sides }, yourName(recall("choices"))) : null;
  place.practice ??= { side, outcomes: [] };
  const page = new MistakesPage(gameId, game, place.practice, signal);
  return { title: TITLE, content: page.content(), isOwner: owner };
}

class MistakesPage {
  #id;
  /** @type {Game} */
  #game;
  /** @type {Practice} */
  #practice;
  #leaving;
  /** @type {ReviewedMove[]} */
  #review = [];
  /** @type {?ReviewedMove} The error that is being tried again. */
  #error = null;
  /** @type {?Position} The position before it. */
  #before = null;
  /** @type {Stage} */
  #stage = "asked";
  /** Whatever the visitor does next aborts it, so that an answer that comes late is dropped. */
  #action = new AbortController();

  #board;
  #progress = html("p", { class: "soft" });
  #actions = html("div", { class: "buttons", tabindex: -1 });
  #links = html("div", { class: "buttons" });
  #flip;

  constructor(id, game, practice, leaving) {
    this.#id = id;
    this.#game = game;
    this.#practice = practice;
    this.#leaving = leaving;
    const near = practice.side ?? game.bottom ?? 0;
    this.#board = new TrialBoard(game, near, { onMove: (move) => this.#attempt(move) }, leaving);
    this.#flip = this.#board.flipButton();
    leaving.addEventListener("abort", () => this.#action.abort());
    this.#start();
  }

  content() {
    const board = this.#board;
    const parts = [this.#progress, board.status, this.#actions, board.typing, board.choices];
    return board.pageWith(TITLE, html("h1", {}, TITLE), parts, this.#links);
  }

  async #start() {
    this.#rest(REVIEWING);
    try {
      this.#review = await post(`/games/${this.#id}/review`);
      if (this.#practice.side === null) this.#askForSide();
      else await this.#showNext();
    } catch (error) {
      this.#rest(sentence(error.message), [mainButton("Try again", () => this.#start())]);
    }
  }

  #errorsOf(side) {
    return errorsOf(this.#review, side, this.#game.opening);
  }

  /** Begin an action, and return the signal that a later one has begun. */
  #act() {
    this.#action.abort();
    this.#action = new AbortController();
    if (this.#leaving.aborted) this.#action.abort();
    return this.#action.signal;
  }

  // Before the first error, and after the last

  /** Show the game's end, where there is nothing to play. */
  #rest(text, buttons = []) {
    const { frame, movers, result, winner } = this.#game;
    const position = { frame, side: movers.at(-1), result, winner, last: null };
    this.#board.show(position, text);
    this.#board.typing.hidden = true;
    delete this.#board.status.dataset.stage;
    fill(this.#progress, this.#game.title);
    fill(this.#actions, buttons);
    this.#drawLinks(frame.ply);
  }

  #askForSide() {
    if (this.#errorsOf(0).length + this.#errorsOf(1).length === 0) {
      this.#rest(noErrorsText(this.#review, "either side"));
      return;
    }
    const buttons = this.#game.sides.map(({ name }, side) => {
      const label = `${name}: ${counted(this.#errorsOf(side).length, "error")}`;
      return button(label, () => this.#begin(side), { name: side === 0 ? "main" : "other" });
    });
    this.#rest("Whose moves will you try again?", buttons);
  }

  #showSummary() {
    const { side, outcomes } = this.#practice;
    const { sides } = this.#game;
    const buttons = [outcomes.length > 0 && mainButton("Start again", () => this.#begin(side))];
    if (this.#errorsOf(1 - side).length > 0) {
      buttons.push(
        button(`Try the errors of ${sides[1 - side].name}`, () => this.#begin(1 - side)),
      );
    }
    const own = this.#review.filter((each) => each.side === side);
    const text = outcomes.length > 0 ? countText(outcomes) : noErrorsText(own, sides[side].name);
    this.#rest(text, buttons);
  }

  #begin(side) {
    this.#practice.side = side;
    this.#practice.outcomes = [];
    this.#board.near = side;
    return this.#showNext();
  }

  // One error

  async #showNext() {
    const signal = this.#act();
    const { side, outcomes } = this.#practice;
    const error = this.#errorsOf(side)[outcomes.length];
    if (!error) {
      this.#showSummary();
      return;
    }
    const before = await this.#fetchPosition(error);
    if (signal.aborted) return;
    this.#error = error;
    this.#before = before;
    const hadFocus = this.#actions.contains(document.activeElement);
    this.#show("asked", before);
    if (hadFocus) this.#board.focus(); // or else a second Enter would skip this one
  }

  #fetchPosition({ ply }, move = "") {
    return fetchPosition({ game: this.#id }, this.#game.played.slice(0, ply), move);
  }

  /** @param {Stage} stage */
  #show(stage, position) {
    const errors = this.#errorsOf(this.#practice.side);
    const text = stageText(stage, this.#error, position.last?.name);
    this.#stage = stage;
    this.#board.show(position, text, { canMove: stage === "asked" });
    this.#board.typing.hidden = stage in OUTCOMES;
    this.#board.status.dataset.stage = stage;
    fill(
      this.#progress,
      `${this.#game.title}: ${errors.indexOf(this.#error) + 1} of ${errors.length}`,
    );
    fill(this.#actions, this.#buttons());
    this.#drawLinks(this.#error.ply);
    const { typing } = this.#board;
    const mayTypeAnother = !typing.hidden && typing.contains(document.activeElement);
    if (!mayTypeAnother) this.#actions.querySelector(".primary")?.focus({ preventScroll: true });
  }

  /** There are always three, so that none moves under the pointer. */
  #buttons() {
    const stage = this.#stage;
    const isOver = stage in OUTCOMES;
    const isWrong = !isOver && stage !== "asked" && stage !== "judging";
    // The second half of a double click must not skip the next one.
    const goOn = (event) => event.detail < 2 && this.#goOn();
    return [
      button("Try again", () => this.#tryAgain(), {
        disabled: !isWrong,
        class: isWrong && "primary",
      }),
      button("Show the answer", () => this.#showAnswer(), { disabled: stage === "shown" }),
      button(isOver ? "Next" : "Skip", goOn, { name: "main", class: isOver && "primary" }),
    ];
  }

  #drawLinks(ply) {
    const link = (label, href) => html("a", { class: "button", href }, label);
    const links = [
      link("Analyse", `#/analysis/${this.#id}/${ply}`),
      link("The game", `#/game/${this.#id}`),
    ];
    fill(this.#links, this.#flip, links);
  }

  /** After a wrong try, a move may be typed at once, and counts from the position before it. */
  async #attempt(move) {
    const signal = this.#act();
    const after = await this.#fetchPosition(this.#error, move);
    if (signal.aborted) return;
    this.#show("judging", after);
    this.#judge(after, signal);
  }

  async #judge(after, signal) {
    const fields = { game: this.#id, ply: this.#error.ply, move: after.last.move };
    try {
      const { verdict } = await post("/analysis/attempt", fields, null, signal);
      if (!signal.aborted) this.#show(verdict, after);
    } catch (error) {
      if (signal.aborted) return;
      this.#show("asked", this.#before);
      throw error;
    }
  }

  #tryAgain() {
    this.#act();
    this.#show("asked", this.#before);
    this.#board.focus();
  }

  async #showAnswer() {
    const signal = this.#act();
    const after = await this.#fetchPosition(this.#error, this.#error.better);
    if (signal.aborted) return;
    // Whoever has found a good move may still see the review's, and keeps the credit.
    const isFound = this.#stage === "good";
    this.#show("shown", after);
    if (isFound) this.#stage = "good";
  }

  #goOn() {
    const { side, outcomes } = this.#practice;
    outcomes[this.#errorsOf(side).indexOf(this.#error)] = OUTCOMES[this.#stage] ?? "skipped";
    return this.#showNext();
  }
}

function mainButton(label, onclick) {
  return button(label, onclick, { name: "main", class: "primary" });
}
