"""The sequential probability ratio test (SPRT) of a new player against an old one.

It is pentanomial: the sample is a pair of games from one opening, with the sides swapped. So
`pairs` is always five counts, of the pairs in which the new player scored 0, 0.5, 1, 1.5 and 2
points. Elo is logistic: a lead of 200 means scoring 76%. The pairs must be independent samples.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.stats.elo import Rating
from plyground.stats.model import ELO

Verdict: TypeAlias = Literal["stronger", "not_stronger", "undecided"]

MIN_PAIRS = 10  # before any verdict
_MAX_ELO = 500
_MIN_GAP = 0.1  # Elo points; this already takes about a hundred million games
_MIN_RATE, _MAX_RATE = 0.000001, 0.4
# Standard deviations to each end of the interval. A test tends to stop in a run of luck, so the
# usual 1.96 holds the truth only 89 times in 100, at the worst true lead. This was found by
# simulation, as the least that holds it 95 times at every lead.
_Z = 2.5
_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)  # of a pair's two points


@dataclass(frozen=True, kw_only=True)
class Sprt:
    """A test of whether the new player leads by `elo1` Elo points, or only by `elo0`.

    `alpha` is the chance of "stronger" when the lead is `elo0`, and `beta` is the chance of
    "not_stronger" when it is `elo1`. Settings that make no test raise `SpecError`.
    """

    elo0: float = 0.0
    elo1: float = 20.0
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        for name, elo in (("elo0", self.elo0), ("elo1", self.elo1)):
            if not -_MAX_ELO <= elo <= _MAX_ELO:
                raise SpecError(
                    f"{setting(name)} must be from -{_MAX_ELO} to {_MAX_ELO} Elo, not {elo}"
                )
        if round(self.elo1 - self.elo0, 9) < _MIN_GAP:
            raise SpecError(
                f"{setting('elo1')} ({self.elo1:g}) must be above {setting('elo0')} "
                f"({self.elo0:g}), by {_MIN_GAP} or more"
            )
        for name, rate in (("alpha", self.alpha), ("beta", self.beta)):
            if not _MIN_RATE <= rate <= _MAX_RATE:
                raise SpecError(
                    f"{setting(name)} is the chance of a wrong verdict, such as 0.05; "
                    f"it must be from {_MIN_RATE:f} to {_MAX_RATE}, not {rate}"
                )

    @property
    def bounds(self) -> tuple[float, float]:
        """Wald's lower and upper bounds: the test ends when `llr` reaches one."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, pairs: Sequence[float]) -> float:
        """The log likelihood ratio: above 0 if the pairs favour `elo1`, and below if `elo0`.

        This is its normal approximation, which meets fastchess's figure as pairs add up, and
        settles a one-sided match sooner.
        """
        low, high = _share(self.elo0), _share(self.elo1)
        surplus = _total(pairs) - sum(pairs) * (low + high) / 2
        _, variance = _padded(pairs)
        return (high - low) * surplus / variance

    def verdict(self, pairs: Sequence[float]) -> Verdict:
        """What the pairs so far decide. Stop at the first answer that is not "undecided"."""
        if round(sum(pairs)) < MIN_PAIRS:
            return "undecided"
        llr = self.llr(pairs)
        lower, upper = self.bounds
        if llr >= upper:
            return "stronger"
        if llr <= lower:
            return "not_stronger"
        return "undecided"


def estimate(pairs: Sequence[float]) -> Rating:
    """The new player's lead in Elo points, with a 95% interval. All three are always finite.

    The interval allows for having stopped at a verdict.
    """
    played = sum(pairs)
    least = 1 / (4 * played + 2)  # a little under one draw's share, which stands in for none
    share = min(max(_total(pairs) / max(played, 1), least), 1 - least)
    mean, variance = _padded(pairs)
    margin = ELO * _Z * math.sqrt(variance / (played + 2)) / (mean * (1 - mean))
    # The padding pulls toward 0, so the interval holds the margins of both estimates.
    lead, padded_lead = _elo(share), _elo(mean)
    return Rating(lead, min(lead, padded_lead) - margin, max(lead, padded_lead) + margin)


def _share(elo: float) -> float:
    """The share of the points that a player with this lead is expected to take."""
    return 1 / (1 + math.exp(-elo / ELO))


def _elo(share: float) -> float:
    """The lead at which a player is expected to take this share of the points."""
    return ELO * math.log(share / (1 - share))


def _total(pairs: Sequence[float]) -> float:
    """The new player's shares of all the pairs, added up."""
    return sum(number * share for number, share in zip(pairs, _SHARES, strict=True))


def _padded(pairs: Sequence[float]) -> tuple[float, float]:
    """The mean and variance of a pair's share, with one lost pair and one won pair added.

    Without those two, a run of equal results would have no variance, and pass for certainty.
    """
    padded = (pairs[0] + 1, *pairs[1:-1], pairs[-1] + 1)
    mean = _total(padded) / sum(padded)
    squares = sum(n * (share - mean) ** 2 for n, share in zip(padded, _SHARES, strict=True))
    return mean, squares / sum(padded)
