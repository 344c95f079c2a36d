// The parts of a game's page around the board. Each is drawn from the page's state alone.
import { button, field, fill, html, note, svg, toast } from "./dom.js";
import { canMove, listedMoves, sideToMove } from "./state.js";
import { WORTH_KEY, counted } from "./words.js";

/** @import { State } from "./state.js" */

const LOCAL_ONLY =
  "It works on this computer alone. For others, start with: plyground web --host 0.0.0.0";

/** @param {State} state */
export function playerBar({ game, mySides }, side) {
  const { name, player, disc } = game.sides[side];
  const icon = svg("svg", {
    viewBox: "-42 -42 84 84",
    "text-anchor": "middle",
    "aria-hidden": "true",
  });
  icon.innerHTML = disc;
  const isYou = mySides.length === 1 && mySides[0] === side;
  const label = html("span", { class: "soft" }, isYou ? `${name}, you` : name);
  const parts = [icon, html("b", {}, player), label];
  if (!game.finished && sideToMove(game) === side) {
    parts.push(html("span", { class: "turn" }, "to move"));
  } else if (game.winner === side) {
    parts.push(html("span", { class: "turn" }, "won"));
  }
  return parts;
}

/**
 * Buttons for the moves that no click on the board makes; or, under a hint, for the best moves.
 * @param {State} state
 */
export function moveButtons(state, play) {
  if (!canMove(state)) return null;
  const { shown, hidden, isLong } = listedMoves(state);
  const buttons = shown.map(({ move, name, worth, best }) => {
    let label = worth ? `${name}: ${worth}` : name;
    if (state.picked.length > 0) label = `Play just ${name}`;
    // The second half of a double click must not play the next move too.
    const element = button(label, (event) => event.detail < 2 && play(move));
    element.classList.toggle("best", Boolean(best));
    element.classList.toggle("primary", shown.length === 1 && !isLong && !worth);
    return element;
  });
  let rest = `${counted(hidden, "more move")}. Type to find one.`;
  if (hidden === 0) rest = shown.length > 0 ? "No other move fits." : "No move fits that.";
  return [
    buttons.length > 0 && html("div", { class: "choices" }, buttons),
    isLong && note(rest),
    shown[0]?.worth && note(WORTH_KEY),
  ];
}

/** @param {State} state */
export function invitation(state) {
  if (!state.invite || state.game.finished) return null;
  const box = linkBox(state, "Send this link to your friend", `join/${state.invite}`);
  return state.address ? box : [box, note(LOCAL_ONLY)];
}

/** A link to one of the app's pages, with a button that copies it. */
export function linkBox({ address }, label, path) {
  const url = `${address || location.origin}/#/${path}`;
  const input = html("input", { name: label, value: url, readonly: true });
  input.addEventListener("focus", () => input.select());

  async function copy() {
    input.select();
    // A page has the clipboard object only on loopback or over HTTPS.
    if (navigator.clipboard) await navigator.clipboard.writeText(url);
    else document.execCommand("copy");
    toast("the link is copied");
  }

  const copyButton = button("Copy", copy, { name: `copy ${label}` });
  return html("div", { class: "link" }, field(label, input), copyButton);
}

/** The box for typing a move. It is emptied once `send` has succeeded. */
export function moveForm({ send, onTyped }) {
  const input = html("input", {
    name: "move",
    required: true,
    maxlength: 200,
    autocomplete: "off",
    autocapitalize: "off",
    oninput: () => onTyped(input.value),
  });

  async function onsubmit(event) {
    event.preventDefault();
    await send(input.value);
    form.reset();
  }

  const submit = html("button", {}, "Move");
  const attributes = { class: "link", onsubmit, onreset: () => onTyped("") };
  const form = html("form", attributes, field("Or type a move", input), submit);
  return form;
}

/** A part of the page that stays folded up until it is clicked. */
export function folded(summary, content) {
  return html("details", {}, html("summary", {}, summary), content);
}
