// The parts of a game's page around the board. Each is a function of the page's state.
import { button, fill, html, sentence, svg, toast } from "./dom.js";
import { inWords, worth } from "./names.js";
import { MARKS, comment, graph, tally } from "./review.js";

export function playerBar({ state, sides }, side) {
  const { name, player, disc } = state.sides[side];
  const piece = svg("svg", { viewBox: "-42 -42 84 84", "text-anchor": "middle", "aria-hidden": "true" });
  piece.innerHTML = disc;
  const toMove = !state.finished && state.movers.at(-1) === side;
  const note = toMove ? "to move" : state.winner === side ? "won" : "";
  const you = sides.length === 1 && sides[0] === side ? ", you" : "";
  return [piece, html("b", {}, inWords(player)), html("span", { class: "soft" }, name + you), note && html("span", { class: "turn" }, note)];
}

export function status({ state, sides, invite, connected, problem }) {
  const side = state.movers.at(-1);
  const mover = state.sides[side];
  if (problem) return problem;
  if (!connected && !state.finished) return "The connection is lost, but the game is kept. Trying again…";
  if (state.finished) return `${inWords(state.result)} ${state.fault}`;
  if (state.trouble) return sentence(`the game has stopped, and is kept: ${state.trouble}`);
  const wasOthers = state.moves.length > 0 && !sides.includes(state.movers.at(-2));
  const last = wasOthers ? `${state.sides[state.movers.at(-2)].name} played ${state.moves.at(-1)}. ` : "";
  if (sides.includes(side)) return `${last}${sides.length === 1 ? "Your move." : `${mover.player} to move.`}`;
  if (invite) return "Waiting for your friend to join.";
  if (mover.person) return `${last}Waiting for ${mover.player}.`;
  return `${last}${inWords(mover.player)} is thinking…`;
}

export function moveList(list, { state, ply, review }, onPly) {
  const items = state.moves.map((name, at) => {
    const verdict = review?.[at].verdict ?? "";
    const attributes = {
      name: `ply ${at}`,
      class: `${verdict} ${at < state.opening ? "given" : ""}`,
      "aria-current": String(at + 1 === ply),
      "aria-label": `Move ${at + 1}: ${name} ${verdict}`,
      tabindex: at + 1 === Math.max(1, ply) ? 0 : -1,
    };
    // A row holds one move of each side, so a side that moves twice leaves a gap.
    const startsRow = !at || state.movers[at] <= state.movers[at - 1];
    return html("li", { class: `side${state.movers[at]} ${startsRow ? "row" : ""}` }, button(name + (MARKS[verdict] ?? ""), () => onPly(at + 1), attributes));
  });
  fill(list, items);
  const now = list.children[Math.max(0, ply - 1)];
  if (now) list.scrollTop = now.offsetTop - list.clientHeight / 2;
}

// Buttons for the moves that have no cell to click; or, under a hint, for all of them.
export function moveButtons({ frame, hint }, play) {
  if (hint) {
    const names = new Map(frame.legal.map(({ move, name }) => [move, name]));
    const ranked = [...hint.moves].sort((a, b) => hint.best_moves.includes(b.move) - hint.best_moves.includes(a.move) || b.score - a.score);
    const buttons = ranked.map((each) => {
      const attributes = { class: hint.best_moves.includes(each.move) ? "best" : "" };
      return button(`${names.get(each.move)}: ${worth(each)}`, () => play(each.move), attributes);
    });
    const key = "Win 5 wins within five moves of the two sides together. A number is a guess, from -99 to +99.";
    return [html("div", { class: "choices" }, buttons), html("p", { class: "soft" }, key)];
  }
  const loose = frame.legal.filter(({ cells }) => !cells.length);
  return loose.length > 0 && html("div", { class: "choices" }, loose.map(({ move, name }) => button(name, () => play(move), { class: loose.length === 1 ? "primary" : "" })));
}

export function reviewPart({ state, ply, frame, review, reviewProblem }, onPly) {
  if (!state.finished || !state.moves.length) return [];
  if (!review) return html("p", { class: "soft" }, reviewProblem ?? "Reviewing the game…");
  const said = ply ? comment(review[ply - 1], state.moves[ply - 1], frame.better[0]) : html("p", {}, "The start.");
  return [graph(review, ply, state.sides, onPly), said, tally(review, state.sides)];
}

export function linkBox(label, url) {
  const input = html("input", { value: url, readonly: true, name: label, onfocus: () => input.select() });
  async function copy() {
    input.select();
    // A page that is not on loopback or HTTPS has no clipboard object.
    await (navigator.clipboard?.writeText(url) ?? document.execCommand("copy"));
    toast("the link is copied");
  }
  return html("div", { class: "link" }, html("label", { class: "field" }, html("span", {}, label), input), button("Copy", copy, { name: `copy ${label}` }));
}
