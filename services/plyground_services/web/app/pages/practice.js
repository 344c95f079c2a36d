// How far a walk through one's mistakes has got, and what to say. Nothing here touches the document.
import { counted } from "./words.js";

/** @import { ReviewedMove } from "./state.js" */

/**
 * @typedef {object} Practice
 * @property {?number} side Whose errors they are, once that is known.
 * @property {("found" | "shown" | "skipped")[]} outcomes What became of each that is behind us.
 */

/**
 * The server's verdict on a try, or else a stage before it, or the answer's being shown.
 * @typedef {"asked" | "judging" | "good" | "played" | "worse" | "unknown" | "shown"} Stage
 */

/**
 * A side's errors. The moves that set a game up were nobody's choice.
 * @param {ReviewedMove[]} review
 */
export function errorsOf(review, side, opening) {
  return review.filter((each) => each.verdict && each.side === side && each.ply >= opening);
}

/**
 * @param {Stage} stage
 * @param {ReviewedMove} error
 * @param {string} tried The name of the move that is on the board in its place.
 */
export function stageText(stage, { number, name, mark, verdict }, tried) {
  const kind = `${verdict === "inaccuracy" ? "an" : "a"} ${verdict}`;
  const texts = {
    asked: `${number} ${name}${mark} was ${kind}. Find a better move.`,
    judging: `Judging ${tried}…`,
    good: `Good: ${tried} is better than ${name}.`,
    played: `${tried} is the move that was played. Try another.`,
    worse: `There is a better move than ${tried}.`,
    unknown: `The search cannot tell whether ${tried} is good. Try another, or see the answer.`,
    shown: `${tried} was better than ${name}.`,
  };
  return texts[stage];
}

/** @param {Practice["outcomes"]} outcomes */
export function countText(outcomes) {
  const count = (outcome) => outcomes.filter((each) => each === outcome).length;
  const sentences = [
    `You found a better move in ${count("found")} of ${counted(outcomes.length, "position")}.`,
    count("shown") > 0 && `You saw the answer in ${count("shown")}.`,
    count("skipped") > 0 && `You skipped ${count("skipped")}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** @param {ReviewedMove[]} moves Those of `who`, of which none is marked. */
export function noErrorsText(moves, who) {
  const none = `The review found no errors by ${who}`;
  const unjudged = moves.filter((each) => !each.judged).length;
  if (unjudged > 0) return `${none}, but it could not judge ${counted(unjudged, "move")}.`;
  return `${none}.`;
}
