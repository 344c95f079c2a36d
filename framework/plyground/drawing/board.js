// The board of the report and of the web app. The framework draws every shape, with its text
// escaped, and this only puts them in place.

/**
 * Fill `holder` with a board's picture, and return the picture's element.
 * @param {Element} holder
 * @param {[layer: number, row: number, column: number, markup: string][]} shapes The one in the
 *   lowest layer is the element that the others go into.
 */
export function drawShapes(holder, shapes) {
  const [frame, ...inside] = [...shapes].sort(([layer], [otherLayer]) => layer - otherLayer);
  const [, , , frameMarkup] = frame;
  const placed = inside.map(
    ([layer, row, column, markup]) =>
      `<g data-layer="${layer}" data-cell="${row},${column}" ` +
      `transform="translate(${100 * column} ${100 * row})">${markup}</g>`,
  );
  holder.innerHTML = frameMarkup;
  holder.firstChild.insertAdjacentHTML("beforeend", placed.join(""));
  return holder.firstChild;
}
