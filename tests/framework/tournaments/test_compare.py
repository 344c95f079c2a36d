import re

import pytest

from tests.support import bot, run, run_json, write


@pytest.mark.slow
def test_the_verdict_is_the_same_on_any_number_of_workers():
    one, two = (
        run_json("compare", "sensible", "random", "--seed", 1, "--workers", n) for n in (1, 3)
    )
    assert one == two
    assert one["verdict"] == "stronger"
    assert one["llr"] >= 2.94
    assert 0 < one["elo_low"] < one["elo"] < one["elo_high"]
    assert one["games"] < 200
    told = run("compare", "random", "sensible", "--seed", 1, code=1).stdout
    assert told.startswith("random is not 20 Elo stronger than sensible.")


def test_two_deterministic_bots_give_no_false_confidence():
    centre = bot("a.py", "return min(turn.board.legal_moves(), key='537192468'.index)")
    found = run_json("compare", centre, bot("b.py", ""), "--opening-plies", 0, "--seed", 1, code=1)
    assert found["verdict"] == "undecided"
    assert found["counted"] == 2
    assert found["games"] == 202


def test_a_bots_forfeits_are_explained_under_its_own_name():
    broken = bot("broken.py", "1 / 0")
    told = run("compare", "random", broken, "--seed", 1).stdout
    assert re.search(r"broken.py forfeited \d+ games", told)
    assert "ZeroDivisionError" in told


def test_a_limit_on_games_and_a_file_of_openings():
    book = write("book.txt", "5\n1 2\n")
    found = run_json(
        "compare", "random", "random", "--max-games", 7, "--openings", book, "--seed", 1, code=1
    )
    assert found["verdict"] == "undecided"
    assert found["games"] == 6
    assert found["opening_plies"] == 0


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


@pytest.mark.slow
def test_a_stored_comparison_goes_on_to_the_same_verdict():
    spender = "return plyground.Choice(random.choice(turn.board.legal_moves()), {'moves': 1})"
    old = bot("b.py", spender, "import plyground")
    contest = ("compare", "new=sensible", f"old={old}")
    whole = run_json(*contest, "--seed", 1, "--workers", 2)
    assert whole["players"] == ["new", "old"]
    assert whole["totals"]["old"]["moves"] >= whole["games"]

    stored = (*contest, "--out", "c.db")
    assert run_json(*stored, "--seed", 1, "--max-games", 6, code=1)["games"] == 6
    assert run_json(*stored, "--workers", 3) == whole
    assert run_json(*stored) == whole
    report = run_json("report", "c.db")
    assert (report["games"], report["totals"]) == (whole["games"], whole["totals"])

    swapped = run("compare", f"old={old}", "new=sensible", "--out", "c.db", code=2)
    assert "different comparison" in swapped.stderr
    bot("b.py", "")
    assert "old has changed (b.py)" in run(*stored, code=2).stderr
