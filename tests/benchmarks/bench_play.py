"""The referee, the command line, isolation and the store."""

import json
import os
import random
import subprocess
import sys
from functools import partial
from pathlib import Path

import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

from plyground import Registry, load_board, play_game, solve
from plyground.core.settings import MatchSettings
from plyground.files.places import scores_file
from plyground.matches.play import open_match
from plyground.storage.store import Store
from plyground_plugins.games.in_a_row.rules import rules
from tests.benchmarks import easy_ai
from tests.benchmarks.measure import report, side_by_side
from tests.support import run, write

HOME = Path(os.environ["PLYGROUND_HOME"])
RULE_BOT = """
    LINES = ["123", "456", "789", "147", "258", "369", "159", "357"]

    def choose_move(turn):
        marks = dict(zip("123456789", "".join(turn.board.view()["rows"])))
        for mark in ("XO", "OX")[turn.side]:
            for line in LINES:
                if sorted(marks[square] for square in line) == [".", mark, mark]:
                    return next(square for square in line if marks[square] == ".")
        return next(square for square in "513792468" if marks[square] == ".")
"""
SLOW_PLUGIN = """
    import time
    from plyground import hookimpl

    time.sleep(2)

    @hookimpl
    def register_players(register):
        register(__name__, lambda: lambda turn: turn.board.legal_moves()[0])
"""


def cold_solve():
    game = pyspiel.load_game("tic_tac_toe")

    def cold():
        rules.cache_clear()  # nothing is remembered
        solve(load_board("tictactoe"))

    for ours, theirs, peer in (
        (*side_by_side(cold, lambda: alpha_beta_search(game), rounds=9), "OpenSpiel's alpha-beta"),
        easy_ai.race(cold, easy_ai.TicTacToe, 9, rounds=9),
    ):
        detail = f"{ours * 1e3:.1f} ms against {theirs * 1e3:.0f} ms"
        report(f"cold solve of tic-tac-toe, against {peer}", theirs / ours, "x", detail=detail)


def random_games(games=3000):
    game, rng = pyspiel.load_game("tic_tac_toe"), random.Random(0)

    def bare():
        for _ in range(games):
            state = game.new_initial_state()
            while not state.is_terminal():
                state.apply_action(rng.choice(state.legal_actions()))

    def refereed():
        for seed in range(games):
            play_game("random", "random", seed=seed)

    ours, theirs = side_by_side(refereed, bare, rounds=7)
    detail = f"{games / ours:,.0f} against {games / theirs:,.0f} games a second"
    report(
        "a refereed random game, in bare OpenSpiel games",
        ours / theirs,
        "x",
        detail=detail,
    )


def whole_processes():
    empty = write(HOME / "empty.py", "import typer\ntyper.run(lambda: None)")
    bot = write(HOME / "rules.py", RULE_BOT)
    play, nothing, audit, tactician, version = side_by_side(
        lambda: run("play", "random", "minimax"),
        lambda: run(command=[sys.executable, empty]),
        lambda: run("audit", bot, code=1),
        lambda: run("audit", "tactician"),
        lambda: run("--version"),
        rounds=15,
    )
    detail = f"{play:.3f} s against {nothing:.3f} s"
    report(
        "`play random minimax`, in empty typer programs",
        play / nothing,
        "x",
        detail=detail,
    )
    for name, seconds in (("a rule-based bot file", audit), ("tactician", tactician)):
        detail = f"{seconds:.3f} s against {version:.3f} s"
        report(f"`audit` of {name}, in `--version`s", seconds / version, "x", detail=detail)


def slow_plugins(count=10):
    """Installed plugins that take 2 s each to import, and that the commands do not use."""
    site = HOME / "site"
    for name in (f"slow{number}" for number in range(count)):
        write(site / f"{name}.py", SLOW_PLUGIN)
        write(site / f"{name}-1.dist-info/METADATA", f"Name: {name}\nVersion: 1")
        write(site / f"{name}-1.dist-info/entry_points.txt", f"[plyground]\n{name} = {name}")
    installed = {"PYTHONPATH": str(site)}
    bot = write(HOME / "rules.py", RULE_BOT)
    match = "play", bot, bot, "--seed", 1, "--no-save"

    [first] = side_by_side(partial(run, *match, env=installed), rounds=1)
    report("the first match after ten slow plugins are installed", first, "s")
    for name, words in (
        ("a match of two bot files", match),
        ("the same in sandboxes", (*match, "--sandbox")),
        ("`--help`", ("--help",)),
    ):
        slowed, plain = side_by_side(
            partial(run, *words, env=installed), partial(run, *words), rounds=9
        )
        detail = f"{slowed:.3f} s against {plain:.3f} s"
        report(f"ten slow plugins add to {name}", slowed - plain, "s", detail=detail)


def isolated_move(games=600):
    """All that a move costs, with the referee and each game's start, and both bots isolated."""
    bot = write(HOME / "first.py", "def choose_move(turn): return turn.board.legal_moves()[0]")
    echo = (
        "import json, sys\nfor line in sys.stdin: print(json.dumps(json.loads(line)), flush=True)"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen([sys.executable, "-c", echo], **pipes) as child,
        open_match(
            (bot, bot), Registry.load(), MatchSettings(), board="tictactoe", swap=False
        ) as match,
    ):
        moves = games * len(match.game(0).moves)

        def bare():
            for seed in range(moves):
                print(json.dumps({"moves": ["5", "1"], "seed": seed}), file=child.stdin, flush=True)
                json.loads(child.stdout.readline())

        ours, theirs = side_by_side(
            lambda: [match.game(seed) for seed in range(games)], bare, rounds=9
        )
    detail = f"{ours / moves * 1e6:.0f} us against {theirs / moves * 1e6:.0f} us"
    report(
        "an isolated move, in JSON round trips over a pipe",
        ours / theirs,
        "x",
        detail=detail,
    )


def a_million_scores():
    games = [
        play_game(a, b, seed=n)
        for n in range(25)
        for a in ("random", "sensible")
        for b in ("random", "tactician")
    ]
    with Store(scores_file(), write=True) as store:
        store.add(game for _ in range(10_000) for game in games)
    [seconds] = side_by_side(lambda: run("scores"), rounds=5)
    report("`scores` with a million games stored", seconds, "s")


if __name__ == "__main__":
    cold_solve()
    random_games()
    whole_processes()
    slow_plugins()
    isolated_move()
    a_million_scores()
