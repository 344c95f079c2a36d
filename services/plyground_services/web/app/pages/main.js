// Which page the address asks for.
import { takeKey } from "./api.js";
import { fill, html, sentence, toast } from "./dom.js";
import { gamePage, joinPage } from "./game.js";
import { gamesPage, scoresPage } from "./history.js";
import { homePage } from "./home.js";

const PAGES = { game: gamePage, join: joinPage, games: gamesPage, scores: scoresPage };
const main = document.querySelector("main");
let leaving = new AbortController();

async function show(event) {
  if (location.hash.startsWith("#key=")) {
    takeKey(location.hash.slice("#key=".length));
    history.replaceState(null, "", "#/");
  }
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [, name = "", argument = ""] = location.hash.split("/");
  const makePage = Object.hasOwn(PAGES, name) ? PAGES[name] : homePage;
  let page;
  try {
    page = await makePage(encodeURIComponent(argument), signal);
  } catch (error) {
    const heading = error.code === "permission_denied" ? "You need a key or a link" : "That did not work";
    const content = html("section", { class: "notice" }, html("h1", {}, heading), html("p", {}, sentence(error.message)));
    page = { title: heading, content };
    if (error.code === "offline") setTimeout(() => signal.aborted || show(), 1000);
  }
  if (signal.aborted || !page) return;
  document.title = `${page.title} - Plyground`;
  document.querySelector("nav").hidden = !page.owner;
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  }
  fill(main, page.content);
  scrollTo(0, 0);
  if (event) main.focus({ preventScroll: true });
}

addEventListener("hashchange", show);
// Every action that fails ends here, with the server's own words.
addEventListener("unhandledrejection", (event) => {
  if (!event.reason?.code) return;
  event.preventDefault();
  toast(event.reason.message);
});
show();
