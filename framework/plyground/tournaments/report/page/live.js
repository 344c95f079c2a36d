// The live page, which is drawn again as results arrive, and keeps its reader's place.
import { byId, element, entrants, games, gameWithId } from "./parts.js";
import { drawReport, openReport } from "./report.js";
import { addressOf, scoreOf, viewAt } from "./results.js";
import { drawBoard } from "./viewer.js";

/** The seed of the tournament on show, which tells it from one that takes its place. */
let seedOnShow = null;

/** Whether the page must stay as it is. A link that is replaced in mid-click would not open. */
export function isHeld() {
  return byId("pause").checked || Boolean(document.querySelector("a:active, summary:active"));
}

/** Show the `parts` of a report, as `html.py` writes them. */
export function update({ title, header, overview, footer, data }) {
  const restorers = [keepFocus(), keepScroll()];
  const openRounds = [...document.querySelectorAll("#rounds details")].map(({ open }) => open);
  if (data.seed === seedOnShow) keepOpenGame(data);

  document.title = title;
  document.querySelector("header").innerHTML = header;
  byId("overview").innerHTML = overview;
  document.querySelector("footer").innerHTML = footer;
  if (seedOnShow === null) openReport(data);
  else drawReport(data, openRounds);
  drawLatest(data.latest.map((id) => gameWithId.get(id)));
  seedOnShow = data.seed;
  for (const restore of restorers) restore();
}

function drawLatest(latest) {
  byId("latest").hidden = false;
  byId("latest-games").replaceChildren(...latest.map(latestItem));
  const [newest] = latest;
  if (newest) drawBoard(byId("latest-board"), newest, newest.moves.length);
  byId("latest-board").hidden = !newest;
  const problem = document.querySelector("footer .warning")?.textContent;
  byId("no-latest").textContent = newest ? "" : (problem ?? "No game has ended yet.");
}

function latestItem(game) {
  const [first, second] = game.players.map((entrant) => entrants[entrant].name);
  const link = element(
    "a",
    { href: addressOf(first, game), title: game.result },
    element("span", {}, first),
    element("b", {}, ` ${scoreOf(game)} `),
    element("span", {}, second),
  );
  return element("li", {}, link);
}

/** Add the game that is open to `data`, which lacks it once it is no longer among the latest. */
function keepOpenGame(data) {
  const { game } = viewAt(location.hash, entrants, games);
  if (!game || data.games.some(({ id }) => id === game.id)) return;
  const names = data.entrants.map(({ name }) => name);
  const [one, two] = game.players.map((entrant) => names.indexOf(entrants[entrant].name));
  if (data.entrants[one]?.scores[two]) data.games.push({ ...game, players: [one, two] });
}

/** Return a function that gives the focus to whatever stands for the element that has it now. */
function keepFocus() {
  const focused = document.activeElement;
  const partId = focused.parentElement.closest("[id]")?.id;
  const targetOf = (each) => each.dataset.pair ?? each.hash;
  const alike = () => [...(byId(partId) ?? document).querySelectorAll(focused.localName)];
  const same = () => alike().filter((each) => targetOf(each) === targetOf(focused));
  const placeAmongSame = same().indexOf(focused);
  const placeAmongAlike = alike().indexOf(focused);
  return () => {
    if (focused.isConnected) return;
    const successor = same()[placeAmongSame] ?? alike()[placeAmongAlike];
    successor?.focus({ preventScroll: true });
  };
}

/** Return a function that puts the part that is nearest the top of the window back where it is. */
function keepScroll() {
  const topOf = (part) => part.getBoundingClientRect().top;
  const parts = [...document.querySelectorAll("section [id]")].filter((part) => part.offsetHeight);
  const [anchor] = parts.sort((one, two) => Math.abs(topOf(one)) - Math.abs(topOf(two)));
  if (!anchor) return () => {};
  const top = topOf(anchor);
  const isAtTheTop = scrollY === 0;
  const left = document.querySelector(".scroll")?.scrollLeft;
  return () => {
    document.querySelector(".scroll")?.scrollTo({ left });
    const successor = byId(anchor.id);
    if (!isAtTheTop && successor?.offsetHeight) scrollBy(0, topOf(successor) - top);
  };
}
