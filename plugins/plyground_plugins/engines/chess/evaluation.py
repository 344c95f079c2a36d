"""How good a chess position is for the mover, in about hundredths of a pawn.

It is the lead in material, plus what the network makes of the board. In a king hunt a rule
takes the network's place, since games that are long since won teach it little.
"""

from typing import Any

from plyground_plugins.engines.alphabeta.game import NO_SCORE, Position
from plyground_plugins.engines.alphabeta.network import PHASES, SWAP_SIDES, network_score
from plyground_plugins.engines.chess.bitboards import (
    BLACK,
    DARK_SQUARES,
    FILE_A,
    KING_ATTACKS,
    WHITE,
)
from plyground_plugins.engines.chess.exchange import VALUES
from plyground_plugins.engines.chess.position import (
    BISHOP,
    KING,
    KNIGHT,
    PAWN,
    king_square,
    occupied_squares,
    straight_sliders,
)
from plyground_plugins.engines.jit.compiling import compiled, inlined
from plyground_plugins.engines.jit.intrinsics import ONE, Int, popcount
from plyground_plugins.engines.jit.table import State
from plyground_plugins.engines.jit.vectors import load_row

WIDTH = 128

_UPSIDE_DOWN, _MIRRORED = 56, 7
_SURE_WIN = 2000  # on top of the material
_WINNING_LEAD = 400  # as with a queen against a rook, but not a rook against a bishop
_HIGHEST = 20_000


@inlined
def evaluate(state: State, position: Position) -> Any:
    """The score of a position that is not a check. It is worked out once."""
    if position.evaluation == NO_SCORE:
        position.evaluation = _evaluate(state, position)
    return Int(position.evaluation)


@compiled
def _evaluate(state: State, position: Position) -> Any:
    if _is_fortress(position):
        return 0
    side = Int(position.side)
    score = material_lead(position)
    if is_hunt(position):
        hunter = side if score > 0 else side ^ 1
        bonus = _SURE_WIN + _hunt_progress(position, hunter)
        score += bonus if hunter == side else -bonus
    else:
        views = views_of(position)
        places = _place_of(views[0]), _place_of(views[1])
        score += network_score(state, cells_of(position), views, places, phase_of(position))
    if not position.play_on:  # a lead fades as the fifty moves run out, so the leader moves on
        score = Int(score * (1 - position.quiet_plies / 300))
    return max(-_HIGHEST, min(_HIGHEST, score))


@inlined
def material_lead(position: Position) -> Any:
    """The part of the score that is not fitted."""
    mine = position.sides[position.side]
    lead = 0
    for kind in range(PAWN, KING):
        pieces = position.kinds[kind]
        lead += VALUES[kind] * (popcount(pieces & mine) - popcount(pieces & ~mine))
    return lead


@inlined
def cells_of(position: Position) -> Any:
    """The piece on each square, as a vector."""
    return load_row(position.cells, 0)


@inlined
def views_of(position: Position) -> tuple[int, int]:
    """The mover's view, and the other side's."""
    return _view_of(position, position.side), _view_of(position, position.side ^ 1)


@inlined
def _view_of(position: Position, side: int) -> Any:
    """A side sees itself as White, with its king on the left half of the board."""
    view = SWAP_SIDES | _UPSIDE_DOWN if side == BLACK else 0
    if king_square(position, side) % 8 >= 4:
        view |= _MIRRORED
    return view


@inlined
def _place_of(view: int) -> int:
    """Each of the four views has an accumulator."""
    return 2 * (view // SWAP_SIDES) + (view & 1)


@inlined
def phase_of(position: Position) -> Any:
    """It falls by one for every four pieces that are taken."""
    return min((popcount(occupied_squares(position)) - 1) // 4, PHASES - 1)


@inlined
def is_hunt(position: Position) -> Any:
    """Whether a king that is bare, or has one outclassed piece beside it, can be hunted down."""
    fewest = min(popcount(position.sides[WHITE]), popcount(position.sides[BLACK]))
    if fewest > 2:
        return False
    if fewest == 2:
        return _is_outclassed(position)
    bishops = position.kinds[BISHOP]
    has_both_colours = bishops & DARK_SQUARES != 0 and bishops & ~DARK_SQUARES != 0
    has_both_minors = bishops != 0 and position.kinds[KNIGHT] != 0
    return straight_sliders(position) != 0 or has_both_colours or has_both_minors


@inlined
def _is_outclassed(position: Position) -> Any:
    """Whether the side that trails has one piece, against a rook or a queen with a winning lead."""
    lead = material_lead(position)
    leader = position.side if lead > 0 else position.side ^ 1
    prey = position.sides[leader ^ 1]
    pawns = position.kinds[PAWN]
    if popcount(prey) != 2 or prey & pawns or not straight_sliders(position) & ~prey:
        return False
    return abs(lead) - VALUES[PAWN] * popcount(pawns) >= _WINNING_LEAD


@inlined
def _is_fortress(position: Position) -> Any:
    """Whether a bare king holds the corner against rook's pawns, as no bishop can drive it out."""
    for defender in (WHITE, BLACK):
        if popcount(position.sides[defender]) == 1:
            king = king_square(position, defender)
            file = 0 if king % 8 < 4 else 7
            corner = file if defender == WHITE else 56 + file
            corners_colour = DARK_SQUARES if DARK_SQUARES & (ONE << corner) else ~DARK_SQUARES
            harmless = position.kinds[KING]
            harmless |= position.kinds[PAWN] & (FILE_A << file)
            harmless |= position.kinds[BISHOP] & ~corners_colour
            is_in_the_corner = king == corner or KING_ATTACKS[king] & (ONE << corner) != 0
            return is_in_the_corner and harmless == occupied_squares(position)
    return False


@inlined
def _hunt_progress(position: Position, hunter: int) -> Any:
    """A mate needs the hunted king at the edge, and the other king close to it."""
    prey = king_square(position, hunter ^ 1)
    king = king_square(position, hunter)
    file, rank = prey % 8, prey // 8
    distance = abs(file - king % 8) + abs(rank - king // 8)
    from_centre = abs(2 * file - 7) + abs(2 * rank - 7)
    progress = 10 * from_centre - 10 * distance

    # With a bishop and a knight, it must be a corner of the bishop's colour.
    bishops = position.kinds[BISHOP] & position.sides[hunter]
    if popcount(bishops) == 1 and not straight_sliders(position):
        nearness = abs(file + rank - 7) if bishops & DARK_SQUARES else abs(file - rank)
        progress += 60 * nearness
    return progress
