// A finished game's link to share, and its download.
import { get, post } from "./api.js";
import { button, html, note, openDialog } from "./dom.js";
import { LOCAL_ONLY, linkBox } from "./panel.js";

const WHAT_IT_GIVES = "Whoever has it can watch and analyse this game, and no other.";
const DOWNLOAD_MS = 60_000;

/** `gameId` is as in "#/game/ID". */
export function shareButtons(gameId) {
  return [
    button("Share", (event) => showLink(gameId, event.currentTarget)),
    // The second half of a double click must not save a second copy.
    button("Download", (event) => event.detail < 2 && download(gameId)),
  ];
}

async function showLink(gameId, opener) {
  const { game, address } = await post(`/games/${gameId}/share`);
  const isLate = !opener.isConnected || document.querySelector("dialog");
  if (isLate) return; // the page has been left, or a double click has opened it already
  const close = button("Close", () => dialog.close());
  const dialog = openDialog(
    "Share this game",
    linkBox({ address }, "Link to this game", `game/${game}`),
    note(WHAT_IT_GIVES),
    !address && note(LOCAL_ONLY),
    html("div", { class: "buttons" }, close),
  );
}

/** A plain link would not do, as it could not show the key. */
async function download(gameId) {
  const { name, text } = await get(`/games/${gameId}/download`);
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_MS);
}
