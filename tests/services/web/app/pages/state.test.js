import assert from "node:assert/strict";
import { test } from "node:test";

import {
  canMove,
  canPropose,
  canRetry,
  canUndo,
  initialState,
  listedMoves,
  ownSide,
  playOnFrom,
  proposalText,
  receive,
  secondsLeft,
  statusText,
} from "../../../../../services/plyground_services/web/app/pages/state.js";

const ADA = { name: "X", player: "Ada", person: true };
const BO = { name: "O", player: "Bo", person: true };
const BOT = { name: "O", player: "Bot", person: false };

/** A game in which the sides take turns. Each character of `moves` is a move. */
function gameOf(moves, more = {}) {
  const played = [...moves];
  return {
    revision: played.length + 1,
    sides: [ADA, BOT],
    players: ["Ada", "bot:depth=2"],
    bottom: null,
    played,
    moves: played,
    movers: [...played, "next"].map((_, ply) => ply % 2),
    opening: 0,
    finished: false,
    trouble: "",
    frame: { ply: played.length, legal: more.finished ? [] : ["any"] },
    ...more,
  };
}

function stateOf(game, sides = [0]) {
  return initialState({ state: game, sides, invite: null, owner: true, address: "" });
}

test("a board with a top and a bottom is turned towards its one player", () => {
  assert.equal(stateOf(gameOf("", { bottom: 0 }), [1]).turned, true);
  assert.equal(stateOf(gameOf("", { bottom: 1 }), [0, 1]).turned, false);
  assert.equal(stateOf(gameOf(""), [1]).turned, false);
});

test("of many moves with no cell, a few are listed, and typing finds the rest", () => {
  const state = stateOf(gameOf(""));
  const names = Array.from({ length: 362 }, (_, index) => `M${index}`);
  state.frame.legal = names.map((name) => ({ move: name, name, path: [], clicks: [] }));
  const listed = () => listedMoves(state).shown.map(({ name }) => name);
  assert.deepEqual([listed(), listedMoves(state).hidden], [names.slice(0, 12), 350]);
  state.typed = " m36";
  assert.deepEqual(listed(), ["M36", "M360", "M361"]);
  state.hint = names.toReversed().map((move) => ({ move, worth: "D" }));
  assert.deepEqual(listed(), ["M361", "M360", "M36"]);
});

test("an answer that arrives after a newer state is ignored", () => {
  const state = stateOf(gameOf("51"));
  assert.equal(receive(state, gameOf("5")), false);
  assert.deepEqual(state.game.played, ["5", "1"]);
});

test("trouble at the same revision is news only if the socket brings it", () => {
  const state = stateOf(gameOf("5"));
  const troubled = gameOf("5", { trouble: "no worker" });
  assert.equal(receive(state, troubled), false);
  assert.equal(receive(state, troubled, { pushed: true }), true);
  assert.equal(statusText(state), "The game has stopped, and is kept: no worker.");
});

test("the board follows the game, unless an earlier one is being looked at", () => {
  const state = stateOf(gameOf("51"));
  receive(state, gameOf("519"));
  assert.equal(state.frame.ply, 3);
  state.frame = { ply: 2 };
  receive(state, gameOf("5193"));
  assert.equal(state.frame.ply, 2);
  receive(state, gameOf("5", { revision: 9 }));
  assert.equal(state.frame.ply, 1);
});

test("a hint lasts until the position changes", () => {
  const state = stateOf(gameOf("51"));
  state.hint = ["a hint"];
  receive(state, gameOf("51", { revision: 4 }));
  assert.deepEqual(state.hint, ["a hint"]);
  receive(state, gameOf("519", { revision: 5 }));
  assert.equal(state.hint, null);
});

test("you may move only in your turn, on the latest board, with no move on its way", () => {
  const state = stateOf(gameOf("51"));
  assert.equal(canMove(state), true);
  assert.equal(canMove({ ...state, isSending: true }), false);
  assert.equal(canMove({ ...state, frame: { ply: 0 } }), false);
  assert.equal(canMove({ ...state, mySides: [1] }), false);
  assert.equal(canMove(stateOf(gameOf("51", { finished: true }))), false);
});

test("moves that were set up cannot be undone", () => {
  assert.equal(canUndo(stateOf(gameOf("51"))), true);
  assert.equal(canUndo(stateOf(gameOf("51", { opening: 1 }))), false);
});

test("the status says whose turn it is, and what the other side played", () => {
  const friends = { sides: [ADA, BO] };
  assert.equal(statusText(stateOf(gameOf(""))), "Your move.");
  assert.equal(statusText(stateOf(gameOf("5"))), "Bot is thinking…");
  assert.equal(statusText(stateOf(gameOf("51"))), "O played 1. Your move.");
  assert.equal(statusText(stateOf(gameOf("5", friends), [0, 1])), "Bo to move.");
  assert.equal(statusText(stateOf(gameOf("5", friends), [])), "X played 5. Waiting for Bo.");
});

test("in a game from the list, your side is the only person's, or the one with your name", () => {
  const between = (sides) => stateOf(gameOf("", { sides }), []);
  assert.equal(ownSide(between([ADA, BOT]), "Cy"), 0);
  assert.equal(ownSide(between([ADA, BO]), "Bo"), 1);
  assert.equal(ownSide(between([ADA, BO]), "Cy"), null);
});

test("playing on from the end goes back to your last choice", () => {
  const lost = stateOf(gameOf("152397", { finished: true }));
  assert.deepEqual(playOnFrom(lost, "Ada"), { ply: 4, side: 0 });
});

test("your own error is tried again, and the opponent's is played on from", () => {
  const state = stateOf(gameOf("152397", { finished: true }));
  state.review = [0, 1, 0, 1, 0, 1].map((side) => ({ side, verdict: "blunder" }));
  state.frame = { ply: 3, legal: ["any"] };
  assert.equal(canRetry(state, "Ada"), true);
  assert.deepEqual(playOnFrom(state, "Ada"), { ply: 2, side: 0 });
  state.frame = { ply: 4, legal: ["any"] };
  assert.equal(canRetry(state, "Ada"), false);
  assert.deepEqual(playOnFrom(state, "Ada"), { ply: 4, side: 0 });
});

test("an earlier position says so, and takes no move", () => {
  const state = stateOf(gameOf("51"));
  state.frame = { ply: 1, legal: ["any"] };
  assert.equal(canMove(state), false);
  assert.equal(statusText(state), "This is an earlier position. In the game, Ada is to move.");
});

test("only the mover's clock runs, from when the server spoke, and never below zero", () => {
  const state = stateOf(gameOf("5", { clock: { left: [30, 20], isRunning: true } }));
  state.receivedAt = 1000;
  assert.equal(secondsLeft(state, 0, 6000), 30);
  assert.equal(secondsLeft(state, 1, 6000), 15);
  assert.equal(secondsLeft(state, 1, 60_000), 0);
  state.game.clock.isRunning = false;
  assert.equal(secondsLeft(state, 1, 6000), 20);
});

test("a proposal is told to each friend in their own words, and to no watcher", () => {
  const game = gameOf("51", { sides: [ADA, BO], proposal: { kind: "takeback", side: 0 } });
  assert.equal(proposalText(stateOf(game, [0])), "You have requested a take-back.");
  assert.equal(proposalText(stateOf(game, [1])), "Ada requests a take-back.");
  assert.equal(proposalText(stateOf(game, [])), "");
  assert.equal(canPropose(stateOf(game, [1]), "draw"), false);
  game.proposal.isDeclined = true;
  assert.equal(proposalText(stateOf(game, [0])), "Bo declines a take-back.");
  assert.equal(canPropose(stateOf(game, [0]), "takeback"), false);
  assert.equal(canPropose(stateOf(game, [1]), "draw"), true);
});
