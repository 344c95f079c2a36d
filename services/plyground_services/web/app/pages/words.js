// Small helpers for the pages' text.

export const WORTH_KEY =
  "W5 wins within five moves of the two sides together, L5 loses so, and D draws. " +
  "A number is a guess, from -99 to +99.";

/** A number with its noun, as in "1 move" and "2 moves". */
export function counted(number, singular, plural = `${singular}s`) {
  return `${number} ${number === 1 ? singular : plural}`;
}

/** One of the server's messages as a sentence, with a capital letter and a full stop. */
export function sentence(text) {
  const capitalised = text[0].toUpperCase() + text.slice(1);
  return /[.?!]$/.test(text) ? capitalised : `${capitalised}.`;
}

/** The start of a text, in whole sentences. */
export function firstSentences(text, count) {
  return text.split(/(?<=[.?!])\s+(?=\p{Lu})/u, count).join(" ");
}

/** An option's name as a label: "board_size" is "Board size". */
export function optionLabel(name) {
  const words = name.replaceAll("_", " ");
  return words.length > 1 ? words[0].toUpperCase() + words.slice(1) : words;
}

/** A few names to choose from, as in "a1, b2 or c3", or "a1, b2 or 7 others". */
export function alternatives(names, most) {
  const isLong = names.length > most + 1;
  const shown = isLong ? [...names.slice(0, most), `${names.length - most} others`] : names;
  if (shown.length < 2) return shown.join("");
  return `${shown.slice(0, -1).join(", ")} or ${shown.at(-1)}`;
}

/**
 * What to say of one move of a review: the move with its number and mark, and a remark on it.
 * @param {import("./state.js").ReviewedMove} reviewed
 */
export function moveComment({ number, name, mark, judged, worth, comment }) {
  const remark = judged ? `(${worth}) ${comment}`.trim() : comment;
  return { move: `${number} ${name}${mark}`, remark };
}

/**
 * How many errors of each kind a side made, and how many of its moves could not be judged.
 * @param {import("./state.js").ReviewedMove[]} review
 */
export function errorCounts(review, side) {
  const moves = review.filter((each) => each.side === side);
  const count = (verdict) => moves.filter((each) => each.verdict === verdict).length;
  const errors = [
    counted(count("blunder"), "blunder"),
    counted(count("mistake"), "mistake"),
    counted(count("inaccuracy"), "inaccuracy", "inaccuracies"),
  ].join(", ");
  const unjudged = moves.filter((each) => !each.judged).length;
  return unjudged > 0 ? `${errors}; ${counted(unjudged, "move")} cannot be judged` : errors;
}

/** What a clock shows: "1:05:00", "4:59", and under ten seconds "0:09.5". It never rounds up. */
export function clockText(seconds) {
  const whole = Math.floor(seconds);
  const twoDigits = (number) => String(number).padStart(2, "0");
  if (whole < 10) return `0:0${(Math.floor(seconds * 10) / 10).toFixed(1)}`;
  const minutes = Math.floor(whole / 60);
  const hours = Math.floor(minutes / 60);
  const start = hours > 0 ? `${hours}:${twoDigits(minutes % 60)}` : minutes;
  return `${start}:${twoDigits(whole % 60)}`;
}

/** A move's number as a label: "10." loses its full stop, but "10..." keeps its dots. */
export function numberLabel(number) {
  return number.replace(/(\d)\.$/, "$1");
}
