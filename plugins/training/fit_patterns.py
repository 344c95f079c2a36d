"""Fit the weights of the checkers or the Othello engine to its own games.

    python training/fit_patterns.py checkers WORK_FOLDER
    python training/fit_patterns.py othello WORK_FOLDER

It starts from weights of zero. Each round plays games with the last round's weights, and fits new
ones to the latest games. The folder keeps each round, and the same command goes on from there.
"""

import argparse
import time
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray
from selfplay import SUBJECTS, SelfPlay, Subject

from plyground_plugins.engines.alphabeta.driver import read_weights
from plyground_plugins.engines.alphabeta.machine import on_stack
from plyground_plugins.engines.alphabeta.patterns import PHASE_SHIFT, find_indices, lay_out
from plyground_plugins.engines.checkers.bitboards import SQUARES


class Rates(NamedTuple):
    """How AdaGrad steps. Each weight is a part that all phases share, plus the phase's own."""

    shared: float
    own: float
    inertia: float
    """The squared error that a weight starts with. It keeps those of rare patterns small."""


ROUNDS = {
    "checkers": [(3000, 256), (6000, 256), (12_000, 512), (24_000, 512)],
    "othello": [(3000, 256), (6000, 256), (10_000, 256), (16_000, 256), (24_000, 512)],
}
"""The games of each round, and the nodes for a move."""
RATES = {"checkers": Rates(4.0, 1.5, 1.5), "othello": Rates(2.0, 0.7, 60_000.0)}
KEPT_ROUNDS = 3
EPOCHS = 4

ROW = np.dtype([("words", np.uint64, 3), ("prior", np.float32), ("target", np.float32)])


def rows_of(subject: Subject, files: list[Path]) -> NDArray[np.void]:
    """The description, the prior and the target of each sample that the evaluation could meet."""
    samples = np.concatenate([np.load(file) for file in files])
    if subject.name == "othello":
        samples = np.stack([samples, transposed(samples)], axis=1).ravel()
    describe, prior, list_moves = subject.describe, subject.prior, subject.game.list_moves
    has_captures = subject.name == "checkers"

    def fill(samples: Any, rows: Any) -> int:
        moves, filled = on_stack(np.uint64), 0
        for sample in samples:
            position = sample.position[0], sample.position[1], sample.position[2]
            if not (has_captures and list_moves(position, moves) and moves[0] & SQUARES):
                row = rows[filled]
                row.words[0], row.words[1], row.words[2] = describe(position)
                row.prior, row.target = prior(position), sample.target
                filled += 1
        return filled

    rows = np.zeros(len(samples), ROW)
    return rows[: numba.njit(fill)(samples, rows)]


def transposed(samples: NDArray[np.void]) -> NDArray[np.void]:
    """Othello samples with rows and columns swapped, which changes no score."""
    squares = np.unpackbits(samples["position"].copy().view(np.uint8)).reshape(-1, 8, 8)
    images = samples.copy()
    images["position"] = np.packbits(squares.transpose(0, 2, 1)).view(np.uint64).reshape(-1, 3)
    return images


@numba.njit(fastmath=True, error_model="numpy")
def descend(
    rows: Any, parts: int, starts: Any, model: Any, scale: float, rates: Rates, pace: float
) -> Any:
    """One pass of AdaGrad, which moves a weight less the more it has been pushed about.

    `model[weight, phase]` has the phase's own part, and the sum of its squared errors. An extra
    phase at the end is the shared part. It gives the root of the mean squared error.
    """
    total: Any = 0.0
    indices, shared = on_stack(np.uint16), model.shape[1] - 1
    own_step, shared_step = np.float32(pace * rates.own), np.float32(pace * rates.shared)
    inertia = np.float32(rates.inertia)
    for row in rows:
        words = row.words[0], row.words[1], row.words[2]
        find_indices(parts, words, indices)
        phase, score = np.int64(words[2] >> PHASE_SHIFT), row.prior
        for lane in range(len(starts)):
            at = starts[lane] + indices[lane]
            score += model[at, phase, 0] + model[at, shared, 0]
        error = np.float32(row.target - (np.tanh(score / scale) if scale else score))
        total += error * error
        for lane in range(len(starts)):
            at = starts[lane] + indices[lane]
            for part, step in (phase, own_step), (shared, shared_step):
                model[at, part, 1] += error * error
                model[at, part, 0] += step * error / np.sqrt(model[at, part, 1] + inertia)
    return np.sqrt(total / len(rows))


def fit(subject: Subject, rows: NDArray[np.void], rates: Rates) -> NDArray[np.int8]:
    """Weights for each phase. It leaves out the last games, and prints its error on them too."""
    parts, starts = lay_out(subject.patterns)
    model = np.zeros((starts[-1], subject.phases + 1, 2), np.float32)
    fixed = parts.ctypes.data, starts[: len(subject.patterns)], model, float(subject.scale), rates
    fitted, unseen = np.split(rows, [len(rows) * 49 // 50])
    rng = np.random.default_rng(0)
    for epoch in range(EPOCHS):
        error = descend(fitted.take(rng.permutation(len(fitted))), *fixed, 1 - epoch / EPOCHS)
    print(f"{len(rows)} rows: error {error:.4f}, and {descend(unseen, *fixed, 0.0):.4f} if unseen")
    weights = (model[:, :-1, 0] + model[:, -1:, 0]).T
    return np.ascontiguousarray(weights.round().clip(-127, 127), np.int8)


def save(weights: NDArray[np.int8], path: Path) -> None:
    """As `read_weights` expects."""
    np.savez_compressed(path, changes=np.diff(weights, axis=0, prepend=np.int8(0)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("game", choices=SUBJECTS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, help="stop after this many")
    arguments = parser.parse_args()
    subject, folder = SUBJECTS[arguments.game], arguments.folder
    folder.mkdir(parents=True, exist_ok=True)
    weights, files = np.zeros((subject.phases, lay_out(subject.patterns)[1][-1]), np.int8), []
    for number, (games, nodes) in enumerate(ROUNDS[subject.name][: arguments.rounds]):
        fitted = folder / f"{subject.name}-{number}.npz"
        files.append(fitted.with_suffix(".npy"))
        if not files[-1].exists():
            began, player = time.process_time(), SelfPlay(subject, weights, nodes, seed=number)
            np.save(files[-1], np.concatenate([player.samples() for _ in range(games)]))
            print(f"round {number}: {games} games in {time.process_time() - began:.0f} s")
        if not fitted.exists():
            save(fit(subject, rows_of(subject, files[-KEPT_ROUNDS:]), RATES[subject.name]), fitted)
        weights = read_weights(fitted)
    save(weights, subject.weights)


if __name__ == "__main__":
    main()
