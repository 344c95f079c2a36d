"""Fit the gomoku network to the engine's own games, by gradient descent. See gomoku.py.

The score learns what a search and then the game made of each board, and the ranking learns the
move that the search chose. engines/gomoku/network.py describes the network.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

from plyground_plugins.engines.gomoku import patterns
from plyground_plugins.engines.gomoku.grid import make_grid
from plyground_plugins.engines.gomoku.network import (
    FEATURES,
    HIDDEN,
    MOST_ACTIVE,
    MOST_TASTE,
    NEAR,
    POOLING,
    Weights,
    rows_of,
)
from plyground_plugins.engines.gomoku.patterns import DOUBLE, FIVE, FOUR, VIEWS

SIZE = 15
SAMPLE = np.dtype(
    [
        ("stones", np.uint8, 120),  # the game's moves, of which the first `count` have been played
        ("count", np.int16),
        ("best", np.int16),  # the search's move, or -1 if every move loses
        ("target", np.float32),  # the points that the mover could expect
    ]
)
RANKING_SHARE = 0.15  # of the error
BATCH = 1024
DECAY = 0.015  # pulls weights towards zero, so that a rare view stays like the others of its kind

_STRIDE, _SQUARES = SIZE + 1, SIZE * (SIZE + 1)
_BARE = np.array(["1" not in view for view in VIEWS])
_fast: Callable[[Any], Any] = numba.njit(cache=True, fastmath=True, error_model="numpy")
_ZERO = np.float32(0)


def _traits() -> Any:
    """A view's row is its own weights plus those of its traits, which similar views share."""
    traits = np.zeros((len(VIEWS), 64), np.float32)
    for view, has in zip(VIEWS, traits, strict=True):
        counts = [window.count("1") for window in patterns.windows_of(view)]
        if "1" in view and counts:
            has[5 * max(counts) + counts.count(max(counts)) - 1] = 1
            has[25:30] = np.bincount(counts, minlength=5) / 3
            has[30 + min(patterns.threat_of(view), 11)] = 1
            for place, square in enumerate(view):
                has[42 + abs(place - view.index("+"))] += (square == "1") / 2
    return np.hstack([np.eye(len(VIEWS), dtype=np.float32), traits])


_TRAITS = _traits()


def first_parameters(rng: np.random.Generator) -> dict[str, Any]:
    """A network that knows nothing."""
    shapes: dict[str, tuple[int | tuple[int, ...], float]] = {
        "views": ((_TRAITS.shape[1], FEATURES), 0.04),
        "neurons": ((HIDDEN, FEATURES), 0.08),
        "biases": (HIDDEN, 0.1),
        "worth": (HIDDEN, 0.2),
        "tempo": (1, 0),
        "tastes": ((HIDDEN, FEATURES), 0.02),
        "usual_taste": (FEATURES, 0.2),
        "nearness": ((2, NEAR + 1, NEAR + 1), 0),
    }
    made = {name: rng.normal(0, s, shape).astype(np.float32) for name, (shape, s) in shapes.items()}
    _constrain(made)
    return made


def weights_of(parameters: Weights) -> dict[str, Any]:
    """The network that the engine reads."""
    return {**parameters, "views": _TRAITS @ parameters["views"]}


def _constrain(parameters: Weights) -> None:
    # A square that sees no stone then has no features, so a board's size does not affect its score.
    own = parameters["views"][: len(VIEWS)]
    own[_BARE] = np.minimum(own[_BARE], 0)
    np.clip(parameters["tastes"], -MOST_TASTE, MOST_TASTE, out=parameters["tastes"])


def fit(
    parameters: Weights, samples: Any, steps: int, rate: float, rng: np.random.Generator
) -> tuple[float, float]:
    """Improve `parameters` by Adam, at a rate that falls to zero. Gives the last `errors`."""
    means = {name: np.zeros_like(each) for name, each in parameters.items()}
    squares = {name: np.zeros_like(each) for name, each in parameters.items()}
    recent = []
    for step in range(1, steps + 1):
        found, slopes = errors(parameters, samples[rng.integers(len(samples), size=BATCH)])
        recent.append(found)
        pace = rate * min(step / 20, 1 - step / (steps + 1))
        for name, slope in slopes.items():
            means[name] += 0.1 * (slope - means[name])
            squares[name] += 0.01 * (slope**2 - squares[name])
            spread = np.sqrt(squares[name] / (1 - 0.99**step)) + 1e-3
            parameters[name][:] -= pace * (means[name] / spread + DECAY * parameters[name])
        _constrain(parameters)
    return tuple(np.mean(recent[-50:], axis=0))


def errors(parameters: Weights, samples: Any) -> tuple[Any, dict[str, Any]]:
    """The score's mean squared error and the ranking's mean surprise, and every weight's slope."""
    weights = weights_of(parameters)
    weights["views"] = rows_of(weights["views"])
    slopes = {name: np.zeros_like(each) for name, each in weights.items()}
    meanings, pairs = patterns.tables()
    tables = meanings, _GRID["edges"], _GRID["steps"], _AROUND
    found = _learn(samples, tables, (*weights.values(),), (*slopes.values(),))
    slopes["views"] = _TRAITS.T @ _by_view(slopes["views"], pairs, len(VIEWS))
    return found / len(samples), slopes


_GRID = make_grid(SIZE, SIZE)
_AROUND = np.unpackbits(_GRID["around"].view(np.uint8), axis=1, bitorder="little")


@_fast
def _by_view(by_pair: Any, pairs: Any, views: int) -> Any:
    """The reverse of `rows_of`, for slopes."""
    by_view = np.zeros((views, FEATURES), np.float32)
    for pair in range(len(pairs)):
        for i in range(FEATURES):
            by_view[pairs[pair, 0], i] += by_pair[pair, i]
            by_view[pairs[pair, 1], i ^ FEATURES // 2] += by_pair[pair, i]
    return by_view


@_fast
def _describe(sample: Any, tables: Any, squares: Any, rows: Any, listed: Any) -> int:
    """Note the empty squares that matter, their rows, and which of them the search would list.

    The mover is made side 0. There are none if the move is forced, since the search then asks the
    network nothing.
    """
    meanings, edges, steps, around = tables
    seen, near = edges[:_SQUARES].copy(), np.zeros(_SQUARES, np.uint8)
    for i in range(sample.count):
        stone, side = sample.stones[i], (sample.count - i) & 1
        for square in range(_SQUARES):
            near[square] |= around[stone, square]
        for line in range(4):
            for bit in range(16 * line, 16 * line + 8):
                if not edges[stone] >> np.uint64(bit) & np.uint64(1):
                    seen[stone + steps[bit]] |= np.uint64(1) << np.uint64((bit ^ 7) + 8 * side)
    for i in range(sample.count):
        near[sample.stones[i]], seen[sample.stones[i]] = 0, edges[sample.stones[i]]
    total, defending = 0, False
    for square in range(_SQUARES):
        if near[square] or seen[square] != edges[square]:
            threats = 0
            for line in range(4):
                meaning = meanings[seen[square] >> np.uint64(16 * line) & np.uint64(0xFFFF)]
                rows[total, line] = meaning >> 16
                threats += meaning & 0xFFFF
            if threats & 255 >= DOUBLE or threats >> 8 >= FIVE:
                return 0
            defending |= threats >> 8 >= DOUBLE
            squares[total] = square
            listed[total] = near[square] + (max(threats >> 8, threats & 255) >= FOUR)
            total += 1
    for i in range(total):
        listed[i] = listed[i] > defending
    return total


@_fast
def _learn(samples: Any, tables: Any, weights: Any, slopes: Any) -> Any:
    """Add each sample's slopes to `slopes`, by the chain rule. A name with `d_` is a slope."""
    table, neurons, biases, worth, tempo, tastes, usual_taste, nearness = weights
    d_table, d_neurons, d_biases, d_worth, d_tempo, d_tastes, d_usual_taste, d_nearness = slopes
    squares, rows = np.empty(_SQUARES, np.int64), np.empty((_SQUARES, 4), np.uint32)
    listed, apart = np.empty(_SQUARES, np.int64), np.empty((_SQUARES, 2, 2), np.uint32)
    features, odds = np.empty((_SQUARES, FEATURES), np.float32), np.empty(_SQUARES, np.float32)
    totals, taste, d_totals, d_taste, d_sums = np.empty((5, FEATURES), np.float32)
    active, found = np.empty(HIDDEN, np.float32), np.zeros(2)
    for n in range(len(samples)):
        sample = samples[n]
        total = _describe(sample, tables, squares, rows, listed)
        if not total:
            continue
        for f in range(FEATURES):
            totals[f], taste[f], d_totals[f], d_taste[f] = 0, usual_taste[f], 0, 0
        for i in range(total):
            a, b, c, d = rows[i, 0], rows[i, 1], rows[i, 2], rows[i, 3]
            for f in range(FEATURES):
                features[i, f] = max(table[a, f] + table[b, f] + table[c, f] + table[d, f], _ZERO)
            for f in range(FEATURES):
                totals[f] += features[i, f] * np.float32(POOLING)
        score = tempo[0]
        for h in range(HIDDEN):
            level = biases[h]
            for f in range(FEATURES):
                level += neurons[h, f] * totals[f]
            active[h] = level = min(max(level, _ZERO), np.float32(MOST_ACTIVE))
            score += level * worth[h]
            for f in range(FEATURES):
                taste[f] += level * tastes[h, f]
        d_score = np.float32(1 / (1 + np.exp(-score)) - sample.target)
        found[0] += d_score**2

        # The ranking is a softmax. `odds` ends as the slope of each move's promise.
        best, all_odds = -1, _ZERO
        for i in range(total):
            odds[i] = 0
            if listed[i]:
                promise = _ZERO
                for f in range(FEATURES):
                    promise += features[i, f] * taste[f]
                for age in range(2):
                    recent = sample.stones[max(0, sample.count - 1 - age)]
                    wide = min(abs(squares[i] // _STRIDE - recent // _STRIDE), NEAR)
                    high = min(abs(squares[i] % _STRIDE - recent % _STRIDE), NEAR)
                    apart[i, age, 0], apart[i, age, 1] = max(wide, high), min(wide, high)
                    promise += nearness[age, apart[i, age, 0], apart[i, age, 1]]
                odds[i] = np.exp(min(max(promise, np.float32(-40)), np.float32(70)))
                all_odds += odds[i]
                best = i if squares[i] == sample.best else best
        if best >= 0:
            found[1] -= np.log(odds[best] / all_odds)
        for i in range(total):
            slope = np.float32(RANKING_SHARE * (best >= 0) * (odds[i] / all_odds - (i == best)))
            odds[i] = slope if listed[i] and abs(slope) > 1e-5 else 0
            if odds[i]:
                for f in range(FEATURES):
                    d_taste[f] += slope * features[i, f]
                for age in range(2):
                    d_nearness[age, apart[i, age, 0], apart[i, age, 1]] += slope

        d_tempo[0] += d_score
        for f in range(FEATURES):
            d_usual_taste[f] += d_taste[f]
        for h in range(HIDDEN):
            level = active[h]
            d_worth[h] += d_score * level
            d_level = d_score * worth[h]
            for f in range(FEATURES):
                d_level += d_taste[f] * tastes[h, f]
                d_tastes[h, f] += d_taste[f] * level
            if 0 < level < np.float32(MOST_ACTIVE):
                d_biases[h] += d_level
                for f in range(FEATURES):
                    d_neurons[h, f] += d_level * totals[f]
                    d_totals[f] += d_level * neurons[h, f] * np.float32(POOLING)
        for i in range(total):
            slope = odds[i]
            for f in range(FEATURES):
                d_sums[f] = d_totals[f] + slope * taste[f] if features[i, f] > 0 else _ZERO
            for line in range(4):
                a = rows[i, line]
                for f in range(FEATURES):
                    d_table[a, f] += d_sums[f]
    return found
