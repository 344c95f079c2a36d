// The analysis board. All that has been tried is in the page's place, and the server keeps nothing.
import { get, recall, seatIn, startGame } from "./api.js";
import { defaultChoices, seatsFor } from "./choices.js";
import { ask, button, fill, html, note, notice, paragraphs } from "./dom.js";
import { BestLines } from "./lines.js";
import { fillMoveList } from "./move-list.js";
import { folded } from "./panel.js";
import { visit } from "./places.js";
import { setUpForm } from "./set-up.js";
import { stepButtons, stepByKeys } from "./stepping.js";
import * as trees from "./tree.js";
import { TrialBoard, fetchPosition } from "./trial-board.js";
import { WORTH_KEY } from "./words.js";

/** @import { Position, Source } from "./trial-board.js" */

/**
 * @typedef {object} Analysis
 * @property {Source} source
 * @property {object} game Its `title`, `help`, `sides` and `bottom`, and for the owner its `board`.
 * @property {import("./tree.js").Tree} tree
 * @property {number} near The side whose name is under the board.
 * @property {boolean} showsLines
 */

const NOT_OVER = "A game can be analysed once it is over.";

/** With no `gameId`, and no analysis in its place, the page asks what to analyse. */
export async function analysisPage(gameId, signal, place, ply) {
  if (gameId) {
    const { state: game, sides, owner } = await get(`/games/${gameId}`, seatIn(gameId));
    if (!game.finished) return { title: "Analyse", content: notice("Not yet", NOT_OVER) };
    if (!place.analysis) {
      place.analysis = analysisOf({ game: gameId }, game, sides.length === 1 ? sides[0] : null);
      if (/^\d+$/.test(ply)) trees.goToPly(place.analysis.tree, Number(ply));
    }
    return boardPage(place.analysis, owner, signal);
  }
  if (place.analysis) return boardPage(place.analysis, true, signal);
  const form = await setUpForm(place, (game) => {
    visit("#/analysis", { analysis: analysisOf({ board: game.board }, game, null) });
  });
  return { title: "Analyse", content: form, isOwner: true };
}

/** @returns {Analysis} */
function analysisOf(source, game, ownSide) {
  const { title, help, sides, bottom, board } = game;
  return {
    source,
    game: { title, help, sides, bottom, board },
    tree: trees.treeOf(game),
    near: ownSide ?? bottom ?? 0,
    showsLines: true,
  };
}

async function boardPage(analysis, isOwner, signal) {
  const page = new AnalysisPage(analysis, signal);
  await page.catchUp();
  return { title: `${analysis.game.title} analysis`, content: page.content(isOwner), isOwner };
}

class AnalysisPage {
  /** @type {Analysis} */
  #analysis;
  #leaving;
  /** @type {?{node: number, position: Position}} What is on the board, which may lag the tree. */
  #shown = null;
  #isFetching = false;

  #board;
  #best;
  #list = html("ol", { class: "moves", "aria-label": "Moves" });
  #branches = html("div", { class: "branches", tabindex: -1 });

  constructor(analysis, leaving) {
    this.#analysis = analysis;
    this.#leaving = leaving;
    const listeners = {
      onMove: (move) => this.#tryMove(move),
      onFlip: () => (analysis.near = this.#board.near),
    };
    this.#board = new TrialBoard(analysis.game, analysis.near, listeners, leaving);
    this.#best = new BestLines(analysis.source, {
      onFound: () => this.#drawBoard(),
      onPlay: (line) => this.#playAlong(line),
    });
    leaving.addEventListener("abort", () => this.#best.clear());
    stepByKeys((plies) => this.#step(plies), leaving);
  }

  content(isOwner) {
    const { game, source, showsLines } = this.#analysis;
    const board = this.#board;
    const onchange = (event) => this.#setShowsLines(event.target.checked);
    const toggle = html("input", { type: "checkbox", checked: showsLines, onchange });
    const actions = [
      board.flipButton(),
      isOwner && button("Play from here", () => this.#playFromHere()),
      isOwner && button("New position", () => visit("#/analysis", {})),
      source.game && html("a", { class: "button", href: `#/game/${source.game}` }, "The game"),
    ];
    return board.pageWith(
      "Analysis",
      html("h1", {}, `${game.title} analysis`),
      this.#list,
      stepButtons((plies) => this.#step(plies)),
      board.status,
      html("label", { class: "toggle" }, toggle, "Best lines"),
      [this.#best.element, board.typing, this.#branches, board.choices],
      html("div", { class: "buttons" }, actions),
      folded("The values", note(`Each is for the side to move. ${WORTH_KEY}`)),
      game.help && folded("Rules", paragraphs(game.help)),
    );
  }

  /** Bring the board to the tree's current position. Those that are passed meanwhile are skipped. */
  async catchUp() {
    if (this.#isFetching) return;
    const { source, tree } = this.#analysis;
    this.#isFetching = true;
    try {
      while (this.#shown?.node !== tree.current && !this.#leaving.aborted) {
        const node = tree.current;
        this.#best.clear();
        this.#show(node, await fetchPosition(source, this.#movesTo(node)));
      }
    } catch (error) {
      if (this.#shown) {
        trees.goTo(tree, this.#shown.node);
        this.#show(this.#shown.node, this.#shown.position);
      }
      throw error;
    } finally {
      this.#isFetching = false;
    }
  }

  // Drawing

  #show(node, position) {
    this.#shown = { node, position };
    this.#search();
    this.#drawBoard();
    this.#drawMoves();
  }

  #search() {
    const { node, position } = this.#shown;
    const isWanted = this.#analysis.showsLines && !position.result && !this.#leaving.aborted;
    this.#best.element.hidden = !this.#analysis.showsLines;
    if (isWanted) this.#best.search(this.#movesTo(node));
    else this.#best.clear();
  }

  #drawBoard() {
    const { position } = this.#shown;
    const { last, side, result } = position;
    const { sides } = this.#analysis.game;
    const played = last ? `${sides[last.side].name} played ${last.name}. ` : "";
    const standing = result || `${sides[side].name} to move.`;
    this.#board.show(position, played + standing, { hint: this.#best.lines });
  }

  #drawMoves() {
    const { tree } = this.#analysis;
    const line = trees.movesTo(tree, tree.lineEnd);
    const game = {
      moves: line.map(({ name }) => name),
      numbers: line.map(({ number }) => number),
      movers: line.map(({ side }) => side),
      opening: 0,
    };
    const goTo = (ply) => this.#navigate(() => trees.goToPly(tree, ply));
    fillMoveList(this.#list, { game, frame: this.#shown.position.frame }, goTo);

    const back = () => this.#navigate(() => trees.returnToGame(tree));
    const others = trees.otherMoves(tree).map((named) => {
      return button(named.name, (event) => event.detail < 2 && this.#playAlong([named]));
    });
    fill(
      this.#branches,
      trees.hasLeftGame(tree) && button("Back to the game's moves", back),
      others.length > 0 && [html("small", {}, "Also tried here:"), others],
    );
  }

  // What the visitor does

  #movesTo(node) {
    return trees.movesTo(this.#analysis.tree, node).map(({ move }) => move);
  }

  #step(plies) {
    const { tree } = this.#analysis;
    return this.#navigate(() => trees.goToPly(tree, trees.currentPly(tree) + plies));
  }

  /** Change the tree's current position, and follow it. */
  async #navigate(change) {
    change();
    await this.catchUp();
    this.#drawMoves(); // the line on show may be another, though the position is not
    this.#board.bringIntoView();
  }

  async #playAlong(line) {
    const { tree } = this.#analysis;
    if (this.#shown.node !== tree.current) return; // they are moves of a position that is going
    await this.#navigate(() => line.forEach((named) => trees.play(tree, named)));
  }

  async #tryMove(move) {
    const { source, tree } = this.#analysis;
    const { node } = this.#shown;
    const position = await fetchPosition(source, this.#movesTo(node), move);
    if (tree.current !== node) return; // the visitor has gone elsewhere meanwhile
    trees.play(tree, position.last);
    this.#show(tree.current, position);
  }

  #setShowsLines(showsLines) {
    this.#analysis.showsLines = showsLines;
    this.#search();
    this.#drawBoard();
  }

  /** The computer plays at the level that was last chosen on the first page. */
  async #playFromHere() {
    const { sides, board } = this.#analysis.game;
    const moves = this.#movesTo(this.#shown.node);
    const [first, second] = sides.map(({ name }) => name);
    const side = await ask("Which side will you play against the computer?", [
      { label: first, value: "first" },
      { label: second, value: "second" },
    ]);
    if (!side) return;
    const { levels } = await get("/offers");
    const choices = { ...defaultChoices(levels), ...recall("choices"), opponent: "computer", side };
    await startGame(board, seatsFor(choices, levels), moves);
  }
}
