"""From a plain chess board to the compiled search, and back."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import chess
import numpy as np

from plyground import Analysis, Move
from plyground_plugins.engines.alphabeta.game import NO_SCORE
from plyground_plugins.engines.alphabeta.searcher import (
    AlphaBetaSearcher,
    Root,
    named_line,
    salt_for,
    with_proof,
)
from plyground_plugins.engines.alphabeta.state import MAX_PAST
from plyground_plugins.engines.chess.game import CHESS, DRAW_PLIES
from plyground_plugins.engines.chess.position import POSITION, key_from
from plyground_plugins.engines.jit.compiling import load
from plyground_plugins.engines.jit.intrinsics import ZERO, Int, Word
from plyground_plugins.engines.jit.searcher import SearchResult, Weights, read_weights
from plyground_plugins.games.chess.arrangement import Arrangement
from plyground_plugins.games.chess.board import Chess

WEIGHTS = Path(__file__).with_name("weights.npz")

_SCORE_SCALE = 320
"""As measured by training/calibrate_scores.py, with about half of the pieces left."""


class ChessSearcher(AlphaBetaSearcher):
    """The compiled search, with these weights for its network or else the bundled ones."""

    def __init__(self, weights: Weights | None = None) -> None:
        if weights is None:
            weights = read_weights(WEIGHTS)
        super().__init__(CHESS, "the chess engine", **weights)
        _compiled_key()

    def _root_of(self, board: Chess) -> Root:
        keys = [_key_of(each) for each in (*board.past[-MAX_PAST:], board.arrangement)]
        return Root(position_of(board), board.to_move(), keys, salt_for(keys))

    def _analysis_of(self, board: Chess, result: SearchResult) -> Analysis:
        plies_to_draw = None if board.play_on else DRAW_PLIES - board.position.halfmove_clock
        result = with_proof(result, plies_to_draw)
        line = named_line(board, result.pv, lambda _, move: name_of(move))
        return result.to_analysis(line, _SCORE_SCALE, result.mate_distance)


def position_of(board: Chess) -> Any:
    """The board as a `POSITION`."""
    arrangement = board.arrangement
    position = np.zeros(1, POSITION)[0]
    for square, piece in board.position.piece_map().items():
        position["cells"][0, square] = 2 * piece.piece_type + (piece.color == chess.BLACK)
    position["kinds"][1:] = arrangement.kinds
    position["sides"] = arrangement.white, board.position.occupied_co[chess.BLACK]
    position["castling"] = arrangement.castling
    position["en_passant"] = arrangement.en_passant
    position["checkers"] = board.position.checkers_mask()
    position["key"] = _key_of(arrangement)
    position["side"] = arrangement.side
    position["quiet_plies"] = 0 if board.play_on else board.position.halfmove_clock
    position["reversible_plies"] = len(board.past)
    position["evaluation"] = NO_SCORE
    position["play_on"] = board.play_on
    return position


def name_of(move: int) -> Move:
    """The plain board's name for a compiled move."""
    return chess.Move(move & 63, move >> 6 & 63, move >> 20 or None).uci()


def _key_of(arrangement: Arrangement) -> int:
    rights = arrangement.castling | arrangement.en_passant
    return _compiled_key()(*arrangement.kinds, arrangement.white, rights, arrangement.side)


@cache
def _compiled_key() -> Callable[..., int]:
    def key_from_words(
        pawns: Word,
        knights: Word,
        bishops: Word,
        rooks: Word,
        queens: Word,
        kings: Word,
        white: Word,
        rights: Word,
        side: int,
    ) -> Word:
        return key_from((ZERO, pawns, knights, bishops, rooks, queens, kings), white, rights, side)

    return load(key_from_words, *[Word] * 8, Int)
