// Showing a picture from the server, which is a board's text if it has no diagram.
import { drawShapes } from "./board.js";

/** Fill `holder`, and return the picture's element. The style sheets fit text to its room. */
export function showPicture(holder, shapes) {
  const picture = drawShapes(holder, shapes);
  if (picture.localName === "pre") {
    const lines = picture.textContent.split("\n");
    picture.style.setProperty("--lines", lines.length);
    picture.style.setProperty("--columns", Math.max(1, ...lines.map((line) => line.length)));
  }
  return picture;
}
