// What the report works out from its data. Nothing here touches the page.

/**
 * An entrant is known by its place in the standings, from 0. `data.py` writes these types.
 *
 * @typedef {[won: number, drawn: number, lost: number]} Score
 *
 * @typedef {object} Entrant
 * @property {string} name
 * @property {Object<number, Score>} scores Its score against each entrant that it has met.
 * @property {object[]} faults An account of each kind of forfeit that it made.
 * @property {string} otherFaults A sentence about the kinds that are left out, if any are.
 *
 * @typedef {[entrants: number[], points: number[], firstGame: ?number]} Pairing A bye has one
 *   entrant, and no game.
 *
 * @typedef {object} Game
 * @property {number} id
 * @property {[number, number]} players The entrant on each side.
 * @property {number[]} losers The sides that lost: none in a draw, and both if neither started.
 * @property {string | null} forfeit
 * @property {string} result How it ended, as a sentence.
 * @property {string[]} moves
 * @property {string[]} numbers Such as "10." or "10...". There are none if they count up from 1.
 * @property {number} opening How many of the moves were the set opening.
 * @property {(number | null)[]} ms How long each move took.
 * @property {number[][]} changes For each board, the shapes that come or go.
 * @property {{shapes: number[][], markup: string[]}} pictures What those are indexes of.
 */

// Halves round to even, as in the terminal, so that the two sides of a pair add up to 100.
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0, roundingMode: "halfEven" });
const ORANGE = "232 120 40";
const BLUE = "38 132 214";

/** Such as "1 move" or "2 moves". */
export function counted(number, noun) {
  return number === 1 ? `1 ${noun}` : `${number} ${noun}s`;
}

export function gamesIn([won, drawn, lost]) {
  return won + drawn + lost;
}

function shareOfPoints(score) {
  const [won, drawn] = score;
  return (won + drawn / 2) / gamesIn(score);
}

export function percentOfPoints(score) {
  return WHOLE.format(100 * shareOfPoints(score));
}

export function scoreInWords([won, drawn, lost]) {
  return `won ${won}, drew ${drawn} and lost ${lost}`;
}

/** Blue for a lead and orange for a deficit, the stronger the larger that is. */
export function scoreColour(score) {
  const lead = shareOfPoints(score) - 0.5;
  const colour = lead < 0 ? ORANGE : BLUE;
  return `rgb(${colour} / ${Math.abs(lead) * 1.2})`;
}

export function sideOf(entrant, game) {
  return game.players.indexOf(entrant);
}

export function opponentOf(entrant, game) {
  return game.players[1 - sideOf(entrant, game)];
}

/** "Won", "Drew" or "Lost". */
export function resultFor(entrant, game) {
  if (game.losers.length === 0) return "Drew";
  return game.losers.includes(sideOf(entrant, game)) ? "Lost" : "Won";
}

/** The points of the two sides, with a dash between them. */
export function scoreOf(game) {
  if (game.losers.length === 0) return "\u00bd\u2013\u00bd";
  return [0, 1].map((side) => (game.losers.includes(side) ? 0 : 1)).join("\u2013");
}

export function firstLoss(entrant, games) {
  return games.find((game) => resultFor(entrant, game) === "Lost");
}

/** An entrant's pairings as it sees them: its own points first, with its total so far. */
export function roundsOf(entrant, rounds) {
  const own = [];
  let total = 0;
  for (const [index, pairings] of rounds.entries()) {
    for (const [players, points, gameId] of pairings) {
      const place = players.indexOf(entrant);
      if (place === -1) continue;
      total += points[place];
      own.push({
        round: index + 1,
        opponent: players[1 - place],
        points: place === 0 ? points : [points[1], points[0]],
        gameId,
        total,
      });
    }
  }
  return own;
}

/** The moves in groups that share a number, as in "10. Nxb5 a6". */
export function numberedMoves(game) {
  const groups = [];
  for (let ply = 1; ply <= game.moves.length; ply++) {
    const number = game.numbers[ply - 1] ?? `${ply}.`;
    const last = groups.at(-1);
    if (last && number.startsWith(last.number)) last.plies.push(ply);
    else groups.push({ number, plies: [ply] });
  }
  return groups;
}

/** How long a game was, as its players count moves. */
export function lengthOf(game) {
  return counted(numberedMoves(game).length, "move");
}

export function describeMove(game, ply) {
  if (ply === 0) return "The start.";
  const number = game.numbers[ply - 1] ?? `Move ${ply} of ${game.moves.length}:`;
  const move = `${number} ${game.moves[ply - 1]}`;
  const ms = game.ms[ply - 1] ?? null;
  if (ms === null) return `${move}.`;
  if (ms === 0) return `${move} in under 1 ms.`;
  return `${move} in ${ms} ms.`;
}

/** The indexes of the shapes that make up the board after `ply` moves. */
export function shapesAfter(game, ply) {
  const shown = new Set();
  for (const shape of game.changes.slice(0, ply + 1).flat()) {
    if (shown.has(shape)) shown.delete(shape);
    else shown.add(shape);
  }
  return [...shown];
}

/** The smallest `viewBox` that holds each of these pictures. */
export function viewBoxAround(frames) {
  const boxes = frames.flatMap((frame) => frame.match(/(?<=^<svg [^>]*viewBox=")[^"]*/) ?? []);
  const numbers = boxes.map((box) => box.split(" ").map(Number));
  const left = Math.min(...numbers.map(([x]) => x));
  const top = Math.min(...numbers.map(([, y]) => y));
  const right = Math.max(...numbers.map(([x, , width]) => x + width));
  const bottom = Math.max(...numbers.map(([, y, , height]) => y + height));
  return `${left} ${top} ${right - left} ${bottom - top}`;
}

// The address says all that is on show, so that reloading, Back and bookmarks work.

/** The address of an entrant's view, or of one of its games, or of a move of that game. */
export function addressOf(name, game, ply) {
  const parts = new URLSearchParams({ entrant: name });
  if (game) parts.set("game", game.id);
  if (ply !== undefined) parts.set("move", ply);
  return `#${parts}`;
}

/** The view that an address names. One that names nothing known gives the overview. */
export function viewAt(address, entrants, games) {
  const parts = new URLSearchParams(address.slice(1));
  const entrant = entrants.findIndex(({ name }) => name === parts.get("entrant"));
  if (entrant === -1) return { section: "overview", round: Number(parts.get("round")) };
  const game = games.find(({ id }) => id === Number(parts.get("game")));
  if (!game?.players.includes(entrant)) return { section: "entrant", entrant };
  const move = Number.parseInt(parts.get("move"), 10);
  const ply = Number.isNaN(move) ? game.moves.length : nearestPly(game, move);
  return { section: "viewer", entrant, game, ply };
}

export function nearestPly(game, ply) {
  return Math.max(0, Math.min(game.moves.length, ply));
}
