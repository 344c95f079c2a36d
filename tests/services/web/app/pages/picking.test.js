import assert from "node:assert/strict";
import { test } from "node:test";

import {
  chosenMoves,
  landingCell,
  nextCells,
  pick,
} from "../../../../../services/plyground_services/web/app/pages/picking.js";

const move = (name, ...path) => ({ move: name, name, path });

// Checkers at B:W6,7,14,15,32:B2 has two ways from square 2 to square 18.
const JUMPS = [move("2x9x18", "0,3", "2,1", "4,3"), move("2x11x18", "0,3", "2,5", "4,3")];
const CHESS = [
  move("a8=Q", "1,0", "0,0"),
  move("a8=N", "1,0", "0,0"),
  move("Kb1", "7,0", "7,1"),
  move("pass"),
];

/** Click the cells in turn, and give what is then picked and the names of the chosen moves. */
function click(moves, cells, board = { pits: false }) {
  let picked = [];
  for (const cell of cells) picked = pick(moves, picked, cell);
  return { picked, chosen: chosenMoves(moves, picked, board).map(({ name }) => name) };
}

test("one click places a piece", () => {
  assert.deepEqual(click([move("1", "0,0"), move("2", "0,1")], ["0,1"]).chosen, ["2"]);
});

test("a piece with only one move waits for its second click", () => {
  assert.deepEqual(click(CHESS, ["7,0"]), { picked: ["7,0"], chosen: [] });
  assert.deepEqual(click(CHESS, ["7,0", "7,1"]).chosen, ["Kb1"]);
});

test("a pit is sown at once", () => {
  const moves = [move("3", "2,3", "2,4", "2,5")];
  assert.deepEqual(click(moves, ["2,3"], { pits: true }).chosen, ["3"]);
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

test("two captures with one end are told apart by a cell on the way", () => {
  assert.deepEqual(click(JUMPS, ["0,3", "4,3"]).chosen, []);
  assert.deepEqual(click(JUMPS, ["0,3", "2,5"]).chosen, ["2x11x18"]);
});

test("a capture may be chosen by its end alone, if that is enough", () => {
  assert.deepEqual(click(JUMPS.slice(0, 1), ["0,3", "4,3"]).chosen, ["2x9x18"]);
});

test("a king may jump round to the square that it started on", () => {
  const round = [move("round", "0,3", "2,1", "4,3", "2,5", "0,3")];
  assert.deepEqual(click(round, ["0,3", "0,3"]).chosen, ["round"]);
});

test("the next cells are first the starts, and then all that lie further along", () => {
  assert.deepEqual(nextCells(CHESS, []), new Set(["1,0", "7,0"]));
  assert.deepEqual(nextCells(JUMPS, ["0,3"]), new Set(["2,1", "2,5", "4,3"]));
});

test("any cell of a column stands for the one that a disc lands on", () => {
  const moves = [move("2", "5,1"), move("12", "3,11")];
  assert.equal(landingCell(moves, "0,11"), "3,11");
  assert.equal(landingCell(moves, "0,1"), "5,1");
  assert.equal(landingCell(moves, "0,4"), "0,4");
});
