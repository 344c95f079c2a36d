"""Train the gomoku engine from nothing but the rules, by its games against itself.

    python training/gomoku.py train FOLDER       the network, and the search's settings with it
    python training/gomoku.py tune               the settings alone, in longer searches
    python training/gomoku.py calibrate          how sure a score should sound

Each generation plays some games, and then fits the network to those and to recent ones. `train`
takes about twenty minutes on one core. It keeps every generation in the folder, so the same command
goes on after Ctrl-C. docs/gomoku.md says what to do with the results.
"""

import argparse
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import gomoku_fit as fitting
import numpy as np
from gomoku_play import Note, Player, opening, play, samples_of, slips

from plyground_plugins.engines.gomoku.network import POINTS, Weights, read_weights
from plyground_plugins.engines.gomoku.state import LIKELY, SETTINGS


class Generation(NamedTuple):
    """One round of playing and fitting."""

    pairs: int
    """Of games. Each opening is played from both sides."""
    nodes: int
    """For each move."""
    foresight: float
    steps: int
    """Of gradient descent."""
    memory: int
    """How many generations' games it learns from."""
    tuning: float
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
RATE = 0.02
_LEAST = {"four_cost": 8, "defence_cost": 8, "window": 20}  # or a search might never end


def games(
    weights: Weights, settings: dict[str, float], plan: Generation, rng: random.Random
) -> Iterator[tuple[Player, list[Note]]]:
    """Play, and tune `settings` meanwhile by SPSA.

    The two players' settings are nudged at random, in opposite directions. After each pair of
    games, the settings move a little towards the winner's.
    """
    one, two = Player(weights, plan.nodes), Player(weights, plan.nodes)
    for _ in range(plan.pairs):
        nudges = {name: rng.choice((-1, 1)) * (abs(x) / 4 + 8) for name, x in settings.items()}
        one.use({name: value + nudges[name] for name, value in settings.items()})
        two.use({name: value - nudges[name] for name, value in settings.items()})
        moves = opening(one, rng, 330)
        (first, won), (second, lost) = play((one, two), moves), play((two, one), moves)
        for name, nudge in nudges.items():
            settings[name] += plan.tuning * nudge * (won - lost)
        settings |= {name: max(settings[name], 2 * least) for name, least in _LEAST.items()}
        yield from ((one, first), (two, second))


def train(folder: Path) -> None:
    """Follow the plan, and leave each generation's network in `weights.npz`."""
    folder.mkdir(parents=True, exist_ok=True)
    parameters = fitting.first_parameters(np.random.default_rng(0))
    settings: dict[str, float] = dict(SETTINGS)
    history = []
    for number, plan in enumerate(PLAN):
        path = folder / f"generation{number}.npz"
        if path.exists():
            with np.load(path) as saved:
                parameters = {name: saved[name] for name in parameters}
                settings |= json.loads(saved["settings"].item())
                history.append(saved["samples"])
            continue
        rng, made = random.Random(number), []
        for player, notes in games(fitting.weights_of(parameters), settings, plan, rng):
            made.append(samples_of(notes, plan.foresight))
            made += [samples_of([note], 0) for note in slips(player, notes, rng)]
        history.append(np.concatenate(made))
        unseen, _ = fitting.errors(parameters, history[-1][::10].copy())
        recent = np.concatenate(history[-plan.memory :])
        seen = fitting.fit(parameters, recent, plan.steps, RATE, np.random.default_rng(number))
        print(f"{number}: {len(recent)} boards, errors {unseen.round(4)} to {np.round(seen, 4)}")
        weights: Any = {k: v.astype(np.float16) for k, v in fitting.weights_of(parameters).items()}
        np.savez_compressed(folder / "weights.npz", **weights)
        unfinished = folder / "unfinished.npz"
        np.savez(unfinished, samples=history[-1], settings=json.dumps(settings), **parameters)
        unfinished.replace(path)
    _show(settings)


def tune(pairs: int, nodes: int) -> None:
    """Tune the settings for the engine's own network."""
    settings: dict[str, float] = dict(SETTINGS)
    for _ in games(
        read_weights(), settings, Generation(pairs, nodes, 0, 0, 0, 0.03), random.Random(0)
    ):
        pass
    _show(settings)


def calibrate(count: int, nodes: int) -> None:
    """Find the factor on scores that best foretells the results of games, and show how well."""
    player, rng, scores, results = Player(read_weights(), nodes), random.Random(0), [], []
    for _ in range(count):
        notes, points = play((player, player), opening(player, rng, 450))
        for note in notes:
            if abs(note.score) < LIKELY:
                scores.append(note.score / POINTS / 2)
                results.append((2 * points - 1) * (-1) ** len(note.moves))
    guesses = {c / 20: np.tanh(c / 20 * np.array(scores)) for c in range(6, 60)}
    confidence = min(guesses, key=lambda c: np.mean((guesses[c] - results) ** 2))
    print(f"_CONFIDENCE = {confidence}")
    bands = np.digitize(guesses[confidence], (-0.75, -0.45, -0.15, 0.15, 0.45, 0.75))
    for band in np.unique(bands):
        said, got = guesses[confidence][bands == band], np.array(results)[bands == band]
        print(
            f"{len(said):6} boards with a mean score of {said.mean():+.2f} gave {got.mean():+.2f}"
        )


def _show(settings: dict[str, float]) -> None:
    print("SETTINGS =", json.dumps({name: round(x) for name, x in settings.items()}, indent=4))


def main() -> None:
    """Run one of the commands."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("train")
    command.add_argument("folder", type=Path)
    command.set_defaults(run=lambda given: train(given.folder))
    for job, number in (tune, 1000), (calibrate, 400):
        command = commands.add_parser(job.__name__)
        command.add_argument("--openings", type=int, default=number)
        command.add_argument("--nodes", type=int, default=10_000, help="for each move")
        command.set_defaults(run=lambda given, job=job: job(given.openings, given.nodes))
    given = parser.parse_args()
    given.run(given)


if __name__ == "__main__":
    main()
