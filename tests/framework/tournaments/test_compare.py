import random

import pytest

from plyground import GameRecord
from plyground.errors import NoResult
from plyground.matches.openings import Openings
from plyground.stats.sprt import Sprt
from plyground.tournaments.compare import Comparison, SequentialPairer
from tests.support import bot, run, run_json, write


def test_the_verdict_is_the_same_on_any_number_of_workers():
    one, two = (
        run_json("compare", "sensible", "random", "--seed", 1, "--workers", n) for n in (1, 3)
    )
    assert (one, one["verdict"], one["llr"] >= 2.94) == (two, "stronger", True)
    assert 0 < one["elo_low"] < one["elo"] < one["elo_high"]
    assert one["games"] < 200
    told = run("compare", "random", "sensible", "--seed", 1, code=1).stdout
    assert told.startswith("random is not 20 Elo stronger than sensible.")


def test_results_are_taken_in_order_however_they_arrive():
    def outcome(shuffled):
        comparison = Comparison(["new", "old"], Sprt(), 0, Openings())
        pairer = SequentialPairer(comparison, 2000)
        fixtures = pairer.next(2000)
        if shuffled:
            random.Random(1).shuffle(fixtures)
        for fixture in fixtures:
            index = fixture.round
            winner = index % 2 ^ (random.Random(index).random() < 0.35)
            pairer.heard(
                fixture, GameRecord(board="", players=(), seed=0, moves=(index,), winner=winner)
            )
        return comparison.to_json()

    assert outcome(True) == outcome(False)
    assert outcome(True)["verdict"] == "stronger"


def test_two_deterministic_bots_give_no_false_confidence():
    centre = bot("a.py", "return min(turn.board.legal_moves(), key='537192468'.index)")
    found = run_json("compare", centre, bot("b.py", ""), "--opening-plies", 0, code=1)
    assert (found["verdict"], found["counted"], found["games"]) == ("undecided", 2, 202)


def compared(game_of):
    """The comparison that these games lead to, each made from its round."""
    comparison = Comparison(["new", "old"], Sprt(), 0, Openings())
    pairer = SequentialPairer(comparison, 2000)
    for fixture in pairer.next(2000):
        fields = game_of(fixture.round)
        pairer.heard(fixture, GameRecord(board="", players=("new", "old"), seed=0, **fields))
    return comparison


def test_games_that_differ_only_at_their_ends_give_no_verdict():
    found = compared(lambda index: {"moves": ("a",) * 20 + (index,), "winner": index % 2})
    assert found.verdict == "undecided"
    assert found.to_json()["counted"] == 2


def test_one_odd_game_does_not_make_the_repeats_count():
    found = compared(lambda index: {"moves": (index == 3,), "winner": index % 2})
    assert found.verdict == "undecided"
    assert found.only_repeats_left


def test_a_game_that_both_lost_is_no_draw():
    with pytest.raises(NoResult, match="neither new nor old"):
        compared(lambda index: {"forfeit": "crash"})


def test_a_draw_on_time_is_a_draw_and_no_forfeit():
    reason = "timeout_against_insufficient_material"
    found = compared(lambda index: {"moves": (index,), "reason": reason}).to_json()
    assert found["draws"] == found["games"]
    assert found["forfeits"] == [0, 0]


def test_a_limit_on_games_and_a_file_of_openings():
    book = write("book.txt", "5\n1 2\n")
    found = run_json("compare", "random", "random", "--max-games", 7, "--openings", book, code=1)
    assert (found["verdict"], found["games"], found["opening_plies"]) == ("undecided", 6, 0)


@pytest.mark.parametrize(
    ("arguments", "clue"),
    [
        (["broken.py"], "broken.py could not play"),
        (["random", "--elo1", -5], "--elo1"),
        (["human"], "person"),
    ],
)
def test_bad_input(arguments, clue):
    write("broken.py", "def (")
    assert clue in run("compare", "random", *arguments, code=2).stderr


def test_a_plugins_command_keeps_its_name():
    source = "import plyground\n@plyground.hookimpl\ndef register_commands(register):\n"
    source += "    register('compare', lambda: print('mine'))"
    assert run("--plugin", write("p.py", source), "compare").stdout == "mine\n"
