"""The model behind ratings: Bradley and Terry's, with a draw worth half a win.

Strengths are log odds. A weak normal prior keeps them finite at 100% scores, and their mean at 0.
The formulas use plain arithmetic, so that they serve one pair as floats, and many as numpy arrays.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, NamedTuple, TypeAlias

ELO = 400 / math.log(10)  # Elo points per unit of log odds
PRIOR_SD = 500.0  # Elo points
PRIOR = (ELO / PRIOR_SD) ** 2  # the prior's precision, in log odds
Z = NormalDist().inv_cdf(0.975)  # standard deviations to each end of a 95% interval

MAX_STEPS = 100  # of Newton's method, which needs about ten
LONGEST_STEP = 2.0
TOLERANCE = 1e-7

Numbers: TypeAlias = Any  # a float, or a numpy array with one for each pair


class Evidence(NamedTuple):
    """A pair's counted games, the first player's share of the points, and the share of draws."""

    games: Numbers
    share: Numbers
    drawn: Numbers
    overlap: Numbers = 1.0
    """How many times over the same games were played, against other opponents too."""


class Terms(NamedTuple):
    """What games say at given strengths. Terms of different games add up."""

    expected: Numbers  # the points that the second player should have taken
    taken: Numbers  # the points that it did take
    information: Numbers  # the curvature of the log likelihood
    noise: Numbers  # the variance of `taken`


@dataclass(frozen=True)
class Fit:
    """The likeliest strengths, and the sandwich covariance of each less the mean of all.

    `order` has the players from the strongest down. `splits[k]` totals the games between the
    first k + 1 of them and the rest, with the rest as the second player.
    """

    strengths: Sequence[float]
    covariance: Sequence[Sequence[float]]
    order: Sequence[int]
    splits: Sequence[Terms]


def evidence(wins: Numbers, draws: Numbers, losses: Numbers, counted: Numbers) -> Evidence:
    """A score of at least one game: it weighs as its counted games, at the shares that it had."""
    games = wins + draws + losses
    return Evidence(counted, (wins + draws / 2) / games, draws / games)


def terms(pair: Evidence, lead: Numbers) -> Terms:
    """What a pair's games say if the first player is `lead` stronger."""
    chance = 1 / (1 + math.e**lead)  # of the second player
    variance = chance * (1 - chance)
    # Draws vary less than wins and losses do. The two extra games keep a few draws from passing
    # for certainty.
    calmed = variance - pair.drawn / 4
    calmed = (calmed + abs(calmed)) / 2  # max(calmed, 0), in a form that suits arrays too
    noise = (pair.games * calmed + 2 * variance) / (pair.games + 2)
    # The luck of a game that is played against several opponents does not average out.
    noise = noise * pair.overlap
    return Terms(
        expected=pair.games * chance,
        taken=pair.games * (1 - pair.share),
        information=pair.games * variance,
        noise=pair.games * noise,
    )


def fit_two(pair: Evidence) -> Fit:
    """Fit two players. With one unknown, the lead, Newton's method needs no matrices."""
    prior = PRIOR / 2
    lead = 0.0
    for _ in range(MAX_STEPS):
        now = terms(pair, lead)
        step = (now.expected - now.taken - prior * lead) / (now.information + prior)
        if abs(step) < TOLERANCE:
            break
        lead += step / max(1.0, abs(step) / LONGEST_STEP)
    variance = (now.noise + prior) / (now.information + prior) ** 2 / 4
    if lead < 0:
        now = terms(pair._replace(share=1 - pair.share), -lead)
    return Fit(
        strengths=(lead / 2, -lead / 2),
        covariance=((variance, -variance), (-variance, variance)),
        order=(1, 0) if lead < 0 else (0, 1),
        splits=(now,),
    )
