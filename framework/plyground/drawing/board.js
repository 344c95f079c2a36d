// The board of the report and of the web app. The framework draws every shape, with its text
// escaped, and this only puts them in place. A shape is [layer, row, column, markup], and the one
// in the lowest layer is the element that the others go into.
export function drawShapes(holder, shapes) {
  const [frame, ...inside] = [...shapes].sort(([a], [b]) => a - b);
  const placed = inside.map(
    ([layer, row, column, markup]) =>
      `<g data-layer="${layer}" data-cell="${row},${column}" ` +
      `transform="translate(${100 * column} ${100 * row})">${markup}</g>`,
  );
  holder.innerHTML = frame[3];
  holder.firstChild.insertAdjacentHTML("beforeend", placed.join(""));
  return holder.firstChild;
}
