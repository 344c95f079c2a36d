import assert from "node:assert/strict";
import { test } from "node:test";

import {
  errorsOf,
  noErrorsText,
} from "../../../../../services/plyground_services/web/app/pages/practice.js";

const REVIEW = [
  { ply: 0, side: 0, verdict: "blunder", judged: true },
  { ply: 1, side: 1, verdict: "", judged: false },
  { ply: 2, side: 0, verdict: "inaccuracy", judged: true },
];

test("a move that set the game up is nobody's error", () => {
  assert.deepEqual(errorsOf(REVIEW, 0, 1), [REVIEW[2]]);
  assert.deepEqual(errorsOf(REVIEW, 1, 0), []);
});

test("a game with no errors is not called faultless if it could not be judged", () => {
  assert.equal(noErrorsText([], "O"), "The review found no errors by O.");
  assert.match(noErrorsText([REVIEW[1]], "O"), /could not judge 1 move\.$/);
});
