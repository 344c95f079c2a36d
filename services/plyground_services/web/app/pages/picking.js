// Choosing a move by clicking cells. This knows no rules: the server lists each legal move with
// its path of cells, and a move is chosen by picking those cells in order.

/** @typedef {string} Cell A row and a column, as in "2,5". */

/**
 * @typedef {object} LegalMove
 * @property {string} move The move, as the server takes it.
 * @property {string} name The move, as people write it.
 * @property {Cell[]} path The cells that it passes through. A pass has none.
 */

/**
 * The moves that fit the cells picked so far. With nothing picked, that is every move with a path.
 * @param {LegalMove[]} moves
 * @param {Cell[]} picked
 */
export function matchingMoves(moves, picked) {
  return moves.filter(({ path }) => path.length > 0 && fits(picked, path));
}

/** Whether the picked cells start where the path does, and follow it. They may skip cells. */
function fits(picked, path) {
  if (picked.length === 0) return true;
  if (picked[0] !== path[0]) return false;
  let reached = 0;
  for (const cell of picked.slice(1)) {
    reached = path.indexOf(cell, reached + 1);
    if (reached === -1) return false;
  }
  return true;
}

/**
 * The cells that may be picked next.
 * @param {LegalMove[]} moves
 * @param {Cell[]} picked
 * @returns {Set<Cell>}
 */
export function nextCells(moves, picked) {
  const paths = matchingMoves(moves, picked).map(({ path }) => path);
  if (picked.length === 0) return new Set(paths.map((path) => path[0]));
  const last = picked.at(-1);
  return new Set(paths.flatMap((path) => path.slice(path.indexOf(last) + 1)));
}

/**
 * The cells that are picked after one more click. The click goes on with a move if it can, and
 * otherwise starts another. A click on the only picked cell lets go of it.
 * @param {LegalMove[]} moves
 * @param {Cell[]} picked
 * @param {Cell} cell
 * @returns {Cell[]}
 */
export function pick(moves, picked, cell) {
  const longer = [...picked, cell];
  if (matchingMoves(moves, longer).length > 0) return longer;
  if (picked.length === 1 && picked[0] === cell) return [];
  if (matchingMoves(moves, [cell]).length > 0) return [cell];
  return [];
}

/**
 * The moves that the picked cells settle on: none while more clicks are needed, and several if
 * they share a path, as promotions do.
 * @param {LegalMove[]} moves
 * @param {Cell[]} picked
 * @param {{pits: boolean}} board With `pits`, as in Kalah, one click is a whole move.
 */
export function chosenMoves(moves, picked, { pits }) {
  if (picked.length === 0) return [];
  const matching = matchingMoves(moves, picked);
  const paths = new Set(matching.map(({ path }) => path.join(" ")));
  // A piece that has only one move still waits for its second click.
  if (paths.size === 1 && (picked.length > 1 || pits)) return matching;
  return matching.filter(({ path }) => path.join(" ") === picked.join(" "));
}

/**
 * Where a disc lands if it is dropped in this cell's column; the cell itself if that is full.
 * @param {LegalMove[]} moves
 * @param {Cell} cell
 */
export function landingCell(moves, cell) {
  const [, column] = coordinates(cell);
  const landings = nextCells(moves, []);
  return [...landings].find((landing) => coordinates(landing)[1] === column) ?? cell;
}

/**
 * A cell's row and column.
 * @param {Cell} cell
 * @returns {number[]}
 */
export function coordinates(cell) {
  return cell.split(",").map(Number);
}
