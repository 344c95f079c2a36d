"""From a plain checkers board to the compiled search, and back."""

from pathlib import Path

from plyground import Analysis, Move
from plyground_plugins.engines.alphabeta.game import Position
from plyground_plugins.engines.alphabeta.searcher import (
    AlphaBetaSearcher,
    Root,
    named_line,
    salt_for,
    with_proof,
)
from plyground_plugins.engines.checkers.bitboards import (
    END_SHIFT,
    PLAY_ON,
    QUIET_SHIFT,
    SQUARES,
    START_SHIFT,
    WHITE_MOVES,
)
from plyground_plugins.engines.checkers.game import CHECKERS, DRAW_PLIES
from plyground_plugins.engines.jit.searcher import SearchResult, Weights, read_weights
from plyground_plugins.games.checkers import Checkers

WEIGHTS = Path(__file__).with_name("weights.npz")

_WHITE = 1
_SCORE_SCALE, _DRAW_MARGIN = 144, 40  # as measured by training/calibrate_scores.py


class CheckersSearcher(AlphaBetaSearcher):
    """The compiled search, with these weights for its network or else the bundled ones."""

    def __init__(self, weights: Weights | None = None) -> None:
        if weights is None:
            weights = read_weights(WEIGHTS)
        super().__init__(CHECKERS, "the checkers engine", **weights)

    def _root_of(self, board: Checkers) -> Root:
        latest_first = (board.pieces, *reversed(board.past))
        positions = [(pieces, (board.side + back) % 2) for back, pieces in enumerate(latest_first)]
        return Root(position_of(board), board.side, repetition_keys(board), salt_for(positions))

    def _analysis_of(self, board: Checkers, result: SearchResult) -> Analysis:
        plies_to_draw = None if board.play_on else DRAW_PLIES - len(board.past)
        result = with_proof(result, plies_to_draw)
        line = named_line(board, result.pv, name_of)
        return result.to_analysis(line, _SCORE_SCALE, result.mate_distance, _DRAW_MARGIN)


def position_of(board: Checkers) -> Position:
    """The board in the layout of `bitboards`."""
    black, white, kings = (_bitboard(pieces, board.side) for pieces in board.pieces)
    rest = kings | len(board.past) << QUIET_SHIFT
    if board.play_on:
        rest |= int(PLAY_ON)
    if board.side == _WHITE:
        return white, black, rest | int(WHITE_MOVES)
    return black, white, rest


def repetition_keys(board: Checkers) -> list[int]:
    """The `game.repetition_key` of each position in the board's past, and then of its own."""
    keys = []
    side = (board.side + len(board.past)) % 2
    for black, white, kings in (*board.past, board.pieces):
        key = (black & kings) >> 1 | (white & kings) << 31
        keys.append(_reversed_bits(key, 64) if side == _WHITE else key)
        side = 1 - side
    return keys


def name_of(board: Checkers, move: int) -> Move:
    """The plain board's name for a compiled move."""
    start = _square_number(move >> START_SHIFT & 63, board.side)
    end = _square_number(move >> END_SHIFT, board.side)
    captured = move & int(SQUARES)
    if not captured:
        return f"{start}-{end}"
    # A capture's name has its whole path, and two paths can have the same ends.
    opponent = 1 - board.side
    for name in board.legal_moves():
        if name.startswith(f"{start}x") and name.endswith(f"x{end}"):
            lost = board.pieces[opponent] ^ board.play(name).pieces[opponent]
            if _bitboard(lost, board.side) == captured:
                return name
    raise ValueError(f"no capture from {start} to {end} is legal in {board!r}")


def _bitboard(pieces: int, side: int) -> int:
    """A set of the plain board's squares, which start at bit 1, as one side sees it."""
    bits = pieces >> 1
    if side == _WHITE:
        bits = _reversed_bits(bits, 32)
    return bits & 0xFF | (bits & 0xFF00) << 1 | (bits & 0xFF0000) << 2 | (bits & 0xFF000000) << 3


def _square_number(bit: int, side: int) -> int:
    """The square, from 1 to 32, that a side sees at a bit of its bitboards."""
    squares_before = bit - bit // 9
    return 32 - squares_before if side == _WHITE else 1 + squares_before


def _reversed_bits(bits: int, length: int) -> int:
    return int(f"{bits:0{length}b}"[::-1], 2)
