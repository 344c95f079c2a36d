"""Fit the gomoku network to the engine's own games, by gradient descent.

The value learns what a search and then the game made of each board, and the policy learns the move
that the search chose. The engine's `network.py` describes the network. Here it is in floating
point, and a name that starts with `d_` is the gradient of the loss with respect to what it names.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np

from plyground_plugins.engines.gomoku.grid import make_grid
from plyground_plugins.engines.gomoku.network import (
    FEATURES,
    HIDDEN,
    MAX_ACTIVATION,
    MAX_DISTANCE,
    MAX_POLICY_WEIGHT,
    POOLING,
    embeddings_of,
)
from plyground_plugins.engines.gomoku.patterns import (
    DOUBLE,
    FIVE,
    FOUR,
    VIEWS,
    pattern_tables,
    threat_of,
    windows_of,
)
from plyground_plugins.engines.jit.searcher import Weights
from training.gomoku_play import SIZE, STRIDE

LEARNING_RATE = 0.02
BATCH_SIZE = 1024
WEIGHT_DECAY = 0.015  # pulls weights towards zero, so that a rare view stays like its relatives
POLICY_SHARE = 0.15  # of the loss

_SQUARES = SIZE * STRIDE
_ZERO = np.float32(0)
_GRID = make_grid(SIZE, SIZE)
_AROUND = np.unpackbits(_GRID["around"].view(np.uint8), axis=1, bitorder="little")
_HAS_NO_STONE = np.array(["1" not in view for view in VIEWS])
_compiled: Callable[[Any], Any] = numba.njit(cache=True, fastmath=True, error_model="numpy")


class _Network(NamedTuple):
    """The weights, or their gradients, in a form that compiled code can take."""

    views: Any
    """The embeddings, with a row for each pair of views."""
    hidden_weights: Any
    hidden_biases: Any
    value_weights: Any
    value_bias: Any
    policy_weights: Any
    policy_biases: Any
    proximity: Any


class _Board(NamedTuple):
    """The work on one sample. The first six have a row for each empty square that matters."""

    squares: Any
    pairs: Any
    """The pair of views along each of the square's four lines."""
    is_listed: Any
    """Whether the search would list the square as a move."""
    features: Any
    distances: Any
    """From each of the last two moves: the greater of the two distances, and the lesser."""
    d_policy: Any
    totals: Any
    activations: Any
    policy_vector: Any


def _view_traits() -> Any:
    """A view's row is its own weights plus those of its traits, which similar views share."""
    all_traits = np.zeros((len(VIEWS), 64), np.float32)
    for view, traits in zip(VIEWS, all_traits, strict=True):
        stones = [window.count("1") for window in windows_of(view)]
        if "1" not in view or not stones:
            continue
        traits[5 * max(stones) + stones.count(max(stones)) - 1] = 1  # its fullest windows
        traits[25:30] = np.bincount(stones, minlength=5) / 3  # how full all its windows are
        traits[30 + min(threat_of(view), 11)] = 1
        for place, square in enumerate(view):
            if square == "1":
                traits[42 + abs(place - view.index("+"))] += 0.5  # how far away its stones are
    return np.hstack([np.eye(len(VIEWS), dtype=np.float32), all_traits])


_TRAITS = _view_traits()


def random_parameters(rng: np.random.Generator) -> dict[str, Any]:
    """The parameters of a network that knows nothing."""

    def normal(deviation: float, *shape: int) -> Any:
        return rng.normal(0, deviation, shape).astype(np.float32)

    parameters = {
        "views": normal(0.04, _TRAITS.shape[1], FEATURES),
        "hidden_weights": normal(0.08, HIDDEN, FEATURES),
        "hidden_biases": normal(0.1, HIDDEN),
        "value_weights": normal(0.2, HIDDEN),
        "value_bias": normal(0, 1),
        "policy_weights": normal(0.02, HIDDEN, FEATURES),
        "policy_biases": normal(0.2, FEATURES),
        "proximity": normal(0, 2, MAX_DISTANCE + 1, MAX_DISTANCE + 1),
    }
    _constrain(parameters)
    return parameters


def weights_of(parameters: Weights) -> dict[str, Any]:
    """The weights that the engine reads, in which each view has its traits added in."""
    return {**parameters, "views": _TRAITS @ parameters["views"]}


def _constrain(parameters: Weights) -> None:
    # A square that sees no stone then has no features, so a board's size does not affect its score.
    own_rows = parameters["views"][: len(VIEWS)]
    own_rows[_HAS_NO_STONE] = np.minimum(own_rows[_HAS_NO_STONE], 0)
    policy_weights = parameters["policy_weights"]
    np.clip(policy_weights, -MAX_POLICY_WEIGHT, MAX_POLICY_WEIGHT, out=policy_weights)


def fit(parameters: Weights, samples: Any, steps: int, rng: np.random.Generator) -> Any:
    """Improve the parameters by Adam, and give the mean losses of the last steps."""
    means = {name: np.zeros_like(each) for name, each in parameters.items()}
    mean_squares = {name: np.zeros_like(each) for name, each in parameters.items()}
    all_losses = []
    for step in range(1, steps + 1):
        batch = samples[rng.integers(len(samples), size=BATCH_SIZE)]
        losses, gradients = losses_and_gradients(parameters, batch)
        all_losses.append(losses)
        rate = LEARNING_RATE * min(step / 20, 1 - step / (steps + 1))  # up quickly, down slowly
        for name, gradient in gradients.items():
            means[name] += 0.1 * (gradient - means[name])
            mean_squares[name] += 0.01 * (gradient**2 - mean_squares[name])
            spread = np.sqrt(mean_squares[name] / (1 - 0.99**step)) + 1e-3
            parameters[name][:] -= rate * (means[name] / spread + WEIGHT_DECAY * parameters[name])
        _constrain(parameters)
    return np.mean(all_losses[-50:], axis=0)


def losses_and_gradients(parameters: Weights, samples: Any) -> tuple[Any, dict[str, Any]]:
    """The value's mean squared error and the policy's cross entropy; and every gradient."""
    weights = weights_of(parameters)
    weights["views"] = embeddings_of(weights["views"])
    gradients = {name: np.zeros_like(each) for name, each in weights.items()}
    entries, pairs = pattern_tables()
    tables = entries, _GRID["edges"], _GRID["steps"], _AROUND
    losses = _add_gradients(samples, tables, _Network(**weights), _Network(**gradients))
    gradients["views"] = _TRAITS.T @ _by_view(gradients["views"], pairs, len(VIEWS))
    return losses / len(samples), gradients


@_compiled
def _by_view(by_pair: Any, pairs: Any, views: int) -> Any:
    """The reverse of `embeddings_of`, for gradients."""
    by_view = np.zeros((views, FEATURES), np.float32)
    for pair in range(len(pairs)):
        for f in range(FEATURES):
            by_view[pairs[pair, 0], f] += by_pair[pair, f]
            by_view[pairs[pair, 1], f ^ FEATURES // 2] += by_pair[pair, f]
    return by_view


@_compiled
def _add_gradients(samples: Any, tables: Any, network: _Network, d_network: _Network) -> Any:
    """Add each sample's gradients to `d_network`, and give the sums of the two losses."""
    board = _Board(
        squares=np.empty(_SQUARES, np.int64),
        pairs=np.empty((_SQUARES, 4), np.uint32),
        is_listed=np.empty(_SQUARES, np.bool_),
        features=np.empty((_SQUARES, FEATURES), np.float32),
        distances=np.empty((_SQUARES, 2, 2), np.uint32),
        d_policy=np.empty(_SQUARES, np.float32),
        totals=np.empty(FEATURES, np.float32),
        activations=np.empty(HIDDEN, np.float32),
        policy_vector=np.empty(FEATURES, np.float32),
    )
    losses = np.zeros(2)
    for sample in samples:
        count = _read_board(sample, tables, board)
        if count:
            value = _forward(network, board, count)
            d_value = np.float32(1 / (1 + np.exp(-value)) - sample.target)
            losses[0] += d_value**2
            losses[1] += _policy_loss(sample, network, board, count)
            _backward(network, d_network, board, count, d_value)
    return losses


@_compiled
def _read_board(sample: Any, tables: Any, board: _Board) -> int:
    """Fill in the `squares`, `pairs` and `is_listed`, with the mover as side 0, and count them.

    There are none if the move is forced, since the search then asks the network nothing.
    """
    entries, edges, steps, around = tables
    patterns = edges[:_SQUARES].copy()
    is_near = np.zeros(_SQUARES, np.uint8)
    for ply in range(sample.count):
        stone = sample.stones[ply]
        side = (sample.count - ply) & 1
        for square in range(_SQUARES):
            is_near[square] |= around[stone, square]
        for line in range(4):
            for bit in range(16 * line, 16 * line + 8):
                if not edges[stone] >> np.uint64(bit) & np.uint64(1):
                    patterns[stone + steps[bit]] |= np.uint64(1) << np.uint64((bit ^ 7) + 8 * side)
    for ply in range(sample.count):  # so that taken squares are passed over below
        is_near[sample.stones[ply]] = 0
        patterns[sample.stones[ply]] = edges[sample.stones[ply]]

    count = 0
    is_defending = False
    makes_or_blocks_four = np.empty(_SQUARES, np.bool_)
    for square in range(_SQUARES):
        if not is_near[square] and patterns[square] == edges[square]:
            continue
        my_threat = their_threat = 0
        for line in range(4):
            entry = entries[patterns[square] >> np.uint64(16 * line) & np.uint64(0xFFFF)]
            my_threat += entry & 255
            their_threat += entry >> 8 & 255
            board.pairs[count, line] = entry >> 16
        if my_threat >= DOUBLE or their_threat >= FIVE:
            return 0
        is_defending |= their_threat >= DOUBLE
        makes_or_blocks_four[square] = max(my_threat, their_threat) >= FOUR
        board.squares[count] = square
        count += 1
    for i in range(count):
        square = board.squares[i]
        if is_defending:
            board.is_listed[i] = is_near[square] and makes_or_blocks_four[square]
        else:
            board.is_listed[i] = is_near[square] or makes_or_blocks_four[square]
    return count


@_compiled
def _forward(network: _Network, board: _Board, count: int) -> Any:
    """Fill in the `features`, `totals`, `activations` and `policy_vector`, and give the value."""
    rows, features, totals = network.views, board.features, board.totals
    totals[:] = 0
    for i in range(count):
        a, b, c, d = board.pairs[i, 0], board.pairs[i, 1], board.pairs[i, 2], board.pairs[i, 3]
        for f in range(FEATURES):
            features[i, f] = max(rows[a, f] + rows[b, f] + rows[c, f] + rows[d, f], _ZERO)
        for f in range(FEATURES):
            totals[f] += features[i, f] * np.float32(POOLING)
    value = network.value_bias[0]
    for f in range(FEATURES):
        board.policy_vector[f] = network.policy_biases[f]
    for neuron in range(HIDDEN):
        level = network.hidden_biases[neuron]
        for f in range(FEATURES):
            level += network.hidden_weights[neuron, f] * totals[f]
        activation = min(max(level, _ZERO), np.float32(MAX_ACTIVATION))
        board.activations[neuron] = activation
        value += activation * network.value_weights[neuron]
        for f in range(FEATURES):
            board.policy_vector[f] += activation * network.policy_weights[neuron, f]
    return value


@_compiled
def _policy_loss(sample: Any, network: _Network, board: _Board, count: int) -> Any:
    """The cross entropy of a softmax over the listed moves. It fills `distances` and `d_policy`."""
    odds = np.zeros(count, np.float32)
    best_odds = _ZERO
    for i in range(count):
        if not board.is_listed[i]:
            continue
        square = board.squares[i]
        policy = _ZERO
        for f in range(FEATURES):
            policy += board.features[i, f] * board.policy_vector[f]
        for age in range(2):
            recent = sample.stones[max(0, sample.count - 1 - age)]
            columns = min(abs(square // STRIDE - recent // STRIDE), MAX_DISTANCE)
            rows = min(abs(square % STRIDE - recent % STRIDE), MAX_DISTANCE)
            board.distances[i, age, 0] = max(columns, rows)
            board.distances[i, age, 1] = min(columns, rows)
            policy += network.proximity[age, max(columns, rows), min(columns, rows)]
        odds[i] = np.exp(min(max(policy, np.float32(-40)), np.float32(70)))
        if square == sample.best:
            best_odds = odds[i]
    board.d_policy[:count] = 0
    if not best_odds:  # every move loses, or the search chose one that is not listed
        return _ZERO
    all_odds = odds.sum()
    for i in range(count):
        wanted = 1 if board.squares[i] == sample.best else 0
        d_policy = POLICY_SHARE * (odds[i] / all_odds - wanted)
        if abs(d_policy) > 1e-5:  # most moves' gradients are too small to be worth passing back
            board.d_policy[i] = d_policy
    return -np.log(best_odds / all_odds)


@_compiled
def _backward(
    network: _Network, d_network: _Network, board: _Board, count: int, d_value: float
) -> None:
    """Backpropagation: add one sample's gradients to `d_network`, by the chain rule."""
    d_policy_vector = np.zeros(FEATURES, np.float32)
    for i in range(count):
        d_policy = board.d_policy[i]
        if d_policy:
            for f in range(FEATURES):
                d_policy_vector[f] += d_policy * board.features[i, f]
            for age in range(2):
                greater, lesser = board.distances[i, age, 0], board.distances[i, age, 1]
                d_network.proximity[age, greater, lesser] += d_policy

    d_network.value_bias[0] += d_value
    for f in range(FEATURES):
        d_network.policy_biases[f] += d_policy_vector[f]
    d_totals = np.zeros(FEATURES, np.float32)
    for neuron in range(HIDDEN):
        activation = board.activations[neuron]
        d_network.value_weights[neuron] += d_value * activation
        d_level = d_value * network.value_weights[neuron]
        for f in range(FEATURES):
            d_level += d_policy_vector[f] * network.policy_weights[neuron, f]
            d_network.policy_weights[neuron, f] += d_policy_vector[f] * activation
        if 0 < activation < np.float32(MAX_ACTIVATION):
            d_network.hidden_biases[neuron] += d_level
            for f in range(FEATURES):
                d_network.hidden_weights[neuron, f] += d_level * board.totals[f]
                d_totals[f] += d_level * network.hidden_weights[neuron, f] * np.float32(POOLING)

    d_accumulator = np.empty(FEATURES, np.float32)
    for i in range(count):
        d_policy = board.d_policy[i]
        for f in range(FEATURES):
            d_feature = d_totals[f] + d_policy * board.policy_vector[f]
            d_accumulator[f] = d_feature if board.features[i, f] > 0 else _ZERO
        for line in range(4):
            pair = board.pairs[i, line]
            for f in range(FEATURES):
                d_network.views[pair, f] += d_accumulator[f]
