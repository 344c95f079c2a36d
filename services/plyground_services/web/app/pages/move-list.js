// The list of a game's moves, in which a click goes to a move.
import { button, fill, html } from "./dom.js";
import { numberLabel } from "./words.js";

/**
 * Fill the list of moves, and scroll it to the one on show.
 * @param {{game: {moves: string[], numbers: string[], movers: number[], opening: number},
 *   frame: {ply: number}, review?: ?import("./state.js").ReviewedMove[]}} state
 */
export function fillMoveList(list, state, goTo) {
  const items = state.game.moves.map((_, index) => moveItem(state, index, goTo));
  fill(list, items);
  const current = items[Math.max(0, state.frame.ply - 1)];
  if (!current) return;
  list.scrollTop = current.offsetTop - list.clientHeight / 2;
  // On a phone, the list is one row.
  list.scrollLeft = current.offsetLeft - (list.clientWidth - current.offsetWidth) / 2;
}

function moveItem({ game, frame, review }, index, goTo) {
  const ply = index + 1;
  const name = game.moves[index];
  const number = numberLabel(game.numbers[index]);
  const { verdict = "", mark = "" } = review?.[index] ?? {};
  const move = button(name + mark, () => goTo(ply), {
    name: `ply ${ply}`,
    class: verdict,
    "aria-current": String(ply === frame.ply),
    "aria-label": `Move ${number}: ${name} ${verdict}`,
    tabindex: ply === Math.max(1, frame.ply) ? 0 : -1,
  });
  move.classList.toggle("given", index < game.opening);
  // A row holds one move of each side, so a side that moves twice leaves a gap.
  const side = game.movers[index];
  const startsRow = index === 0 || side <= game.movers[index - 1];
  return html("li", { class: `side${side}`, "data-number": startsRow ? number : null }, move);
}
