// The parts of a game's page around the board. Each is drawn from the page's state alone.
import { button, field, html, note, svg, toast } from "./dom.js";
import { listedMoves } from "./state.js";
import { WORTH_KEY, counted } from "./words.js";

/** @import { State } from "./state.js" */

export const LOCAL_ONLY =
  "It works on this computer alone. For others, start with: plyground web --host 0.0.0.0";

/**
 * One side's piece and name, with a `badge` such as "to move" and a `clock` if it is given them.
 * @param {{name: string, player: string, disc: string}} side
 */
export function playerBar({ name, player, disc }, { isYou = false, badge = "", clock } = {}) {
  const icon = svg("svg", {
    viewBox: "-42 -42 84 84",
    "text-anchor": "middle",
    "aria-hidden": "true",
  });
  icon.innerHTML = disc;
  const label = html("span", { class: "soft" }, isYou ? `${name}, you` : name);
  return [
    icon,
    html("b", {}, player),
    label,
    badge && html("span", { class: "turn" }, badge),
    clock,
  ];
}

/**
 * Buttons for the moves that no click on the board makes; or, under a hint, for the best moves.
 * @param {Pick<State, "frame" | "picked" | "typed" | "hint">} state
 */
export function moveButtons(state, play) {
  const { shown, hidden, isLong } = listedMoves(state);
  const buttons = shown.map(({ move, name, worth, best }) => {
    let label = worth ? `${name}: ${worth}` : name;
    if (state.picked.length > 0) label = `Play just ${name}`;
    const element = button(label, () => play(move));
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
  const home = address ? `${address}/` : new URL(".", location.href);
  const url = new URL(`#/${path}`, home).href;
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

/** The box for typing a move. It is emptied unless `send` fails, or gives false. */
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
    if ((await send(input.value)) !== false) form.reset();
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
