"""Train the chess, checkers or Othello engine on its own games.

    python -m training.train chess WORK_FOLDER

It takes a few hours on two cores, and replaces the engine's weights.npz.

1. All the weights start at zero, or with `--from-bundled` as they are now.
2. The engine plays quick games, from random openings and with a few random moves.
3. Each position gets a target, which blends its search's score, the later scores and the result.
4. New weights are fitted to the targets of the latest three quarters of the games.
5. The next round plays a quarter as many games again, with the new weights.

The folder keeps the games and each round's weights, and the same command goes on from there. Any
change to the search changes the games, so expect weights as strong as the bundled ones, and not the
same file. Afterwards, run `calibrate_scores`.
"""

import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np

from training import fit_network, fit_patterns
from training.common import argument_parser, saving
from training.games import GAMES
from training.selfplay import SelfPlay, sample_layout

POSITIONS = 30_000_000
NODES = 1000
"""For each move. More games teach more than deeper searches do, in the same time."""
LOT = 100_000
"""The positions in one file."""


def train(
    name: str, folder: Path, positions: int, start: Path | None = None, workers: int = 1
) -> Path:
    """The file of the last round's weights. What the folder already has is not done again."""
    game = GAMES[name]
    fit = fit_network.fit if game.network else fit_patterns.fit
    lot_size = min(LOT, positions)
    folder.mkdir(parents=True, exist_ok=True)
    weights_file = start
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        for lots in _round_ends(positions // lot_size):
            files = [folder / f"{name}-games-{number}.bin" for number in range(lots)]
            play = partial(_play_lot, name, weights_file, lot_size)
            list(pool.map(play, files, range(lots)))

            weights_file = folder / f"{name}-weights-{lots}.npz"
            if not weights_file.exists():
                latest = files[lots // 4 :]
                weights = fit(game, (np.fromfile(file, sample_layout(game)) for file in latest))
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


def _play_lot(name: str, weights_file: Path | None, size: int, path: Path, seed: int) -> None:
    if path.exists():
        return
    player = SelfPlay(GAMES[name], weights_file, NODES, seed)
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
    parser.add_argument("--positions", type=int, default=POSITIONS, help="to play in all")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--from-bundled", action="store_true", help="play the first round so")
    parser.add_argument("--output", type=Path, help="the .npz to write, if not the engine's own")
    given = parser.parse_args(arguments)
    bundled = GAMES[given.game].weights_file
    start = bundled if given.from_bundled else None
    trained = train(given.game, given.folder, given.positions, start, given.workers)
    shutil.copyfile(trained, given.output or bundled)


if __name__ == "__main__":
    main()
