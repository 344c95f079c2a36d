// Choosing a move by clicking cells. This knows no rules: the server lists each legal move with
// the cells to click for it, in order.

/** @typedef {string} Cell The server's id for a cell. */

/**
 * @typedef {object} LegalMove
 * @property {string} move The move, as the server takes it.
 * @property {string} name The move, as people write it.
 * @property {Cell[]} path The cells that its piece passes through. A pass has none.
 * @property {Cell[]} clicks The cells to click for it, which may be more or fewer than its path.
 * @property {string} [piece] The markup of the piece that it leaves, if only that tells it apart.
 */

// More values than this would hide a board, so it gets only the best few.
const MOST_HINTED_CELLS = 60;
const BEST_FEW = 10;

/**
 * The moves whose clicks begin with those made so far. Moves with no cell are left out.
 * @param {LegalMove[]} moves
 * @param {Cell[]} picked
 */
export function matchingMoves(moves, picked) {
  return moves.filter(({ clicks }) => clicks.length > 0 && beginsWith(clicks, picked));
}

/**
 * The moves that need no more clicks than these.
 * @param {LegalMove[]} moves
 * @param {Cell[]} picked
 */
export function completeMoves(moves, picked) {
  return matchingMoves(moves, picked).filter(({ clicks }) => clicks.length === picked.length);
}

/**
 * The cells that may be picked next.
 * @param {LegalMove[]} moves
 * @param {Cell[]} picked
 * @returns {Set<Cell>}
 */
export function nextCells(moves, picked) {
  const longer = matchingMoves(moves, picked).filter(({ clicks }) => clicks.length > picked.length);
  return new Set(longer.map(({ clicks }) => clicks[picked.length]));
}

/**
 * Those, and the cells further along a picked piece's routes, which may be skipped to.
 * @param {LegalMove[]} moves
 * @param {Cell[]} picked
 * @returns {Set<Cell>}
 */
export function openCells(moves, picked) {
  const routes = picked.length > 0 ? matchingMoves(moves, picked).filter(isRoute) : [];
  const further = routes.flatMap(({ path }) => path.slice(picked.length));
  return new Set([...nextCells(moves, picked), ...further]);
}

/**
 * What one more click leads to: the cells that are then picked, and the moves that it has chosen.
 * None is chosen while more clicks are needed, and several if they share their clicks, as
 * promotions do, or if several routes lead to the cell.
 * @param {LegalMove[]} moves
 * @param {Cell[]} picked
 * @param {Cell} cell
 * @returns {{picked: Cell[], chosen: LegalMove[]}}
 */
export function pick(moves, picked, cell) {
  if (nextCells(moves, picked).has(cell)) return settled(moves, [...picked, cell]);
  if (picked.length === 0) return { picked, chosen: [] };

  // Where one move's clicks begin another's, a second click on its last cell stops there.
  const complete = completeMoves(moves, picked);
  if (cell === picked.at(-1) && complete.length > 0) return { picked, chosen: complete };

  const routes = routesTo(moves, picked, cell);
  if (routes.length === 1) return settled(moves, routes[0]);
  if (routes.length > 1) {
    const passing = routes.flatMap((route) => matchingMoves(moves, route));
    const ending = passing.filter(({ path }) => path.at(-1) === cell);
    return { picked, chosen: ending.length > 0 ? ending : passing };
  }
  if (picked.includes(cell)) return { picked: picked.slice(0, picked.indexOf(cell)), chosen: [] };

  // A click elsewhere gives the move up. It may begin another, but it never plays one.
  const afresh = pick(moves, [], cell);
  return afresh.chosen.length === 0 ? afresh : { picked: [], chosen: [] };
}

/**
 * What is picked once the piece on a cell is lifted to be dragged, or null if it cannot be.
 * A piece that has made some hops of a move is lifted to make the next.
 * @param {LegalMove[]} moves
 * @param {Cell[]} picked
 * @param {Cell} cell
 * @returns {?Cell[]}
 */
export function lift(moves, picked, cell) {
  // The move's first click is on its piece, and its next is further along that piece's path.
  const goesOnFrom = (cells) =>
    matchingMoves(moves, cells).some(
      ({ path, clicks }) =>
        clicks[0] === path[0] && path.includes(clicks[cells.length], cells.length),
    );
  if (cell === picked.at(-1) && goesOnFrom(picked)) return picked;
  // A cell that the move still needs, such as a target for an arrow, is there to be clicked.
  const isNeeded = picked.length > 0 && nextCells(moves, picked).has(cell);
  return !isNeeded && goesOnFrom([cell]) ? [cell] : null;
}

function settled(moves, picked) {
  const matching = matchingMoves(moves, picked);
  // A piece that has only one move still waits for its second click, but then goes all the way.
  const isOnlyRoute = picked.length > 1 && matching.length === 1 && isRoute(matching[0]);
  const isSettled = isOnlyRoute || nextCells(moves, picked).size === 0;
  return { picked, chosen: isSettled ? matching : [] };
}

/** The different ways by which the picked piece gets to a cell that is some steps ahead. */
function routesTo(moves, picked, cell) {
  const routes = new Map();
  for (const { path } of matchingMoves(moves, picked).filter(isRoute)) {
    const route = path.slice(0, path.indexOf(cell, picked.length) + 1);
    if (route.length > 0) routes.set(route.join(" "), route);
  }
  return [...routes.values()];
}

/** Whether a move's clicks only follow its piece, so that some may be skipped. */
function isRoute({ path, clicks }) {
  return path.length === clicks.length && beginsWith(path, clicks);
}

function beginsWith(cells, start) {
  return start.every((cell, index) => cells[index] === cell);
}

/**
 * How far the picked cells have taken a piece, while its move still needs another click.
 * @param {LegalMove[]} moves
 * @param {Cell[]} picked
 * @returns {Cell[]}
 */
export function pathSoFar(moves, picked) {
  const paths = matchingMoves(moves, picked).map(({ path }) => path);
  if (paths.length === 0) return [];
  if (paths.every((path) => beginsWith(picked, path))) return paths[0];
  const hasHopped = picked.length > 1 && paths.every((path) => beginsWith(path, picked));
  return hasHopped ? picked : [];
}

/**
 * The path of the best hinted move that the picked cells still allow.
 * @param {LegalMove[]} moves
 * @param {Cell[]} picked
 * @param {import("./state.js").HintedMove[]} hint The best comes first.
 * @returns {Cell[]}
 */
export function hintedPath(moves, picked, hint) {
  const paths = new Map(matchingMoves(moves, picked).map(({ move, path }) => [move, path]));
  const best = hint.find(({ move }) => paths.has(move));
  return best ? paths.get(best.move) : [];
}

/**
 * The cells on which a hint's values are shown: where each piece ends up or, once that has been
 * picked, what is clicked next. Of the moves that share a cell, the best is shown.
 * @param {LegalMove[]} moves
 * @param {Cell[]} picked
 * @param {import("./state.js").HintedMove[]} hint The best comes first.
 */
export function hintedCells(moves, picked, hint) {
  const matching = new Map(matchingMoves(moves, picked).map((each) => [each.move, each]));
  const cells = new Map();
  for (const hinted of hint.filter(({ move }) => matching.has(move))) {
    const { path, clicks } = matching.get(hinted.move);
    const cell = clicks[Math.max(picked.length, path.length - 1)] ?? clicks.at(-1);
    if (!cells.has(cell)) cells.set(cell, hinted);
  }
  return [...cells].slice(0, cells.size > MOST_HINTED_CELLS ? BEST_FEW : cells.size);
}
