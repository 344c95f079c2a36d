// The report's views, which are the overview, an entrant's own view and the viewer of a game.
import { drawCrossTable } from "./cross.js";
import {
  byId,
  element,
  entrantLink,
  entrants,
  gameItem,
  games,
  gamesBetween,
  gameWithId,
  rounds,
  setData,
} from "./parts.js";
import {
  addressOf,
  counted,
  firstLoss,
  gamesIn,
  percentOfPoints,
  scoreColour,
  viewAt,
} from "./results.js";
import { drawRounds, openRound, showOwnRounds } from "./rounds.js";
import { showGame } from "./viewer.js";

// An entrant's own view.

function showEntrant({ entrant }) {
  const { name, scores, faults, otherFaults } = entrants[entrant];
  const standings = byId("standings");
  const row = standings.tBodies[0].rows[entrant].cloneNode(true);
  byId("entrant-name").textContent = name;
  byId("own-row").replaceChildren(standings.tHead.cloneNode(true), element("tbody", {}, row));
  byId("times").textContent = row.dataset.times;
  byId("faults").replaceChildren(...faults.map((fault) => faultCard(name, fault)));
  byId("other-faults").textContent = otherFaults;
  showOwnRounds(entrant);

  const opponents = Object.keys(scores).map(Number);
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
  part(".message").textContent = `In game ${fault.game}, it ${fault.message}.`;
  const game = gameWithId.get(fault.game);
  if (game) {
    part("a").href = addressOf(name, game);
    part("a").textContent = "Watch the game";
  }
  part(".withheld").hidden = Boolean(fault.details);
  part("details").hidden = !fault.details;
  part("details pre").textContent = fault.details;
  part(".reproduce").hidden = !fault.command;
  part(".folder").textContent = fault.folder;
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

// Going from view to view.

/** Show the view that the address names, and return it. */
function showView() {
  const view = viewAt(location.hash, entrants, games);
  if (view.section === "entrant") showEntrant(view);
  if (view.section === "viewer") showGame(view);
  for (const section of document.querySelectorAll("section")) {
    section.hidden = section.id !== view.section;
  }
  return view;
}

function goToAddress() {
  const view = showView();
  byId(view.section).querySelector("h2").focus({ preventScroll: true });
  return view;
}

/** A link opens its view at the top, while Back returns to wherever the reader had scrolled. */
function followLink(event) {
  const link = event.target.closest("a[href]");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (link.hash !== location.hash) history.pushState(null, "", link.href);
  const { round } = goToAddress();
  scrollTo(0, 0);
  openRound(round);
}

/** Draw all that the page's HTML leaves out, and return the view that is on show. */
export function drawReport(data, openRounds = []) {
  setData(data);
  if (byId("cross")) drawCrossTable();
  if (rounds.length > 0) drawRounds(openRounds);
  return showView();
}

export function openReport(data) {
  document.onclick = followLink;
  window.onpopstate = goToAddress;
  openRound(drawReport(data).round);
}
