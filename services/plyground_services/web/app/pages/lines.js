// The best lines of the position on the analysis board: searching for them, and showing them.
import { post } from "./api.js";
import { button, fill, html, note } from "./dom.js";
import { sentence } from "./words.js";

/** @import { NamedMove } from "./tree.js" */
/** @typedef {import("./state.js").HintedMove & {line: NamedMove[]}} Line */

const PAUSE_MS = 150; // whoever steps quickly through a game starts no search on the way
const RETRY_MS = 2000;

export class BestLines {
  element = html("div", { class: "best-lines", tabindex: -1 });
  /** @type {?Line[]} Those of the position, with the best first. */
  lines = null;

  #source;
  #listeners;
  /** @type {Map<string, Line[]>} What the longer search found, by the moves of each position. */
  #found = new Map();
  #searching = new AbortController();

  /** @param {{onFound: () => void, onPlay: (line: NamedMove[]) => void}} listeners */
  constructor(source, listeners) {
    this.#source = source;
    this.#listeners = listeners;
  }

  /** Drop the lines, and end any search. The server stops one whose request is aborted. */
  clear(reason = "") {
    this.#searching.abort();
    this.lines = null;
    fill(this.element, reason && note(reason));
  }

  /** Look at the position after these moves: briefly at first, and then for longer. */
  search(moves) {
    this.clear("Searching…");
    const known = this.#found.get(moves.join(" "));
    if (known) {
      this.#show(known);
      return;
    }
    this.#searching = new AbortController();
    const { signal } = this.#searching;
    setTimeout(() => this.#run(moves, signal), PAUSE_MS);
  }

  async #run(moves, signal) {
    try {
      for (const isLong of [false, true]) {
        const fields = { ...this.#source, moves, is_long: isLong };
        const lines = await post("/analysis/lines", fields, null, signal);
        signal.throwIfAborted();
        this.#show(lines);
      }
      this.#found.set(moves.join(" "), this.lines);
    } catch (error) {
      if (signal.aborted || this.lines) return;
      fill(this.element, note(sentence(error.message)));
      if (error.mayPass) setTimeout(() => this.#run(moves, signal), RETRY_MS);
    }
  }

  #show(lines) {
    this.lines = lines;
    const rows = lines.map((line, row) => this.#row(line, row));
    fill(this.element, html("ol", { "aria-label": "Best lines" }, rows));
    this.#listeners.onFound();
  }

  /** Tab stops only at a line's first move. To follow the line by keyboard, press it again. */
  #row({ worth, line }, row) {
    const moves = line.map(({ name, number }, index) => {
      const isNumbered = index === 0 || !number.endsWith("...");
      // The second half of a double click must not play a move of the next position.
      const play = (event) => event.detail < 2 && this.#listeners.onPlay(line.slice(0, index + 1));
      const attributes = { name: `line ${row} ${index}`, tabindex: index === 0 ? 0 : -1 };
      return [isNumbered && html("small", {}, number), button(name, play, attributes)];
    });
    return html("li", {}, html("b", {}, worth), moves);
  }
}
