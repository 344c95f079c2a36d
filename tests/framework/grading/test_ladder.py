"""Which baselines a kit keeps, and what it asks against them, given games with known results."""

import pytest

from plyground import GameRecord, Registry
from plyground.grading.kit.ladder import candidates_in, climb
from plyground.grading.kit.terms import levels_of, move_time

EVEN = "WL"


def games_with(results, seconds=None):
    """`results` has a cycle of W, D and L for each uneven pair; or None, if it is too slow."""

    def play(player, opponent, indexes):
        cycle = results.get((player, opponent), EVEN)
        if cycle is None:
            raise TimeoutError
        return [game(player, opponent, index, cycle[index % len(cycle)]) for index in indexes]

    def game(player, opponent, index, result):
        side = index % 2
        return GameRecord(
            board="made-up",
            players=(player, opponent),
            first=side,
            second=1 - side,
            seed=index,
            moves=(f"opening {index // 2}", "a", "b"),
            opening_plies=1,
            movers=(0, 1, 0),
            times=(None, *[(seconds or {}).get(player, 0.0)] * 2),
            winner={"W": side, "D": None, "L": 1 - side}[result],
        )

    return play


def kept(ladder):
    return [each.player for each in ladder.kept]


def asked(ladder):
    return [(level.opponent, level.score, level.points) for level in levels_of(ladder)]


def test_the_candidates_are_the_levels_that_do_not_go_by_the_clock():
    expected = [f"computer:level={level}" for level in range(1, 7)]
    assert list(candidates_in(Registry.load())) == expected


def test_each_candidate_must_clearly_beat_the_last_one_kept():
    results = {
        ("a", "random"): "W",
        ("b", "a"): "WWWLL",
        ("c", "a"): "WWWWL",
        ("d", "c"): "L",
    }
    ladder = climb(["a", "b", "c", "d"], games_with(results))
    assert kept(ladder) == ["random", "a", "c"]
    assert [(each.player, each.score.games) for each in ladder.no_stronger] == [
        ("b", 60),
        ("d", 20),
    ]
    assert asked(ladder) == [
        ("random", 0, 10),
        ("random", 0.75, 30),
        ("a", 0.65, 30),
        ("c", 0.45, 30),
    ]


def test_a_lead_that_luck_could_give_is_played_out():
    lucky_start = "W" * 14 + "L" * 6 + "WL" * 20
    assert kept(climb(["a"], games_with({("a", "random"): lucky_start}))) == ["random"]


def test_a_lucky_starter_still_misses_the_level():
    results = {("random", "random"): "WWWWWWWLLL", ("a", "random"): "WWWL"}
    assert asked(climb(["a"], games_with(results)))[1] == ("random", 0.75, 45)


def test_where_the_first_mover_always_wins_no_more_than_half_is_asked():
    ladder = climb(["a", "b"], games_with({}))
    assert asked(ladder) == [("random", 0, 10), ("random", 0.5, 90)]


def test_a_lone_baseline_is_still_out_of_the_starters_reach_if_any_bot_did_better():
    slightly_better = climb(["a"], games_with({("a", "random"): "WWWLL"}))
    assert asked(slightly_better)[1] == ("random", 0.55, 90)
    unmeasured = climb(["a"], games_with({("a", "random"): None}))
    assert asked(unmeasured)[1] == ("random", 0.7, 90)


def test_when_time_runs_out_what_was_measured_stays():
    ladder = climb(["a", "b", "c"], games_with({("a", "random"): "W", ("b", "a"): None}))
    assert kept(ladder) == ["random", "a"]
    assert ladder.too_slow == ["b", "c"]


def test_a_baseline_that_would_slow_the_grading_is_left_out_unless_it_is_the_only_one():
    results = {("a", "random"): "W", ("b", "a"): "W"}
    ladder = climb(["a", "b"], games_with(results, seconds={"a": 2.0}))
    assert kept(ladder) == ["random", "a"]
    assert ladder.too_slow == ["b"]
    assert move_time(ladder) == 10


@pytest.mark.parametrize("baselines", range(7))
def test_the_points_are_whole_and_add_up_to_100(baselines):
    names = ["random", *"abcdef"[:baselines]]
    results = dict.fromkeys(zip(names[1:], names, strict=False), "W")
    points = [level.points for level in levels_of(climb(names[1:], games_with(results)))]
    assert len(points) == baselines + 2
    assert sum(points) == 100
    assert all(isinstance(each, int) for each in points)
