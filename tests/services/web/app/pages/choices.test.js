import assert from "node:assert/strict";
import { test } from "node:test";

import {
  boardSpec,
  defaultChoices,
  seatsFor,
  unfitBot,
} from "../../../../../services/plyground_services/web/app/pages/choices.js";

const LEVELS = Array.from({ length: 10 }, (_, index) => ({ spec: `any:level=${index + 1}` }));
const YOU = { kind: "you", name: "Player" };

function seats(changes, random) {
  return seatsFor({ ...defaultChoices(LEVELS), ...changes }, LEVELS, random);
}

test("by default you move first, against the fourth of ten levels", () => {
  assert.deepEqual(seats({}), [YOU, { kind: "bot", name: "any:level=4" }]);
});

test("you may move second, or leave it to chance", () => {
  assert.deepEqual(seats({ side: "second" })[1], YOU);
  assert.deepEqual(seats({ side: "either" }, () => 0.1)[0], YOU);
  assert.deepEqual(seats({ side: "either" }, () => 0.9)[1], YOU);
});

test("a name that is left blank has a default", () => {
  const chosen = seats({ opponent: "here", name: " ", other: "" });
  assert.deepEqual(chosen, [YOU, { kind: "you", name: "Player 2" }]);
});

test("a bot is named by what follows its prefix", () => {
  assert.deepEqual(seats({ opponent: "bot:ada" })[1], { kind: "bot", name: "ada" });
});

test("two bots to watch are by default of different levels", () => {
  const names = seats({ opponent: "bots" }).map(({ name }) => name);
  assert.deepEqual(names, ["any:level=3", "any:level=6"]);
});

test("a bot is unfit for the boards that it is not registered for", () => {
  const only = { quad: ["connect4"] };
  assert.equal(unfitBot(seats({ opponent: "bot:quad" }), "chess", only), "quad");
  assert.equal(unfitBot(seats({ opponent: "bots", two: "quad:level=1" }), "chess", only), "quad");
  assert.equal(unfitBot(seats({ opponent: "bot:quad" }), "connect4", only), undefined);
  assert.equal(unfitBot(seats({ opponent: "here", other: "quad" }), "chess", only), undefined);
  assert.equal(unfitBot(seats({ opponent: "bot:constructor" }), "chess", only), undefined);
});

test("a spec leaves out empty and usual options, and escapes the commas in a value", () => {
  const options = [
    { name: "fen", default_value: "none" },
    { name: "size", default_value: "7" },
  ];
  const spec = (game, fen, size) => boardSpec({ spec: game, options }, { fen, size });
  assert.equal(spec("game", " ", "7"), "game");
  assert.equal(spec("game", " W6,7 ", "8"), "game:fen=W6%2C7,size=8");
  assert.equal(spec("cards:game=whist", "", "8"), "cards:game=whist,size=8");
});
