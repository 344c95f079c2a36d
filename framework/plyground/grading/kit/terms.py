"""What a kit's rubric asks of students, from what its baselines were measured to do."""

import math
from itertools import pairwise

from plyground.grading.kit.ladder import GAMES, WEAKEST, Ladder
from plyground.grading.rubric import Level

TOTAL_POINTS = 100
GRACE = 5
"""This lets a bot of a fixed effort keep its grade on a machine that is slower than its own."""
_POINTS_FOR_PLAYING = 10
_EVEN = 0.5
_AGAINST_THE_BEST = 0.45  # a little under an even score, to allow for luck
_UNMEASURED_SHARE = 0.9  # what a careful player takes from a random one, in most games
_STEPS = 20  # scores are multiples of 5%
_MOVE_TIMES = (0.1, 0.2, 0.5, 1, 2, 5, 10)
_SLOWER_THAN_OURS = 5
_STUDENT_SECONDS = 60


def levels_of(ladder: Ladder) -> list[Level]:
    """Return a level for a bot that plays at all, and one for each baseline."""
    levels = [Level(WEAKEST, 0.0, _POINTS_FOR_PLAYING)]
    points, spare = divmod(TOTAL_POINTS - _POINTS_FOR_PLAYING, len(ladder.kept))
    for number, (baseline, score) in enumerate(zip(ladder.kept, _scores(ladder), strict=True)):
        levels.append(Level(baseline.player, score, points + 1 if number < spare else points))
    return levels


def _scores(ladder: Ladder) -> list[float]:
    """Ask for less against each baseline than the next one took, which shows it can be done.

    An even score is always within reach, even where the game is a draw or the first mover wins,
    since each opening is played from both sides.
    """
    starter = max(_EVEN, ladder.kept[0].score.share)
    if len(ladder.kept) == 1 and ladder.too_slow:
        return [_between(starter, _UNMEASURED_SHARE)]
    if len(ladder.kept) == 1:
        best = max([_EVEN, *(each.score.share for each in ladder.no_stronger)])
        return [_between(starter, best)]
    scores = []
    for weaker, stronger in pairwise(ladder.kept):
        least = starter if weaker.player == WEAKEST else _EVEN
        scores.append(_between(least, stronger.score.share))
    return [*scores, _AGAINST_THE_BEST]


def _between(low: float, high: float) -> float:
    """Return a round score near the middle, which is above `low` if there is room below `high`."""
    middle = math.floor(_STEPS * (low + high) / 2)
    above_low = math.floor(_STEPS * low) + 1
    return min(max(middle, above_low), math.floor(_STEPS * high)) / _STEPS


def student_moves(ladder: Ladder) -> float:
    """Return about how many moves a bot makes while it is graded."""
    return GAMES * sum(each.moves for each in ladder.kept)


def move_time(ladder: Ladder) -> float:
    """Share a minute among a student's moves, unless that is too little to beat the baselines."""
    best = ladder.kept[-1]
    to_compete = _SLOWER_THAN_OURS * best.seconds / max(best.moves, 1)
    wanted = max(to_compete, _STUDENT_SECONDS / max(student_moves(ladder), 1))
    return min(_MOVE_TIMES, key=lambda seconds: abs(seconds - wanted))
