"""What a position and a move hold, and how a move is made.

Positions lie one after another in memory. A move copies its position into the next place and
changes that, so nothing is ever unmade, and the positions before this one can still be read.

A *piece* is twice its kind plus its side, and an empty square holds 0. A move is a word:

    22       20 19     16 15    12 11    6 5      0
    | promotion | victim | piece  |  end  | start |

The promotion and the victim are kinds, or 0. Castling is the king's move of two squares.
"""

from typing import Any

import numpy as np

from plyground_plugins.engines.alphabeta.game import NO_SCORE, Position
from plyground_plugins.engines.chess.bitboards import (
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    ahead,
    bishop_attacks,
    pawn_attacks,
    rook_attacks,
)
from plyground_plugins.engines.jit.compiling import compiled, inlined
from plyground_plugins.engines.jit.intrinsics import (
    ONE,
    ZERO,
    Int,
    Word,
    copy_record,
    lowest_bit,
    neighbour,
)
from plyground_plugins.engines.jit.table import hash_words

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(1, 7)
NULL_MOVE = Word(0)

POSITION = np.dtype(
    [
        ("cells", np.uint8, (1, 64)),  # the piece on each square, as one row for `load_row`
        ("kinds", np.uint64, KING + 1),  # a bitboard for each kind; the first is not used
        ("sides", np.uint64, 2),
        ("castling", np.uint64),  # the rooks that may still castle
        ("en_passant", np.uint64),  # the square on which a pawn can legally take so, if any
        ("checkers", np.uint64),  # the pieces that give check
        ("key", np.uint64),  # the same for positions that count as a repetition
        ("last_move", np.uint64),
        ("side", np.int16),  # to move
        ("quiet_plies", np.int16),  # since a capture or a pawn's move
        ("reversible_plies", np.int16),  # the same, or since a null move if that was later
        ("evaluation", np.int16),  # or `NO_SCORE`, until it is first needed
        ("play_on", np.int64),  # 1 if the draw rules are off
    ],
    align=True,
)


@inlined
def make_move(start: int, end: int, piece: int, victim: int, promotion: int) -> Word:
    """A move from its parts. The next five functions take it apart."""
    return Word(start | end << 6 | Int(piece) << 12 | Int(victim) << 16 | promotion << 20)


@inlined
def start_of(move: Word) -> Any:
    return Int(move & 63)


@inlined
def end_of(move: Word) -> Any:
    return Int(move >> 6 & 63)


@inlined
def piece_of(move: Word) -> Any:
    return Int(move >> 12 & 15)


@inlined
def victim_of(move: Word) -> Any:
    return Int(move >> 16 & 7)


@inlined
def promotion_of(move: Word) -> Any:
    return Int(move >> 20 & 7)


@inlined
def is_quiet(move: Word) -> Any:
    """Whether a move neither captures nor promotes."""
    return move >> 16 == 0


@inlined
def occupied_squares(position: Position) -> Word:
    """The squares of both sides' pieces."""
    return position.sides[0] | position.sides[1]


@inlined
def king_square(position: Position, side: int) -> Any:
    """Where a side's king stands."""
    return lowest_bit(position.kinds[KING] & position.sides[side & 1]) & 63


@inlined
def diagonal_sliders(position: Position) -> Word:
    """Both sides' bishops and queens."""
    return position.kinds[BISHOP] | position.kinds[QUEEN]


@inlined
def straight_sliders(position: Position) -> Word:
    """Both sides' rooks and queens."""
    return position.kinds[ROOK] | position.kinds[QUEEN]


@compiled
def attackers(position: Position, square: int, side: int, occupied: Word) -> Word:
    """A side's pieces that would attack a square, if only the `occupied` squares had pieces."""
    found = pawn_attacks(ONE << square, side ^ 1) & position.kinds[PAWN]
    found |= KNIGHT_ATTACKS[square & 63] & position.kinds[KNIGHT]
    found |= KING_ATTACKS[square & 63] & position.kinds[KING]
    found |= bishop_attacks(square, occupied) & diagonal_sliders(position)
    found |= rook_attacks(square, occupied) & straight_sliders(position)
    return found & position.sides[side & 1] & occupied


@compiled
def en_passant_takers(position: Position, target: Word) -> Word:
    """The mover's pawns that can take en passant on a square, and leave their king safe."""
    side = position.side
    victim = ahead(target, side ^ 1)
    pawns = pawn_attacks(target, side ^ 1) & position.kinds[PAWN] & position.sides[side]
    takers = ZERO
    while pawns:
        pawn = ONE << lowest_bit(pawns)
        pawns ^= pawn
        occupied = occupied_squares(position) ^ pawn ^ victim | target
        if not attackers(position, king_square(position, side), side ^ 1, occupied):
            takers |= pawn
    return takers


@inlined
def key_from(kinds: Any, white: Word, rights: Word, side: int) -> Word:
    """A position's key. Three words hold its kinds, each with one bit of their numbers."""
    ones = kinds[PAWN] | kinds[BISHOP] | kinds[QUEEN]
    twos = kinds[KNIGHT] | kinds[BISHOP] | kinds[KING]
    fours = kinds[ROOK] | kinds[QUEEN] | kinds[KING]
    mover = Word(side) << 32  # no castling or en passant square is on the fifth rank
    return hash_words(hash_words(ones, twos, fours), white, rights | mover)


@compiled
def play(position: Position, move: Word) -> Position:
    """The position after a legal move."""
    child = _start_child(position, move)
    side = position.side
    start = start_of(move)
    end = end_of(move)
    piece = piece_of(move)
    kind = piece >> 1

    if kind == PAWN and ONE << end == position.en_passant:
        _remove(child, end ^ 8)
    elif victim_of(move):
        _remove(child, end)
    _remove(child, start)
    _put(child, end, 2 * promotion_of(move) + side if promotion_of(move) else piece)

    child.castling &= ~(ONE << start | ONE << end)
    if kind == KING:
        child.castling &= ~position.sides[side]
        if abs(end - start) == 2:
            _remove(child, start + 3 if end > start else start - 4)
            _put(child, (start + end) // 2, 2 * ROOK + side)
    if kind == PAWN or victim_of(move):
        child.quiet_plies = child.reversible_plies = 0
    if kind == PAWN and abs(end - start) == 16 and en_passant_takers(child, ONE << (end ^ 8)):
        child.en_passant = ONE << (end ^ 8)

    child.checkers = attackers(child, king_square(child, side ^ 1), side, occupied_squares(child))
    _set_key(child)
    return child


@inlined
def play_null(position: Position) -> Position:
    """The same pieces, with the other side to move. The mover must not be in check."""
    child = _start_child(position, NULL_MOVE)
    child.reversible_plies = 0
    _set_key(child)
    return child


@inlined
def _start_child(position: Position, move: Word) -> Position:
    child = neighbour(position, 1)
    copy_record(child, position)
    child.side ^= 1
    child.quiet_plies += 1
    child.reversible_plies += 1
    child.en_passant = 0
    child.evaluation = NO_SCORE
    child.last_move = move
    return child


@inlined
def _set_key(position: Position) -> None:
    rights = position.castling | position.en_passant
    position.key = key_from(position.kinds, position.sides[0], rights, position.side)


@inlined
def _put(position: Position, square: int, piece: int) -> None:
    position.cells[0, square & 63] = piece
    position.kinds[piece >> 1 & 7] |= ONE << square
    position.sides[piece & 1] |= ONE << square


@inlined
def _remove(position: Position, square: int) -> None:
    piece = Int(position.cells[0, square & 63])
    position.cells[0, square & 63] = 0
    position.kinds[piece >> 1] ^= ONE << square
    position.sides[piece & 1] ^= ONE << square
