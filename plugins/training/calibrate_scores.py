"""Compare an engine's scores with how its games against itself end. It takes a minute or two.

    python -m training.calibrate_scores othello

An analysis gives the result to expect as `expected_result` has it, so +0.5 means three points in
four. For each stage of the game, this prints the scale that fits best, and then the best pair of a
scale and a draw margin. Write one or the other into the engine's `searcher.py`.
"""

import math
import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from plyground_plugins.engines.gomoku import network
from plyground_plugins.engines.gomoku.state import LIKELY
from plyground_plugins.engines.jit.searcher import expected_result, read_weights
from training import gomoku_play
from training.common import argument_parser
from training.games import GAMES
from training.selfplay import SelfPlay

_STAGE_PIECES = 8
_SCALES = range(4, 2000, 4)
_DRAW_MARGINS = range(0, 160, 20)


class Forecast(NamedTuple):
    """A position's score, and the result that followed. Both are for the side to move."""

    stage: int
    """The most pieces that a board has at this stage of the game."""
    score: int
    result: float
    """It is 1 for a win, 0 for a draw and -1 for a loss."""


def alphabeta_forecasts(name: str, games: int, nodes: int) -> Iterator[Forecast]:
    """From games of chess, checkers or Othello."""
    game = GAMES[name]
    player = SelfPlay(game, game.weights_file, nodes, seed=1000)
    for _ in range(games):
        searched, last_score = player.play(is_training=False)
        result = np.sign(last_score)
        for each in reversed(searched):
            result = -result
            mine, theirs = each.position["sides"] if name == "chess" else each.position[:2]
            pieces = int(mine | theirs).bit_count()
            stage = _STAGE_PIECES * math.ceil(pieces / _STAGE_PIECES)
            yield Forecast(stage, each.score, result)


def gomoku_forecasts(games: int, nodes: int) -> Iterator[Forecast]:
    """From games of gomoku, whose engine has one scale for the whole game."""
    player = gomoku_play.Player(read_weights(network.WEIGHTS), nodes)
    rng = random.Random(0)
    for _ in range(games):
        opening = gomoku_play.random_opening(player, rng, max_score=450)
        searched, result = gomoku_play.play((player, player), opening)
        for each in searched:
            if abs(each.score) < LIKELY:
                movers_result = result if len(each.moves) % 2 == 0 else -result
                yield Forecast(gomoku_play.SIZE**2, each.score, movers_result)


def best_scale(forecasts: Sequence[Forecast], draw_margin: int = 0) -> tuple[int, float]:
    """The scale that foretells the results best, and its mean squared error."""
    _, scores, results = np.array(forecasts).T
    errors = [
        np.mean((expected_result(scores, scale, draw_margin) - results) ** 2) for scale in _SCALES
    ]
    return _SCALES[np.argmin(errors)], float(min(errors))


def main(arguments: Sequence[str] | None = None) -> None:
    """Play the games, and print a line for each stage."""
    parser = argument_parser(__doc__)
    parser.add_argument("game", choices=[*GAMES, "gomoku"])
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--nodes", type=int, default=10_000, help="for each move")
    given = parser.parse_args(arguments)
    if given.game == "gomoku":
        forecasts = list(gomoku_forecasts(given.games, given.nodes))
    else:
        forecasts = list(alphabeta_forecasts(given.game, given.games, given.nodes))

    for stage in sorted({forecast.stage for forecast in forecasts}):
        in_stage = [forecast for forecast in forecasts if forecast.stage == stage]
        scale, error = best_scale(in_stage)
        error_of_no_score = np.mean([forecast.result**2 for forecast in in_stage])
        print(
            f"up to {stage} pieces: scale {scale}, squared error {error:.2f}, "
            f"and {error_of_no_score:.2f} with no score"
        )
        fits = {margin: best_scale(in_stage, margin) for margin in _DRAW_MARGINS}
        margin = min(fits, key=lambda each: fits[each][1])
        scale, error = fits[margin]
        print(f"  or with a draw margin of {margin}: scale {scale}, squared error {error:.2f}")


if __name__ == "__main__":
    main()
