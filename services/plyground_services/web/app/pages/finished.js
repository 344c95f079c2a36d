// The list of finished games, with its filters. The store does the filtering.
import { get } from "./api.js";
import { button, field, fill, html, select } from "./dom.js";
import { shareButtons } from "./sharing.js";
import { gameSummary } from "./summary.js";
import { counted } from "./words.js";

/**
 * What the list keeps in its page's place.
 * @typedef {object} ListPlace
 * @property {Record<string, string>} [filters] The form's values, by the names of its controls.
 * @property {number} [oldestId] That of the last game that was loaded.
 */

const NO_FILTERS = { board: "", player: "", result: "", from: "", to: "" };
const DAY = { type: "date", min: "1000-01-01", max: "9000-12-31" };
const PLAYERS_RESULTS = { "": "Any", win: "Won", loss: "Lost", draw: "Drawn" };
const SIDES_RESULTS = { "": "Any", win: "First side won", loss: "First side lost", draw: "Drawn" };

export class FinishedList {
  /** @type {ListPlace} */
  #place;
  #rows = html("ul", { class: "rows finished" });
  #status = html("p", { class: "soft", role: "status" });
  #older = button("Older games", () => this.#showOlder());
  /** How many pages have been asked for. Only the answer to the last is wanted. */
  #requests = 0;

  constructor(place) {
    this.#place = place;
    place.filters ??= NO_FILTERS;
  }

  /** The form and the list, as far as that had been loaded; or null if there is no game at all. */
  async load() {
    const { oldestId = Infinity } = this.#place;
    const [choices] = await Promise.all([get("/past/choices"), this.#loadPage(null)]);
    while (!this.#older.hidden && this.#place.oldestId > oldestId) {
      await this.#loadPage(this.#place.oldestId);
    }
    if (choices.boards.length === 0) return null;
    return [this.#form(choices), this.#status, this.#rows, this.#older];
  }

  #form({ boards, players }) {
    const { filters } = this.#place;
    const day = (name) => html("input", { ...DAY, name, value: filters[name] });
    const result = select("result", Object.entries(SIDES_RESULTS), filters.result);

    const nameResults = () => {
      const labels = this.#place.filters.player ? PLAYERS_RESULTS : SIDES_RESULTS;
      for (const option of result.options) option.text = labels[option.value];
    };
    const oninput = () => {
      if (!form.checkValidity()) return; // a date is half typed
      this.#place.filters = Object.fromEntries(new FormData(form));
      nameResults();
      this.#loadPage(null);
    };
    const onsubmit = (event) => event.preventDefault();

    const form = html(
      "form",
      { class: "settings", "aria-label": "Filters", oninput, onsubmit },
      field("Game", select("board", [["", "Any"], ...boards], filters.board)),
      field("Player", select("player", [["", "Anybody"], ...players], filters.player)),
      field("Result", result),
      field("From", day("from")),
      field("To", day("to")),
    );
    nameResults();
    return form;
  }

  /** The keyboard goes on to the first of the new rows, as the button may have gone. */
  async #showOlder() {
    const shown = this.#rows.children.length;
    await this.#loadPage(this.#place.oldestId);
    this.#rows.children[shown]?.querySelector("a")?.focus({ preventScroll: true });
  }

  /** Add the games whose ids are below `before`; or if that is null, start the list again. */
  async #loadPage(before) {
    const request = ++this.#requests;
    if (before === null) this.#older.hidden = true;
    const { games, more } = await get(`/past?${queryOf(this.#place.filters, before)}`);
    if (request !== this.#requests) return;
    if (before === null) fill(this.#rows);
    this.#rows.append(...games.map(finishedRow));
    this.#place.oldestId = games.at(-1)?.id;
    this.#older.hidden = !more;
    const shown = this.#rows.children.length;
    this.#rows.hidden = shown === 0;
    fill(this.#status, countText(shown, more));
  }
}

function countText(shown, more) {
  if (shown === 0) return "No finished game fits these filters.";
  return more ? `The newest ${shown} games.` : `${counted(shown, "game")}.`;
}

/** The days are the reader's own, wherever the server is, and both of them are included. */
function queryOf({ board, player, result, from, to }, before) {
  const query = new URLSearchParams({ board, player, result });
  if (from) query.set("since", new Date(`${from}T00:00`).toISOString());
  if (to) query.set("until", new Date(`${to}T24:00`).toISOString());
  if (before) query.set("before", before);
  return query;
}

function finishedRow(game) {
  if (game.problem) return html("li", {}, gameSummary(game));
  const review = html("a", { class: "button", href: `#/game/${game.id}` }, "Review");
  return html("li", {}, gameSummary(game), review, shareButtons(game.id));
}
