// The form that leads to the analysis board: a game, its options, and any position or record.
import { get, post, recall, remember } from "./api.js";
import { optionFields } from "./cards.js";
import { boardSpec } from "./choices.js";
import { field, fill, html, note, select, toast } from "./dom.js";
import { sentence } from "./words.js";

const SET_UP_OPTION = "fen"; // the box for pasting takes its place
const WHAT_TO_PASTE =
  "Paste a list of moves, a FEN, or a whole game as PGN, PDN or a line of a .jsonl file. " +
  "Leave it empty to start from the beginning.";

/**
 * @param {{form?: {board: string, game: string, text: string, options: object}}} place
 * @param {(game: import("./state.js").Game) => void} onSetUp
 */
export async function setUpForm(place, onSetUp) {
  const { boards } = await get("/offers");
  const kept = (place.form ??= { board: recall("analysed"), game: "", text: "", options: {} });
  const titles = boards.map(({ name, title }) => [name, title]);
  const board = select("board", titles, kept.board);
  const family = html("div");
  const options = html("div", { class: "options" });
  const text = html("textarea", { rows: 6, spellcheck: "false", autocapitalize: "off" }, kept.text);
  const problem = html("p", { class: "problem lines", role: "alert" });
  /** The games of the chosen board: its one game, or those of a family. */
  let games = [];
  let isSending = false;

  const chosenGame = () => games.find(({ spec }) => spec === kept.game) ?? games[0];
  const controls = () => [...options.querySelectorAll("[name]")];

  async function showBoard() {
    const wanted = board.value;
    const listed = await get(`/offers/games?${new URLSearchParams({ board: wanted })}`);
    if (wanted !== board.value) return;
    games = listed.map((game) => ({
      ...game,
      options: game.options.filter(({ name }) => name !== SET_UP_OPTION),
    }));
    const names = games.map(({ spec, title }) => [spec, title]);
    const chooser = select(null, names, kept.game);
    chooser.addEventListener("change", () => {
      kept.game = chooser.value;
      kept.options = {};
      showOptions();
    });
    fill(family, boards[board.selectedIndex].isFamily && field("Which one", chooser));
    showOptions();
  }

  function showOptions() {
    fill(options, optionFields(chosenGame().options));
    for (const control of controls()) control.value = kept.options[control.name] ?? control.value;
    fill(problem);
  }

  let showing = showBoard();
  board.addEventListener("change", () => {
    kept.board = board.value;
    kept.options = {};
    showing = showBoard();
  });

  async function onsubmit(event) {
    event.preventDefault();
    if (isSending) return;
    isSending = true;
    try {
      await showing;
      kept.options = Object.fromEntries(controls().map(({ name, value }) => [name, value]));
      const spec = boardSpec(chosenGame(), kept.options);
      const game = await post("/analysis/set-up", { board: spec, text: text.value });
      if (!form.isConnected) return;
      remember("analysed", board.value);
      if (game.hasOtherGames) toast("that text has several games, and this is the first");
      onSetUp(game);
    } catch (error) {
      fill(problem, error.message.split("\n").map(sentence).join("\n"));
    } finally {
      isSending = false;
    }
  }

  text.addEventListener("input", () => (kept.text = text.value));
  const form = html(
    "form",
    { class: "set-up", onsubmit },
    html("h1", {}, "Analyse"),
    field("Game", board),
    family,
    options,
    field("Position or game", text),
    note(WHAT_TO_PASTE),
    problem,
    html("div", { class: "buttons" }, html("button", { class: "primary" }, "Analyse")),
  );
  await showing;
  return form;
}
