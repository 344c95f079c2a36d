"""`mcts` against OpenSpiel's Python MCTS and against release 1.1's, at the same time a move."""

import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pyspiel
from open_spiel.python.algorithms import mcts

from plyground import Registry
from tests.benchmarks.matches import ROOT, STRANGERS, strength

SECONDS = 0.1
RELEASE = "4edfe03"


class Clock:
    """Stands in for the peer's count of simulations, as it has no limit of time."""

    def __init__(self):
        self.deadline = 0

    def __call__(self, *arguments):
        if arguments != (self,):
            yield from range(*arguments)
            return
        yield from range(2)  # with fewer, it has no move to choose
        while time.perf_counter() < self.deadline:
            yield 0


def peer(uct_c):
    """Its solver is on, and each simulation has one rollout."""
    clock = Clock()

    def openspiel_mcts(turn):
        clock.deadline, mcts.range = time.perf_counter() + SECONDS, clock
        if turn.board_spec.startswith("connect4"):
            state = pyspiel.load_game("connect_four").new_initial_state()
            for move in turn.history:
                state.apply_action(int(move) - 1)
        else:
            state = turn.board.state()
        rng = np.random.RandomState(turn.seed % 2**32)
        rollouts = mcts.RandomRolloutEvaluator(1, rng)
        bot = mcts.MCTSBot(state.get_game(), uct_c, clock, rollouts, solve=True, random_state=rng)
        return turn.board.legal_moves()[state.legal_actions().index(bot.step(state))]

    return openspiel_mcts


def released_mcts():
    """The last release's class, taken from the history and imported under another name."""
    package = "plyground_plugins.players.mcts"
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "released_mcts")
        copy.mkdir()
        for name in ("player.py", "tree.py", "playouts.py"):
            path = f"{RELEASE}:plugins/{package.replace('.', '/')}/{name}"
            source = subprocess.check_output(["git", "show", path], cwd=ROOT, text=True)
            (copy / name).write_text(source.replace(package, copy.name))
        sys.path.append(folder)
        import_module("released_mcts.tree")
        return import_module("released_mcts.player").Mcts


def against_the_release(boards, games):
    registry = Registry.load(STRANGERS)
    for board in boards:
        strength(
            board,
            "mcts",
            released_mcts()(),  # it keeps its tree, and notices by itself that a game is new
            games=games,
            seconds=SECONDS,
            opening_plies=2,
            name="mcts against release 1.1's",
            registry=registry,
        )


def against_openspiel(games):
    for board in (
        "connect4",
        "openspiel:game=breakthrough,rows=6,columns=6",
        "openspiel:game=hex,board_size=7",
    ):
        for uct_c in (2, 1):  # 2 is the value in OpenSpiel's own example
            name = f"mcts against OpenSpiel's, uct_c={uct_c}"
            strength(
                board, "mcts", peer(uct_c), games=games, seconds=SECONDS, opening_plies=2, name=name
            )


if __name__ == "__main__":
    against_the_release(["hex"], 200)
    against_the_release(["ultimate", "morris"], 60)
    against_openspiel(40)
