// The viewer of a game.
import { drawShapes } from "../../../drawing/board.js";
import {
  byId,
  element,
  entrantLink,
  entrants,
  gameItem,
  gamesBetween,
  isPlain,
  sides,
} from "./parts.js";
import {
  addressOf,
  describeMove,
  gamesIn,
  nearestPly,
  numberedMoves,
  opponentOf,
  scoreInWords,
  shapesAfter,
  viewBoxAround,
} from "./results.js";

const FRAME_LAYER = 0;

/** The `game` that is on show, the `entrant` whose game it is, and the `ply`. */
let watched;

export function showGame(view) {
  const { entrant, game } = view;
  watched = view;
  const { name, scores } = entrants[entrant];
  byId("viewer-entrant").href = addressOf(name);
  byId("viewer-entrant").textContent = name;
  byId("game-name").textContent = `Game ${game.id}`;
  byId("sides").replaceChildren(...game.players.map(sideItem));
  byId("moves").replaceChildren(...numberedMoves(game).map((group) => moveGroup(game, group)));
  // Hidden, the longest status keeps room for itself, so that the moves below it stay in place.
  byId("status-line").dataset.longest = `${describeMove(game, game.moves.length)} ${game.result}`;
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
  showMove(view);
}

function sideItem(entrant, side) {
  const { name, icon } = sides[side];
  const key = element("span", { innerHTML: icon });
  return element("li", {}, key, element("span", {}, `${name}: `, entrantLink(entrant)));
}

function moveGroup(game, { number, plies }) {
  const buttons = plies.map((ply) => moveButton(game, ply));
  return element("span", {}, element("small", {}, number), ...buttons);
}

function moveButton(game, ply) {
  const className = ply <= game.opening ? "opening" : "";
  const onclick = () => stepTo(ply);
  return element("button", { className, tabIndex: -1, onclick }, game.moves[ply - 1]);
}

function shapeAt({ pictures }, index) {
  const [layer, x, y, markup] = pictures.shapes[index];
  return [layer, x, y, pictures.markup[markup]];
}

/** Each board takes the room of the game's largest, so a caption such as "Check." moves nothing. */
export function drawBoard(holder, game, ply) {
  const shown = shapesAfter(game, ply).map((index) => shapeAt(game, index));
  const picture = drawShapes(holder, shown);
  const shapes = [...new Set(game.changes.flat())].map((index) => shapeAt(game, index));
  const frames = shapes.filter(([layer]) => layer === FRAME_LAYER).map((shape) => shape.at(-1));
  if (picture instanceof SVGElement) {
    picture.setAttribute("viewBox", viewBoxAround(frames));
  } else {
    const lines = Math.max(...frames.map((frame) => frame.split("\n").length));
    picture.style.setProperty("--lines", lines);
  }
}

function showMove({ game, ply }) {
  drawBoard(byId("board"), game, ply);
  const move = describeMove(game, ply);
  const result = ply === game.moves.length ? ` ${game.result}` : "";
  // A screen reader says the status whenever it is written.
  if (byId("status").textContent !== move + result) {
    byId("status").replaceChildren(move, element("b", {}, result));
  }
  for (const [index, button] of [...byId("moves").querySelectorAll("button")].entries()) {
    button.ariaCurrent = index + 1 === ply;
  }
}

/** A step replaces the address and adds no history, so Back leaves the game and not one move. */
function stepTo(ply) {
  watched.ply = nearestPly(watched.game, ply);
  showMove(watched);
  history.replaceState(
    null,
    "",
    addressOf(entrants[watched.entrant].name, watched.game, watched.ply),
  );
}

function stepByKey(event) {
  if (byId("viewer").hidden || !isPlain(event)) return;
  const plies = {
    ArrowLeft: watched.ply - 1,
    ArrowRight: watched.ply + 1,
    Home: 0,
    End: watched.game.moves.length,
  };
  if (!(event.key in plies)) return;
  event.preventDefault();
  stepTo(plies[event.key]);
}

byId("start").onclick = () => stepTo(0);
byId("previous").onclick = () => stepTo(watched.ply - 1);
byId("next").onclick = () => stepTo(watched.ply + 1);
byId("end").onclick = () => stepTo(watched.game.moves.length);
document.onkeydown = stepByKey;
