"""Fit the weights of the checkers or the Othello engine to its own games.

    python -m training.fit_patterns checkers WORK_FOLDER

It takes about ten minutes on one core, and replaces the engine's weights.npz.

1. All the weights start at zero.
2. The engine plays thousands of quick games, from random openings and with a few random moves.
3. Each position gets a target, which blends its search's score, the later scores and the result.
4. Each weight is nudged, again and again, so that the sums come closer to the targets.
5. The next round plays with the new weights, so its targets are better.

The folder keeps each round's games and weights, and the same command goes on from there, as after
adding to `ROUNDS`. If you change the patterns, delete its .npz files: the games are still good.
Any change to the search changes the games, so expect weights as strong as the bundled ones, and not
the same file. Afterwards, run `calibrate_scores`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from plyground_plugins.engines.alphabeta.patterns import (
    MAX_PATTERNS,
    PHASE_SHIFT,
    find_indices,
    make_indexer,
    read_weights,
    write_weights,
)
from plyground_plugins.engines.jit.intrinsics import on_stack
from training.common import argument_parser, saving
from training.selfplay import GAMES, SelfPlay, TrainedGame


class Round(NamedTuple):
    """One round of playing and fitting."""

    games: int
    nodes: int
    """For each move."""


class Rates(NamedTuple):
    """AdaGrad's learning rates. A weight is a part that all phases share, plus the phase's own."""

    shared: float
    own: float
    epsilon: float
    """The squared error that a weight starts with. It keeps those of rare patterns small."""


_FIRST_ROUNDS = [Round(3000, 256), Round(6000, 256)]
ROUNDS = {
    "checkers": [*_FIRST_ROUNDS, Round(12_000, 512), Round(24_000, 512)],
    "othello": [*_FIRST_ROUNDS, Round(10_000, 256), Round(16_000, 256), Round(24_000, 512)],
}
RATES = {"checkers": Rates(4.0, 1.5, 1.5), "othello": Rates(2.0, 0.7, 60_000.0)}
KEPT_ROUNDS = 3
"""Each fit is to the games of this many rounds."""
EPOCHS = 4

_ROW = np.dtype([("features", np.uint64, 3), ("fixed_score", np.float32), ("target", np.float32)])
_WEIGHT, _SQUARED_ERRORS = 0, 1  # the last index of a model


def train(game: TrainedGame, rounds: Sequence[Round], folder: Path) -> NDArray[np.int8]:
    """The weights after the last round. Whatever the folder already has is not done again."""
    folder.mkdir(parents=True, exist_ok=True)
    weights = np.zeros((game.phases, make_indexer(game.patterns)["weight_count"]), np.int8)
    sample_files = []
    for number, (games, nodes) in enumerate(rounds):
        weights_file = folder / f"{game.name}-{number}.npz"
        sample_files.append(weights_file.with_suffix(".npy"))
        if not sample_files[-1].exists():
            print(f"round {number}: playing {games} games", flush=True)
            player = SelfPlay(game, weights, nodes, seed=number)
            samples = np.concatenate([player.samples() for _ in range(games)])
            with saving(sample_files[-1]) as file:
                np.save(file, samples)
        if not weights_file.exists():
            samples = np.concatenate([np.load(path) for path in sample_files[-KEPT_ROUNDS:]])
            write_weights(weights_file, fit(game, samples))
        weights = read_weights(weights_file)
    return weights


def fit(game: TrainedGame, samples: NDArray[np.void]) -> NDArray[np.int8]:
    """Weights for each phase. The last games are held out, to show the error on unseen ones."""
    rows = _rows_of(game, samples)
    training_rows, held_out = np.split(rows, [len(rows) * 49 // 50])
    indexer = make_indexer(game.patterns)
    model = np.zeros((indexer["weight_count"], game.phases + 1, 2), np.float32)

    def run_epoch(rows: NDArray[np.void], pace: float) -> Any:
        rates = RATES[game.name]
        return _adagrad(rows, indexer, len(game.patterns), model, game.tanh_scale, rates, pace)

    rng = np.random.default_rng(0)
    for epoch in range(EPOCHS):
        shuffled = training_rows.take(rng.permutation(len(training_rows)))
        error = run_epoch(shuffled, pace=1 - epoch / EPOCHS)
    print(f"{len(rows)} rows: error {error:.4f}, and {run_epoch(held_out, 0.0):.4f} if unseen")
    weights = model[:, :-1, _WEIGHT] + model[:, -1:, _WEIGHT]
    return np.ascontiguousarray(weights.T.round().clip(-127, 127), np.int8)


def _rows_of(game: TrainedGame, samples: NDArray[np.void]) -> NDArray[np.void]:
    """A `_ROW` for each sample that the evaluation could meet."""
    if game.can_transpose:
        samples = np.stack([samples, _transposed(samples)], axis=1).ravel()
    features_of = game.features_of
    fixed_score = game.fixed_score
    is_never_evaluated = game.is_never_evaluated

    def fill(samples: Any, rows: Any) -> int:
        count = 0
        for sample in samples:
            position = sample.position[0], sample.position[1], sample.position[2]
            if not is_never_evaluated(position):
                row = rows[count]
                row.features[0], row.features[1], row.features[2] = features_of(position)
                row.fixed_score = fixed_score(position)
                row.target = sample.target
                count += 1
        return count

    rows = np.zeros(len(samples), _ROW)
    count = numba.njit(fill)(samples, rows)
    return rows[:count]


def _transposed(samples: NDArray[np.void]) -> NDArray[np.void]:
    squares = np.unpackbits(samples["position"].copy().view(np.uint8)).reshape(-1, 8, 8)
    images = samples.copy()
    images["position"] = np.packbits(squares.transpose(0, 2, 1)).view(np.uint64).reshape(-1, 3)
    return images


@numba.njit(fastmath=True, error_model="numpy")
def _adagrad(
    rows: Any, indexer: Any, patterns: int, model: Any, scale: float, rates: Rates, pace: float
) -> Any:
    """One pass of AdaGrad, which moves a weight less the more it has been pushed about.

    `model[weight, phase]` has the phase's own part, and the sum of its squared errors. An extra
    phase at the end is the shared part. The result is the root of the mean squared error.
    """
    indices = on_stack(np.uint16, MAX_PATTERNS)
    shared = model.shape[1] - 1
    own_rate = np.float32(pace * rates.own)
    shared_rate = np.float32(pace * rates.shared)
    epsilon = np.float32(rates.epsilon)
    total: Any = 0.0
    for row in rows:
        features = row.features[0], row.features[1], row.features[2]
        find_indices(indexer, features, indices)
        phase = np.int64(features[2] >> PHASE_SHIFT)
        score = row.fixed_score
        for pattern in range(patterns):
            weight = indexer.starts[pattern] + indices[pattern]
            score += model[weight, phase, _WEIGHT] + model[weight, shared, _WEIGHT]
        value = np.tanh(score / scale) if scale else score
        error = np.float32(row.target - value)
        total += error * error
        for pattern in range(patterns):
            weight = indexer.starts[pattern] + indices[pattern]
            for part, rate in ((phase, own_rate), (shared, shared_rate)):
                model[weight, part, _SQUARED_ERRORS] += error * error
                damping = np.sqrt(model[weight, part, _SQUARED_ERRORS] + epsilon)
                model[weight, part, _WEIGHT] += rate * error / damping
    return np.sqrt(total / len(rows))


def main(arguments: Sequence[str] | None = None) -> None:
    """Train one game, and save its weights."""
    parser = argument_parser(__doc__)
    parser.add_argument("game", choices=GAMES)
    parser.add_argument("folder", type=Path, help="where to keep each round")
    parser.add_argument("--rounds", type=int, help="stop after this many")
    parser.add_argument("--output", type=Path, help="the .npz to write, if not the engine's own")
    given = parser.parse_args(arguments)
    game = GAMES[given.game]
    weights = train(game, ROUNDS[game.name][: given.rounds], given.folder)
    write_weights(given.output or game.weights_file, weights)


if __name__ == "__main__":
    main()
