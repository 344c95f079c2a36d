// Unfinished games, finished games and scores. They are the same as the terminal's.
import { enterGame, get, post } from "./api.js";
import { button, confirmed, html, note } from "./dom.js";
import { counted, sentence } from "./words.js";

const DATE_FORMAT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const NO_GAMES = "No game has been finished yet.";
const SCORES_KEY = "Helped games had a hint or an undo. Set-up games began from a chosen position.";
// The heading of each number in a row of scores.
const SCORE_COLUMNS = {
  wins: "Wins",
  losses: "Losses",
  draws: "Draws",
  assisted: "Helped",
  set_up: "Set up",
};

function gameSummary(game, detail) {
  return html(
    "span",
    {},
    html("b", {}, game.title),
    ` ${game.players.join(" against ")}`,
    html("small", {}, `${counted(game.moves, "move")}. ${detail}`),
    game.problem && html("small", { class: "problem" }, problemText(game)),
  );
}

/** Why a game cannot be opened, as when its plugin is missing. */
function problemText({ problem }) {
  return problem.split("\n").map(sentence).join(" ");
}

export function unfinishedList(games) {
  return html("ul", { class: "rows" }, games.map(unfinishedRow));
}

function unfinishedRow(game) {
  async function resume() {
    enterGame(await post(`/unfinished/${game.id}/resume`));
  }

  async function remove() {
    if (!(await confirmed("Delete this game for good?", "Delete"))) return;
    await post(`/unfinished/${game.id}/delete`);
    row.remove();
  }

  const row = html(
    "li",
    {},
    gameSummary(game, DATE_FORMAT.format(new Date(game.when))),
    !game.problem && button("Continue", resume),
    button("Delete", remove, { class: "quiet" }),
  );
  return row;
}

function finishedRow(game) {
  const review = html("a", { class: "button", href: `#/game/${game.id}` }, "Review");
  return html("li", {}, gameSummary(game, game.result), !game.problem && review);
}

export async function gamesPage() {
  const finished = html("ul", { class: "rows" });
  const older = button("Older games", showOlder);
  let oldestId = null;

  async function showOlder() {
    older.disabled = true;
    try {
      const { games, more } = await get(oldestId ? `/past?before=${oldestId}` : "/past");
      finished.append(...games.map(finishedRow));
      oldestId = games.at(-1)?.id;
      older.hidden = !more;
    } finally {
      older.disabled = false;
    }
  }

  const [unfinished] = await Promise.all([get("/unfinished"), showOlder()]);
  const content = [html("h1", {}, "Games")];
  if (unfinished.length > 0) content.push(html("h2", {}, "Unfinished"), unfinishedList(unfinished));
  content.push(html("h2", {}, "Finished"));
  content.push(oldestId ? [finished, older] : note(NO_GAMES));
  return { title: "Games", content, isOwner: true };
}

export async function scoresPage() {
  const boards = await get("/scores");
  const content = [
    html("h1", {}, "Scores"),
    note(boards.length > 0 ? SCORES_KEY : NO_GAMES),
    boards.map(scoreTable),
  ];
  return { title: "Scores", content, isOwner: true };
}

function scoreTable({ title, options, scores }) {
  const headings = ["Player", ...Object.values(SCORE_COLUMNS)];
  const headingCells = headings.map((heading) => html("th", { scope: "col" }, heading));
  return html(
    "table",
    {},
    html("caption", {}, html("b", {}, title), html("small", {}, options)),
    html("thead", {}, html("tr", {}, headingCells)),
    html("tbody", {}, scores.map(scoreRow)),
  );
}

function scoreRow(score) {
  const numbers = Object.keys(SCORE_COLUMNS).map((key) => html("td", {}, score[key]));
  return html("tr", {}, html("th", { scope: "row" }, score.player), numbers);
}
