// Stepping through a game's moves, by buttons and by keys. `step` is given a number of plies,
// which is infinite for the start and the end.
import { button, html } from "./dom.js";

const STEPS = [
  { label: "Start", symbol: "«", key: "Home", plies: -Infinity },
  { label: "Back", symbol: "‹", key: "ArrowLeft", plies: -1 },
  { label: "Forward", symbol: "›", key: "ArrowRight", plies: 1 },
  { label: "End", symbol: "»", key: "End", plies: Infinity },
];

/** @param {(plies: number) => void} step */
export function stepButtons(step) {
  const buttons = STEPS.map(({ label, symbol, plies }) =>
    button(symbol, () => step(plies), { "aria-label": label }),
  );
  return html("div", { class: "buttons steps" }, buttons);
}

/** Step by the arrow keys, Home and End, until `signal` ends it. */
export function stepByKeys(step, signal) {
  function onKey(event) {
    const found = STEPS.find(({ key }) => key === event.key);
    const isTyping = event.target.closest("input, select, textarea, dialog");
    if (!found || isTyping || event.altKey || event.metaKey) return;
    event.preventDefault();
    step(found.plies);
  }
  addEventListener("keydown", onKey, { signal });
}
