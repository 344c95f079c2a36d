import assert from "node:assert/strict";
import { test } from "node:test";

import {
  hintedCells,
  lift,
  nextCells,
  pathSoFar,
  pick,
} from "../../../../../services/plyground_services/web/app/pages/picking.js";

const move = (name, ...path) => ({ move: name, name, path, clicks: path });
const withClicks = (name, path, ...more) => ({
  ...move(name, ...path),
  clicks: [...path, ...more],
});

// Checkers at B:W6,7,14,15,32:B2 has two ways from square 2 to square 18.
const JUMPS = [move("2x9x18", "0,3", "2,1", "4,3"), move("2x11x18", "0,3", "2,5", "4,3")];
const CHESS = [
  move("a8=Q", "1,0", "0,0"),
  move("a8=N", "1,0", "0,0"),
  move("Kb1", "7,0", "7,1"),
  move("pass"),
];
const PLACING = [
  move("d1", "d1"),
  withClicks("d2xa1", ["d2"], "a1"),
  withClicks("d2xg7", ["d2"], "g7"),
];
const AMAZONS = [
  withClicks("a1-a2/a1", ["a1", "a2"], "a1"),
  withClicks("a1-a2/a3", ["a1", "a2"], "a3"),
  withClicks("a1-a2/b3", ["a1", "a2"], "b3"),
  withClicks("a1-a3/a2", ["a1", "a3"], "a2"),
];

/** Click the cells in turn, and give what is then picked and the names of the chosen moves. */
function click(moves, cells) {
  let now = { picked: [], chosen: [] };
  for (const cell of cells) now = pick(moves, now.picked, cell);
  return { picked: now.picked, chosen: now.chosen.map(({ name }) => name) };
}

test("one click places a piece", () => {
  assert.deepEqual(click([move("1", "0,0"), move("2", "0,1")], ["0,1"]).chosen, ["2"]);
});

test("a piece with only one move waits for its second click", () => {
  assert.deepEqual(click(CHESS, ["7,0"]), { picked: ["7,0"], chosen: [] });
  assert.deepEqual(click(CHESS, ["7,0", "7,1"]).chosen, ["Kb1"]);
});

test("a pit is sown at once", () => {
  const moves = [{ ...move("3", "2,3", "2,4", "2,5"), clicks: ["2,3"] }];
  assert.deepEqual(click(moves, ["2,3"]).chosen, ["3"]);
});

test("moves that share a path are all offered", () => {
  assert.deepEqual(click(CHESS, ["1,0", "0,0"]).chosen, ["a8=Q", "a8=N"]);
});

test("a second click lets go of a piece, and a click on another takes that one", () => {
  assert.deepEqual(click(CHESS, ["1,0", "1,0"]).picked, []);
  assert.deepEqual(click(CHESS, ["1,0", "7,0"]).picked, ["7,0"]);
});

test("a click that fits no move picks nothing", () => {
  assert.deepEqual(click(CHESS, ["1,0", "4,4"]), { picked: [], chosen: [] });
  assert.deepEqual(click(CHESS, ["0,0"]), { picked: [], chosen: [] });
  assert.deepEqual(click([], ["1,0"]), { picked: [], chosen: [] });
});

test("two captures with one end are both offered, or told apart by a cell on the way", () => {
  assert.deepEqual(click(JUMPS, ["0,3", "4,3"]).chosen, ["2x9x18", "2x11x18"]);
  assert.deepEqual(click(JUMPS, ["0,3", "2,5"]).chosen, ["2x11x18"]);
});

test("routes that meet and go on are all offered, unless some end there", () => {
  const long = [move("left", ..."abdf"), move("right", ..."acdf")];
  assert.deepEqual(click(long, ["a", "d"]).chosen, ["left", "right"]);
  assert.deepEqual(click([...long, move("short", ..."abd")], ["a", "d"]).chosen, ["short"]);
});

test("only a piece that is shifted can be lifted, and it goes on from where it has hopped", () => {
  const forks = [move("left", ..."abc"), move("right", ..."abd")];
  assert.deepEqual(lift(CHESS, ["1,0"], "7,0"), ["7,0"]);
  assert.deepEqual(lift(forks, ["a", "b"], "b"), ["a", "b"]);
  assert.deepEqual(pathSoFar(forks, ["a", "b"]), ["a", "b"]);
  assert.deepEqual(lift([{ ...move("far", ..."abc"), clicks: ["a", "c"] }], [], "a"), ["a"]);
  assert.equal(lift(CHESS, [], "0,0"), null);
  assert.equal(lift(PLACING, [], "d2"), null);
  assert.equal(lift(AMAZONS, ["a1", "a2"], "a1"), null);
  assert.equal(lift(AMAZONS, ["a1", "a2"], "a2"), null);
});

test("a capture may be chosen by its end alone, if that is enough", () => {
  assert.deepEqual(click(JUMPS.slice(0, 1), ["0,3", "4,3"]).chosen, ["2x9x18"]);
});

test("a king may jump round to the square that it started on", () => {
  const round = [move("round", "0,3", "2,1", "4,3", "2,5", "0,3")];
  assert.deepEqual(click(round, ["0,3", "0,3"]).chosen, ["round"]);
});

test("the next cells are first the starts, and then each move's next click", () => {
  assert.deepEqual(nextCells(CHESS, []), new Set(["1,0", "7,0"]));
  assert.deepEqual(nextCells(JUMPS, ["0,3"]), new Set(["2,1", "2,5"]));
  assert.deepEqual(nextCells(AMAZONS, ["a1"]), new Set(["a2", "a3"]));
});

test("a mill waits for the man to take", () => {
  assert.deepEqual(click(PLACING, ["d2"]), { picked: ["d2"], chosen: [] });
  assert.deepEqual(click(PLACING, ["d2", "g7"]).chosen, ["d2xg7"]);
});

test("a click that gives a move up plays no other", () => {
  assert.deepEqual(click(PLACING, ["d2", "d1"]), { picked: [], chosen: [] });
  assert.deepEqual(click(PLACING, ["d2", "d2"]), { picked: [], chosen: [] });
});

test("an arrow is never skipped to, is always asked for, and may land where the piece was", () => {
  assert.deepEqual(click(AMAZONS, ["a1", "b3"]), { picked: [], chosen: [] });
  assert.deepEqual(click(AMAZONS, ["a1", "a3"]), { picked: ["a1", "a3"], chosen: [] });
  assert.deepEqual(click(AMAZONS, ["a1", "a2", "a3"]).chosen, ["a1-a2/a3"]);
  assert.deepEqual(click(AMAZONS, ["a1", "a2", "a1"]).chosen, ["a1-a2/a1"]);
});

test("a click on a chosen cell takes the move back to before it", () => {
  assert.deepEqual(click(AMAZONS, ["a1", "a2", "a2"]).picked, ["a1"]);
  assert.deepEqual(click(AMAZONS, ["a1", "a3", "a1"]).picked, []);
});

test("a move whose clicks begin another's is played by a second click on its last cell", () => {
  const hops = [move("short", "a1", "a3"), move("long", "a1", "a3", "a5")];
  assert.deepEqual(click(hops, ["a1", "a3"]), { picked: ["a1", "a3"], chosen: [] });
  assert.deepEqual(click(hops, ["a1", "a3", "a3"]).chosen, ["short"]);
  assert.deepEqual(click(hops, ["a1", "a3", "a5"]).chosen, ["long"]);
  assert.deepEqual(click(hops, ["a1", "a5"]).chosen, ["long"]);
});

test("a piece is shown as having moved once only its further clicks are left", () => {
  assert.deepEqual(pathSoFar(AMAZONS, ["a1"]), []);
  assert.deepEqual(pathSoFar(AMAZONS, ["a1", "a2"]), ["a1", "a2"]);
  assert.deepEqual(pathSoFar(PLACING, []), []);
  assert.deepEqual(pathSoFar(PLACING, ["d2"]), ["d2"]);
});

test("a hint's values follow the move that is being picked", () => {
  const hint = [{ move: "d2xg7" }, { move: "d1" }, { move: "d2xa1" }];
  const shown = (picked) =>
    [...hintedCells(PLACING, picked, hint)].map(([cell, { move }]) => `${cell} ${move}`);
  assert.deepEqual(shown([]), ["d2 d2xg7", "d1 d1"]);
  assert.deepEqual(shown(["d2"]), ["g7 d2xg7", "a1 d2xa1"]);
});

test("a cell that two pieces can reach shows the value of the one that is picked", () => {
  const moves = [move("Rd1", "a1", "d1"), move("Kd1", "e1", "d1")];
  assert.deepEqual(hintedCells(moves, ["e1"], moves), [["d1", moves[1]]]);
});

test("a hint on a large board shows only the best few", () => {
  const moves = Array.from({ length: 361 }, (_, index) => move(`${index}`, `${index}`));
  const cells = hintedCells(moves, [], moves).map(([cell]) => cell);
  assert.deepEqual(cells, [..."0123456789"]);
});
