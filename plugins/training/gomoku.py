"""Train the gomoku engine by its games against itself.

    python -m training.gomoku train FOLDER    the network, and the search's settings with it
    python -m training.gomoku tune            the settings alone, in longer searches

The network starts as random numbers. Each generation plays some games, and then fits the network to
those and to recent ones; the better network then plays better games to learn from. `train` takes
about twenty minutes on one core, and more games in `PLAN` make a stronger engine. It keeps every
generation in the folder, so the same command goes on after Ctrl-C.

Afterwards, copy the folder's weights.npz over the engine's. Then run `tune`, write the `SETTINGS`
that it prints into the engine's state.py, and run `calibrate_scores`.
"""

import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from plyground_plugins.engines.gomoku.network import WEIGHTS
from plyground_plugins.engines.gomoku.state import SETTINGS
from plyground_plugins.engines.jit.searcher import Weights, read_weights
from training.common import argument_parser, saving
from training.gomoku_fit import fit, losses_and_gradients, random_parameters, weights_of
from training.gomoku_play import Player, Searched, after_mistakes, play, random_opening, samples_of


class Generation(NamedTuple):
    """One round of playing and fitting."""

    pairs: int
    """Of games. Each opening is played from both sides."""
    nodes: int
    """For each move."""
    td_lambda: float
    steps: int
    """Of gradient descent."""
    window: int
    """How many generations' games it learns from."""
    tuning_rate: float
    """How far one pair of games moves the settings."""


# At first the scores mean nothing, so the targets lean on results, and old games are soon dropped.
PLAN = [
    Generation(150, 50, 0.9, 80, 1, 0),
    Generation(150, 50, 0.9, 80, 2, 0),
    Generation(150, 100, 0.9, 100, 2, 0),
    Generation(150, 200, 0.9, 120, 2, 0),
    Generation(200, 300, 0.8, 150, 2, 0),
    Generation(300, 400, 0.8, 250, 2, 0),
    Generation(600, 600, 0.7, 400, 2, 0),
    Generation(1200, 800, 0.7, 600, 2, 0.01),
    Generation(2000, 1000, 0.7, 1000, 2, 0.015),
    Generation(3000, 1200, 0.7, 1500, 3, 0.015),
    Generation(4000, 1500, 0.7, 2500, 3, 0.015),
    Generation(1500, 2000, 0.7, 6000, 4, 0.01),
]
# With less than these, a search with nudged settings might never end.
_LEAST_SETTINGS = {"four_cost": 16, "defence_cost": 16, "aspiration_window": 40}


def play_and_tune(
    weights: Weights,
    settings: dict[str, float],
    pairs: int,
    nodes: int,
    tuning_rate: float,
    rng: random.Random,
) -> Iterator[tuple[Player, list[Searched]]]:
    """Play games, each given with its first player, and tune `settings` meanwhile by SPSA.

    The two players' settings are nudged at random, in opposite directions. After each pair of
    games, the settings move a little towards the winner's.
    """
    plus = Player(weights, nodes)
    minus = Player(weights, nodes)
    for _ in range(pairs):
        nudges = {name: rng.choice((-1, 1)) * (abs(settings[name]) / 4 + 8) for name in settings}
        plus.use_settings({name: settings[name] + nudges[name] for name in settings})
        minus.use_settings({name: settings[name] - nudges[name] for name in settings})
        opening = random_opening(plus, rng, max_score=330)
        first_game, result_for_plus = play((plus, minus), opening)
        second_game, result_for_minus = play((minus, plus), opening)
        for name, nudge in nudges.items():
            settings[name] += tuning_rate * nudge * (result_for_plus - result_for_minus) / 2
        for name, least in _LEAST_SETTINGS.items():
            settings[name] = max(settings[name], least)
        yield plus, first_game
        yield minus, second_game


def train(plan: Sequence[Generation], folder: Path) -> dict[str, float]:
    """Follow a plan, and give the tuned settings. The latest network is left in weights.npz."""
    folder.mkdir(parents=True, exist_ok=True)
    parameters = random_parameters(np.random.default_rng(0))
    settings: dict[str, float] = dict(SETTINGS)
    samples = []  # of each generation
    for number, generation in enumerate(plan):
        checkpoint = folder / f"generation{number}.npz"
        if checkpoint.exists():
            with np.load(checkpoint) as saved:
                parameters = {name: saved[name] for name in parameters}
                settings.update(json.loads(saved["settings"].item()))
                samples.append(saved["samples"])
            continue

        samples.append(_new_samples(weights_of(parameters), settings, generation, seed=number))
        before, _ = losses_and_gradients(parameters, samples[-1][::10].copy())
        recent = np.concatenate(samples[-generation.window :])
        after = fit(parameters, recent, generation.steps, np.random.default_rng(number))
        print(f"{number}: {len(recent)} boards, losses {before.round(4)} to {after.round(4)}")

        weights: Any = {name: w.astype(np.float16) for name, w in weights_of(parameters).items()}
        np.savez_compressed(folder / "weights.npz", **weights)
        with saving(checkpoint) as file:
            np.savez(file, samples=samples[-1], settings=json.dumps(settings), **parameters)
    return settings


def _new_samples(weights: Weights, settings: dict[str, float], plan: Generation, seed: int) -> Any:
    rng = random.Random(seed)
    games = play_and_tune(weights, settings, plan.pairs, plan.nodes, plan.tuning_rate, rng)
    samples = []
    for player, game in games:
        samples.append(samples_of(game, plan.td_lambda))
        for board in after_mistakes(player, game, rng):
            samples.append(samples_of([board], td_lambda=0))
    return np.concatenate(samples)


def tune(pairs: int, nodes: int) -> dict[str, float]:
    """The settings, tuned for the engine's own network."""
    settings: dict[str, float] = dict(SETTINGS)
    for _ in play_and_tune(read_weights(WEIGHTS), settings, pairs, nodes, 0.03, random.Random(0)):
        pass  # only what the games do to the settings is wanted
    return settings


def main(arguments: Sequence[str] | None = None) -> None:
    """Run one of the commands, and print the settings."""
    parser = argument_parser(__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("train").add_argument("folder", type=Path)
    tuning = commands.add_parser("tune")
    tuning.add_argument("--openings", type=int, default=1000)
    tuning.add_argument("--nodes", type=int, default=10_000, help="for each move")
    given = parser.parse_args(arguments)
    if given.command == "train":
        settings = train(PLAN, given.folder)
    else:
        settings = tune(given.openings, given.nodes)
    print("SETTINGS =", json.dumps({name: round(settings[name]) for name in settings}, indent=4))


if __name__ == "__main__":
    main()
