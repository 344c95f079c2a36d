"""How soon the web app answers: late in a game, beside a slow board, and to a click in Chromium."""

import itertools
import random
import shutil
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chess
from playwright.sync_api import sync_playwright

from tests.benchmarks.measure import report
from tests.services.web.app.support import YOU, a_bot, play, start
from tests.services.web.support import App, request

TIMED_MOVES = 40

# It is timed inside the page, from the click: to the frame that first shows the stone, and to the
# server's answer, which comes once the move is on disk.
MOVE = """async (cell) => {
  const count = (selector) => document.querySelectorAll(selector).length;
  const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const [stones, listed] = [count("[data-layer='6']"), count(".moves li")];
  const [square, began] = [document.querySelector(`[data-pick="${cell}"]`), performance.now()];
  square.dispatchEvent(new MouseEvent("click", { bubbles: true }));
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


def in_chromium(app):
    chromium = shutil.which("chromium")
    if not chromium:
        print("Left out: clicks, which need Chromium.")
        return
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        measure("alone", page, app.printed)
        games = [start(app, a_bot("minimax"), a_bot("minimax"), board="othello") for _ in range(20)]
        for game in games:
            game.state()  # bots play once their game is opened
        measure("with twenty games of bots that think", page, app.printed)
        states = [game.state() for game in games]
        assert any(state["moves"] for state in states)
        assert not any(state["finished"] for state in states)


def milliseconds(job, *arguments, **keywords):
    began = time.perf_counter()
    assert job(*arguments, **keywords).status == 200
    return 1000 * (time.perf_counter() - began)


def long_chess_game(plies, first_seed):
    """Random moves that capture nothing unless they must, so that the board stays full."""
    for seed in itertools.count(first_seed):
        rng = random.Random(seed)
        board = chess.Board()
        while not board.is_game_over(claim_draw=True):
            if len(board.move_stack) > plies:
                return [move.uci() for move in board.move_stack]
            moves = list(board.legal_moves)
            is_due = board.halfmove_clock > 60
            wanted = [move for move in moves if board.is_zeroing(move) == is_due]
            board.push(rng.choice(wanted or moves))
    return None


def early_and_late(app):
    """Two games take turns. They differ, so that the cache has no board of the timed moves."""
    games = []
    for first_seed, ply in ((1000, 5), (0, 500)):
        moves = long_chess_game(ply + TIMED_MOVES, first_seed)
        game = start(app, YOU, YOU, board="chess", clock="3600+1")
        play([game], moves[:ply])
        games.append((game, enumerate(moves[ply:], ply + 1), []))
    for _ in range(TIMED_MOVES):
        for game, moves, times in games:
            revision, move = next(moves)
            times.append(milliseconds(game, "/move", move=move, revision=revision))
    early, late = (statistics.median(times) for *_, times in games)
    report("a move of chess from ply 5 is answered after", early, "ms")
    report("and from ply 500", late, "ms", detail=f"{late / early:.2f}x")


def beside_a_slow_board(app):
    slow = start(app, YOU, YOU, board="slow")
    quick = start(app, YOU, YOU, board="gomoku")
    cells = [f"{column}{row}" for row in range(1, 16, 2) for column in "acegikmo"]
    quick.move(cells.pop())
    pages = {
        "the first page": lambda: request(app.url, "/"),
        "the list of games": lambda: app("/unfinished"),
        "the slow game's own page": slow,
        "a move in another game": lambda: quick(
            "/move", move=cells.pop(), revision=next(revisions)
        ),
    }
    revisions = itertools.count(2)
    times = {name: [] for name in pages}
    with ThreadPoolExecutor(1) as thread:
        moves = [
            thread.submit(milliseconds, slow, "/move", move="a", revision=revision)
            for revision in range(1, 11)
        ]
        while not moves[-1].done():
            time.sleep(0.2)
            for name, page in pages.items():
                times[name].append(milliseconds(page))
    report("a move whose play takes a second", statistics.median(m.result() for m in moves), "ms")
    for name, taken in times.items():
        detail = f"median {statistics.median(taken):.1f} ms of {len(taken)}"
        report(f"meanwhile, at worst, {name}", max(taken), "ms", detail=detail)


def main():
    with App(plugins=[Path(__file__).with_name("plugins") / "slow.py"]) as app:
        early_and_late(app)
        beside_a_slow_board(app)
        in_chromium(app)


if __name__ == "__main__":
    main()
