// A game's page. The server holds the game, and this shows its latest state and sends requests.
import { call, enter, follow, recall, startGame } from "./api.js";
import { ask, button, field, fill, html, sentence, toast } from "./dom.js";
import { myName } from "./home.js";
import { gameTitle } from "./names.js";
import { linkBox, moveButtons, moveList, playerBar, reviewPart, status } from "./panel.js";
import { Stage } from "./stage.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
const SLOW_MS = 4000;

class GamePage {
  connected = true;
  stage = new Stage((move) => this.send("move", { move }));
  parts = {
    far: html("div", { class: "player" }),
    near: html("div", { class: "player" }),
    status: html("p", { class: "status", role: "status" }),
    slow: html("p", { class: "soft", hidden: true }, "The first search of each game also compiles its engine, which may take half a minute."),
    actions: html("div", { class: "buttons" }),
    invite: html("div"),
    choices: html("div"),
    review: html("div", { class: "review" }),
    moves: html("ol", { class: "moves", "aria-label": "Moves" }),
  };

  constructor(game, opened, signal) {
    Object.assign(this, opened, { game, signal, frame: opened.state.frame, ply: opened.state.frame.ply });
    const { state, sides } = this;
    this.near = sides.length === 1 ? sides[0] : (state.bottom ?? 0);
    this.turned = state.bottom !== null && state.bottom !== this.near;
    this.following = new AbortController();
    signal.addEventListener("abort", () => this.following.abort());
    if (!state.finished) follow(game, this.following.signal, (next) => this.take(next, true), (is) => this.onConnected(is));
    addEventListener("keydown", (event) => this.onKey(event), { signal });
    this.draw();
    this.askForReview();
  }

  call(action, body) {
    return call(`/games/${this.game}${action}`, body, this.game);
  }

  get canMove() {
    const { state, sides, ply } = this;
    return !state.finished && !this.sending && ply === state.moves.length && sides.includes(state.movers.at(-1));
  }

  // States that are `pushed` come in order. An answer to a request may be older than the last of them.
  take(state, pushed = false) {
    const old = this.state;
    const isNews = pushed && state.revision === old.revision && state.trouble !== old.trouble;
    if (state.revision <= old.revision && !isNews) return;
    const hasMoved = String(state.played) !== String(old.played);
    const isFollowing = this.ply === old.moves.length || this.ply >= state.moves.length;
    this.state = state;
    if (hasMoved || state.finished) this.hint = null;
    if (isFollowing) Object.assign(this, { frame: state.frame, ply: state.frame.ply });
    this.draw(isFollowing && state.moves.length > old.moves.length);
    this.askForReview();
    if (this.invite) this.reopen();
  }

  set(changes) {
    Object.assign(this, changes);
    this.draw();
  }

  // Opening a game also wakes its bot, after a restart of the server.
  async reopen() {
    const { state, ...rights } = await this.call("");
    Object.assign(this, rights, { problem: null });
    if (state.revision > this.state.revision) this.take(state);
    else this.draw();
  }

  onConnected(connected) {
    this.set({ connected });
    this.reopen().catch((error) => {
      if (error.code === "not_found") this.following.abort();
      if (error.code !== "offline") this.set({ problem: sentence(error.message) });
    });
  }

  // Each request names the revision that it is for, so the server acts on it once at most.
  async send(action, fields = {}) {
    if (this.sending) return;
    this.sending = true;
    const played = String(this.state.played);
    const attempt = async () => this.take(await this.call(`/${action}`, { revision: this.state.revision, ...fields }));
    try {
      await attempt().catch(async (error) => {
        if (error.code !== "aborted") throw error;
        await this.reopen();
        // A hint, or a friend's joining, makes a new revision of the same position.
        if (played === String(this.state.played) && !this.state.finished) await attempt();
      });
    } finally {
      this.set({ sending: false });
    }
  }

  async askForHint() {
    const { revision, played } = this.state;
    this.set({ hinting: true });
    try {
      const { state, hint } = await this.call("/hint", { revision });
      this.take(state);
      if (String(played) === String(this.state.played) && !this.state.finished) this.hint = hint;
    } catch (error) {
      if (error.code !== "aborted") throw error;
    } finally {
      this.set({ hinting: false });
    }
  }

  async askForReview() {
    if (!this.state.finished || !this.state.moves.length || this.reviewAsked) return;
    this.reviewAsked = true;
    try {
      this.review = await this.call("/review", {});
      await this.goTo(this.ply, true);
    } catch (error) {
      this.set({ reviewProblem: sentence(error.message), reviewAsked: false });
      const isPassing = ["offline", "resource_exhausted", "unavailable"].includes(error.code);
      if (isPassing) setTimeout(() => this.signal.aborted || this.askForReview(), SLOW_MS);
    }
  }

  async goTo(to, again = false) {
    const last = this.state.moves.length;
    const ply = (this.wanted = Math.max(0, Math.min(last, to)));
    if (ply === this.ply && !again) return;
    const { verdict, better } = this.review?.[ply - 1] ?? {};
    const query = new URLSearchParams({ ply, better: verdict ? better : "" });
    const frame = ply === last && !verdict ? this.state.frame : await this.call(`/frame?${query}`);
    if (this.wanted !== ply) return;
    const isNext = ply === this.ply + 1;
    Object.assign(this, { frame, ply, wanted: null });
    this.draw(isNext);
  }

  step(by) {
    return this.goTo((this.wanted ?? this.ply) + by);
  }

  onKey(event) {
    const isTyping = event.target.closest("input, select, dialog");
    if (!(event.key in STEPS) || isTyping || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.step(STEPS[event.key]);
  }

  async resign() {
    const question = this.invite ? "Nobody has joined, so the game will be withdrawn. Resign?" : "Resign this game?";
    if (!(await ask(question, [["Resign", true]]))) return;
    const answer = await this.call("/resign", {});
    if (!answer.withdrawn) return this.take(answer);
    location.replace("#/");
    toast("the game is withdrawn, and has no result");
  }

  // The side that you played, or null if you played both or neither. A game from the list has no seats.
  get ownSide() {
    const { state, sides } = this;
    const people = [0, 1].filter((side) => state.sides[side].person);
    const named = people.filter((side) => state.sides[side].player === myName());
    const candidates = [sides, people, named].find((each) => each.length === 1);
    return sides.length === 2 || !candidates ? null : candidates[0];
  }

  // Whether the move in view is an error that you could try again.
  get canRetry() {
    const { state, ply, ownSide } = this;
    return Boolean(this.review?.[ply - 1]?.verdict) && (ownSide === null || ownSide === state.movers[ply - 1]);
  }

  // A new game from the board in view, or from before your error in view. You keep your own side.
  async playOn() {
    const { state, ownSide } = this;
    const isOver = this.ply === state.moves.length && !state.frame.legal.length;
    let ply = isOver || this.canRetry ? this.ply - 1 : this.ply;
    // Nothing can follow the last move, so go back to the last choice that was yours.
    if (isOver && state.movers.slice(0, -1).includes(ownSide)) ply = state.movers.lastIndexOf(ownSide, ply);
    const side = ownSide ?? state.movers[ply];
    const { players } = await call("/offers");
    const isOffered = (spec) => players.some(({ name }) => name === spec.split(":")[0]);
    const bots = [1 - side, side].filter((each) => !state.sides[each].person).map((each) => state.players[each]);
    const seats = [{ kind: "you", name: myName() }, { kind: "bot", name: bots.find(isOffered) ?? "minimax:level=6" }];
    await startGame(state.board, side ? seats.reverse() : seats, state.played.slice(0, ply));
  }

  rematch() {
    const { state, sides } = this;
    const kind = ({ person }, side) => (!person ? "bot" : sides.includes(side) ? "you" : "friend");
    const seats = state.sides.map((each, side) => ({ kind: kind(each, side), name: state.players[side] }));
    return startGame(state.board, seats.reverse(), state.played.slice(0, state.opening));
  }

  actions() {
    const { state, sides, owner, canMove } = this;
    const flip = button("Flip", () => this.set({ turned: !this.turned, near: 1 - this.near }));
    const flips = state.frame.pictures.length > 1 && flip;
    if (state.finished) {
      const label = this.canRetry ? "Try this move again" : "Play on from here";
      const again = owner && sides.length > 0 && button("Play again", () => this.rematch(), { class: "primary" });
      return [again, owner && button(label, () => this.playOn(), { name: "play on" }), flips];
    }
    const canUndo = state.movers.slice(state.opening, -1).some((side) => sides.includes(side));
    const helps = sides.length > 0 && !state.withFriend;
    return [
      helps && button(this.hinting ? "Wait…" : "Hint", () => this.askForHint(), { name: "hint", disabled: !canMove || this.hinting }),
      helps && button("Undo", () => this.send("undo"), { disabled: !canUndo }),
      flips,
      sides.length > 0 && button("Resign", () => this.resign()),
      state.trouble && owner && button("Ask again", () => this.reopen(), { class: "primary" }),
    ];
  }

  // A long wait for a search gets a word of explanation.
  watchTheWait() {
    const { state, hinting, review } = this;
    const isWaiting = state.finished ? !review && this.reviewAsked : hinting || !state.sides[state.movers.at(-1)].person;
    const wait = isWaiting && !state.trouble && `${state.revision} ${hinting}`;
    if (wait === this.wait) return;
    this.wait = wait;
    clearTimeout(this.slowTimer);
    this.parts.slow.hidden = true;
    if (wait) this.slowTimer = setTimeout(() => (this.parts.slow.hidden = false), SLOW_MS);
  }

  link(path) {
    return `${this.address || location.origin}/#/${path}`;
  }

  draw(animate = false) {
    const { state, parts, canMove, frame } = this;
    const hint = canMove ? this.hint : null;
    frame.finished = state.finished;
    this.stage.show(frame, { turned: this.turned, canMove, disc: state.sides[state.movers.at(-1)].disc, hint, animate });
    fill(parts.near, playerBar(this, this.near));
    fill(parts.far, playerBar(this, 1 - this.near));
    if (parts.status.textContent !== status(this)) fill(parts.status, status(this));
    fill(parts.actions, this.actions());
    const local = !this.address && html("p", { class: "soft" }, "It works on this computer alone. For others, start with: plyground web --host 0.0.0.0");
    fill(parts.invite, this.invite && !state.finished && [linkBox("Send this link to your friend", this.link(`join/${this.invite}`)), local]);
    fill(parts.choices, canMove && moveButtons(this, (move) => this.stage.play(move)));
    fill(parts.review, reviewPart(this, (ply) => this.goTo(ply)));
    moveList(parts.moves, this, (ply) => this.goTo(ply));
    this.watchTheWait();
    this.typing.hidden = state.finished || !this.sides.length;
  }

  typing = html(
    "form",
    {
      class: "link",
      onsubmit: async (event) => {
        event.preventDefault();
        await this.send("move", { move: event.target.move.value });
        event.target.reset();
      },
    },
    field("Or type a move", html("input", { name: "move", required: true, maxlength: 200, autocomplete: "off", autocapitalize: "off" })),
    html("button", {}, "Move"),
  );

  content() {
    const { parts, state } = this;
    const steps = [["Start", "«", -Infinity], ["Back", "‹", -1], ["Forward", "›", 1], ["End", "»", Infinity]].map(
      ([label, symbol, by]) => button(symbol, () => this.step(by), { "aria-label": label }),
    );
    const rules = state.help.split("\n\n").map((paragraph) => html("p", {}, paragraph));
    const isShared = !/^\d+$/.test(this.game);
    return html(
      "div",
      { class: "game" },
      html("section", { class: "table", "aria-label": "Board" }, parts.far, this.stage.element, parts.near),
      html(
        "section",
        { class: "panel", "aria-label": "Game" },
        html("h1", {}, gameTitle(state.game)),
        [parts.status, parts.slow, parts.invite, parts.choices, parts.actions, parts.review, parts.moves],
        html("div", { class: "buttons steps" }, steps),
        this.typing,
        html("details", {}, html("summary", {}, "Rules"), rules),
        isShared && html("details", {}, html("summary", {}, "Let others watch"), linkBox("Link for watching", this.link(`game/${this.game}`))),
      ),
    );
  }
}

export async function gamePage(game, signal) {
  const opened = await call(`/games/${game}`, undefined, game);
  if (signal.aborted) return null;
  const page = new GamePage(game, opened, signal);
  return { title: gameTitle(opened.state.game), content: page.content(), owner: opened.owner };
}

export async function joinPage(invite) {
  const { game, open, host, board } = await call(`/invitations/${invite}`);
  if (!open) return enter({ game }, true);
  if (recall(`seat:${game}`)) {
    const advice = "This browser already has a seat in this game. Your friend needs another browser, or a private window.";
    const back = html("a", { class: "button primary", href: `#/game/${game}` }, "Back to the game");
    return { title: "Join", content: html("section", { class: "notice" }, html("h1", {}, "That is your own invitation"), html("p", {}, advice), back) };
  }
  async function join(event) {
    event.preventDefault();
    event.submitter.disabled = true;
    const name = event.target.player.value;
    enter(await call(`/invitations/${invite}/join`, { name }).finally(() => (event.submitter.disabled = false)), true);
  }
  const content = html(
    "form",
    { class: "notice", onsubmit: join },
    html("h1", {}, `${host} invites you to ${gameTitle(board)}`),
    field("Your name", html("input", { name: "player", value: "Friend", required: true, maxlength: 40 })),
    html("div", { class: "buttons" }, html("button", { class: "primary" }, "Join the game"), html("a", { class: "button", href: `#/game/${game}` }, "Just watch")),
  );
  return { title: "Join", content };
}
