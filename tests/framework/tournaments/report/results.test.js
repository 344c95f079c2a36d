import assert from "node:assert/strict";
import { test } from "node:test";

import {
  addressOf,
  counted,
  describeMove,
  firstLoss,
  numberedMoves,
  opponentOf,
  percentOfPoints,
  resultFor,
  roundsOf,
  scoreColour,
  scoreOf,
  shapesAfter,
  viewAt,
  viewBoxAround,
} from "../../../../framework/plyground/tournaments/report/page/results.js";

const entrants = [{ name: "ada" }, { name: "b&game=1 #2" }, { name: "cy" }];
const game = {
  id: 7,
  players: [1, 0],
  losers: [1],
  moves: ["5", "1", "9"],
  numbers: [],
  ms: [null, 0, 12],
  changes: [[0, 1], [1, 2], [3], [1, 3]],
};

test("a draw is half a point, and the two sides of a pair add up to 100", () => {
  assert.equal(percentOfPoints([1, 2, 1]), "50");
  assert.equal(percentOfPoints([1, 0, 7]), "12");
  assert.equal(percentOfPoints([7, 0, 1]), "88");
});

test("a lead and a deficit have different colours, and a level score has none", () => {
  assert.equal(scoreColour([4, 0, 0]), "rgb(38 132 214 / 0.6)");
  assert.equal(scoreColour([0, 0, 4]), "rgb(232 120 40 / 0.6)");
  assert.match(scoreColour([2, 0, 2]), /\/ 0\)$/);
});

test("a result is seen from the entrant's side", () => {
  assert.equal(resultFor(0, game), "Lost");
  assert.equal(resultFor(1, game), "Won");
  assert.equal(resultFor(1, { ...game, losers: [] }), "Drew");
  assert.equal(resultFor(1, { ...game, losers: [0, 1] }), "Lost");
  assert.equal(opponentOf(0, game), 1);
  assert.equal(firstLoss(0, [{ ...game, losers: [] }, game]), game);
  assert.equal(firstLoss(1, [game]), undefined);
});

test("a move has its time, if that is known", () => {
  assert.equal(describeMove(game, 0), "The start.");
  assert.equal(describeMove(game, 1), "Move 1 of 3: 5.");
  assert.equal(describeMove(game, 2), "Move 2 of 3: 1 in under 1 ms.");
  assert.equal(describeMove(game, 3), "Move 3 of 3: 9 in 12 ms.");
  assert.equal(describeMove({ ...game, ms: [] }, 3), "Move 3 of 3: 9.");
});

test("a move and its reply share a number, on a board that counts so", () => {
  const chess = { ...game, moves: ["a6", "Nxb5", "axb5"], numbers: ["9...", "10.", "10..."] };
  assert.deepEqual(numberedMoves(chess), [
    { number: "9...", plies: [1] },
    { number: "10.", plies: [2, 3] },
  ]);
  assert.equal(describeMove(chess, 3), "10... axb5 in 12 ms.");
  assert.deepEqual(numberedMoves(game).at(-1), { number: "3.", plies: [3] });
});

test("an entrant's rounds have its own points first, and a running total", () => {
  const rounds = [
    [
      [[0, 1], [0.5, 1.5], 7],
      [[2], [2], null],
    ],
    [
      [[2, 0], [2, 0], 9],
      [[1], [2], null],
    ],
  ];
  assert.deepEqual(roundsOf(1, rounds), [
    { round: 1, opponent: 0, points: [1.5, 0.5], gameId: 7, total: 1.5 },
    { round: 2, opponent: undefined, points: [2], gameId: null, total: 3.5 },
  ]);
});

test("one box holds every picture of a game", () => {
  const frames = ['<svg viewBox="-5 0 20 20">', '<svg viewBox="0 0 20 30">', "<pre>text</pre>"];
  assert.equal(viewBoxAround(frames), "-5 0 25 30");
});

test("a shape comes and goes each time that it is listed", () => {
  assert.deepEqual(shapesAfter(game, 0), [0, 1]);
  assert.deepEqual(shapesAfter(game, 1), [0, 2]);
  assert.deepEqual(shapesAfter(game, 3), [0, 2, 1]);
});

test("an address leads back to its view, whatever the name", () => {
  const { name } = entrants[1];
  const view = (address) => viewAt(address, entrants, [game]);
  assert.deepEqual(view(addressOf(name)), { section: "entrant", entrant: 1 });
  assert.deepEqual(view(addressOf(name, game)), { section: "viewer", entrant: 1, game, ply: 3 });
  assert.equal(view(addressOf(name, game, 0)).ply, 0);
});

test("an address that names too much shows what it can", () => {
  const view = (address) => viewAt(address, entrants, [game]);
  assert.equal(view("").section, "overview");
  assert.equal(view("#entrant=nobody&game=7").section, "overview");
  assert.equal(view("#entrant=ada&game=x").section, "entrant");
  assert.equal(view("#entrant=cy&game=7").section, "entrant");
  assert.equal(view("#entrant=ada&game=7&move=99").ply, 3);
  assert.equal(view("#entrant=ada&game=7&move=-1").ply, 0);
});

test("only one is singular", () => {
  assert.equal(counted(1, "move"), "1 move");
  assert.equal(counted(0, "move"), "0 moves");
});

test("a game's score gives each side's points, and none if both forfeited", () => {
  const scores = [[1], [0], [], [0, 1]].map((losers) => scoreOf({ losers }));
  assert.deepEqual(scores, ["1–0", "0–1", "½–½", "0–0"]);
});
