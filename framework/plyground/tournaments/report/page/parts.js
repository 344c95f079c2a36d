// The page's data, and the parts that its views share.
// Names and moves reach the page as text alone, never as markup.
import { addressOf, lengthOf, opponentOf, resultFor, sideOf } from "./results.js";

export let entrants, games, rounds, sides, gameWithId;
let gamesOf;

/** Take what `html.py` wrote. Each game holds on to the pictures that its indexes refer to. */
export function setData(data) {
  ({ entrants, games, rounds, sides } = data);
  gameWithId = new Map(games.map((game) => [game.id, game]));
  gamesOf = entrants.map(() => []);
  for (const game of games) {
    game.pictures ??= { shapes: data.shapes, markup: data.markup };
    for (const entrant of game.players) gamesOf[entrant].push(game);
  }
}

export function byId(id) {
  return document.getElementById(id);
}

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function entrantLink(entrant) {
  const { name } = entrants[entrant];
  return element("a", { href: addressOf(name) }, name);
}

export function gamesBetween(entrant, opponent) {
  return gamesOf[entrant].filter((game) => game.players.includes(opponent));
}

/** A line of a list of games, with the result as the entrant sees it. */
export function gameItem(entrant, game) {
  const result = resultFor(entrant, game);
  const side = sides[sideOf(entrant, game)].name;
  const ending = game.forfeit ? `forfeit (${game.forfeit})` : lengthOf(game);
  const link = element(
    "a",
    { href: addressOf(entrants[entrant].name, game) },
    element("b", { className: result.toLowerCase() }, result),
    element("span", {}, ` against ${entrants[opponentOf(entrant, game)].name} `),
    element("small", {}, `game ${game.id}, as ${side}, ${ending}`),
  );
  return element("li", {}, link);
}

/** With Alt or Command, a key is the browser's own: the arrows are then Back and Forward. */
export function isPlain(event) {
  return !event.altKey && !event.metaKey;
}
