// The cross-table. Tab stops in it once, and the arrow keys move from cell to cell.
import { byId, element, entrants, gamesBetween, isPlain } from "./parts.js";
import { addressOf, firstLoss, percentOfPoints, scoreColour, scoreInWords } from "./results.js";

const MOST_IN_CROSS_TABLE = 100;
const ROWS_BETWEEN_HEADINGS = 25;
/** How many rows down and columns to the right each arrow key goes. */
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

export function drawCrossTable() {
  const shown = entrants.slice(0, MOST_IN_CROSS_TABLE);
  if (shown.length < entrants.length) {
    byId("cross-limit").textContent =
      `Only the top ${shown.length} are here, but each entrant's own view has all its scores.`;
  }
  const table = byId("cross");
  for (const entrant of shown.keys()) {
    if (entrant % ROWS_BETWEEN_HEADINGS === 0) {
      const headings = shown.map((_, opponent) => crossHeading(opponent, "col"));
      table.createTBody().append(element("tr", {}, element("td"), ...headings));
    }
    const cells = shown.map((_, opponent) => crossCell(entrant, opponent));
    table.lastChild.append(element("tr", {}, crossHeading(entrant, "row"), ...cells));
  }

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
  // A long name goes on to another line, at a comma if it has one.
  const parts = entrants[entrant].name
    .split(/(?<=[,:_])/)
    .flatMap((part) => [part, element("wbr")]);
  return element("th", { scope }, element("span", {}, ...parts));
}

function crossCell(entrant, opponent) {
  const { name, scores } = entrants[entrant];
  const score = scores[opponent];
  if (!score) return element("td", { className: "blank" });
  const held = gamesBetween(entrant, opponent);
  const href = addressOf(name, firstLoss(entrant, held) ?? held[0]);
  const title = `${name} ${scoreInWords(score)} against ${entrants[opponent].name}`;
  const percent = percentOfPoints(score);
  const ariaLabel = `${percent} percent: ${title}`;
  const link = element("a", { href, title, ariaLabel, tabIndex: -1 }, percent);
  link.dataset.pair = JSON.stringify([name, entrants[opponent].name]);
  return element("td", { style: `background: ${scoreColour(score)}` }, link);
}

function moveInCrossTable(event) {
  let cell = event.target.closest("td");
  if (!cell || !(event.key in ARROWS && isPlain(event))) return;
  event.preventDefault();
  const [down, right] = ARROWS[event.key];
  do {
    const row = byId("cross").rows[cell.parentElement.rowIndex + down];
    cell = row?.cells[cell.cellIndex + right];
  } while (cell && !cell.querySelector("a"));
  cell?.querySelector("a").focus();
}
