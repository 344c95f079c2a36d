from pathlib import Path

import pytest

from tests.support import STRANGERS, run, run_json, strict_json


def values(done):
    return [(line["value"], line["plies"]) for line in map(strict_json, done.stdout.splitlines())]


def test_each_move_is_for_the_same_side_and_counts_itself():
    found = run_json("solve", "--from", "1 2 4", "--each-move")
    assert found["value"] == "loss"
    assert found["plies"] == 4
    assert found["moves"]["7"] == {"value": "loss", "plies": 4}
    assert found["moves"]["3"] == {"value": "loss", "plies": 2}
    twice = run_json("--plugin", STRANGERS, "solve", "--board", "bonus:stones=2", "--each-move")
    assert twice["moves"] == {"1": {"value": "loss", "plies": 2}, "2": {"value": "win", "plies": 1}}


def test_finished_and_unsolved_positions():
    assert run_json("solve", "--from", "14253") == {
        "value": "loss",
        "plies": 0,
        "from": list("14253"),
    }
    assert run_json("solve", "--board", "checkers", "--seconds", 0.1) == {
        "value": "unknown",
        "plies": None,
        "from": [],
    }


def test_values_are_laid_on_the_board():
    assert "W5 | W5 |  D" in run("solve", "--from", "12").stdout


@pytest.mark.parametrize(
    "content",
    [
        b"12\n124\n5\n",
        b"\xef\xbb\xbf# positions\r\n\r\n12 7\r\n  124\t-3  # lost\r\n5",
        b'"1 2";7\r"1,2,4",x\r;;\rb2;\r',
        "1,2\r\n1,2,4\r\n5\r\n".encode("utf-16"),
        b"# caf\xe9\n12\n124\n5\n\x1a",
    ],
)
def test_files_as_people_save_them(content):
    Path("positions").write_bytes(content)
    assert values(run("solve", "--file", "positions", "--json")) == [
        ("win", 5),
        ("loss", 4),
        ("draw", None),
    ]


def test_bad_lines_are_named_and_the_rest_solved():
    done = run(
        "solve", "--file", "-", "--json", input=f"12\n\n11\n12,4\n{'1' * 10**6}\n5\n", code=2
    )
    assert values(done) == [("win", 5), ("draw", None)]
    assert "line 3: move 2 ('1'): square 1 is taken" in done.stderr
    assert "line 4: the position could be '12' or" in done.stderr
    assert "line 5: a list of moves may have at most" in done.stderr
    assert "cannot read" in run("solve", "--file", "missing", code=2).stderr


def test_a_line_with_two_readings_is_refused():
    done = run("solve", "--file", "-", "--json", input="1 2\n5\n", code=2)
    assert [strict_json(line)["from"] for line in done.stdout.splitlines()] == [["5"]]
    assert done.stderr.startswith("Error: line 1:")
