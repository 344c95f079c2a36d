"""Elo ratings by maximum likelihood, with 95% intervals, and the sentences that report them."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, chain
from statistics import NormalDist

from plyground.frontend import setting
from plyground.stats.model import ELO, PRIOR, PRIOR_SD, Fit, Terms, Z, evidence, fit_two
from plyground.stats.score import Score
from plyground.text import count

MEAN = 1500.0
_FEWEST_LINES = 6  # with fewer, even winning them all is not 95% sure
_LOPSIDED = 0.7  # the stronger side's share of the points, above which upsets can be rare
_RAREST = 0.025  # with fewer upsets expected, even one would fall outside a 95% interval


@dataclass(frozen=True)
class Rating:
    """An estimate and the ends of its 95% interval, in Elo points. It need not be midway."""

    elo: float
    low: float
    high: float


class Ratings:
    """Each player's `Rating`, by number, relative to the mean of those that have games.

    A player with no games is at `MEAN`, with the interval of the prior.
    """

    def __init__(self, players: int, rows: Mapping[int, int], fit: Fit) -> None:
        """`rows` gives the index in `fit` of each player that has games."""
        self._rows = rows
        self._fit = fit
        rated = _ratings(fit)
        margin = Z * PRIOR_SD * math.sqrt(1 - 1 / max(players, 1))
        unrated = Rating(MEAN, MEAN - margin, MEAN + margin)
        self._ratings = [rated[rows[i]] if i in rows else unrated for i in range(players)]

    def __getitem__(self, player: int) -> Rating:
        return self._ratings[player]

    def __iter__(self) -> Iterator[Rating]:
        return iter(self._ratings)

    def __len__(self) -> int:
        return len(self._ratings)

    def sureness(self, i: int, j: int) -> float:
        """How sure it is, from 0 to 1, that `i` is stronger than `j`. 0.5 if either has no games.

        It comes from their difference, which can be well known even when their intervals overlap.
        """
        if i == j or i not in self._rows or j not in self._rows:
            return 0.5
        one, two = self._rows[i], self._rows[j]
        strengths, covariance = self._fit.strengths, self._fit.covariance
        variance = covariance[one][one] + covariance[two][two] - 2 * covariance[one][two]
        return NormalDist().cdf((strengths[one] - strengths[two]) / math.sqrt(variance))


def rate(
    players: int,
    scores: Mapping[tuple[int, int], Score],
    overlaps: Mapping[tuple[int, int], float] | None = None,
) -> Ratings:
    """Rate players 0 to `players - 1` from each pair's score, given for the first of the pair.

    A pair weighs as much as its counted games. More than one such pair imports numpy. `overlaps`
    has the pairs whose games were also played against other opponents, and how many times over.
    """
    played = {pair: score for pair, score in scores.items() if score.counted and score.games}
    with_games = dict.fromkeys(chain.from_iterable(played))
    rows = {player: row for row, player in enumerate(with_games)}
    if not played:
        fit = Fit((), (), (), ())
    elif len(played) == 1:
        [score] = played.values()
        fit = fit_two(evidence(score.wins, score.draws, score.losses, score.counted))
    else:
        from plyground.stats.many import fit_many  # numpy is slow to import

        fit = fit_many(rows, played, overlaps or {})
    return Ratings(players, rows, fit)


def compare(one: str, two: str, score: Score) -> str:
    """Who of two is stronger, by how much, and how sure that is. `score` is for `one`."""
    if score.counted < _FEWEST_LINES and _mostly_repeats(score.games, score.counted):
        return f"These games repeat too much to tell which of {one} and {two} is stronger."
    ratings = rate(2, {(0, 1): score})
    leader = 1 if score.wins < score.losses else 0
    rating = ratings[leader]
    # The other player is as far below the mean as the leader is above it.
    lead, low, high = (2 * (elo - MEAN) for elo in (rating.elo, rating.low, rating.high))
    interval = f"95% interval {low:+.0f} to {high:+.0f}"
    if score.wins == score.losses:
        return f"Neither {one} nor {two} is stronger on these games: 0 Elo apart ({interval})."
    if leader == 1:
        one, two = two, one
    sure = ratings.sureness(leader, 1 - leader)
    if low > 0:
        verb = "is"
    elif sure > 0.8:
        verb = "is probably"
    else:
        verb = "may be"
    chance = percent_sure(sure)
    return f"{one} {verb} stronger than {two}, by about {lead:.0f} Elo ({interval}): {chance} sure."


def percent_sure(sureness: float) -> str:
    """A probability as a percentage, which never claims certainty."""
    return "over 99%" if sureness > 0.99 else f"{sureness:.0%}"


def variety(distinct: int, games: int, counted: int) -> str:
    """How many games differed, and how many they count as, with a warning when that is few."""
    words = f"{count(distinct, 'distinct game')} of {games:,}."
    if counted == games == distinct:
        return words
    if counted == games:
        return f"{words} All {games:,} count, because the repeats came by chance."
    words += f" As some repeat others, in whole or in part, they count as {counted:,}."
    if _mostly_repeats(games, counted):
        words += (
            " Warning: most were repeats, which add no evidence; "
            f"vary them with more {setting('opening_plies')}."
        )
    return words


def _mostly_repeats(games: int, counted: int) -> bool:
    return games > 0 and counted * 2 <= games


def _ratings(fit: Fit) -> dict[int, Rating]:
    """The normal interval of each strength, stretched outward across any lopsided split.

    A split parts the strongest few players from the rest.
    """
    players = len(fit.order)
    # Widening a split by 1 lifts those above it by the share of players that are below it, and
    # lowers those below it by the rest.
    lifts, drops = [], []
    for above, split in enumerate(fit.splits, 1):
        extra = _extra_width(split, PRIOR * above * (players - above) / players)
        lifts.append(extra * (players - above) / players)
        drops.append(extra * above / players)
    # For each place: the largest lift of the splits below it, and drop of those above it.
    ups = list(accumulate(reversed(lifts), max, initial=0.0))
    ups.reverse()
    downs = list(accumulate(drops, max, initial=0.0))

    ratings = {}
    for place, row in enumerate(fit.order):
        strength = fit.strengths[row]
        margin = Z * math.sqrt(fit.covariance[row][row])
        low = strength - math.hypot(margin, downs[place])
        high = strength + math.hypot(margin, ups[place])
        ratings[row] = Rating(MEAN + ELO * strength, MEAN + ELO * low, MEAN + ELO * high)
    return ratings


def _extra_width(split: Terms, prior: float) -> float:
    """How much wider a split may be than a normal interval allows: log odds, to add in squares.

    When the players below a split take almost no points from those above, the gap could be far
    wider, though not far narrower. Such upsets are a Poisson count, whose mean falls by a factor
    of e for each unit of gap. So the least mean that fits the count bounds the gap. With more
    than a few upsets that bound is inside the normal one, and this is 0.
    """
    # Information over expected upsets is the stronger side's share, in the games that matter.
    if split.expected < _RAREST or split.information < _LOPSIDED * split.expected:
        return 0.0
    upset = split.noise / split.information  # in points: about 1 for wins, and less with draws
    upsets = max(split.taken / upset, _RAREST)
    # The cube root of a Poisson count is close to normal.
    fewest = max(upsets * (1 - Z / (3 * math.sqrt(upsets))) ** 3, _RAREST)
    bound = math.log(split.expected / (fewest * upset))
    normal = Z * math.sqrt(split.noise + prior) / (split.information + prior)
    return math.sqrt(bound**2 - normal**2) if bound > normal else 0.0
