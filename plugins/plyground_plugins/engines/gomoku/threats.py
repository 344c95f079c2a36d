"""Threats that must be answered, and the wins that they force. All of this is exact.

A *four* is one stone short of five, so the opponent must block it. A move that makes a `DOUBLE`
leaves two squares to block, and wins. So the threat to make one must be answered too.
"""

from typing import Any

import numpy as np

from plyground_plugins.engines.gomoku.grid import NOWHERE, WORDS
from plyground_plugins.engines.gomoku.patterns import DOUBLE, FIVE, FOUR, THREE
from plyground_plugins.engines.gomoku.position import (
    Position,
    empty_neighbours,
    grid_at,
    make_threats_only,
    network_at,
    pattern_entry,
    seen_from,
    threat_at,
    unmake_threats_only,
)
from plyground_plugins.engines.jit.compiling import compiled, inlined
from plyground_plugins.engines.jit.intrinsics import ONE, ZERO, Int, Word, lowest_bit, on_stack
from plyground_plugins.engines.jit.searcher import MAX_PLY
from plyground_plugins.engines.jit.table import State
from plyground_plugins.engines.jit.vectors import at_least, load_row

_VCF_NODES = 160  # the most that one search for a win by fours may take


@compiled
def five_for(position: Position, side: int) -> Any:
    """A square on which a side would make five, or `NOWHERE`."""
    return _first_square_with(position, side, Int(FIVE))


@compiled
def double_for(position: Position, side: int) -> Any:
    """A square on which a side would make a `DOUBLE` or a five, or `NOWHERE`."""
    return _first_square_with(position, side, Int(DOUBLE))


@inlined
def _first_square_with(position: Position, side: int, threat: int) -> Any:
    for word in range(position.words):
        squares = _squares_with(position, side, threat, word)
        if squares:
            return 64 * word + lowest_bit(squares)
    return NOWHERE


@inlined
def _squares_with(position: Position, side: int, threat: int, word: int) -> Any:
    """One word of the squares on which a side would make this threat or a greater one."""
    return at_least(load_row(position.threats, side * WORDS + word), threat)


@compiled
def find_defences(position: Position, squares: Any) -> None:
    """Fill a set of squares with the moves that do not lose to a `DOUBLE`.

    Those are the mover's own fours, and the moves that block every double. The opponent must have
    a double to make, and neither side a five.
    """
    opponent = 1 - position.side
    blocks = on_stack(np.uint64, WORDS)
    for word in range(position.words):
        squares[word] = ~ZERO
    for word in range(position.words):
        doubles = _squares_with(position, opponent, DOUBLE, word)
        while doubles:
            _find_blocks(position, 64 * word + lowest_bit(doubles), blocks)
            doubles &= doubles - ONE
            for each in range(position.words):
                squares[each] &= blocks[each]
    for word in range(position.words):
        squares[word] |= _squares_with(position, position.side, FOUR, word)


@inlined
def _find_blocks(position: Position, double: int, blocks: Any) -> None:
    """Fill a set of squares with the moves after which the opponent has no double on this one."""
    grid = grid_at(position.grid)
    network = network_at(position.network)
    opponent = 1 - position.side
    for word in range(position.words):
        blocks[word] = ZERO
    blocks[double >> 6] = ONE << Word(double & 63)
    patterns = position.patterns[double]
    surplus = threat_at(position, opponent, double) - DOUBLE
    neighbours = empty_neighbours(patterns)
    while neighbours:
        bit = lowest_bit(neighbours)
        neighbours &= neighbours - ONE
        blocked = patterns | seen_from(bit ^ 7, position.side)
        threat_before = pattern_entry(network, patterns, bit) >> 8 * opponent & 255
        threat_after = pattern_entry(network, blocked, bit) >> 8 * opponent & 255
        is_block = threat_before - threat_after > surplus
        square = double + grid.steps[bit]
        blocks[square >> 6] |= Word(is_block) << Word(square & 63)


@inlined
def win_by_fours(state: State) -> Any:
    """The plies in which the mover wins by continuous fours (a VCF), or 0 if none is found.

    Its first move is left in `best_moves`. The mover must have no `DOUBLE`, and nobody a five.
    """
    last_node = state.nodes + _VCF_NODES
    for word in range(state.words):
        # A four that makes no three besides leads to no other four, and so is of no use.
        fours = _squares_with(state, state.side, FOUR + THREE, word)
        while fours:
            four = 64 * word + lowest_bit(fours)
            fours &= fours - ONE
            plies = _win_starting_with(state, four, last_node)
            if plies:
                state.best_moves[state.ply] = four
                return plies
    return 0


@compiled
def _win_starting_with(state: State, four: int, last_node: int) -> Any:
    """As `win_by_fours`, starting with this four. It gives up when it reaches `last_node`."""
    if state.nodes >= last_node or state.ply + 2 > MAX_PLY:
        return 0
    state.nodes += 2
    attacker = state.side
    plies = 0  # to the five, after this four and its block
    make_threats_only(state, four)
    block = five_for(state, attacker)
    counter_threat = threat_at(state, 1 - attacker, block)
    if counter_threat < DOUBLE:
        make_threats_only(state, block)
        if counter_threat >= FOUR:  # the attack goes on only if the block of that four is one too
            forced = five_for(state, 1 - attacker)
            if threat_at(state, attacker, forced) >= DOUBLE:
                plies = 3
            elif threat_at(state, attacker, forced) >= FOUR:
                plies = _win_starting_with(state, forced, last_node)
        elif double_for(state, attacker) != NOWHERE:
            plies = 3
        else:
            neighbours = empty_neighbours(state.patterns[four])
            while neighbours and not plies:
                square = four + grid_at(state.grid).steps[lowest_bit(neighbours)]
                neighbours &= neighbours - ONE
                if threat_at(state, attacker, square) > FOUR:
                    plies = _win_starting_with(state, square, last_node)
        unmake_threats_only(state, block)
    unmake_threats_only(state, four)
    return plies + 2 if plies else 0
