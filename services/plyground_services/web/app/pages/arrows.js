// Where the arrow keys lead on a board whose cells may lie anywhere.

/** @typedef {{cell: string, x: number, y: number}} Place */

/** The direction of each key, on a screen whose y goes down. */
export const ARROWS = {
  ArrowRight: [1, 0],
  ArrowDown: [0, 1],
  ArrowLeft: [-1, 0],
  ArrowUp: [0, -1],
};

/**
 * For each cell, the cell that each arrow key leads to. Every cell can be reached from any other.
 *
 * A key leads to the nearest cell in its quarter of the plane. Measured across plus down, that is
 * a step towards every other cell in the quarter, so the keys lead to any cell in the end, if
 * the diagonals belong to a quarter. Up and Down take them only on a board that needs it, since in
 * Morris they would lead off the lines.
 * @param {Place[]} places
 * @returns {Map<string, Record<string, string | undefined>>}
 */
export function arrowSteps(places) {
  if (!isStaggered(places)) {
    const steps = stepsAmong(places, { diagonals: false });
    if (isConnected(steps)) return steps;
  }
  return stepsAmong(places, { diagonals: true });
}

function stepsAmong(places, { diagonals }) {
  const steps = new Map();
  for (const from of places) {
    const leads = {};
    for (const [key, [right, down]] of Object.entries(ARROWS)) {
      leads[key] = nearest(places, from, [right, down], diagonals && down !== 0);
    }
    steps.set(from.cell, leads);
  }
  return steps;
}

function nearest(places, from, [right, down], takesDiagonals) {
  let best = null;
  for (const { cell, x, y } of places) {
    const ahead = (x - from.x) * right + (y - from.y) * down;
    const aside = (x - from.x) * down - (y - from.y) * right;
    const offLine = Math.abs(aside);
    const isInQuarter = takesDiagonals ? ahead >= offLine : ahead > offLine;
    if (!isInQuarter || cell === from.cell) continue;
    // Ties go to the nearer row or the straighter line, and then to one hand, so Up undoes Down.
    const rank = [ahead + offLine, takesDiagonals ? ahead : offLine, -aside];
    if (!best || comesBefore(rank, best.rank)) best = { cell, rank };
  }
  return best?.cell;
}

function comesBefore(rank, other) {
  const index = rank.findIndex((value, at) => value !== other[at]);
  return rank[index] < other[index];
}

/** Whether the closest cells lie diagonally, as the dark squares of a chessboard do. */
function isStaggered(places) {
  let closest = { distance: Infinity, isDiagonal: false };
  for (const one of places) {
    for (const other of places) {
      const across = Math.abs(one.x - other.x);
      const down = Math.abs(one.y - other.y);
      const distance = across ** 2 + down ** 2;
      if (distance > 0 && distance < closest.distance) {
        closest = { distance, isDiagonal: across === down };
      }
    }
  }
  return closest.isDiagonal;
}

function isConnected(steps) {
  const onward = new Map([...steps].map(([cell, leads]) => [cell, Object.values(leads)]));
  return [...steps.keys()].every((start) => {
    const reached = new Set([start]);
    for (const cell of reached) {
      for (const next of onward.get(cell)) reached.add(next ?? cell);
    }
    return reached.size === steps.size;
  });
}
