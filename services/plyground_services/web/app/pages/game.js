// A game's page. The server holds the game: this shows its latest state, and sends it requests.
import { enterGame, follow, get, post, recall, seatIn, startGame } from "./api.js";
import { BoardView } from "./board-view.js";
import { middleLevel, yourName } from "./choices.js";
import { tickingClocks } from "./clock.js";
import { answerButtons, buttonsAfterGame, buttonsInGame } from "./controls.js";
import { announce, button, confirmed, fill, html, note, paragraphs, toast } from "./dom.js";
import { fillMoveList } from "./move-list.js";
import * as panel from "./panel.js";
import { errorSummary, reviewView } from "./review.js";
import {
  canMove,
  initialState,
  isLookingBack,
  isWaitingForSearch,
  playOnFrom,
  proposalText,
  receive,
  sameMoves,
  sideToMove,
  statusText,
} from "./state.js";
import { stepButtons, stepByKeys } from "./stepping.js";
import { sentence } from "./words.js";

const SLOW_SEARCH_MS = 4000;
const SLOW_SEARCH = "Still searching. A review, or a game's first search, can take a while.";
const REVIEW_RETRY_MS = 4000;

/** `id` is the token of the link for watching a game, or its number in the list of games. */
export async function gamePage(id, signal) {
  const opened = await get(`/games/${id}`, seatIn(id));
  if (signal.aborted) return null;
  const page = new GamePage(id, initialState(opened), signal);
  return { title: opened.state.title, content: page.content(), isOwner: opened.owner };
}

class GamePage {
  #id;
  /** @type {import("./state.js").State} */
  #state;
  /** @type {AbortSignal} It is aborted when the visitor leaves the page. */
  #leaving;
  /** It is aborted to stop following the game. */
  #following = new AbortController();
  /** @type {?{name: string, timer: number}} The search that is being waited for. */
  #wait = null;
  /** @type {Element[]} By side. */
  #clocks;

  #board = new BoardView({
    onMove: (move) => this.#send("move", { move }),
    onPicked: (picked) => this.#setPicked(picked),
  });
  /** The elements that `#draw` fills. */
  #parts = {
    far: html("div", { class: "player" }),
    near: html("div", { class: "player" }),
    status: html("p", { class: "status", role: "status" }),
    slow: html("div"),
    invitation: html("div"),
    proposal: html("p", { class: "proposal", role: "status" }),
    answers: html("div", { class: "buttons", tabindex: -1 }),
    choices: html("div", { class: "offered", tabindex: -1 }),
    actions: html("div", { class: "buttons actions", tabindex: -1 }),
    review: html("div", { class: "review" }),
    errors: html("div", { class: "errors" }),
    moves: html("ol", { class: "moves", "aria-label": "Moves" }),
    typing: panel.moveForm({
      send: (move) => this.#sendTyped(move),
      onTyped: (typed) => this.#setTyped(typed),
    }),
  };
  /** What the buttons of controls.js do. */
  #does = {
    hint: () => this.#askForHint(),
    hideHint: () => this.#hideHint(),
    undo: () => this.#send("undo"),
    propose: (kind) => this.#propose(kind),
    answer: (kind, accept) => this.#answer(kind, accept),
    resign: () => this.#resign(),
    flip: () => this.#flip(),
    reopen: () => this.#reopen(),
    playOn: () => this.#playOn(),
    goToRematch: () => this.#goToRematch(),
  };

  constructor(id, state, leaving) {
    this.#id = id;
    this.#state = state;
    this.#leaving = leaving;
    this.#clocks = tickingClocks(state, leaving);
    leaving.addEventListener("abort", () => this.#following.abort());
    const onKey = (event) => event.key === "Escape" && this.#setPicked([]);
    addEventListener("keydown", onKey, { signal: leaving });
    stepByKeys((plies) => this.#step(plies), leaving);
    // Once it is over, a friend may still offer a rematch.
    if (!state.game.finished || (state.game.withFriend && state.mySides.length > 0)) {
      follow(id, this.#following.signal, {
        onGame: (game) => this.#receive(game, { pushed: true }),
        onConnected: (connected) => this.#onConnected(connected),
      });
    }
    this.#draw();
    this.#askForReview();
  }

  content() {
    const parts = this.#parts;
    const { title, help } = this.#state.game;
    // What comes and goes is last, so that no button moves from under the pointer.
    const beside = [
      html("h1", {}, title),
      [parts.moves, stepButtons((plies) => this.#step(plies))],
      [parts.status, parts.invitation, parts.review, parts.actions],
      html("div", { class: "asking" }, parts.proposal, parts.answers),
      [parts.choices, parts.typing, parts.slow, parts.errors],
      help && panel.folded("Rules", paragraphs(help)),
    ];
    const isFromTheList = /^\d+$/.test(this.#id);
    if (!isFromTheList) {
      const link = panel.linkBox(this.#state, "Link for watching", `game/${this.#id}`);
      beside.push(panel.folded("Let others watch", link));
    }
    return html(
      "div",
      { class: "game" },
      html(
        "section",
        { class: "table", "aria-label": "Board" },
        parts.far,
        this.#board.element,
        parts.near,
      ),
      html("section", { class: "panel", "aria-label": "Game" }, beside),
    );
  }

  // Drawing

  #draw({ animate = false } = {}) {
    const state = this.#state;
    const parts = this.#parts;
    const { game } = state;
    const goTo = (ply) => this.#goTo(ply);
    if (!canMove(state)) state.picked = [];
    this.#board.show(state.frame, {
      turned: state.turned,
      canMove: canMove(state),
      finished: game.finished,
      disc: game.sides[sideToMove(game)].disc,
      hint: canMove(state) ? state.hint : null,
      picked: state.picked,
      animate,
    });
    fill(parts.near, this.#playerBar(state.near));
    fill(parts.far, this.#playerBar(1 - state.near));
    this.#drawPrompts();
    fill(parts.invitation, panel.invitation(state));
    const actions = game.finished
      ? buttonsAfterGame(state, this.#id, myName(), this.#does)
      : buttonsInGame(state, this.#does);
    fill(parts.actions, actions);
    announce(parts.proposal, proposalText(state));
    fill(parts.answers, answerButtons(state, this.#does));
    fill(parts.errors, errorSummary(state));
    fill(parts.review, reviewView(state, goTo));
    fillMoveList(parts.moves, state, goTo);
    const wasTyping = parts.typing.contains(document.activeElement);
    parts.typing.hidden = game.finished || state.mySides.length === 0;
    if (wasTyping && parts.typing.hidden) parts.actions.focus({ preventScroll: true });
    this.#explainLongWait();
  }

  /** The status and the moves' buttons, which also follow what is picked and typed. */
  #drawPrompts() {
    const state = this.#state;
    const { status, choices, typing } = this.#parts;
    announce(status, statusText(state));
    const play = (move) => {
      this.#board.play(move);
      typing.reset();
      if (state.frame.cells.length > 0) this.#board.focus();
    };
    let buttons = canMove(state) && panel.moveButtons(state, play);
    if (isLookingBack(state)) {
      buttons = button("Back to the game", () => this.#step(Infinity), { class: "primary" });
    }
    fill(choices, buttons);
  }

  #playerBar(side) {
    const { game, mySides } = this.#state;
    let badge = "";
    if (game.winner === side) badge = "won";
    else if (!game.finished && sideToMove(game) === side) badge = "to move";
    const isYou = mySides.length === 1 && mySides[0] === side;
    return panel.playerBar(game.sides[side], { isYou, badge, clock: this.#clocks[side] });
  }

  /** Each search that is waited for starts a timer of its own, which shows a word on why. */
  #explainLongWait() {
    const state = this.#state;
    const name = isWaitingForSearch(state) ? `${state.game.revision} ${state.awaitsHint}` : null;
    if (name === this.#wait?.name) return;
    clearTimeout(this.#wait?.timer);
    this.#wait = null;
    fill(this.#parts.slow);
    if (name === null) return;
    const timer = setTimeout(() => fill(this.#parts.slow, note(SLOW_SEARCH)), SLOW_SEARCH_MS);
    this.#wait = { name, timer };
  }

  // Keeping up with the server

  #get(path) {
    return get(`/games/${this.#id}${path}`, seatIn(this.#id));
  }

  #post(path, fields) {
    return post(`/games/${this.#id}${path}`, fields, seatIn(this.#id));
  }

  #receive(game, options) {
    const state = this.#state;
    const before = state.game;
    if (!receive(state, game, options)) return;
    this.#draw({ animate: state.frame === game.frame && !sameMoves(game, before) });
    this.#askForReview();
    // The change may be that the friend has joined.
    if (state.invite && game.revision > before.revision) this.#reopen();
    const isAgreed = game.withFriend && game.hasRematch && !before.hasRematch;
    if (isAgreed && state.mySides.length > 0) this.#goToRematch();
  }

  /** Opening a game also wakes its bot, as after a restart of the server. */
  async #reopen() {
    const opened = await this.#get("");
    const state = this.#state;
    state.mySides = opened.sides;
    state.invite = opened.invite;
    state.isOwner = opened.owner;
    state.address = opened.address;
    state.problem = "";
    if (opened.state.revision > state.game.revision) this.#receive(opened.state);
    else this.#draw();
  }

  async #onConnected(connected) {
    this.#state.connected = connected;
    this.#draw();
    try {
      await this.#reopen();
    } catch (error) {
      if (error.code === "offline") return;
      if (error.code === "not_found") this.#following.abort();
      this.#state.problem = sentence(error.message);
      this.#draw();
    }
  }

  // What the visitor does

  #setPicked(picked) {
    this.#state.picked = picked;
    this.#board.showPicked(picked);
    this.#drawPrompts();
  }

  #setTyped(typed) {
    this.#state.typed = typed;
    this.#drawPrompts();
  }

  /** Each request names the revision that it is for, so the server acts on it at most once. */
  async #send(action, fields = {}) {
    const state = this.#state;
    if (state.isSending) return;
    const before = state.game;
    const attempt = async () => {
      this.#receive(await this.#post(`/${action}`, { revision: state.game.revision, ...fields }));
    };
    state.isSending = true;
    try {
      await attempt();
    } catch (error) {
      if (error.code !== "aborted") throw error;
      await this.#reopen();
      // A server that has been started again knows only its latest revision of the position.
      if (sameMoves(state.game, before) && !state.game.finished) await attempt();
      else if (state.game.finished) toast(`the game is over, so your ${action} was not made`);
      else toast(`the game went on elsewhere, so your ${action} was not made`);
    } finally {
      state.isSending = false;
      this.#draw();
    }
  }

  async #askForHint() {
    const state = this.#state;
    const before = state.game;
    state.awaitsHint = true;
    this.#draw();
    try {
      const answer = await this.#post("/hint", { revision: before.revision });
      this.#receive(answer.state);
      if (sameMoves(state.game, before) && !state.game.finished) state.hint = answer.hint;
    } catch (error) {
      if (error.code !== "aborted") throw error;
    } finally {
      state.awaitsHint = false;
      this.#draw();
    }
  }

  async #askForReview() {
    const state = this.#state;
    const isDue = state.game.finished && state.game.moves.length > 0;
    if (!isDue || state.review || state.awaitsReview || this.#leaving.aborted) return;
    state.awaitsReview = true;
    this.#draw();
    try {
      state.review = await this.#post("/review");
    } catch (error) {
      state.reviewProblem = sentence(error.message);
      if (error.mayPass) {
        setTimeout(() => this.#askForReview(), REVIEW_RETRY_MS);
      }
    }
    state.awaitsReview = false;
    this.#draw();
    if (state.review) await this.#showPly(state.wantedPly ?? state.frame.ply);
  }

  async #resign() {
    let question = "Resign this game?";
    if (this.#state.invite) question = "Nobody has joined, so the game will be withdrawn. Resign?";
    if (!(await confirmed(question, "Resign"))) return;
    const answer = await this.#post("/resign");
    if (answer.withdrawn) {
      location.replace("#/");
      toast("the game is withdrawn, and has no result");
    } else {
      this.#receive(answer);
    }
  }

  async #propose(kind) {
    const state = this.#state;
    if (state.isSending) return;
    const isFinal = kind === "draw" && !state.game.withFriend;
    if (isFinal && !(await confirmedDraw())) return;
    state.isSending = true;
    try {
      const opened = await this.#post("/propose", { kind });
      if (opened.rematch) enterGame(opened.rematch);
      else this.#receive(opened.state);
    } finally {
      state.isSending = false;
      this.#draw();
    }
  }

  /** An offer may appear under the pointer, so one click alone never ends the game. */
  async #answer(kind, accept) {
    if (accept && kind === "draw" && !(await confirmedDraw())) return;
    await this.#send("answer", { kind, accept });
  }

  async #goToRematch() {
    const { rematch } = await this.#get("");
    if (this.#leaving.aborted) return;
    if (rematch) enterGame(rematch);
    else toast("the rematch has been deleted");
  }

  #sendTyped(move) {
    if (!isLookingBack(this.#state)) return this.#send("move", { move });
    toast("this is an earlier position; go back to the game to move");
    return false;
  }

  #flip() {
    const state = this.#state;
    state.turned = !state.turned;
    state.near = 1 - state.near;
    this.#draw();
  }

  #hideHint() {
    this.#state.hint = null;
    this.#draw();
  }

  /** Start a game from the board on show, against a bot from this one or else the computer. */
  async #playOn() {
    const { game } = this.#state;
    const { ply, side } = playOnFrom(this.#state, myName());
    const { levels, served } = await get("/offers");
    const botSides = [1 - side, side].filter((each) => !game.sides[each].person);
    const specs = botSides.map((each) => game.players[each]);
    const bot = specs.find((spec) => served.includes(spec) || served.includes(spec.split(":")[0]));
    const you = { kind: "you", name: myName() };
    const opponent = { kind: "bot", name: bot ?? middleLevel(levels)?.spec ?? served[0] };
    const seats = side === 0 ? [you, opponent] : [opponent, you];
    await startGame(game.board, seats, game.played.slice(0, ply));
  }

  // Stepping through the moves

  #step(plies) {
    return this.#goTo((this.#state.wantedPly ?? this.#state.frame.ply) + plies);
  }

  async #goTo(target) {
    const state = this.#state;
    const ply = Math.max(0, Math.min(target, state.game.moves.length));
    if (ply === state.frame.ply) state.wantedPly = null;
    else await this.#showPly(ply);
    this.#board.element.scrollIntoView({ block: "nearest" });
  }

  /** Show the board after that many moves, with any move that the review says was better. */
  async #showPly(ply) {
    const state = this.#state;
    const reviewed = state.review?.[ply - 1];
    const better = reviewed?.comment ? (reviewed.better ?? "") : "";
    state.wantedPly = ply;
    let frame = state.game.frame;
    if (ply !== frame.ply || better) {
      frame = await this.#get(`/frame?${new URLSearchParams({ ply, better })}`);
    }
    if (state.wantedPly !== ply) return; // the visitor has asked for another meanwhile
    const isOneStep = Math.abs(ply - state.frame.ply) === 1;
    state.frame = frame;
    state.wantedPly = null;
    this.#draw({ animate: isOneStep });
  }
}

function confirmedDraw() {
  return confirmed("End this game in a draw?", "Agree a draw");
}

function myName() {
  return yourName(recall("choices"));
}
