"""`plyground train` on five games, and the models against opponents that have as long to think.

MINUTES="1 3 10 60" trains a new model for each of those times, and GAMES="hex morris" picks games.
"""

import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from subprocess import check_output

import msgspec
import pyspiel

from plyground import Registry, play_match
from tests.benchmarks.bench_environments import connect_four
from tests.benchmarks.matches import ROOT, STRANGERS, report_strength
from tests.benchmarks.measure import report

SECONDS = 0.1
PLUGINS = [*STRANGERS, ROOT / "tests/benchmarks/plugins/reversi.py"]
BREAKTHROUGH = "openspiel:game=breakthrough,rows=6,columns=6"
# For each game: its board, the random plies of an opening, and the peer's game and best `uct_c`.
GAMES = {
    "hex": ("hex", 2, ("hex(board_size=7)", 0.5)),
    "breakthrough": (BREAKTHROUGH, 2, ("breakthrough(rows=6,columns=6)", 1.0)),
    "othello": ("reversi", 4, ("othello", 0.5)),
    "ultimate": ("ultimate", 4, None),
    "morris": ("morris", 4, None),
}


def openspiel_mcts(game, uct_c):
    """The C++ search, with its solver on and one rollout in each simulation."""
    game = pyspiel.load_game(game)

    def choose_move(turn):
        if turn.board_spec.startswith("openspiel"):
            state, name_of = turn.board.state(), turn.board.move_for
        else:
            state = game.new_initial_state()
            for move in turn.history:
                state.apply_action(state.string_to_action(move))
            name_of = state.action_to_string
        seed = turn.seed % 2**31
        rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
        bot = pyspiel.MCTSBot(
            game, rollouts, uct_c, 10**9, 1000, True, seed, False, max_wall_clock_time=SECONDS
        )
        return name_of(bot.step(state))

    return choose_move


def train(board, minutes, model):
    plugins = [word for plugin in PLUGINS for word in ("--plugin", plugin)]
    flags = ["--board", board, "--minutes", minutes, "--workers", "2", "--seed", "1"]
    command = [sys.executable, "-m", "plyground", *plugins, "train", *flags]
    return msgspec.json.decode(check_output([*command, "--out", model, "--json"]))


def half_a_match(name, model, seed):
    board, opening_plies, peer = GAMES[name]
    return play_match(
        f"learned:model={model}",
        openspiel_mcts(*peer) if peer else "computer:use_model=false",
        board=board,
        games=50,
        move_time=SECONDS,
        seed=seed,
        opening_plies=opening_plies,
        registry=Registry.load(PLUGINS),
    ).games


def learn_and_play(name, minutes, folder):
    board, _, peer = GAMES[name]
    model = Path(folder, f"{name}-{minutes}.npz")
    run = train(board, minutes, model)
    detail = f"{run['positions']:,} positions, in {run['seconds']:.0f} s"
    report(f"{name}, {minutes} minutes of self-play", run["games"] / 1000, "k games", detail=detail)
    with ProcessPoolExecutor(2) as cores:
        first, second = cores.map(half_a_match, [name] * 2, [model] * 2, [11, 12])
    opponent = "OpenSpiel's C++ MCTS" if peer else "computer with no model"
    report_strength(f"{name}, {minutes} minutes: against {opponent}", [*first, *second], SECONDS)


if __name__ == "__main__":
    connect_four()
    with tempfile.TemporaryDirectory() as folder:
        for name in os.environ.get("GAMES", " ".join(GAMES)).split():
            for minutes in os.environ.get("MINUTES", "10").split():
                learn_and_play(name, minutes, folder)
