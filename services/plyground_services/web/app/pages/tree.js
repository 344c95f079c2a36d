// The moves that have been tried on the analysis board. A tree is plain JSON, so it can be stored.

/**
 * @typedef {object} NamedMove
 * @property {string} move As the server takes it.
 * @property {string} name As people write it.
 * @property {string} number Such as "10." or "10...".
 * @property {number} side Who makes it.
 */

/**
 * A position is known by its index in `nodes`. The start is 0, and the game's own come next.
 * @typedef {object} Tree
 * @property {(NamedMove & {parent: ?number, children: number[]})[]} nodes
 * @property {number} gameEnd The last position of the game that was pasted or played.
 * @property {number} lineEnd The last position of the line that the list of moves shows.
 * @property {number} current The position that is wanted on the board. It is on that line.
 */

/**
 * A tree that holds only a game, at its end.
 * @param {{played: string[], moves: string[], numbers: string[], movers: number[]}} game
 * @returns {Tree}
 */
export function treeOf({ played, moves, numbers, movers }) {
  const nodes = [{ parent: null, children: [] }];
  const tree = { nodes, gameEnd: played.length, lineEnd: 0, current: 0 };
  played.forEach((move, ply) => {
    addChild(tree, ply, { move, name: moves[ply], number: numbers[ply], side: movers[ply] });
  });
  tree.lineEnd = tree.current = tree.gameEnd;
  return tree;
}

/** The positions that lead from the start to this one, which is the last of them. */
function pathTo({ nodes }, position) {
  const path = [];
  for (let each = position; each !== null; each = nodes[each].parent) path.push(each);
  return path.reverse();
}

/** @returns {NamedMove[]} The moves that lead to a position. */
export function movesTo(tree, position) {
  return pathTo(tree, position)
    .slice(1)
    .map((each) => tree.nodes[each]);
}

export function currentPly(tree) {
  return pathTo(tree, tree.current).length - 1;
}

/** Go along the line on show, as near to that ply as it reaches. */
export function goToPly(tree, ply) {
  const line = pathTo(tree, tree.lineEnd);
  tree.current = line[Math.max(0, Math.min(ply, line.length - 1))];
}

/** Go to any position. If it is not on the line on show, its own is shown. */
export function goTo(tree, position) {
  tree.current = position;
  if (!isOnShow(tree, position)) showLineThrough(tree, position);
}

/**
 * Play a move from the current position.
 * @param {Tree} tree
 * @param {NamedMove} named
 */
export function play(tree, named) {
  const { nodes, current } = tree;
  const known = nodes[current].children.find((child) => nodes[child].move === named.move);
  goTo(tree, known ?? addChild(tree, current, named));
}

/** @returns {NamedMove[]} The moves that have been tried here, but for the next on the line. */
export function otherMoves(tree) {
  const { nodes, current } = tree;
  return nodes[current].children.filter((each) => !isOnShow(tree, each)).map((each) => nodes[each]);
}

export function hasLeftGame(tree) {
  return !isOnShow(tree, tree.gameEnd);
}

/** Show the game's own line, from where the current position left it. */
export function returnToGame(tree) {
  tree.current = pathTo(tree, tree.current).findLast((each) => each <= tree.gameEnd);
  showLineThrough(tree, tree.gameEnd);
}

function addChild({ nodes }, parent, { move, name, number, side }) {
  const child = nodes.length;
  nodes.push({ move, name, number, side, parent, children: [] });
  nodes[parent].children.push(child);
  return child;
}

function isOnShow(tree, position) {
  return pathTo(tree, tree.lineEnd).includes(position);
}

/** The line goes on by whichever moves were played first. */
function showLineThrough(tree, position) {
  let end = position;
  while (tree.nodes[end].children.length > 0) end = tree.nodes[end].children[0];
  tree.lineEnd = end;
}
