"""`plyground replay`."""

from plyground import play_match
from tests.support import library, run, run_json


def test_it_shows_a_review_with_the_turning_point():
    play_match("minimax:depth=9", "minimax:depth=9", opening="1 2", seed=1, no_save=False)
    text = run("replay", "--review").stdout
    assert (
        "2. 2??      W        |######  Blunder: 5 was better. The chances fell from 50% to 0%."
        in text
    )
    assert "(O): 1 blunder, 0 mistakes, 0 inaccuracies." in text
    assert "The game was lost at move 2" in text
    assert run_json("replay", "--review")["review"][1] == {
        "ply": 1,
        "side": 1,
        "move": "2",
        "number": "2.",
        "name": "2",
        "score": -1,
        "value": "loss",
        "plies": 6,
        "worth": "L6",
        "judged": True,
        "line": ["2", "4", "7", "5", "9", "6"],
        "better": "5",
        "better_line": ["5", "7", "4", "6", "9", "2"],
        "cost": 1,
        "verdict": "blunder",
        "mark": "??",
        "comment": "Blunder: 5 was better.",
    }


def test_chess_is_stepped_through_by_its_own_numbers():
    library("chess")
    play_match(
        "random", "random", board="chess", opening="e4 e5 Nf3", seed=1, max_plies=4, no_save=False
    )
    lines = [line for line in run("replay").stdout.splitlines() if " plays " in line]
    assert [line.split()[0] for line in lines] == ["1.", "1...", "2.", "2..."]


def test_an_export_says_when_it_is_json_lines():
    library("chess")
    play_match("random", "random", board="chess", seed=1, max_plies=4, no_save=False)
    assert "to x.bars as JSON Lines" in run("games", "--export", "x.bars").stderr
    assert "JSON" not in run("games", "--export", "x.PGN").stderr
