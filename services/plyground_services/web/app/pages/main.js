// Showing the page that the address names, as in "#/game/TOKEN".
import { ApiError, takeKey } from "./api.js";
import { fill, notice, toast } from "./dom.js";
import { gamePage } from "./game.js";
import { homePage } from "./home.js";
import { joinPage } from "./join.js";
import { gamesPage, scoresPage } from "./lists.js";
import { sentence } from "./words.js";

/**
 * @typedef {object} Page
 * @property {string} title
 * @property {import("./dom.js").Child} content
 * @property {boolean} [isOwner] Whether the visitor has the key, and so is shown the menu.
 */

// Each takes the rest of the address, and a signal that the visitor has left the page. It gives a
// Page, or null if it has sent the visitor elsewhere.
const PAGES = { game: gamePage, join: joinPage, games: gamesPage, scores: scoresPage };
const RETRY_MS = 1000;

const main = document.querySelector("main");
let leaving = new AbortController();

async function showPage({ focus = false } = {}) {
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  if (location.hash.startsWith("#key=")) {
    const key = location.hash.slice("#key=".length);
    history.replaceState(null, "", "#/");
    await takeKey(key);
  }
  const [, name = "", argument = ""] = location.hash.split("/");
  const page = await loadPage(name, encodeURIComponent(argument), signal);
  if (signal.aborted || !page) return;

  document.title = `${page.title} - Plyground`;
  document.querySelector("nav").hidden = !page.isOwner;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
  fill(main, page.content);
  scrollTo(0, 0);
  if (focus) main.focus({ preventScroll: true });
}

/** @returns {Promise<Page | null>} */
async function loadPage(name, argument, signal) {
  const makePage = Object.hasOwn(PAGES, name) ? PAGES[name] : homePage;
  try {
    return await makePage(argument, signal);
  } catch (error) {
    if (error.code === "offline") {
      setTimeout(() => {
        if (!signal.aborted) showPage();
      }, RETRY_MS);
    }
    const isRefused = error.code === "permission_denied";
    const title = isRefused ? "You need a key or a link" : "That did not work";
    return { title, content: notice(title, sentence(error.message)) };
  }
}

addEventListener("hashchange", () => showPage({ focus: true }));
// Every action that the server refuses ends here, and is shown in the server's own words.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof ApiError)) return;
  event.preventDefault();
  toast(event.reason.message);
});
showPage();
