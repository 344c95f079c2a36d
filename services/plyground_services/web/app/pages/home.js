// The first page. One click on a game starts it, against the opponent that is chosen above.
import { get, recall, remember, startGame } from "./api.js";
import { drawShapes } from "./board.js";
import { boardSpec, defaultChoices, relevantChoices, seatsFor, unfitBot } from "./choices.js";
import { button, field, fill, html, note, openDialog } from "./dom.js";
import { unfinishedList } from "./lists.js";
import { sentence } from "./words.js";

const UNFINISHED_SHOWN = 5;
const SIDES = [
  ["first", "First"],
  ["second", "Second"],
  ["either", "At random"],
];
const YES_OR_NO = [
  ["false", "no"],
  ["true", "yes"],
];

export async function homePage() {
  const [offers, unfinished] = await Promise.all([get("/offers"), get("/unfinished")]);
  const start = (spec) => startGame(spec, seatsFor(recall("choices"), offers.levels));
  const cards = html("ul", { class: "cards" });
  let shownUnfit;

  /** The cards are drawn again only when another bot is unfit, and not for each key. */
  function showCards(choices) {
    const seats = seatsFor(choices, offers.levels);
    const unfit = offers.boards.map(({ name }) => unfitBot(seats, name, offers.playsOnly));
    if (unfit.join() === shownUnfit) return;
    shownUnfit = unfit.join();
    cards.replaceChildren(...offers.boards.map((board, index) => card(board, start, unfit[index])));
  }

  const content = [html("h1", {}, "Choose a game"), choicesForm(offers, showCards), cards];
  if (unfinished.length > 0) {
    content.push(html("h2", {}, "Continue"), unfinishedList(unfinished.slice(0, UNFINISHED_SHOWN)));
  }
  return { title: "Play", content, isOwner: true };
}

/** A list to choose from. Each option is a value and its label. */
function select(name, options, chosen) {
  const elements = options.map(([value, label]) =>
    html("option", { value, selected: value === chosen }, label),
  );
  return html("select", { name }, elements);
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

/** A board's picture and title. `start` begins a game of a board spec, unless a bot is `unfit`. */
function card(board, start, unfit) {
  const needsOptions = board.options.some((option) => option.default_value === null);
  const isBlocked = Boolean(unfit || (board.problem && !needsOptions));
  const problem = unfit ? `The bot ${unfit} does not play this game.` : board.problem;
  const picture = html("span", { class: "picture", "aria-hidden": "true" });
  if (board.picture) drawShapes(picture, board.picture);
  else picture.append(board.title[0].toUpperCase());

  const askForOptions = () => showOptions(board, start);
  const play = {
    class: "start",
    "aria-label": `Play ${board.title}`,
    disabled: isBlocked,
    onclick: needsOptions ? askForOptions : () => start(board.name),
  };
  const firstTwoSentences = board.summary.split(/(?<=\.) /, 2).join(" ");
  const parts = [
    html("button", play, picture, html("b", {}, board.title)),
    note(isBlocked ? sentence(problem) : firstTwoSentences),
  ];
  if (board.options.length > 0 && !isBlocked) {
    const attributes = { class: "quiet", "aria-label": `Options for ${board.title}` };
    parts.push(button("Options", askForOptions, attributes));
  }
  return html("li", { class: "card" }, parts);
}

function showOptions(board, start) {
  const problem = html("p", { class: "problem", role: "alert" });
  const fields = board.options.map((option) => field(option.name, optionControl(option)));
  const play = html("button", { class: "primary" }, "Play");
  const cancel = button("Cancel", () => dialog.close());
  const form = html(
    "form",
    { onsubmit: submit },
    html("h2", {}, board.title),
    note(board.help),
    html("div", { class: "options" }, fields),
    problem,
    html("div", { class: "buttons" }, play, cancel),
  );
  const dialog = openDialog(`Options for ${board.title}`, form);

  async function submit(event) {
    event.preventDefault();
    try {
      await start(boardSpec(board.name, new FormData(form)));
      dialog.close();
    } catch (error) {
      fill(problem, sentence(error.message));
    }
  }
}

/** The control for one of a board's options, which is an `OptionInfo` of the protos. */
function optionControl({ name, type, choices, default_value: defaultValue }) {
  const value = defaultValue === null || defaultValue === "none" ? "" : defaultValue;
  const options = type === "bool" ? YES_OR_NO : choices.map((choice) => [choice, choice]);
  if (options.length > 0) {
    return select(name, value ? options : [["", "as usual"], ...options], value);
  }
  const attributes = { name, value, required: defaultValue === null, autocomplete: "off" };
  if (type === "str") return html("input", attributes);
  return html("input", { ...attributes, type: "number", step: type === "int" ? 1 : "any" });
}
