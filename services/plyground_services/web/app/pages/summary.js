// What the lists say of a game, whether it is finished or not.
import { html } from "./dom.js";
import { counted, sentence } from "./words.js";

const DATE_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** `problem` says why the game cannot be opened, as when its plugin is missing. */
export function gameSummary({ title, options, players, when, moves, result, problem }) {
  const date = html("time", { datetime: when }, DATE_FORMAT.format(new Date(when)));
  return html(
    "span",
    {},
    html("b", {}, title),
    ` ${players.join(" against ")}`,
    options && html("small", {}, options),
    html("small", {}, date, `. ${counted(moves, "move")}. ${result}`),
    problem && html("small", { class: "problem" }, problem.split("\n").map(sentence).join(" ")),
  );
}
