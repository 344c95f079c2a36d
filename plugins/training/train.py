"""Train the chess, checkers or Othello engine on its own games.

    python -m training.train chess WORK_FOLDER

It takes a few hours on two cores, and replaces the engine's weights.npz.

1. All the weights start at zero, or with `--from-bundled` as they are now.
2. The engine plays quick games, from random openings and with a few random moves.
3. Each position gets a target, which blends its search's score, the later scores and the result.
4. New weights are fitted to the targets of the latest three quarters of the games.
5. The next round plays a quarter as many games again, with the new weights.

With `--refine`, the bundled network of chess or checkers is improved and not made anew. Its games
are searched ten times as long, and so show it what the quick ones missed.

The folder keeps the games and each round's weights, and the same command goes on from there. Any
change to the search changes the games, so expect weights as strong as the bundled ones, and not the
same file. Afterwards, run `calibrate_scores`.
"""

import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from plyground_plugins.engines.jit.searcher import Weights, read_weights
from training import fit_network, fit_patterns
from training.common import argument_parser, saving
from training.games import GAMES, TrainedGame
from training.selfplay import SelfPlay, sample_layout

LOT = 100_000
"""The positions in one file."""


class Plan(NamedTuple):
    """How to train."""

    name: str
    """Starts the name of each file, so that plans can share a folder."""
    start: Path | None
    """The weights that play the first round."""
    positions: int
    nodes: int
    """For each move."""
    fit: Callable[[TrainedGame, Iterable[NDArray[np.void]]], Weights]


def learning_plan(game: TrainedGame, start: Path | None) -> Plan:
    """At first, more games teach more than deeper searches do in the same time."""
    fit = fit_network.fit if game.network else fit_patterns.fit
    return Plan(game.name, start, positions=30_000_000, nodes=1000, fit=fit)


def refining_plan(game: TrainedGame) -> Plan:
    """For when more quick games no longer help. Every round's fit starts from the same weights."""
    fit = partial(fit_network.refine, start=read_weights(game.weights_file))
    name = f"{game.name}-refining"
    return Plan(name, game.weights_file, positions=12_000_000, nodes=10_000, fit=fit)


def train(game: TrainedGame, plan: Plan, folder: Path, workers: int) -> Path:
    """The file of the last round's weights. What the folder already has is not done again."""
    lot_size = min(LOT, plan.positions)
    folder.mkdir(parents=True, exist_ok=True)
    weights_file = plan.start
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        for lots in _round_ends(plan.positions // lot_size):
            files = [folder / f"{plan.name}-games-{number}.bin" for number in range(lots)]
            play = partial(_play_lot, game.name, weights_file, plan.nodes, lot_size)
            list(pool.map(play, files, range(lots)))

            weights_file = folder / f"{plan.name}-weights-{lots}.npz"
            if not weights_file.exists():
                latest = (np.fromfile(file, sample_layout(game)) for file in files[lots // 4 :])
                weights = plan.fit(game, latest)
                with saving(weights_file) as file:
                    np.savez_compressed(file, **weights)
    assert weights_file
    return weights_file


def _round_ends(lots: int) -> Iterator[int]:
    """How many lots have been played at the end of each round."""
    played = 0
    while played < lots:
        played = min(lots, played + max(2, played // 4))
        yield played


def _play_lot(
    name: str, weights_file: Path | None, nodes: int, size: int, path: Path, seed: int
) -> None:
    if path.exists():
        return
    player = SelfPlay(GAMES[name], weights_file, nodes, seed)
    with saving(path) as file:
        while size > 0:
            samples = player.samples()
            file.write(samples.tobytes())
            size -= len(samples)


def main(arguments: Sequence[str] | None = None) -> None:
    """Train one game, and save its weights."""
    parser = argument_parser(__doc__)
    parser.add_argument("game", choices=GAMES)
    parser.add_argument("folder", type=Path, help="where to keep each round")
    parser.add_argument("--positions", type=int, help="to play in all, for a shorter or longer run")
    parser.add_argument("--workers", type=int, default=2)
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--from-bundled", action="store_true", help="play the first round so")
    start.add_argument("--refine", action="store_true", help="improve the bundled network")
    parser.add_argument("--output", type=Path, help="the .npz to write, if not the engine's own")
    given = parser.parse_args(arguments)
    game = GAMES[given.game]
    if given.refine and not game.network:
        parser.error(f"{game.name} has no network to refine; leave out --refine")

    if given.refine:
        plan = refining_plan(game)
    else:
        plan = learning_plan(game, game.weights_file if given.from_bundled else None)
    if given.positions:
        plan = plan._replace(positions=given.positions)
    trained = train(game, plan, given.folder, given.workers)
    shutil.copyfile(trained, given.output or game.weights_file)


if __name__ == "__main__":
    main()
