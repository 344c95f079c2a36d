// The rounds of a Swiss, or of any other format that plays in rounds.
import { byId, element, entrantLink, entrants, gameWithId, rounds } from "./parts.js";
import { addressOf, counted, roundsOf } from "./results.js";

/** With more pairings than this in all, each round stays folded until it is chosen. */
const MOST_PAIRINGS_UNFOLDED = 100;

/** `wereOpen` says which rounds the reader had unfolded, if they have been drawn before. */
export function drawRounds(wereOpen) {
  const isShort = rounds.flat().length <= MOST_PAIRINGS_UNFOLDED;
  for (const [index, pairings] of rounds.entries()) {
    const pairs = pairings.filter(([players]) => players.length === 2);
    const size = element("small", { className: "note" }, counted(pairs.length, "pairing"));
    const summary = element("summary", {}, `Round ${index + 1} `, size);
    const details = element("details", { ontoggle: () => unfold(details, pairings) }, summary);
    byId("rounds").append(details);
    if (wereOpen[index] ?? isShort) {
      details.open = true;
      unfold(details, pairings);
    }
  }
}

/** Bring a round into view, by its number from 1. If there is no such round, do nothing. */
export function openRound(number) {
  const details = byId("rounds")?.children[number - 1];
  if (!details) return;
  details.open = true;
  unfold(details, rounds[number - 1]);
  details.firstChild.focus({ preventScroll: true });
  details.scrollIntoView();
}

/** A round's table is made only when it is first wanted. */
function unfold(details, pairings) {
  if (details.querySelector("table")) return;
  const body = element("tbody", {}, ...pairings.map(pairingRow));
  details.append(element("table", { className: "lined" }, body));
}

function pairingRow([[one, two], points, gameId]) {
  return element(
    "tr",
    {},
    element("td", { className: "name" }, entrantLink(one)),
    scoreCell(one, points, gameId),
    opponentCell(two),
  );
}

function opponentCell(opponent) {
  return element(
    "td",
    { className: "name" },
    opponent === undefined ? "a bye" : entrantLink(opponent),
  );
}

/** A pairing's points lead to its first game, or give that game's id if the page lacks it. */
function scoreCell(entrant, points, gameId) {
  const score = points.join("\u2013");
  const cell = element("td", { className: "result" });
  const game = gameWithId.get(gameId);
  if (game) cell.append(element("a", { href: addressOf(entrants[entrant].name, game) }, score));
  else if (gameId) cell.append(score, element("small", { className: "note" }, `game ${gameId}`));
  else cell.append(score);
  return cell;
}

export function showOwnRounds(entrant) {
  byId("own-rounds-part").hidden = rounds.length === 0;
  const rows = roundsOf(entrant, rounds).map(({ round, opponent, points, gameId, total }) => {
    const link = element("a", { href: `#round=${round}`, ariaLabel: `Round ${round}` }, round);
    return element(
      "tr",
      {},
      element("td", { className: "rank" }, link),
      opponentCell(opponent),
      scoreCell(entrant, points, gameId),
      element("td", {}, total),
    );
  });
  byId("own-rounds").tBodies[0].replaceChildren(...rows);
}
