// What the first page's form chooses, and the new game that follows from it.

/**
 * One of the computer's levels, as the server lists them from the weakest.
 * @typedef {{number: number, spec: string, title: string, description: string}} Level
 */

/** @typedef {{kind: "you" | "friend" | "bot", name: string}} Seat */
/** @typedef {ReturnType<typeof defaultChoices>} Choices */

const DEFAULT_NAME = "Player";
const DEFAULT_OTHER_NAME = "Player 2";

/** @param {Level[]} levels */
export function defaultChoices(levels) {
  return {
    /** "computer", "friend", "here" for a friend at this screen, "bots", or "bot:NAME". */
    opponent: "computer",
    /** The place of the computer's level in the list, counting from 1. */
    level: String(Math.ceil(0.4 * levels.length)),
    /** When you move: "first", "second" or "either". */
    side: "first",
    /** Each side's seconds and increment, as in "180+2", or "" for no clock. */
    clock: "",
    /** Your name. */
    name: DEFAULT_NAME,
    /** The name of a friend at this screen. */
    other: DEFAULT_OTHER_NAME,
    /** The specs of two bots to watch. */
    one: levels[Math.floor(levels.length / 4)]?.spec,
    two: middleLevel(levels)?.spec,
  };
}

/** @param {Level[]} levels */
export function middleLevel(levels) {
  return levels[Math.floor(levels.length / 2)];
}

/** @param {?Choices} choices */
export function yourName(choices) {
  return choices?.name?.trim() || DEFAULT_NAME;
}

/** The names of the choices that matter against an opponent. */
export function relevantChoices(opponent) {
  if (opponent === "computer") return ["opponent", "level", "side", "clock", "name"];
  if (opponent === "here") return ["opponent", "side", "clock", "name", "other"];
  if (opponent === "bots") return ["opponent", "one", "two", "clock"];
  return ["opponent", "side", "clock", "name"];
}

/**
 * The seats of a new game, with the side that moves first at the front.
 * @param {Choices} choices
 * @param {Level[]} levels
 * @returns {Seat[]}
 */
export function seatsFor(choices, levels, random = Math.random) {
  if (choices.opponent === "bots") {
    return [choices.one, choices.two].map((name) => ({ kind: "bot", name }));
  }
  const you = { kind: "you", name: yourName(choices) };
  const opponent = opponentsSeat(choices, levels);
  const youStart = choices.side === "either" ? random() < 0.5 : choices.side === "first";
  return youStart ? [you, opponent] : [opponent, you];
}

/**
 * The first bot in these seats that does not play a board, if there is one.
 * @param {Seat[]} seats
 * @param {string} board
 * @param {Record<string, string[]>} playsOnly The boards of each bot that does not play them all.
 */
export function unfitBot(seats, board, playsOnly) {
  const bots = seats.filter(({ kind }) => kind === "bot").map(({ name }) => name.split(":")[0]);
  return bots.find((name) => Object.hasOwn(playsOnly, name) && !playsOnly[name].includes(board));
}

function opponentsSeat({ opponent, level, other }, levels) {
  if (opponent === "computer") return { kind: "bot", name: levels[level - 1].spec };
  if (opponent === "friend") return { kind: "friend", name: "Friend" };
  if (opponent === "here") return { kind: "you", name: other.trim() || DEFAULT_OTHER_NAME };
  return { kind: "bot", name: opponent.slice("bot:".length) };
}

/**
 * A game's spec, with those of its options that are neither empty nor at their defaults.
 * @param {{spec: string, options: {name: string, default_value: ?string}[]}} game
 * @param {Record<string, string>} values
 */
export function boardSpec({ spec, options }, values) {
  const pairs = [];
  for (const { name, default_value: defaultValue } of options) {
    const value = values[name].trim();
    if (value && value !== defaultValue) pairs.push(`${name}=${encodeURIComponent(value)}`);
  }
  if (pairs.length === 0) return spec;
  return `${spec}${spec.includes(":") ? "," : ":"}${pairs.join(",")}`;
}
