// The board of the report and of the web app. The framework draws every shape, with its text
// escaped, and this only puts them in place.

/** The layers that `picture.py` puts the cells' labels, the pieces and the names on those in. */
export const LABEL_LAYER = 5;
export const PIECE_LAYER = 6;
export const NAME_LAYER = 9;

/**
 * Fill `holder` with a board's picture, and return the picture's element.
 * @param {Element} holder
 * @param {[layer: number, x: number, y: number, markup: string][]} shapes The one in the
 *   lowest layer is the element that the others go into.
 */
export function drawShapes(holder, shapes) {
  const [frame, ...inside] = [...shapes].sort(([layer], [otherLayer]) => layer - otherLayer);
  const [, , , frameMarkup] = frame;
  const placed = inside.map(
    ([layer, x, y, markup]) =>
      `<g data-layer="${layer}" data-place="${x},${y}" ` +
      `transform="translate(${x} ${y})">${markup}</g>`,
  );
  holder.innerHTML = frameMarkup;
  holder.firstChild.insertAdjacentHTML("beforeend", placed.join(""));
  return holder.firstChild;
}
