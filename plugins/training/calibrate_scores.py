"""Compare the checkers or the Othello engine's scores with how its games against itself end.

    python training/calibrate_scores.py othello

An analysis gives the expected result as tanh(score / doubt). For each stage of the game, this
prints the doubt that fits best, which belongs in that engine's `analyst.py`.
"""

import argparse

import numpy as np
from selfplay import SUBJECTS, SelfPlay

from plyground_plugins.engines.alphabeta.driver import read_weights

STAGE = 8  # pieces on the board


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("game", choices=SUBJECTS)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--nodes", type=int, default=10_000, help="for a move")
    arguments = parser.parse_args()
    subject, rows = SUBJECTS[arguments.game], []
    player = SelfPlay(subject, read_weights(subject.weights), arguments.nodes, seed=1000)
    for _ in range(arguments.games):
        notes, last = player.play(practice=False)
        for back, ((mine, theirs, _), score, _) in enumerate(reversed(notes), 1):
            rows.append(((mine | theirs).bit_count(), score, np.sign(last) * (-1) ** back))

    pieces, scores, results = np.array(rows).T
    doubts = np.arange(4, 400, 4)[:, None]
    for stage in np.unique((pieces - 1) // STAGE):
        chosen = (pieces - 1) // STAGE == stage
        errors = ((np.tanh(scores[chosen] / doubts) - results[chosen]) ** 2).mean(axis=1)
        print(
            f"up to {STAGE * (stage + 1)} pieces: doubt {doubts[errors.argmin(), 0]}, squared "
            f"error {errors.min():.2f}, and {(results[chosen] ** 2).mean():.2f} with no score"
        )


if __name__ == "__main__":
    main()
