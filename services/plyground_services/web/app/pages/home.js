// The first page. One click on a game starts it, against the opponent that is chosen above.
import { get, recall, remember, startGame } from "./api.js";
import { Card } from "./cards.js";
import { defaultChoices, relevantChoices, seatsFor, unfitBot } from "./choices.js";
import { field, html, select } from "./dom.js";
import { unfinishedList } from "./lists.js";

const UNFINISHED_SHOWN = 5;
const SIDES = [
  ["first", "First"],
  ["second", "Second"],
  ["either", "At random"],
];
const CLOCKS = [
  ["", "None"],
  ["60", "1 min"],
  ["180+2", "3 min + 2 s"],
  ["300", "5 min"],
  ["300+3", "5 min + 3 s"],
  ["600+5", "10 min + 5 s"],
  ["900+10", "15 min + 10 s"],
  ["1800+20", "30 min + 20 s"],
];

export async function homePage() {
  const [offers, unfinished] = await Promise.all([get("/offers"), get("/unfinished")]);
  const cards = offers.boards.map((offer) => new Card(offer, start));
  let chosen;

  function start(spec) {
    const more = { clock: chosen.clock, in_turn_order: true };
    return startGame(spec, seatsFor(chosen, offers.levels), [], more);
  }

  function onChange(choices) {
    chosen = choices;
    const seats = seatsFor(choices, offers.levels);
    offers.boards.forEach(({ name }, index) => {
      cards[index].setUnfitBot(unfitBot(seats, name, offers.playsOnly));
    });
  }

  const items = cards.map((card) => card.element);
  const content = [
    html("h1", {}, "Choose a game"),
    choicesForm(offers, onChange),
    html("ul", { class: "cards" }, items),
  ];
  if (unfinished.length > 0) {
    content.push(html("h2", {}, "Continue"), unfinishedList(unfinished.slice(0, UNFINISHED_SHOWN)));
  }
  return { title: "Play", content, isOwner: true };
}

/** The bar above the games. Whatever is chosen in it is remembered at once, and `onChange` told. */
function choicesForm({ levels, bots }, onChange) {
  const chosen = { ...defaultChoices(levels), ...recall("choices") };
  const opponents = [
    ["friend", "A friend, by a link"],
    ["here", "A friend, at this screen"],
    ["bots", "Nobody: watch two bots"],
    ...bots.map((name) => [`bot:${name}`, `Bot: ${name}`]),
  ];
  if (levels.length > 0) opponents.unshift(["computer", "The computer"]);
  const watchable = [
    ...levels.map(({ spec, title }) => [spec, title]),
    ...bots.map((name) => [name, name]),
  ];
  const nameBox = (name) =>
    html("input", { name, value: chosen[name], maxlength: 40, autocomplete: "off" });
  const range = { type: "range", min: 1, max: levels.length };
  const fields = {
    opponent: field("Opponent", select("opponent", opponents, chosen.opponent)),
    level: field("", html("input", { ...range, name: "level", value: chosen.level })),
    side: field("You move", select("side", SIDES, chosen.side)),
    clock: field("Clock", select("clock", CLOCKS, chosen.clock)),
    name: field("Your name", nameBox("name")),
    other: field("Their name", nameBox("other")),
    one: field("First bot", select("one", watchable, chosen.one)),
    two: field("Second bot", select("two", watchable, chosen.two)),
  };
  const form = html("form", { class: "settings", "aria-label": "Opponent" }, Object.values(fields));

  function update() {
    const choices = Object.fromEntries(new FormData(form));
    remember("choices", choices);
    onChange(choices);
    const relevant = relevantChoices(choices.opponent);
    for (const [name, element] of Object.entries(fields)) element.hidden = !relevant.includes(name);
    const level = levels[choices.level - 1];
    if (level) fields.level.firstChild.textContent = `Level ${level.number}: ${level.description}`;
  }

  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  update();
  return form;
}
