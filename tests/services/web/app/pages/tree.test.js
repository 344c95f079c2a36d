import assert from "node:assert/strict";
import { test } from "node:test";

import * as trees from "../../../../../services/plyground_services/web/app/pages/tree.js";

const named = (move) => ({ move, name: move, number: "", side: 0 });
const words = (moves) => moves.map(({ move }) => move).join("");
const onShow = (tree) => words(trees.movesTo(tree, tree.lineEnd));

function treeOf(text) {
  const moves = [...text];
  return trees.treeOf({ played: moves, moves, numbers: [], movers: [] });
}

test("another move starts a line, and the game is kept", () => {
  const tree = treeOf("abcd");
  trees.goToPly(tree, 1);
  trees.play(tree, named("b"));
  assert.equal(onShow(tree), "abcd");
  [..."xy"].forEach((move) => trees.play(tree, named(move)));
  assert.deepEqual([onShow(tree), trees.hasLeftGame(tree)], ["abxy", true]);

  trees.returnToGame(tree);
  assert.deepEqual([onShow(tree), trees.currentPly(tree)], ["abcd", 2]);
  assert.equal(words(trees.otherMoves(tree)), "x");
  trees.play(tree, named("x"));
  assert.deepEqual([onShow(tree), trees.currentPly(tree)], ["abxy", 3]);
});

test("steps stop at the line's ends, and moves after the game do not leave it", () => {
  const tree = treeOf("ab");
  trees.play(tree, named("c"));
  assert.equal(trees.hasLeftGame(tree), false);
  trees.goToPly(tree, -Infinity);
  assert.equal(trees.currentPly(tree), 0);
  trees.goToPly(tree, Infinity);
  assert.equal(trees.currentPly(tree), 3);
});
