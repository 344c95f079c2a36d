// What the page itself draws on a board. A piece's radius is 38 units.
import { svg } from "./dom.js";

/** @typedef {{x: number, y: number, hasText: boolean}} Place The centre of a cell. */

const BAD_MOVE_COST = 0.3; // a hinted move that scores this much less than the best is shown in red

/** @param {Place} place */
export function translation({ x, y }) {
  return `translate(${x} ${y})`;
}

/** A dot on a cell that may be picked next, or a ring round its piece or its label. */
export function nextCellMark(place, { hasPiece, isBegun }) {
  const transform = translation(place);
  if (hasPiece) return svg("circle", { class: isBegun ? "capture" : "movable", r: 44, transform });
  if (place.hasText) return svg("circle", { class: "movable", r: 36, transform });
  return svg("circle", { class: "open", r: 13, transform });
}

/** A hinted move's value. One that `isSmall` keeps clear of the middle of its cell. */
export function badge(place, { worth, score, best }, { bestScore, isSmall }) {
  let quality = "";
  if (best) quality = "best";
  else if (score < bestScore - BAD_MOVE_COST) quality = "bad";
  let transform = translation(place);
  if (isSmall) transform += " translate(0 33) scale(.7)";
  return svg(
    "g",
    { class: quality, transform },
    svg("rect", { x: -38, y: -23, width: 76, height: 46, rx: 12 }),
    svg("text", { y: 11 }, worth),
  );
}

/**
 * A ring round a piece, and an arrow from there along its route.
 * @param {Place[]} places Two or more.
 */
export function routeArrow(places) {
  const [last, tip] = places.slice(-2);
  const stops = [towards(places[0], places[1], 42), ...places.slice(1, -1), towards(tip, last, 56)];
  const points = stops.map(({ x, y }) => `${x},${y}`).join(" ");
  const degrees = (Math.atan2(tip.y - last.y, tip.x - last.x) * 180) / Math.PI;
  const transform = `${translation(tip)} rotate(${degrees})`;
  const shapes = () => [
    svg("circle", { r: 42, transform: translation(places[0]) }),
    svg("polyline", { points }),
    svg("path", { d: "M-28 0l-30 18v-36z", transform }),
  ];
  return [svg("g", { class: "edge" }, shapes()), svg("g", {}, shapes())];
}

function towards(from, to, distance) {
  const share = distance / Math.max(distance, Math.hypot(to.x - from.x, to.y - from.y));
  return { x: from.x + share * (to.x - from.x), y: from.y + share * (to.y - from.y) };
}
