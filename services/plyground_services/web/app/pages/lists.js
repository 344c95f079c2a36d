// Unfinished games, finished games and scores. They are the same as the terminal's.
import { enterGame, get, post } from "./api.js";
import { button, confirmed, html, note } from "./dom.js";
import { FinishedList } from "./finished.js";
import { gameSummary } from "./summary.js";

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
    document.querySelector("main").focus({ preventScroll: true });
  }

  const row = html(
    "li",
    {},
    gameSummary(game),
    !game.problem && button("Continue", resume),
    button("Delete", remove, { class: "quiet" }),
  );
  return row;
}

export async function gamesPage(_argument, _signal, place) {
  const [unfinished, finished] = await Promise.all([
    get("/unfinished"),
    new FinishedList(place).load(),
  ]);
  const content = [html("h1", {}, "Games")];
  if (unfinished.length > 0) content.push(html("h2", {}, "Unfinished"), unfinishedList(unfinished));
  content.push(html("h2", {}, "Finished"), finished ?? note(NO_GAMES));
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
