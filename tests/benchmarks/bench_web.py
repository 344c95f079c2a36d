"""How soon a person's move shows in Chromium, on an idle server and among twenty other games."""

import shutil
import statistics

from playwright.sync_api import sync_playwright

from tests.benchmarks.measure import report
from tests.services.web.support import App

# It is timed inside the page, from the click: to the frame that first shows the stone, and to the
# server's answer, which comes once the move is on disk.
MOVE = """async (cell) => {
  const count = (selector) => document.querySelectorAll(selector).length;
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const [stones, listed] = [count("[data-layer='6']"), count(".moves li")];
  const [square, began] = [document.querySelector(`[data-pick="${cell}"]`), performance.now()];
  square.dispatchEvent(new Event("click", { bubbles: true }));
  do await frame(); while (count("[data-layer='6']") === stones);
  const shown = performance.now() - began;
  while (count(".moves li") === listed) await new Promise((done) => setTimeout(done, 1));
  return [shown, performance.now() - began];
}"""


def measure(name, page, url):
    page.goto(url)
    page.select_option("[name=opponent]", "here")
    page.get_by_label("Play Gomoku").click()
    page.wait_for_selector(".live")
    times = []
    for cell in [f"{row},{column}" for row in range(0, 15, 2) for column in range(0, 15, 2)]:
        times.append(page.evaluate(MOVE, cell))
        page.wait_for_timeout(200)
    for what, taken in zip(("shows", "is stored"), zip(*times, strict=True), strict=True):
        detail = f"slowest {max(taken):.0f} ms of {len(taken)}"
        report(f"{name}: a move {what} after", statistics.median(taken), "ms", detail=detail)


def main():
    chromium = shutil.which("chromium")
    if not chromium:
        print("Left out: this needs Chromium.")
        return
    with App() as app, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        measure("alone", page, app.printed)
        seats = [{"kind": "bot", "name": "minimax"}] * 2
        for _ in range(20):
            assert app("/games", {"board": "othello", "seats": seats}).status == 200
        measure("with twenty games of bots that think", page, app.printed)


if __name__ == "__main__":
    main()
