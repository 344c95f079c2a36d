// A finished game's review: a graph of the score, a comment on each move, and a count of errors.
import { html, note, svg } from "./dom.js";
import { WORTH_KEY, counted, errorCounts, moveComment } from "./words.js";

/** @import { State } from "./state.js" */

const WIDTH = 400;
const HEIGHT = 100;
const MIDDLE = HEIGHT / 2;
const MARGIN = 6;
const REACH_PIXELS = 22; // a tap this near to an error's dot means it

/**
 * @param {State} state
 * @param {(ply: number) => void} goTo
 */
export function reviewView({ game, frame, review, reviewProblem }, goTo) {
  if (!game.finished || game.moves.length === 0) return null;
  // It has its full height from the first, so that the buttons under it never move.
  if (!review) {
    return [note(reviewProblem || "Reviewing the game…"), html("div", { class: "graph" })];
  }
  return [comment(review[frame.ply - 1]), graph(review, frame.ply, game.sides, goTo)];
}

/** @param {State} state */
export function errorSummary({ game, review }) {
  return (
    review && game.sides.map(({ name }, side) => note(`${name}: ${errorCounts(review, side)}.`))
  );
}

function comment(reviewed) {
  if (!reviewed) return html("p", {}, "The start.");
  const { move, remark } = moveComment(reviewed);
  const heading = html("b", { class: reviewed.verdict }, move);
  return html("p", { title: WORTH_KEY }, heading, ` ${remark}`);
}

/** The line rises when the first side is winning. */
function graph(review, ply, sides, goTo) {
  const x = (plies) => (WIDTH * plies) / review.length;
  const y = ({ side, score }) => MIDDLE - (MIDDLE - MARGIN) * (side === 0 ? score : -score);
  const steps = review.map((each) => `L${x(each.ply + 1)} ${y(each)}`);
  const line = `M0 ${MIDDLE}${steps.join("")}`;
  const errors = review.filter((each) => each.verdict);
  const dots = errors.map((each) =>
    svg("circle", { class: each.verdict, cx: x(each.ply + 1), cy: y(each), r: 6 }),
  );
  const label =
    `A graph of the score, with ${counted(errors.length, "error")} marked. ` +
    "The list of moves has the same marks.";

  function onclick(event) {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const pixelsPerPly = width / review.length;
    const aimedAt = (event.clientX - left) / pixelsPerPly;
    const distance = (each) => Math.abs(each.ply + 1 - aimedAt) * pixelsPerPly;
    const [nearest] = errors.toSorted((one, other) => distance(one) - distance(other));
    goTo(nearest && distance(nearest) < REACH_PIXELS ? nearest.ply + 1 : Math.round(aimedAt));
  }

  return svg(
    "svg",
    {
      class: "graph",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": label,
      onclick,
    },
    svg("path", { class: "area", d: `${line}L${WIDTH} ${MIDDLE}z` }),
    svg("path", { class: "level", d: `M0 ${MIDDLE}H${WIDTH}` }),
    svg("path", { class: "line", d: line }),
    svg("text", { x: MARGIN, y: 14 }, `${sides[0].name} ahead`),
    svg("text", { x: MARGIN, y: HEIGHT - 6 }, `${sides[1].name} ahead`),
    svg("path", { class: "now", d: `M${x(ply)} 0V${HEIGHT}` }),
    dots,
  );
}
