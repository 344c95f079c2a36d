// The page of `web --file`, which asks for news of its tournament. report.js draws it.
import { get, takeKey } from "./api.js";
import { isHeld, update } from "./report.js";
import { sentence } from "./words.js";

const ASK_MS = 1000;

/** The version of the report that is on show. */
let seen = "";

/** The key leaves the address at once, as the whole room can read that. */
async function takeKeyInAddress() {
  if (!location.hash.startsWith("#key=")) return;
  const key = location.hash.slice("#key=".length);
  history.replaceState(null, "", location.pathname);
  await takeKey(key);
}

function showNotice(text) {
  const notice = document.getElementById("notice");
  if (notice.textContent !== text) notice.textContent = text;
}

async function keepAsking() {
  try {
    const { version, report, notice } = await get(`/tournament?seen=${seen}`);
    showNotice(notice);
    if (report && !isHeld()) {
      update(report);
      seen = version;
    }
  } catch (error) {
    showNotice(sentence(error.message));
  }
  setTimeout(keepAsking, ASK_MS);
}

addEventListener("hashchange", takeKeyInAddress);
await takeKeyInAddress();
keepAsking();
