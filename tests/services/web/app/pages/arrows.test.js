import assert from "node:assert/strict";
import { test } from "node:test";

import { arrowSteps } from "../../../../../services/plyground_services/web/app/pages/arrows.js";

const range = (count) => [...Array(count).keys()];
const place = (x, y, cell = `${x},${y}`) => ({ cell, x, y });

/** A board of rows, whose cells are named from a1 at the top left. */
function rows(size, [across, shift, down]) {
  return range(size).flatMap((row) =>
    range(size).map((column) =>
      place(across * column + shift * row, down * row, `${"abcdefghi"[column]}${row + 1}`),
    ),
  );
}

const SQUARES = rows(8, [100, 0, 100]);
const HEXAGONS = rows(7, [100, 50, 87]);
const STAGGERED = rows(7, [200, 100, 100]);
const MORRIS = "a7 d7 g7 b6 d6 f6 c5 d5 e5 a4 b4 c4 e4 f4 g4 c3 d3 e3 b2 d2 f2 a1 d1 g1"
  .split(" ")
  .map((name) => place(100 * "abcdefg".indexOf(name[0]), 100 * (7 - name[1]), name));
const RING = range(12).map((hour) => {
  const angle = (hour * Math.PI) / 6;
  return place(Math.round(200 * Math.cos(angle)), Math.round(200 * Math.sin(angle)));
});
const FAR_CENTRE = [place(0, 0), place(100, 0), place(0, 400), place(400, 400), place(200, 200)];

function reached(steps, start) {
  const found = new Set([start]);
  for (const cell of found) {
    for (const next of Object.values(steps.get(cell))) if (next) found.add(next);
  }
  return found;
}

function assertAllAreReached(places) {
  const steps = arrowSteps(places);
  for (const { cell } of places) {
    assert.equal(reached(steps, cell).size, places.length, JSON.stringify(places));
  }
}

function walk(places, start, ...keys) {
  const steps = arrowSteps(places);
  let cell = start;
  return keys.map((key) => (cell = steps.get(cell)[`Arrow${key}`] ?? cell)).join(" ");
}

test("every cell is reached from every other, on boards of each kind", () => {
  const diagonal = range(5).map((step) => place(100 * step, 100 * step));
  const layouts = [SQUARES, HEXAGONS, STAGGERED, MORRIS, RING, FAR_CENTRE, diagonal, [place(0, 0)]];
  layouts.forEach(assertAllAreReached);
});

test("and on every set of cells from a small grid, where ties and diagonals abound", () => {
  const grid = range(12).map((index) => place(100 * (index % 4), 100 * Math.floor(index / 4)));
  for (const bits of range(2 ** grid.length)) {
    assertAllAreReached(grid.filter((_, index) => (bits >> index) & 1));
  }
});

test("on squares a key goes one cell, and stops at the edge", () => {
  assert.equal(walk(SQUARES, "a1", "Left", "Up", "Right", "Down", "Left"), "a1 a1 b1 b2 a2");
});

test("among hexagons the keys follow the rows and the sloping columns", () => {
  for (const places of [HEXAGONS, STAGGERED]) {
    assert.equal(walk(places, "c3", "Down", "Down", "Right", "Up", "Left"), "c4 c5 d5 d4 c4");
  }
});

test("in Morris the keys follow the lines", () => {
  assert.equal(walk(MORRIS, "a7", "Right", "Right", "Down", "Down"), "d7 g7 g4 g1");
  assert.equal(walk(MORRIS, "a1", "Up", "Right", "Up", "Right", "Down"), "a4 b4 b6 d6 d5");
});
