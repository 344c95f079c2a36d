import assert from "node:assert/strict";
import { test } from "node:test";

import {
  alternatives,
  clockText,
  errorCounts,
  firstSentences,
  moveComment,
  numberLabel,
  sentence,
} from "../../../../../services/plyground_services/web/app/pages/words.js";

const GOOD = { number: "10.", name: "Nxb5", mark: "", judged: true, worth: "+31", comment: "" };

test("a message gets a capital letter, and a full stop unless it has ended", () => {
  assert.equal(sentence("it is not your turn"), "It is not your turn.");
  assert.equal(sentence("did you mean 5?"), "Did you mean 5?");
});

test("a reviewed move has its number, its mark, its worth and the review's own words", () => {
  assert.deepEqual(moveComment(GOOD), { move: "10. Nxb5", remark: "(+31)" });
  const bad = { ...GOOD, mark: "??", worth: "L2", comment: "Blunder: e4 was better." };
  assert.deepEqual(moveComment(bad), {
    move: "10. Nxb5??",
    remark: "(L2) Blunder: e4 was better.",
  });
});

test("a move that cannot be judged is given no worth", () => {
  const unjudged = { ...GOOD, judged: false, comment: "This move cannot be judged." };
  assert.equal(moveComment(unjudged).remark, "This move cannot be judged.");
});

test("a side's errors are counted, and so are its moves that cannot be judged", () => {
  const review = [
    { side: 0, judged: true, verdict: "inaccuracy" },
    { side: 1, judged: false, verdict: "" },
    { side: 0, judged: true, verdict: "blunder" },
  ];
  assert.equal(errorCounts(review, 0), "1 blunder, 0 mistakes, 1 inaccuracy");
  assert.equal(
    errorCounts(review, 1),
    "0 blunders, 0 mistakes, 0 inaccuracies; 1 move cannot be judged",
  );
});

test("a label keeps the dots that stand for the first side's move", () => {
  assert.equal(numberLabel("10."), "10");
  assert.equal(numberLabel("19..."), "19...");
});

test("a long list of names is cut short, but never by only one", () => {
  assert.equal(alternatives([..."a"], 2), "a");
  assert.equal(alternatives([..."abc"], 2), "a, b or c");
  assert.equal(alternatives([..."abcd"], 2), "a, b or 2 others");
});

test("rules are cut between sentences", () => {
  assert.equal(firstSentences("Move, e.g. left. Win! Then rest.", 2), "Move, e.g. left. Win!");
});

test("a clock never shows more time than there is", () => {
  const shown = [3900, 299.99, 10, 9.99, 0].map(clockText);
  assert.deepEqual(shown, ["1:05:00", "4:59", "0:10", "0:09.9", "0:00.0"]);
});
