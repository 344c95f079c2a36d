"""Move generation. Only legal moves are listed, so a position with none is mate or stalemate.

Three rules see to that. The king goes to no square that is attacked. Against a check, any other
piece must take the checker or stand in its way. And a pinned piece stays on the line of its pin.
"""

from typing import Any

from plyground_plugins.engines.alphabeta.game import Position
from plyground_plugins.engines.chess import MAX_PIECES
from plyground_plugins.engines.chess.bitboards import (
    ALL_SQUARES,
    BACK_RANKS,
    BETWEEN,
    KING_ATTACKS,
    KNIGHT_ATTACKS,
    RAY_THROUGH,
    WHITE,
    ahead,
    bishop_attacks,
    rook_attacks,
    to_the_left,
    to_the_right,
)
from plyground_plugins.engines.chess.position import (
    KING,
    KNIGHT,
    PAWN,
    QUEEN,
    attackers,
    diagonal_sliders,
    en_passant_takers,
    king_square,
    make_move,
    occupied_squares,
    straight_sliders,
)
from plyground_plugins.engines.jit.compiling import compiled, inlined
from plyground_plugins.engines.jit.intrinsics import ONE, ZERO, Int, Word, lowest_bit, popcount

MAX_MOVES = 27 * (MAX_PIECES - 1) + 8
"""No piece has more moves than a queen's 27, and a king has 8."""

_THIRD_RANKS = Word(0xFF << 16), Word(0xFF << 40)


@inlined
def list_moves(position: Position, moves: Any) -> int:
    """Write every legal move through a pointer, and count them."""
    return _list_moves_to(position, moves, ALL_SQUARES)


@inlined
def list_captures(position: Position, moves: Any) -> int:
    """The same, for captures and promotions only."""
    return _list_moves_to(position, moves, position.sides[position.side ^ 1])


@compiled
def _list_moves_to(position: Position, moves: Any, wanted: Word) -> int:
    """The legal moves that end on the `wanted` squares, and those that promote or take a pawn."""
    side = position.side
    mine = position.sides[side]
    occupied = occupied_squares(position)
    king = king_square(position, side)
    if popcount(position.checkers) > 1:
        return _add_king_moves(position, moves, Int(0), wanted & ~mine)

    allowed = ~mine
    if position.checkers:
        allowed = position.checkers | BETWEEN[king, lowest_bit(position.checkers)]
    pinned = _pinned(position, king)
    count = _add_pawn_moves(position, moves, wanted, allowed, pinned)

    pieces = mine & ~(position.kinds[PAWN] | position.kinds[KING])
    while pieces:
        start = lowest_bit(pieces)
        piece = ONE << start
        pieces ^= piece
        ends = KNIGHT_ATTACKS[start] if piece & position.kinds[KNIGHT] else ZERO
        if piece & diagonal_sliders(position):
            ends = bishop_attacks(start, occupied)
        if piece & straight_sliders(position):
            ends |= rook_attacks(start, occupied)
        if piece & pinned:
            ends &= RAY_THROUGH[king, start]
        count = _add_moves(position, moves, count, start, ends & wanted & allowed)
    return _add_king_moves(position, moves, count, wanted & ~mine)


@inlined
def _pinned(position: Position, king: int) -> Word:
    """The mover's pieces that stand alone between their king and an enemy slider."""
    theirs = position.sides[position.side ^ 1]
    pinners = bishop_attacks(king, theirs) & diagonal_sliders(position)
    pinners |= rook_attacks(king, theirs) & straight_sliders(position)
    pinners &= theirs
    pinned = ZERO
    while pinners:
        between = BETWEEN[king, lowest_bit(pinners)] & position.sides[position.side]
        pinners &= pinners - ONE
        if popcount(between) == 1:
            pinned |= between
    return pinned


@inlined
def _add_moves(position: Position, moves: Any, count: int, start: int, ends: Word) -> int:
    """Add a piece's move to each of the `ends`, and give the new count."""
    piece = position.cells[0, start]
    while ends:
        end = lowest_bit(ends)
        ends &= ends - ONE
        moves[count] = make_move(start, end, piece, position.cells[0, end] >> 1, Int(0))
        count += 1
    return count


@inlined
def _add_king_moves(position: Position, moves: Any, count: int, wanted: Word) -> int:
    side = position.side
    king = king_square(position, side)
    others = occupied_squares(position) ^ ONE << king  # the king cannot hide behind itself
    safe = ZERO
    steps = KING_ATTACKS[king] & wanted
    while steps:
        end = lowest_bit(steps)
        steps &= steps - ONE
        if not attackers(position, end, side ^ 1, others):
            safe |= ONE << end

    rooks = ZERO if position.checkers else position.castling & position.sides[side]
    while rooks:
        rook = lowest_bit(rooks)
        rooks &= rooks - ONE
        step = 1 if rook > king else -1
        end = king + 2 * step
        can_pass = safe & (ONE << (king + step)) != 0
        is_clear = BETWEEN[king, rook] & others == 0
        if can_pass and is_clear and not attackers(position, end, side ^ 1, others):
            safe |= ONE << end
    return _add_moves(position, moves, count, king, safe)


@inlined
def _add_pawn_moves(
    position: Position, moves: Any, wanted: Word, allowed: Word, pinned: Word
) -> int:
    """All the pawns move at once, by a shift. These moves start the list."""
    side = position.side
    pawns = position.kinds[PAWN] & position.sides[side]
    empty = ~occupied_squares(position)
    victims = position.sides[side ^ 1] & allowed
    forwards = 8 if side == WHITE else -8
    one_step = ahead(pawns, side)
    two_steps = ahead(one_step & empty & _THIRD_RANKS[side], side)
    stops = empty & allowed & (wanted | BACK_RANKS)

    count = Int(0)
    count = _add_pawns(
        position, moves, count, to_the_left(one_step) & victims, forwards - 1, pinned
    )
    count = _add_pawns(
        position, moves, count, to_the_right(one_step) & victims, forwards + 1, pinned
    )
    count = _add_pawns(position, moves, count, one_step & stops, forwards, pinned)
    count = _add_pawns(position, moves, count, two_steps & stops, 2 * forwards, pinned)

    takers = en_passant_takers(position, position.en_passant) if position.en_passant else ZERO
    while takers:
        end = lowest_bit(position.en_passant)
        moves[count] = make_move(lowest_bit(takers), end, 2 * PAWN + side, Int(PAWN), Int(0))
        takers &= takers - ONE
        count += 1
    return count


@inlined
def _add_pawns(
    position: Position, moves: Any, count: int, ends: Word, step: int, pinned: Word
) -> int:
    """Add a pawn's move to each of the `ends` from one `step` before it."""
    pawn = 2 * PAWN + position.side
    while ends:
        end = lowest_bit(ends)
        ends &= ends - ONE
        start = end - step
        if pinned >> start & ONE:
            pin = RAY_THROUGH[king_square(position, position.side), start]
            if not pin >> end & ONE:
                continue
        victim = position.cells[0, end] >> 1
        if not BACK_RANKS >> end & ONE:
            moves[count] = make_move(start, end, pawn, victim, Int(0))
            count += 1
            continue
        for promotion in range(QUEEN, PAWN, -1):
            moves[count] = make_move(start, end, pawn, victim, promotion)
            count += 1
    return count
