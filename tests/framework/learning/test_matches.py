"""Matches that a model plays, and when they are played."""

import pickle

import pytest

from plyground import Limit, Position
from plyground.learning import deadline, matches
from plyground.learning.deadline import Deadline
from plyground.learning.evaluation import EvaluationSchedule
from plyground.learning.matches import Match, Tally, has_time_for_another
from plyground.matches.openings import Openings
from tests.framework.models.support import new_model, plugin

WON, LOST, SPLIT, CUT_SHORT = (1.0, 1.0), (0.0, 0.0), (1.0, 0.0), (1.0, None)


class Clock:
    """Each look at it takes a `tick`."""

    now = tick = 0.0

    def monotonic(self):
        self.now += self.tick
        return self.now


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()
    monkeypatch.setattr(deadline, "time", clock)
    return clock


def play(seconds=1000, against_itself=False):
    registry = plugin()
    start = Position.load("pairs:size=5", registry=registry)
    model = new_model("pairs:size=5", registry).latest
    match = Match(
        model=model,
        model_limit=Limit(nodes=500),
        opponent=model if against_itself else None,
        opponent_limit=Limit(nodes=5000),
        openings=Openings(),
        seed=1,
    )
    return [match.play_pair(number, start, registry, Deadline(seconds)) for number in range(3)]


@pytest.mark.parametrize(
    ("pairs", "is_clear"),
    [
        ([], False),
        ([WON], False),
        ([WON] * 2 + [SPLIT] * 20, False),
        ([WON] * 3 + [SPLIT] * 20, True),
        ([WON] * 30 + [LOST] * 19, False),  # 49 coins have an error of 7, and 1.65 * 7 is 11.55
        ([WON] * 31 + [LOST] * 18, True),
        ([(0.5, 0.5)] * 50, False),
        ([WON] * 3 + [(None, None)] * 3, False),  # the slow games may all have been lost
        ([WON] * 9 + [CUT_SHORT], True),
    ],
)
def test_a_win_is_clear_only_beyond_luck(pairs, is_clear):
    assert Tally(pairs).is_clear_win is is_clear


@pytest.mark.parametrize(
    ("pairs", "has_half"),
    [([], False), ([WON, LOST], True), ([SPLIT, (0.5, 0.0)], False), ([(0.5, None)], False)],
)
def test_a_tie_is_half_the_points_and_a_game_cut_short_gives_none(pairs, has_half):
    assert Tally(pairs).has_half_the_points is has_half


def test_half_a_pair_is_no_part_of_a_score():
    tally = Tally([LOST, (1.0, 0.5), CUT_SHORT])
    assert (tally.games, tally.score, tally.count(None)) == (6, 1.5 / 4, 1)
    assert Tally([CUT_SHORT]).score is None


@pytest.mark.parametrize("against_itself", [False, True])
def test_the_model_has_each_side_in_turn(clock, against_itself):
    # On five cells the first player takes one with two free neighbours, and wins.
    assert play(against_itself=against_itself) == [(1.0, 0.0)] * 3


def test_a_game_that_never_ends_is_a_draw(clock, monkeypatch):
    monkeypatch.setattr(matches, "MAX_PLIES", 2)
    assert play() == [(0.5, 0.5)] * 3


def test_no_pair_is_begun_that_would_not_fit(clock):
    moment = Deadline(10)
    clock.now += 7
    assert has_time_for_another(3, moment) and not has_time_for_another(2, moment)
    clock.now += 7
    assert has_time_for_another(0, moment)


def test_games_are_cut_short_when_the_time_is_up(clock):
    clock.tick = 1
    assert play(seconds=2) == [(None, None)] * 3


def test_a_deadline_holds_on_a_machine_with_another_clock(clock):
    moment = Deadline(10)
    clock.now += 4
    sent = pickle.dumps(moment)
    clock.now += 1000
    assert pickle.loads(sent).left == 6


@pytest.mark.parametrize(("cost", "count"), [(4, 8), (10, 5), (40, 2)])
def test_evaluations_keep_to_their_share_but_for_the_last(cost, count):
    schedule = EvaluationSchedule(600)
    begun = []
    for percent in range(101):
        if schedule.begin(percent / 100):
            assert not schedule.begin(1)
            begun.append(percent)
            schedule.finish(cost)
    assert (len(begun), begun[0], begun[-1]) == (count, 0, 97)
    assert (count - 2) * cost < 0.06 * 600
