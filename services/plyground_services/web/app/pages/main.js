// Showing the page that the address names, as in "#/game/TOKEN".
import { analysisPage } from "./analysis.js";
import { ApiError, takeKey } from "./api.js";
import { closeDialogs, fill, notice, toast } from "./dom.js";
import { gamePage } from "./game.js";
import { homePage } from "./home.js";
import { joinPage } from "./join.js";
import { gamesPage, scoresPage } from "./lists.js";
import { mistakesPage } from "./mistakes.js";
import { currentPlace, storePlaces } from "./places.js";
import { sentence } from "./words.js";

/** @import { Place } from "./places.js" */

/**
 * @typedef {object} Page
 * @property {string} title
 * @property {import("./dom.js").Child} content
 * @property {boolean} [isOwner] Whether the visitor has the key, and so is shown the menu.
 */

// Each takes the next part of the address, a signal that the visitor has left the page, its Place,
// and any last part of the address. It gives a Page, or null if it has sent the visitor elsewhere.
const PAGES = {
  game: gamePage,
  join: joinPage,
  games: gamesPage,
  scores: scoresPage,
  analysis: analysisPage,
  mistakes: mistakesPage,
};
const RETRY_MS = 1000;

const main = document.querySelector("main");
let leaving = new AbortController();
/** @type {?Place} The place of the page on show, unless that is being left. */
let shownPlace = null;

async function showPage({ focus = false } = {}) {
  noteWhereWeAre();
  shownPlace = null;
  closeDialogs();
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  if (location.hash.startsWith("#key=")) {
    const key = location.hash.slice("#key=".length);
    history.replaceState(null, "", "#/");
    await takeKey(key);
  }
  const place = currentPlace();
  const [, name = "", argument = "", detail = ""] = location.hash.split("/");
  const page = await loadPage(name, encodeURIComponent(argument), signal, place, detail);
  if (signal.aborted || !page) return;

  document.title = `${page.title} - Plyground`;
  document.querySelector("nav").hidden = !page.isOwner;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
  closeDialogs(); // the old page could open another while this one was loading
  fill(main, page.content);
  scrollTo(0, place.scroll ?? 0);
  const followed = [...main.querySelectorAll("a")].find(({ hash }) => hash === place.link);
  if (focus) (followed ?? main).focus({ preventScroll: true });
  if (!page.hasFailed) shownPlace = place;
}

/** @returns {Promise<(Page & {hasFailed?: boolean}) | null>} */
async function loadPage(name, argument, signal, place, detail) {
  const makePage = Object.hasOwn(PAGES, name) ? PAGES[name] : homePage;
  try {
    return await makePage(argument, signal, place, detail);
  } catch (error) {
    if (error.code === "offline") {
      setTimeout(() => {
        if (!signal.aborted) showPage();
      }, RETRY_MS);
    }
    const isRefused = error.code === "permission_denied";
    const title = isRefused ? "You need a key or a link" : "That did not work";
    return { title, content: notice(title, sentence(error.message)), hasFailed: true };
  }
}

function noteWhereWeAre() {
  if (!shownPlace) return;
  shownPlace.scroll = scrollY;
  shownPlace.link = document.activeElement?.hash ?? null;
}

/** A link to the page on show leads nowhere, and to follow it would wipe the entry's name. */
function ignoreLinkToHere(event) {
  const isForNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
  if (event.target.closest("a")?.href === location.href && !isForNewTab) event.preventDefault();
}

function beforeUnloading() {
  noteWhereWeAre();
  storePlaces();
}

history.scrollRestoration = "manual";
addEventListener("popstate", () => showPage({ focus: true }));
addEventListener("click", ignoreLinkToHere);
addEventListener("pagehide", beforeUnloading);
addEventListener("visibilitychange", beforeUnloading); // a phone drops a hidden tab with no warning
// Every action that the server refuses ends here, and is shown in the server's own words.
addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof ApiError)) return;
  event.preventDefault();
  toast(event.reason.message);
});
showPage();
