// A side's clock. The server keeps the time: this counts down from what it last said.
import { html } from "./dom.js";
import { secondsLeft, sideToMove } from "./state.js";
import { clockText } from "./words.js";

const TICK_MS = 100;
const LOW_SECONDS = 10;

/** The clocks of a page's `state`, by side. They tick until `signal` ends it. */
export function tickingClocks(state, signal) {
  const clocks = state.game.sides.map(({ name }) =>
    html("span", { class: "clock", role: "timer", "aria-label": `The clock of ${name}` }),
  );

  function tick() {
    clocks.forEach((element, side) => {
      const seconds = secondsLeft(state, side, performance.now());
      const isRunning = state.game.clock?.isRunning && sideToMove(state.game) === side;
      element.hidden = seconds === null;
      element.classList.toggle("running", Boolean(isRunning));
      element.classList.toggle("low", seconds < LOW_SECONDS);
      const text = clockText(seconds ?? 0);
      if (element.textContent !== text) element.textContent = text;
    });
  }

  tick();
  if (state.game.clock) {
    const timer = setInterval(tick, TICK_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
  }
  return clocks;
}
