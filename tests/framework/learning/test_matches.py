"""Matches against the untrained computer, and when they are played."""

import pickle

import pytest

from plyground import Limit, Position
from plyground.learning import deadline, matches
from plyground.learning.checkpoints import Checkpoints
from plyground.learning.deadline import Deadline
from plyground.learning.matches import PairedGames, Tally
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
    monkeypatch.setattr(matches, "time", clock)
    return clock


def play(spec, registry, seconds=1000, **more):
    games = PairedGames(
        numbers=range(3),
        openings=Openings(),
        seed=1,
        model_limit=Limit(nodes=500),
        opponent_limit=Limit(nodes=5000),
        deadline=Deadline(seconds),
        **more,
    )
    start = Position.load(spec, registry=registry)
    return games.play(new_model(spec, registry).latest, start, registry)


@pytest.mark.parametrize(
    ("pairs", "is_clear"),
    [
        ([], False),
        ([WON], False),
        ([WON] * 2 + [SPLIT] * 20, True),
        ([WON] * 27 + [LOST] * 22, False),  # a lead of 5, and 49 coins have an error of 7
        ([WON] * 29 + [LOST] * 20, True),
        ([(0.5, 0.5)] * 50, False),
        ([WON] * 3 + [(None, None)] * 3, False),  # the slow games may all have been lost
        ([WON] * 9 + [CUT_SHORT], True),
    ],
)
def test_a_win_is_clear_only_beyond_luck(pairs, is_clear):
    assert Tally(pairs).is_clear_win is is_clear


def test_half_a_pair_is_no_part_of_a_score():
    tally = Tally([LOST, (1.0, 0.5), CUT_SHORT])
    assert (tally.games, tally.score, tally.count(None)) == (6, 1.5 / 4, 1)
    assert Tally([CUT_SHORT]).score is None


def test_the_model_has_each_side_in_turn(clock):
    # On five cells the first player takes one with two free neighbours, and wins.
    assert play("pairs:size=5", plugin()) == [(1.0, 0.0)] * 3


def test_a_game_that_never_ends_is_a_draw(clock, monkeypatch):
    monkeypatch.setattr(matches, "MAX_PLIES", 2)
    assert play("pairs:size=5", plugin()) == [(0.5, 0.5)] * 3


def test_no_pair_is_begun_that_would_not_fit(clock):
    clock.tick = 0.01
    assert play("pairs:size=5", plugin(), seconds=0) == [(1.0, 0.0)]


def test_games_are_cut_short_after_the_overtime(clock):
    clock.tick = 1
    assert play("pairs:size=5", plugin(), seconds=0) == [(None, None)]


def test_a_deadline_holds_on_a_machine_with_another_clock(clock):
    moment = Deadline(10)
    clock.now += 4
    sent = pickle.dumps(moment)
    clock.now += 1000
    assert pickle.loads(sent).left == 6


@pytest.mark.parametrize(("pair_seconds", "checks"), [(0.1, 8), (10, 3), (30, 1)])
def test_checks_keep_to_their_share_of_the_work(pair_seconds, checks):
    checkpoints = Checkpoints(600, 2, Openings(), Deadline(600))
    costs = {}
    for percent in range(101):
        if games := checkpoints.due(percent / 100):
            assert not checkpoints.due(percent / 100)
            costs[percent] = max(pair_seconds, games.seconds - pair_seconds)
            checkpoints.finished(costs[percent])
    assert len(costs) == checks
    assert sum(costs.values()) <= 0.03 * 600 * 2
    assert (97 in costs) == (checks > 1)
