// The games of the first page: a card for each, and the dialog with its rules and options.
import { get } from "./api.js";
import { boardSpec } from "./choices.js";
import {
  button,
  field,
  fill,
  html,
  note,
  openDialog,
  paragraphs,
  select,
  withCode,
} from "./dom.js";
import { showPicture } from "./picture.js";
import { firstSentences, optionLabel, sentence } from "./words.js";

/**
 * A registered board, as the server lists it.
 * @typedef {object} Offer
 * @property {string} name
 * @property {string} title
 * @property {string} rules
 * @property {boolean} isFamily Whether it is several games, of which one is to be chosen.
 * @property {boolean} hasOptions
 * @property {boolean} needsOptions Whether one of them has no default.
 */

const SENTENCES_SHOWN = 3;
const NEARLY_IN_VIEW = { rootMargin: "300px" };
const YES_OR_NO = [
  ["false", "no"],
  ["true", "yes"],
];

export class Card {
  element = html("li", { class: "card" });

  /** @type {Offer} */
  #offer;
  /** @type {(spec: string) => Promise} It begins a game. */
  #start;
  /** Why the board cannot be played here. */
  #problem = "";
  /** @type {string | undefined} The chosen bot that does not play it. */
  #unfitBot;
  #picture = pictureHolder();

  constructor(offer, start) {
    this.#offer = offer;
    this.#start = start;
    this.#draw();
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      this.#preview();
    }, NEARLY_IN_VIEW);
    observer.observe(this.element);
  }

  setUnfitBot(name) {
    if (name === this.#unfitBot) return;
    this.#unfitBot = name;
    this.#draw();
  }

  async #preview() {
    const { name, title, isFamily, needsOptions } = this.#offer;
    const { picture, problem } = await preview(name);
    if (picture) showPicture(this.#picture, picture);
    else fill(this.#picture, [...title][0]);
    if (problem && (isFamily || !needsOptions)) {
      this.#problem = sentence(problem);
      this.#draw();
    }
  }

  #draw() {
    const { name, title, rules, isFamily, hasOptions, needsOptions } = this.#offer;
    let problem = this.#problem;
    if (this.#unfitBot) problem = `The bot ${this.#unfitBot} does not play this game.`;
    const showDetails = () => showDialog(this.#offer, this.#start);
    const play = {
      class: "start",
      name: "start",
      "aria-label": `Play ${title}`,
      disabled: Boolean(problem),
      onclick: isFamily || needsOptions ? showDetails : () => this.#start(name),
    };
    let label = hasOptions ? "Rules and options" : "Rules";
    if (isFamily) label = "Choose a game";
    const details = { class: "quiet", "aria-label": `${label} for ${title}` };
    fill(
      this.element,
      this.#picture,
      html("button", play, title),
      note(problem || withCode(firstSentences(rules, SENTENCES_SHOWN))),
      !problem && button(label, showDetails, details),
    );
  }
}

function pictureHolder() {
  return html("div", { class: "picture", "aria-hidden": "true" });
}

function preview(board) {
  return get(`/offers/preview?${new URLSearchParams({ board })}`);
}

/** The whole rules, and the options. Of a family, they are those of the game that is chosen. */
async function showDialog(offer, start) {
  const page = location.hash;
  const games = await get(`/offers/games?${new URLSearchParams({ board: offer.name })}`);
  // The visitor may have left meanwhile, or a double click have opened it already.
  if (location.hash !== page || document.querySelector("dialog")) return;
  const names = games.map(({ title }, index) => [index, title]);
  const chooser = select(null, names, 0);
  const about = html("div");
  const problem = html("p", { class: "problem", role: "alert" });
  const play = html("button", { class: "primary" }, "Play");
  const cancel = button("Cancel", () => dialog.close());
  const form = html(
    "form",
    { onsubmit: submit },
    html("h2", {}, offer.title),
    offer.isFamily && field("Game", chooser),
    about,
    html("footer", {}, problem, html("div", { class: "buttons" }, play, cancel)),
  );

  function showGame() {
    const { spec, rules, options } = games[chooser.value];
    const picture = offer.isFamily && pictureHolder();
    fill(
      about,
      html("div", { class: "about" }, picture, html("div", { class: "soft" }, paragraphs(rules))),
      optionFields(options),
    );
    fill(problem);
    if (picture) preview(spec).then((got) => got.picture && showPicture(picture, got.picture));
  }

  async function submit(event) {
    event.preventDefault();
    try {
      await start(boardSpec(games[chooser.value], Object.fromEntries(new FormData(form))));
      dialog.close();
    } catch (error) {
      fill(problem, sentence(error.message.replace(`${offer.name}: `, "")));
      pointOut(about.querySelectorAll("[name]"), error.message);
    }
  }

  chooser.addEventListener("change", showGame);
  showGame();
  const dialog = openDialog(offer.title, form);
}

/** The labelled controls of one game's options. */
export function optionFields(options) {
  const fields = options.map((option) => field(optionLabel(option.name), optionControl(option)));
  return html("div", { class: "options" }, fields);
}

/** Mark the controls that an error names, and go to the first. */
function pointOut(controls, message) {
  const words = message.split(/\W+/);
  const named = [...controls].filter(({ name }) => words.includes(name));
  for (const control of controls) control.ariaInvalid = named.includes(control);
  named[0]?.focus();
}

/** The control for one of a board's options, which is an `OptionInfo` of the protos. */
function optionControl({ name, type, choices, default_value: defaultValue }) {
  const value = defaultValue === null || defaultValue === "none" ? "" : defaultValue;
  const options = type === "bool" ? YES_OR_NO : choices.map((choice) => [choice, choice]);
  if (options.length > 0) {
    return select(name, value ? options : [["", "as usual"], ...options], value);
  }
  const attributes = { name, value, required: defaultValue === null, autocomplete: "off" };
  if (defaultValue === "none") attributes.placeholder = "as usual";
  if (type === "str") return html("input", attributes);
  return html("input", { ...attributes, type: "number", step: type === "int" ? 1 : "any" });
}
