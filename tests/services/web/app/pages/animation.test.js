import assert from "node:assert/strict";
import { test } from "node:test";

import { changesBetween } from "../../../../../services/plyground_services/web/app/pages/animation.js";

// One row of cells, from a to h.
const CELLS = [..."abcdefgh"];
const PLACES = new Map(CELLS.map((cell, x) => [cell, { x, y: 0 }]));

function pieces(row) {
  return new Map([...row].map((look, x) => [CELLS[x], look]).filter(([, look]) => look !== "."));
}

function changes(before, after, path = "") {
  const found = changesBetween(pieces(before), pieces(after), [...path], PLACES);
  return found.map(({ kind, cell, path, old }) => `${kind} ${path?.join("") ?? cell}${old ?? ""}`);
}

test("the castling rook slides, and the other stays", () => {
  assert.deepEqual(changes("R...K..R", "R....RK.", "eg"), ["slide eg", "slide hf"]);
});

test("the rook slides though the king is there already", () => {
  assert.deepEqual(changes("R.K....R", "..KR...R"), ["slide ad"]);
});

test("a captured piece fades, wherever it stood", () => {
  assert.deepEqual(changes("Nq", ".N", "ab"), ["slide ab", "fade bq"]);
  assert.deepEqual(changes("XO.O.", "....X", "ace"), ["slide ace", "fade bO", "fade dO"]);
});

test("a piece that is promoted, or comes round to its own cell, follows its path", () => {
  assert.deepEqual(changes("P.", ".Q", "ab"), ["slide ab"]);
  assert.deepEqual(changes("XO.", "X..", "aca"), ["slide aca", "fade bO"]);
});

test("discs turn where they stand, even if some turn each way", () => {
  assert.deepEqual(changes("XOO.", "XXXX", "d"), ["turn bO", "turn cO", "place d"]);
  assert.deepEqual(changes("XO", "OX"), ["turn aX", "turn bO"]);
});

test("a capture that is taken back is no turn", () => {
  assert.deepEqual(changes(".N", "Nq"), ["slide ba", "place b"]);
});

test("of pieces that look alike, the nearest is the one that came", () => {
  assert.deepEqual(changes("X....X.", "......X"), ["slide fg", "fade aX"]);
});

test("a pass changes nothing", () => {
  assert.deepEqual(changes("XO", "XO"), []);
});
