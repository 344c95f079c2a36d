"""Fitting more than two players. Only this module imports numpy, so import it late."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from plyground.stats.model import (
    LONGEST_STEP,
    MAX_STEPS,
    PRIOR,
    TOLERANCE,
    Evidence,
    Fit,
    Terms,
    evidence,
    terms,
)
from plyground.stats.score import Score

_Floats: TypeAlias = NDArray[np.floating]
_Indexes: TypeAlias = NDArray[np.intp]


def fit_many(
    rows: Mapping[int, int],
    scores: Mapping[tuple[int, int], Score],
    overlaps: Mapping[tuple[int, int], float],
) -> Fit:
    """Fit by Newton's method, in cubic time. `rows` gives each player's index in the result."""
    players = len(rows)
    # These arrays have an item for each pair.
    first = np.array([rows[one] for one, _ in scores])
    second = np.array([rows[two] for _, two in scores])
    games = evidence(
        wins=np.array([score.wins for score in scores.values()], float),
        draws=np.array([score.draws for score in scores.values()], float),
        losses=np.array([score.losses for score in scores.values()], float),
        counted=np.array([score.counted for score in scores.values()], float),
    )
    games = games._replace(overlap=np.array([overlaps.get(pair, 1.0) for pair in scores]))

    strengths: _Floats = np.zeros(players)
    for _ in range(MAX_STEPS):
        now = terms(games, strengths[first] - strengths[second])
        slope = _net(players, first, second, now.expected - now.taken) - PRIOR * strengths
        information = _matrix(players, first, second, now.information)
        step = np.linalg.solve(information, slope)
        longest = float(np.abs(step).max())
        if longest < TOLERANCE:
            break
        strengths = strengths + step / max(1.0, longest / LONGEST_STEP)

    # The sandwich: the noise, between two copies of the inverse of the information.
    centred = np.linalg.inv(information)
    centred -= centred.mean(axis=0)
    covariance = centred @ _matrix(players, first, second, now.noise) @ centred.T

    order = np.argsort(-strengths, kind="stable")
    splits = _splits(games, first, second, strengths, order)
    return Fit(strengths.tolist(), covariance.tolist(), order.tolist(), splits)


def _splits(
    games: Evidence, first: _Indexes, second: _Indexes, strengths: _Floats, order: _Indexes
) -> list[Terms]:
    """The totals of the games across each split, as `Fit` has them."""
    players = len(order)
    place = np.argsort(order)
    upper, lower = np.sort([place[first], place[second]], axis=0)
    share = np.where(place[first] == upper, games.share, 1 - games.share)
    downward = terms(games._replace(share=share), np.abs(strengths[first] - strengths[second]))
    # A pair joins the running total at its upper player's place, and leaves at the lower's.
    totals = [_net(players, upper, lower, term).cumsum()[:-1].tolist() for term in downward]
    return [Terms(*split) for split in zip(*totals, strict=True)]


def _net(players: int, gainers: _Indexes, losers: _Indexes, amounts: _Floats) -> _Floats:
    """Each player's total, when each amount goes to its gainer from its loser."""
    gained = np.bincount(gainers, amounts, players)
    lost = np.bincount(losers, amounts, players)
    return np.subtract(gained, lost, dtype=float)


def _matrix(players: int, first: _Indexes, second: _Indexes, weights: _Floats) -> _Floats:
    """The quadratic form of the prior, plus each pair's weight times the square of its lead."""
    links = np.bincount(first * players + second, weights, players**2).reshape(players, players)
    links = links + links.T
    matrix: _Floats = np.diag(links.sum(axis=0) + PRIOR) - links
    return matrix
