// All that a game's page knows, and what follows from it. Nothing here touches the document.
import { completeMoves, nextCells } from "./picking.js";
import { alternatives, sentence } from "./words.js";

/** @import { Cell, LegalMove } from "./picking.js" */

const CELLS_NAMED = 5;
const MOVES_LISTED = 12;
const PROPOSALS = {
  draw: ["offer", "a draw"],
  takeback: ["request", "a take-back"],
  rematch: ["offer", "a rematch"],
};

/**
 * One cell of a board.
 * @typedef {object} DrawnCell
 * @property {Cell} cell
 * @property {string} name What people call it, such as "d2".
 * @property {string} label Its name and what is on it, for a screen reader.
 * @property {number[]} at The x and y of its centre in the picture.
 * @property {?number[]} turnedAt The same in the turned picture.
 * @property {boolean} hasText Whether something is written in its middle.
 */

/**
 * One board of a game, as the server draws it.
 * @typedef {object} Frame
 * @property {number} ply How many moves led to it.
 * @property {Array[]} picture Its shapes, for board.js.
 * @property {?Array[]} turnedPicture The same upside down, or null if it cannot be turned.
 * @property {DrawnCell[]} cells Empty if the board is only text.
 * @property {string} outline The path round a cell whose centre is at (0, 0).
 * @property {LegalMove[]} legal
 * @property {Cell[]} last The path of the move that led to it.
 * @property {boolean} drops Whether pieces fall down their columns.
 * @property {boolean} pits Whether cells hold numbers of seeds, and not pieces.
 */

/**
 * A game, as the server sends it.
 * @typedef {object} Game
 * @property {number} revision It rises with every change that is stored.
 * @property {string} title
 * @property {string} help The rules.
 * @property {{name: string, disc: string, player: string, person: boolean}[]} sides
 * @property {?number} bottom The side that the board is drawn for, if it has a top and a bottom.
 * @property {boolean} withFriend Whether the sides are played from two browsers.
 * @property {?{kind: "draw" | "takeback" | "rematch", side: number, isDeclined: boolean}} proposal
 *   What one friend has asked of the other.
 * @property {boolean} hasRematch Whether its players have gone on to another game.
 * @property {?{left: (?number)[], isRunning: boolean}} clock Each side's seconds when this was sent,
 *   or null for a side that is not timed.
 * @property {string[]} played The moves, as the server takes them.
 * @property {string[]} moves The same moves, as people write them.
 * @property {string[]} numbers The number of each, such as "10." or "10...".
 * @property {number[]} movers The side that made each move, and last the side to move.
 * @property {number} opening How many of the moves were set up, and not played.
 * @property {boolean} finished
 * @property {?number} winner
 * @property {string} result The ending in a sentence.
 * @property {string} fault Why a bot forfeited.
 * @property {string} trouble Why the game cannot go on for now.
 * @property {Frame} frame The board as it stands.
 * @property {string} [board] The board's spec. Only the owner is sent this, and `players`.
 * @property {string[]} [players] Each side's name, which for a bot is its spec.
 */

/**
 * @typedef {object} HintedMove
 * @property {string} move
 * @property {string} worth "W3", "D", "L2", or a guess such as "+31".
 * @property {number} score From -1 to 1, for the mover.
 * @property {boolean} best
 */

/**
 * A move's review, as `plyground replay --review --json` gives it, and with its `worth`.
 * @typedef {object} ReviewedMove
 * @property {number} ply
 * @property {number} side
 * @property {string} number
 * @property {string} name
 * @property {number} score From -1 to 1, for the mover.
 * @property {string} worth
 * @property {boolean} judged False if the search could not tell whether it was good.
 * @property {string} verdict "blunder", "mistake", "inaccuracy" or "".
 * @property {string} mark The verdict as "??", "?" or "?!".
 * @property {?string} better
 * @property {string} comment
 */

/** @typedef {ReturnType<typeof initialState>} State */

/** The state of a game's page, from the server's answer when the game is opened. */
export function initialState({ state: game, sides, invite, owner, address }) {
  const near = sides.length === 1 ? sides[0] : (game.bottom ?? 0);
  return {
    /** @type {Game} The latest that the server has sent. */
    game,
    /** When that came, in milliseconds. */
    receivedAt: performance.now(),
    /** @type {number[]} The sides that this visitor plays. A watcher has none. */
    mySides: sides,
    /** @type {?string} The token of an invitation that no friend has taken up yet. */
    invite,
    /** @type {boolean} Whether this visitor has the key. */
    isOwner: owner,
    /** @type {string} Where other machines reach the server, or "" if they cannot. */
    address,

    /** @type {Frame} The board on show, which may be an earlier one. */
    frame: game.frame,
    /** @type {?number} The ply of a board that is being fetched to be shown. */
    wantedPly: null,
    /** @type {number} The side whose name is under the board. */
    near,
    /** Whether the board is upside down. */
    turned: game.bottom !== null && game.bottom !== near,
    /** @type {Cell[]} The cells that have been clicked towards a move. */
    picked: [],
    /** What has been typed towards a move. */
    typed: "",

    /** Whether the socket that brings changes is open. */
    connected: true,
    /** Why the game cannot be shown any more, as when it has been deleted. */
    problem: "",
    /** Whether a move or another change is on its way to the server. */
    isSending: false,
    /** Whether a hint has been asked for, and has not come yet. */
    awaitsHint: false,
    /** @type {?HintedMove[]} The hint for the latest board, with the best move first. */
    hint: null,
    /** Whether the review has been asked for, and has not come yet. */
    awaitsReview: false,
    /** @type {?ReviewedMove[]} */
    review: null,
    /** Why the review could not be had. */
    reviewProblem: "",
  };
}

/**
 * Take in a game from the server, and say whether it was news. Those that are `pushed` by the
 * socket come in order, but the answer to a request may be older than the last of them.
 * @param {State} state
 * @param {Game} game
 */
export function receive(state, game, { pushed = false } = {}) {
  const old = state.game;
  // Trouble makes no new revision, and nor does the clock's going on after a restart.
  const isNews = game.revision > old.revision || (pushed && game.revision === old.revision);
  if (!isNews) return false;
  // Somebody who is looking at an earlier board stays there, for as long as the game has it.
  const { ply } = state.frame;
  if (ply === old.moves.length || ply >= game.moves.length) state.frame = game.frame;
  if (game.finished || !sameMoves(game, old)) {
    state.hint = null;
    state.picked = [];
  }
  state.game = game;
  state.receivedAt = performance.now();
  return true;
}

/** Whether two games have reached the same position by the same moves. */
export function sameMoves(one, other) {
  return JSON.stringify(one.played) === JSON.stringify(other.played);
}

/** @param {Game} game */
export function sideToMove(game) {
  return game.movers.at(-1);
}

/** Whether the board on show is an earlier one of a game that is still going on. */
export function isLookingBack({ game, frame }) {
  return !game.finished && frame.ply < game.moves.length;
}

/** @param {State} state */
export function canMove(state) {
  const { game, mySides, isSending } = state;
  if (game.finished || game.trouble || isSending || isLookingBack(state)) return false;
  return mySides.includes(sideToMove(game));
}

/** What a side's clock has at the time `now`, or null if it has none. */
export function secondsLeft({ game, receivedAt }, side, now) {
  const left = game.clock?.left[side] ?? null;
  if (left === null || !game.clock.isRunning || sideToMove(game) !== side) return left;
  return Math.max(0, left - (now - receivedAt) / 1000);
}

/** Whether to ask for a draw, a take-back or a rematch would do anything. */
export function canPropose(state, kind) {
  const { proposal } = state.game;
  if (state.invite || (kind === "takeback" && !canUndo(state))) return false;
  if (!proposal) return true;
  const isOwn = state.mySides.includes(proposal.side);
  if (proposal.isDeclined) return !isOwn || proposal.kind !== kind || state.game.finished;
  // To ask for the same as the friend is to agree.
  return !isOwn && proposal.kind === kind && kind !== "takeback";
}

/** What one friend has asked of the other, as this visitor is told it. */
export function proposalText({ game, mySides }) {
  if (!game.proposal || mySides.length !== 1) return "";
  const { kind, side, isDeclined } = game.proposal;
  const friend = game.sides[1 - mySides[0]].player;
  const [verb, thing] = PROPOSALS[kind];
  if (side !== mySides[0]) return isDeclined ? "" : `${friend} ${verb}s ${thing}.`;
  return isDeclined ? `${friend} declines ${thing}.` : `You have ${verb}ed ${thing}.`;
}

/** @param {State} state */
export function canUndo({ game, mySides }) {
  return game.movers.slice(game.opening, -1).some((side) => mySides.includes(side));
}

/** Whether the visitor is waiting for a search: a review, a hint or a bot's move. */
export function isWaitingForSearch({ game, awaitsHint, awaitsReview }) {
  if (game.trouble) return false;
  if (game.finished) return awaitsReview;
  return awaitsHint || !game.sides[sideToMove(game)].person;
}

/**
 * The line that says how the game stands.
 * @param {State} state
 */
export function statusText(state) {
  const { game, problem, connected } = state;
  if (problem) return problem;
  if (game.finished) return `${game.result} ${game.fault}`;
  if (!connected) return "The connection is lost, but the game is kept. Trying again…";
  if (game.trouble) return sentence(`the game has stopped, and is kept: ${game.trouble}`);
  if (state.picked.length > 0) return pickingText(state);
  const { player, person } = game.sides[sideToMove(game)];
  if (isLookingBack(state)) {
    return `This is an earlier position. In the game, ${player} is to move.`;
  }
  const lastMove = opponentsLastMove(state);
  if (state.mySides.length === 2) return `${lastMove}${player} to move.`;
  if (state.mySides.includes(sideToMove(game))) return `${lastMove}Your move.`;
  if (state.invite) return "Waiting for your friend to join.";
  if (person) return `${lastMove}Waiting for ${player}.`;
  return `${lastMove}${player} is thinking…`;
}

/** What has been chosen of a move that takes several clicks, and what may be chosen next. */
export function pickingText({ frame, picked }) {
  const names = new Map(frame.cells.map(({ cell, name }) => [cell, name]));
  const chosen = picked.map((cell) => names.get(cell));
  const open = nextCells(frame.legal, picked);
  const next = frame.cells.filter(({ cell }) => open.has(cell)).map(({ name }) => name);
  const sentences = [`You chose ${chosen.join(", then ")}.`];
  if (next.length > 0) sentences.push(`Now choose ${alternatives(next, CELLS_NAMED)}.`);
  if (
    completeMoves(frame.legal, picked).length > 0 &&
    next.length > 0 &&
    !open.has(picked.at(-1))
  ) {
    sentences.push(`To stop there, choose ${chosen.at(-1)} again.`);
  }
  const isTouchScreen = globalThis.matchMedia?.("(pointer: coarse)").matches;
  sentences.push(isTouchScreen ? "A tap elsewhere takes it back." : "Escape takes it back.");
  return sentences.join(" ");
}

/**
 * The moves to offer as buttons: a few of those that cannot be made by another click, or under a
 * hint, of all. Of many, `shown` has only those that hold what has been typed.
 * @param {State} state
 * @returns {{shown: (LegalMove & Partial<HintedMove>)[], hidden: number, isLong: boolean}}
 */
export function listedMoves({ frame, picked, hint, typed }) {
  let moves = frame.legal.filter(({ clicks }) => clicks.length === 0);
  if (picked.length > 0) {
    const mayGoOn = nextCells(frame.legal, picked).size > 0;
    moves = mayGoOn ? completeMoves(frame.legal, picked) : [];
  } else if (hint) {
    const legal = new Map(frame.legal.map((each) => [each.move, each]));
    moves = hint.map((hinted) => ({ ...legal.get(hinted.move), ...hinted }));
  }
  const isLong = moves.length > MOVES_LISTED;
  const wanted = typed.trim().toLowerCase();
  if (isLong) moves = moves.filter(({ name }) => name.toLowerCase().includes(wanted));
  const shown = moves.slice(0, MOVES_LISTED);
  return { shown, hidden: moves.length - shown.length, isLong };
}

function opponentsLastMove({ game, mySides }) {
  const mover = game.movers.at(-2);
  if (game.moves.length === 0 || mySides.includes(mover)) return "";
  return `${game.sides[mover].name} played ${game.moves.at(-1)}. `;
}

/**
 * The side that you played, or null if that was both or neither. A game from the list has no
 * seats, so there you are the only person in it, or else the one who has your name.
 * @param {State} state
 */
export function ownSide({ game, mySides }, myName) {
  if (mySides.length === 2) return null;
  if (mySides.length === 1) return mySides[0];
  const people = [0, 1].filter((side) => game.sides[side].person);
  if (people.length === 1) return people[0];
  const named = people.filter((side) => game.sides[side].player === myName);
  return named.length === 1 ? named[0] : null;
}

/** Whether the move on show is an error of yours, which you could try again. */
export function canRetry(state, myName) {
  const reviewed = state.review?.[state.frame.ply - 1];
  if (!reviewed?.verdict) return false;
  const side = ownSide(state, myName);
  return side === null || side === reviewed.side;
}

/** Whether the review has found errors of yours, or of anybody's if no side was yours. */
export function hasMistakes(state, myName) {
  const own = ownSide(state, myName);
  return (state.review ?? []).some(({ verdict, side }) => verdict && (own ?? side) === side);
}

/**
 * Where "Play on from here" starts a new game, and which side is yours in it.
 * @param {State} state
 * @returns {{ply: number, side: number}}
 */
export function playOnFrom(state, myName) {
  const { game, frame } = state;
  const side = ownSide(state, myName);
  let ply = frame.ply;
  if (frame.legal.length === 0) {
    // Nothing can follow the last move, so go back to the last choice that was yours.
    const yourLast = game.movers.slice(0, -1).lastIndexOf(side);
    ply = yourLast === -1 ? ply - 1 : yourLast;
  } else if (canRetry(state, myName)) {
    ply -= 1;
  }
  return { ply, side: side ?? game.movers[ply] };
}
