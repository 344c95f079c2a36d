import random

import pytest

from plyground.errors import NoResult
from plyground.storage.rows import Fixture
from plyground.storage.store import Store
from plyground.tournaments.formats.sequential import SequentialTest

from .support import Scoreboard

GAMES = 600


def evidence_of(game_of, numbers=range(GAMES)):
    """What the test makes of games that arrive in this order, each made from its number."""
    test = SequentialTest(entrants=[1, 2], games=GAMES)
    with Store(None, write=True) as store:
        scoreboard = Scoreboard(store)
        for number in numbers:
            scoreboard.add(Fixture(1, 2, number), **game_of(number))
            if test.is_decided(scoreboard.results):
                break
    return test.evidence


def test_results_are_taken_in_order_however_they_arrive():
    def mostly_won(number):
        side = number % 2
        is_upset = random.Random(number).random() < 0.35
        return {"moves": (str(number),), "winner": 1 - side if is_upset else side}

    in_order = evidence_of(mostly_won)
    shuffled = evidence_of(mostly_won, random.Random(1).sample(range(GAMES), GAMES))
    assert in_order.verdict == "stronger"
    assert in_order.score.games < GAMES
    assert shuffled.score == in_order.score
    assert shuffled.pairs == in_order.pairs


def test_games_that_differ_only_at_their_ends_give_no_verdict():
    found = evidence_of(
        lambda number: {"moves": ("a",) * 20 + (str(number),), "winner": number % 2}
    )
    assert found.verdict == "undecided"
    assert found.independent_pairs == 1


def test_one_odd_game_does_not_make_the_repeats_count():
    found = evidence_of(lambda number: {"moves": (str(number == 3),), "winner": number % 2})
    assert found.verdict == "undecided"
    assert found.only_repeats_left


def test_a_game_that_both_lost_is_no_draw():
    with pytest.raises(NoResult, match="neither new nor old"):
        evidence_of(lambda number: {"forfeit": "crash"})


def test_a_draw_on_time_is_a_draw_and_no_forfeit():
    reason = "timeout_against_insufficient_material"
    found = evidence_of(lambda number: {"moves": (str(number),), "reason": reason})
    assert found.score.draws == found.score.games > 0
    assert found.forfeits == [0, 0]


def test_a_forfeit_is_counted_against_the_bot_that_made_it():
    def old_crashes(number):
        return {"moves": (str(number),), "winner": number % 2, "forfeit": "crash"}

    found = evidence_of(old_crashes)
    assert found.forfeits == [0, found.score.games]
    assert found.faults[1].shown()[0].game.moves == ("0",)
