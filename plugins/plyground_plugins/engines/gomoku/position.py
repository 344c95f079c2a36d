"""One thread's board, which the search changes in place, and the network's value of it.

Each square has a word of four patterns, one for each line through it.
"""

from typing import Any, TypeAlias

import numpy as np

from plyground_plugins.engines.gomoku.grid import GRID, NOWHERE, SQUARE_MASK, SQUARES, WORDS
from plyground_plugins.engines.gomoku.network import FEATURES, HIDDEN, MAX_ACTIVATION, NETWORK
from plyground_plugins.engines.jit.compiling import compiled, inlined
from plyground_plugins.engines.jit.intrinsics import ONE, Int, Word, lowest_bit, record_reader
from plyground_plugins.engines.jit.searcher import MAX_PLY
from plyground_plugins.engines.jit.vectors import dot, load_row, relu, store_row

Position: TypeAlias = Any
"""A record that has the `POSITION_FIELDS`."""
POSITION_FIELDS: list[Any] = [
    ("accumulators", np.int16, (SQUARES, FEATURES)),
    ("totals", np.int16, (MAX_PLY + 2, FEATURES)),  # by ply
    ("threats", np.uint8, (2 * WORDS, 64)),  # side 0's, then side 1's; 0 on a taken square
    ("patterns", np.uint64, SQUARES),  # a square's four, as they were when it was last empty
    ("stones", np.uint64, (2, WORDS)),  # each side's, at ply 0
    ("empty", np.uint64, WORDS),
    ("near", np.uint64, (MAX_PLY + 2, WORDS)),  # by ply; the centre, and all around the stones
    ("played", np.uint16, MAX_PLY + 4),  # the move that led to each ply is at ply + 1
    ("activations", np.int32, (MAX_PLY + 2, HIDDEN)),  # by ply; as `evaluate` left the neurons
    ("key", np.uint64),
    ("grid", np.int64),  # an address
    ("network", np.int64),  # an address
    ("words", np.int64),  # how many of the `WORDS` this size of board uses
    ("side", np.int64),
    ("ply", np.int64),
    ("empties", np.int64),
]

grid_at = record_reader(GRID)
network_at = record_reader(NETWORK)

_SIDE_0_BYTES = Word(0x00FF00FF00FF00FF)
_MAX_ACTIVATION = int(MAX_ACTIVATION * 2**11)


@inlined
def ply_of(position: Position) -> Any:
    """The ply. The mask shows the compiler that it is no negative index, which saves a test."""
    return position.ply & 127


@inlined
def side_of(position: Position) -> Any:
    """The side to move, masked for the same reason."""
    return position.side & 1


@compiled
def set_up(position: Position) -> None:
    """Work out all else from `stones`, `grid` and `network`."""
    _clear(position)
    for side in range(2):
        for word in range(position.words):
            stones = position.stones[side, word]
            while stones:
                position.side = side
                make_move(position, 64 * word + lowest_bit(stones))
                stones &= stones - ONE
                # The board after that move is the new root.
                position.ply = 0
                store_row(position.totals, 0, load_row(position.totals, 1))
                for each in range(position.words):
                    position.near[0, each] = position.near[1, each]
    position.side = (grid_at(position.grid).area - position.empties) & 1
    position.played[0] = position.played[1] = NOWHERE


@inlined
def _clear(position: Position) -> None:
    """Make it the empty board."""
    grid = grid_at(position.grid)
    network = network_at(position.network)
    position.words = grid.words
    position.empties = grid.area
    position.key = grid.empty_key
    position.ply = 0
    zeros = load_row(position.totals, 0) - load_row(position.totals, 0)
    store_row(position.totals, 0, zeros)  # training sees to it that the empty board has no features
    for word in range(position.words):
        position.empty[word] = grid.squares[word]
        position.near[0, word] = grid.centre[word]
    for square in range(64 * position.words):
        position.patterns[square] = grid.edges[square]
        _set_threats(position, square, 0)
        accumulator = zeros
        for line in range(4):
            entry = pattern_entry(network, grid.edges[square], 16 * line)
            accumulator = accumulator + load_row(network.embeddings, entry >> 16)
        store_row(position.accumulators, square, accumulator)


@compiled
def make_move(position: Position, square: int) -> None:
    """Put the mover's stone on an empty square."""
    square &= SQUARE_MASK
    grid = grid_at(position.grid)
    ply = ply_of(position)
    totals = _update_neighbours(position, square, side_of(position), True)
    store_row(position.totals, ply + 1, totals)
    _add_stone(position, square)
    for word in range(position.words):
        position.near[ply + 1, word] = position.near[ply, word] | grid.around[square, word]
    position.played[ply + 2] = square


@compiled
def unmake_move(position: Position, square: int) -> None:
    """Undo the last `make_move`."""
    square &= SQUARE_MASK
    _update_neighbours(position, square, 1 - side_of(position), True)
    _remove_stone(position, square)


@compiled
def make_threats_only(position: Position, square: int) -> None:
    """As `make_move`, but faster: it keeps the threats up to date, and not the network."""
    square &= SQUARE_MASK
    _update_neighbours(position, square, side_of(position), False)
    _add_stone(position, square)


@compiled
def unmake_threats_only(position: Position, square: int) -> None:
    """Undo the last `make_threats_only`."""
    square &= SQUARE_MASK
    _update_neighbours(position, square, 1 - side_of(position), False)
    _remove_stone(position, square)


@inlined
def _update_neighbours(position: Position, square: int, side: int, with_network: bool) -> Any:
    """Add or remove a side's stone in the patterns of every empty square that can see it.

    If a stone is added `with_network`, the result is the board's new totals.
    """
    grid = grid_at(position.grid)
    network = network_at(position.network)
    totals = load_row(position.totals, position.ply) - relu(load_row(position.accumulators, square))
    neighbours = empty_neighbours(position.patterns[square])
    while neighbours:
        bit = lowest_bit(neighbours)
        neighbours &= neighbours - ONE
        other = (square + grid.steps[bit]) & SQUARE_MASK
        before = position.patterns[other]
        after = before ^ seen_from(bit, side)
        position.patterns[other] = after
        old_entry = pattern_entry(network, before, bit)
        new_entry = pattern_entry(network, after, bit)
        # A threat is one byte, so the rest of each difference is dropped.
        position.threats[other >> 6, other & 63] += new_entry - old_entry
        position.threats[WORDS + (other >> 6), other & 63] += (new_entry >> 8) - (old_entry >> 8)
        if with_network:
            old = load_row(position.accumulators, other)
            new = old + load_row(network.embeddings, new_entry >> 16)
            new = new - load_row(network.embeddings, old_entry >> 16)
            store_row(position.accumulators, other, new)
            totals = totals + (relu(new) - relu(old))
    return totals


@inlined
def _add_stone(position: Position, square: int) -> None:
    _set_threats(position, square, 0)
    _toggle_square(position, square)
    position.side = 1 - position.side
    position.ply += 1
    position.empties -= 1


@inlined
def _remove_stone(position: Position, square: int) -> None:
    network = network_at(position.network)
    threats = 0
    for line in range(4):
        threats += pattern_entry(network, position.patterns[square], 16 * line)
    _set_threats(position, square, threats)
    position.side = 1 - position.side
    _toggle_square(position, square)
    position.ply -= 1
    position.empties += 1


@inlined
def _toggle_square(position: Position, square: int) -> None:
    position.empty[square >> 6] ^= ONE << Word(square & 63)
    position.key = key_after(position, square)


@inlined
def key_after(position: Position, square: int) -> Word:
    """The Zobrist key of the board after the mover has played on a square."""
    return position.key ^ grid_at(position.grid).zobrist[square & SQUARE_MASK, side_of(position)]


@inlined
def _set_threats(position: Position, square: int, threats: int) -> None:
    """Side 0's threat is the low byte of `threats`, and side 1's is the next."""
    position.threats[square >> 6, square & 63] = threats
    position.threats[WORDS + (square >> 6), square & 63] = threats >> 8


@inlined
def threat_at(position: Position, side: int, square: int) -> Any:
    """What a side would make by playing on a square."""
    return Int(position.threats[(side * WORDS + (square >> 6)) & 31, square & 63])


@inlined
def empty_neighbours(patterns: Word) -> Word:
    """The bits of a square's patterns, in side 0's bytes, that stand for empty squares."""
    return ~(patterns | patterns >> Word(8)) & _SIDE_0_BYTES


@inlined
def seen_from(bit: int, side: int) -> Word:
    """The bit for a stone in its neighbour's patterns, given the neighbour's `bit` in its own."""
    return ONE << Word((bit ^ 7) + 8 * side)


@inlined
def pattern_entry(network: Any, patterns: Word, bit: int) -> Any:
    """The entry in `PatternTables` for whichever of a square's four patterns holds a bit."""
    return Int(network.pattern_entries[patterns >> Word(bit & 48) & Word(0xFFFF)])


@compiled
def evaluate(position: Position) -> Any:
    """The network's value for the mover, in `POINTS`. The shifts move the fixed points."""
    network = network_at(position.network)
    totals = load_row(position.totals, position.ply)
    ply = ply_of(position)
    first_row = HIDDEN * position.side
    score = network.value_bias
    for neuron in range(HIDDEN):
        weights = load_row(network.hidden_weights, first_row + neuron)
        level = dot(totals, weights) + network.hidden_biases[neuron]
        activation = min(max(level >> 7, 0), _MAX_ACTIVATION)
        position.activations[ply, neuron] = activation
        score += activation * network.value_weights[neuron]
    return score >> 11
