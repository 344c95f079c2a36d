"""Timed matches, and how their results are printed."""

import statistics
from collections import Counter
from pathlib import Path

from plyground import play_match
from tests.benchmarks.measure import report

ROOT = Path(__file__).parents[2]
STRANGERS = sorted((ROOT / "tests/samples/plugins").glob("*.py"))
"""Hex, Morris and Ultimate as plain plugins, which give a search no help but `evaluate`."""


def strength(board, ours, theirs, *, games, seconds, name=None, seed=1, **flags):
    """Print our share of the points, with its 95% interval, the forfeits and the moves' times.

    `flags` are `play_match`'s. Give `openings` or `opening_plies`: each opening is then played from
    both sides, and the interval is that of the mean of those pairs.
    """
    flags.setdefault("move_time", seconds)
    result = play_match(ours, theirs, board=board, games=games, seed=seed, **flags)
    report_strength(f"{board}: {name or f'{ours} against {theirs}'}", result.games, seconds)
    return result


def points_of(game):
    """What the match's first player earned."""
    if game.winner is None:
        return 0.5
    return float((game.first, game.second)[game.winner] == 0)


def report_strength(name, games, seconds):
    """The same for games that have been played, in pairs."""
    points, times, forfeits = [], ([], []), Counter()
    for game in games:
        players = game.first, game.second
        points.append(points_of(game))
        if game.forfeit and game.winner is not None:
            forfeits[players[1 - game.winner]] += 1
        for side, taken in zip(game.movers, game.times, strict=True):
            if taken is not None:
                times[players[side]].append(taken)
    pairs = [(one + two) / 2 for one, two in zip(points[::2], points[1::2], strict=True)]
    # With one won and one lost pair added to the spread, a clean sweep does not look certain.
    share, error = (
        statistics.mean(pairs),
        1.96 * statistics.stdev([*pairs, 0, 1]) / len(pairs) ** 0.5,
    )
    late = [sum(t > seconds + 0.02 for t in each) for each in times]
    detail = (
        f"({max(0, share - error):.0%} to {min(1, share + error):.0%}) "
        f"+{points.count(1)} ={points.count(0.5)} -{points.count(0)}; "
        f"forfeits {forfeits[0]} and {forfeits[1]}; "
        f"mean move {statistics.mean(times[0]):.3f} and {statistics.mean(times[1]):.3f} s, "
        f"slowest {max(times[0]):.3f} and {max(times[1]):.3f} s; "
        f"20 ms late {late[0]} and {late[1]} of {len(times[0]):,}"
    )
    report(name, 100 * share, "%", detail=detail)
