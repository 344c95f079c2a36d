// The question that is asked when the cells that were picked fit several moves.
import { ask, html, svg } from "./dom.js";
import { routeArrow } from "./marks.js";
import { showPicture } from "./picture.js";

/** @import { DrawnBoard } from "./drawn-board.js" */
/** @import { LegalMove } from "./picking.js" */

/**
 * Ask which of the moves is meant. Each is shown as its route, or else as the piece that it leaves,
 * where those differ. The answer is undefined if the question is cancelled.
 * @param {DrawnBoard} board
 * @param {LegalMove[]} moves
 * @param {import("./state.js").HintedMove[]} hint
 */
export function askWhichMove(board, moves, hint) {
  let question = "Which move?";
  let pictureOf = () => null;
  if (moves.some(({ path }) => String(path) !== String(moves[0].path))) {
    question = "Which route?";
    pictureOf = ({ path }) => routePicture(board, path);
  } else if (moves.every(({ piece }) => piece)) {
    question = "Which piece?";
    pictureOf = ({ piece }) => piecePicture(piece);
  }
  const worths = new Map(hint.map(({ move, worth }) => [move, worth]));
  const choices = moves.map((each) => ({
    label: worths.has(each.move) ? `${each.name}: ${worths.get(each.move)}` : each.name,
    value: each.move,
    picture: pictureOf(each),
  }));
  return ask(question, choices);
}

function piecePicture(markup) {
  const attributes = { class: "piece", viewBox: "-50 -50 100 100", "aria-hidden": "true" };
  const picture = svg("svg", attributes);
  picture.innerHTML = markup;
  return picture;
}

function routePicture(board, path) {
  const holder = html("span", { class: "small-board", "aria-hidden": "true" });
  const places = path.map((cell) => board.places.get(cell));
  showPicture(holder, board.shapes).append(svg("g", { class: "route" }, routeArrow(places)));
  return holder;
}
