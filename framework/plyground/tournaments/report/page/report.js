// The report's three views: the overview, an entrant's own view, and the viewer of a game.
// Names and moves reach the page as text alone, never as markup.
import { drawShapes } from "../../../drawing/board.js";
import {
  addressOf,
  counted,
  describeMove,
  firstLoss,
  gamesIn,
  nearestPly,
  opponentOf,
  percentOfPoints,
  resultFor,
  scoreColour,
  scoreInWords,
  shapesAfter,
  sideOf,
  viewAt,
} from "./results.js";

const MOST_IN_CROSS_TABLE = 100;
/** How many rows down and columns to the right each arrow key goes. */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

const { entrants, games } = DATA;
const gamesOf = entrants.map((_, entrant) => games.filter((game) => sideOf(entrant, game) >= 0));

/** All that is on show: the `section`, and its `entrant`, `game` and `ply` if it has them. */
let view;

function byId(id) {
  return document.getElementById(id);
}

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function entrantLink(entrant) {
  const { name } = entrants[entrant];
  return element("a", { href: addressOf(name) }, name);
}

function gamesBetween(entrant, opponent) {
  return gamesOf[entrant].filter((game) => game.players.includes(opponent));
}

/** A line of a list of games, with the result as the entrant sees it. */
function gameItem(entrant, game) {
  const result = resultFor(entrant, game);
  const side = DATA.sides[sideOf(entrant, game)].name;
  const ending = game.forfeit ? `forfeit (${game.forfeit})` : counted(game.moves.length, "move");
  const link = element(
    "a",
    { href: addressOf(entrants[entrant].name, game) },
    element("b", { className: result.toLowerCase() }, result),
    element("span", {}, ` against ${entrants[opponentOf(entrant, game)].name} `),
    element("small", {}, `game ${game.id}, as ${side}, ${ending}`),
  );
  return element("li", {}, link);
}

/** With Alt or Command, the arrows are the browser's Back and Forward. */
function isPlainArrow(event) {
  return event.key in ARROWS && !event.altKey && !event.metaKey;
}

// The cross-table. Tab stops in it once, and the arrow keys move from cell to cell.

function drawCrossTable() {
  const shown = entrants.slice(0, MOST_IN_CROSS_TABLE);
  if (shown.length < entrants.length) {
    byId("cross-limit").textContent =
      `Only the top ${shown.length} are here, but each entrant's own view has all its scores.`;
  }
  const headings = shown.map((_, entrant) => crossHeading(entrant, "col"));
  const rows = shown.map((_, entrant) => {
    const cells = shown.map((_, opponent) => crossCell(entrant, opponent));
    return element("tr", {}, crossHeading(entrant, "row"), ...cells);
  });
  const table = byId("cross");
  table.append(element("thead", {}, element("tr", {}, element("td"), ...headings)));
  table.append(element("tbody", {}, ...rows));

  let tabStop = table.querySelector("a");
  if (tabStop) tabStop.tabIndex = 0;
  table.addEventListener("focusin", (event) => {
    tabStop.tabIndex = -1;
    tabStop = event.target;
    tabStop.tabIndex = 0;
  });
  table.addEventListener("keydown", moveInCrossTable);
}

function crossHeading(entrant, scope) {
  const { name, short } = entrants[entrant];
  return element("th", { scope, title: name }, element("span", {}, short));
}

function crossCell(entrant, opponent) {
  const { name, scores } = entrants[entrant];
  const score = scores[opponent];
  if (!score) return element("td", { className: "blank" });
  const held = gamesBetween(entrant, opponent);
  const href = addressOf(name, firstLoss(entrant, held) ?? held[0]);
  const title = `${name} ${scoreInWords(score)} against ${entrants[opponent].name}`;
  const link = element(
    "a",
    { href, title, ariaLabel: title, tabIndex: -1 },
    percentOfPoints(score),
  );
  return element("td", { style: `background: ${scoreColour(score)}` }, link);
}

function moveInCrossTable(event) {
  let cell = event.target.closest("td");
  if (!cell || !isPlainArrow(event)) return;
  event.preventDefault();
  const [down, right] = ARROWS[event.key];
  do {
    const row = byId("cross").rows[cell.parentElement.rowIndex + down];
    cell = row?.cells[cell.cellIndex + right];
  } while (cell?.className === "blank");
  cell?.querySelector("a")?.focus();
}

// An entrant's own view.

function showEntrant({ entrant }) {
  const { name, scores, faults } = entrants[entrant];
  const standings = byId("standings");
  const row = standings.tBodies[0].rows[entrant].cloneNode(true);
  byId("entrant-name").textContent = name;
  byId("own-row").replaceChildren(standings.tHead.cloneNode(true), element("tbody", {}, row));
  byId("times").textContent = row.dataset.times;
  byId("faults").replaceChildren(...faults.map((fault) => faultCard(name, fault)));

  const opponents = [...scores.keys()].filter((opponent) => scores[opponent]);
  const rows = opponents.map((opponent) => opponentRow(entrant, opponent));
  byId("opponents").tBodies[0].replaceChildren(...rows);

  const held = opponents.flatMap((opponent) => gamesBetween(entrant, opponent));
  const played = opponents.reduce((sum, opponent) => sum + gamesIn(scores[opponent]), 0);
  byId("own-count").textContent = noteOnGames(held.length, played);
  byId("own-games").replaceChildren(...held.map((game) => gameItem(entrant, game)));
}

function noteOnGames(held, played) {
  if (played === 0) return "It has not played yet.";
  if (held < played) return `This page holds ${held} of its ${played} games.`;
  return "";
}

function opponentRow(entrant, opponent) {
  const { name, scores } = entrants[entrant];
  const score = scores[opponent];
  const style = `background: ${scoreColour(score)}`;
  const lossCell = element("td");
  const loss = firstLoss(entrant, gamesBetween(entrant, opponent));
  if (loss) {
    const ariaLabel = `See a loss to ${entrants[opponent].name}`;
    lossCell.append(element("a", { href: addressOf(name, loss), ariaLabel }, "See a loss"));
  }
  return element(
    "tr",
    {},
    element("td", { className: "name" }, entrantLink(opponent)),
    ...score.map((number) => element("td", {}, number)),
    element("td", { className: "share", style }, `${percentOfPoints(score)}%`),
    lossCell,
  );
}

function faultCard(name, fault) {
  const card = byId("fault").content.firstElementChild.cloneNode(true);
  const part = (selector) => card.querySelector(selector);
  part("h3").textContent = `${counted(fault.count, "forfeit")}: ${fault.kind}`;
  const subject = fault.game ? `In game ${fault.game}, it` : "It";
  part(".message").textContent = `${subject} ${fault.message}.`;
  const game = games.find(({ id }) => id === fault.game);
  if (game) {
    part("a").href = addressOf(name, game);
    part("a").textContent = "Watch the game";
  }
  part(".withheld").hidden = Boolean(fault.details);
  part("details").hidden = !fault.details;
  part("details pre").textContent = fault.details;
  part(".reproduce").hidden = !fault.command;
  part(".command").textContent = fault.command;
  part("button").onclick = () => copyCommand(part(".command"), part("button"));
  return card;
}

async function copyCommand(command, button) {
  try {
    await navigator.clipboard.writeText(command.textContent);
    button.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard, so the reader's own keys must do it.
    getSelection().selectAllChildren(command);
    button.textContent = "Selected";
  }
}

// The viewer of a game.

function showGame({ entrant, game }) {
  const { name, scores } = entrants[entrant];
  byId("viewer-entrant").href = addressOf(name);
  byId("viewer-entrant").textContent = name;
  byId("game-name").textContent = `Game ${game.id}`;
  byId("sides").replaceChildren(...game.players.map(sideItem));
  byId("moves").replaceChildren(...game.moves.map((_, index) => moveButton(game, index + 1)));
  byId("opening").hidden = game.opening === 0;

  const opponent = opponentOf(entrant, game);
  const held = gamesBetween(entrant, opponent);
  let summary = `${name} ${scoreInWords(scores[opponent])}.`;
  if (held.length < gamesIn(scores[opponent])) {
    summary += ` This page holds ${held.length} of them.`;
  }
  byId("pair-score").textContent = summary;
  const items = held.map((each) => gameItem(entrant, each));
  items[held.indexOf(game)].ariaCurrent = true;
  byId("pair-games").replaceChildren(...items);
}

function sideItem(entrant, side) {
  const { name, icon } = DATA.sides[side];
  const key = element("span", { innerHTML: icon });
  return element("li", {}, key, element("span", {}, `${name}: `, entrantLink(entrant)));
}

function moveButton(game, ply) {
  const className = ply <= game.opening ? "opening" : "";
  const onclick = () => stepTo(ply);
  return element("button", { className, tabIndex: -1, onclick }, game.moves[ply - 1]);
}

function showMove({ game, ply }) {
  const shapes = shapesAfter(game, ply).map((index) => {
    const [layer, x, y, markup] = DATA.shapes[index];
    return [layer, x, y, DATA.markup[markup]];
  });
  drawShapes(byId("board"), shapes);
  byId("status").replaceChildren(describeMove(game, ply));
  if (ply === game.moves.length) byId("status").append(element("b", {}, ` ${game.result}`));
  for (const [index, button] of [...byId("moves").children].entries()) {
    button.ariaCurrent = index + 1 === ply;
  }
}

/** A step replaces the address and adds no history, so Back leaves the game and not one move. */
function stepTo(ply) {
  view.ply = nearestPly(view.game, ply);
  showMove(view);
  history.replaceState(null, "", addressOf(entrants[view.entrant].name, view.game, view.ply));
}

function stepByKey(event) {
  if (view.section !== "viewer" || !isPlainArrow(event)) return;
  const [, right] = ARROWS[event.key];
  if (right === 0) return;
  event.preventDefault();
  stepTo(view.ply + right);
}

// Going from view to view.

function showView() {
  view = viewAt(location.hash, entrants, games);
  if (view.section === "entrant") showEntrant(view);
  if (view.section === "viewer") {
    showGame(view);
    showMove(view);
  }
  for (const section of document.querySelectorAll("section")) {
    section.hidden = section.id !== view.section;
  }
}

function goToAddress() {
  showView();
  byId(view.section).querySelector("h2").focus({ preventScroll: true });
}

/** A link opens its view at the top, while Back returns to wherever the reader had scrolled. */
function followLink(event) {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.hash !== location.hash) history.pushState(null, "", link.href);
  goToAddress();
  scrollTo(0, 0);
}

byId("start").onclick = () => stepTo(0);
byId("previous").onclick = () => stepTo(view.ply - 1);
byId("next").onclick = () => stepTo(view.ply + 1);
byId("end").onclick = () => stepTo(view.game.moves.length);
document.onkeydown = stepByKey;
document.onclick = followLink;
window.onpopstate = goToAddress;
drawCrossTable();
showView();
