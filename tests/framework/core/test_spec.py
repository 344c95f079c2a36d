from typing import Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyground import IllegalMoveError, Position, Spec, SpecError
from plyground.registry.catalog import Entry
from plyground.registry.options import options_of


def test_parts():
    spec = Spec.parse("minimax:depth=4,note=a%2Cb%40c@a:1,[::1]:2")
    assert spec.name == "minimax"
    assert spec.address == "a:1,[::1]:2"
    assert spec.options == {"depth": "4", "note": "a,b@c"}
    assert Spec.parse("C:\\my bots\\a@b,c.py").path == "C:\\my bots\\a@b,c.py"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "neither"),
        ("Minimax", "did you mean 'minimax'"),
        ("a:b", "key=value"),
        ("a:b=1,b=2", "twice"),
        ("a@", "address"),
        ("a" * 5000, "at most"),
    ],
)
def test_bad_syntax(text, reason):
    with pytest.raises(SpecError, match=reason):
        Spec.parse(text)


@given(st.text() | st.text().map(lambda text: text + ".py"))
def test_any_value_survives_a_round_trip(value):
    assert Spec.parse(str(Spec(name="a", options={"b": value}))).options == {"b": value}


def factory(
    need: int,
    flag: bool = False,
    rate: float = 1,
    mode: Literal["fast", "slow"] = "fast",
    cap: "int | None" = 3,
    ignored: tuple = (),
):
    pass


ENTRY = Entry(name="x", origin="", target=factory, options=options_of(factory))


def test_typed_options_and_their_canonical_form():
    values = ENTRY.values({"need": "-2", "flag": "YES", "mode": "slow", "cap": "none"})
    assert values == {"need": -2, "flag": True, "rate": 1.0, "mode": "slow", "cap": None}
    assert ENTRY.canonical(values) == "x:need=-2,flag=true,rate=1.0,mode=slow,cap=none"


@pytest.mark.parametrize(
    ("given", "reason"),
    [
        ({}, "need=VALUE"),
        ({"need": "1.5"}, "whole number"),
        ({"need": "9" * 400}, "whole number"),
        ({"rate": "nan"}, "a number"),
        ({"flag": "maybe"}, "true or false"),
        ({"mode": "medium"}, "fast or slow"),
        ({"nede": "1"}, "did you mean 'need'"),
        ({"ignored": "1"}, "no option"),
    ],
)
def test_bad_options(given, reason):
    with pytest.raises(SpecError, match=reason):
        ENTRY.values(given)


@pytest.mark.parametrize("text", ["4455", "4 4 5 5", "4,4,5,5", " 44, 55 "])
def test_lists_of_moves(text):
    position = Position.load("connect4", text)
    assert position.spec == "connect4:width=7,height=6"
    assert position.moves == ("4", "4", "5", "5")


def test_moves_run_together_only_where_each_is_one_character(registry):
    assert Position.load("connect4:width=12", "11 12").moves == ("11", "12")
    assert Position.load("tictactoe", "b2 19").moves == ("5", "1", "9")
    assert Position.load("bonus", "22 pass 1", registry=registry).moves == ("2", "2", "pass", "1")


def test_a_bad_move_is_named_by_its_number():
    with pytest.raises(IllegalMoveError, match=r"move 6 \('9'\): the game is already over"):
        Position.load("tictactoe", "142539")


def test_a_bot_file_with_options():
    spec = Spec.parse("bots/Ada.PY:c=0.7,other=bo.py")
    assert spec.path == "bots/Ada.PY"
    assert spec.options == {"c": "0.7", "other": "bo.py"}


def test_a_program_takes_the_rest_as_its_command():
    text = "uci:depth=8,option.Hash=16,run=python3 a,b=c@%20.py"
    spec = Spec.parse_program(text)
    assert spec.options == {"depth": "8", "option.Hash": "16"}
    assert spec.command == "python3 a,b=c@%20.py"
    assert str(spec) == text


@pytest.mark.parametrize(
    ("text", "path", "options"),
    [
        ("a.pgn:plies=8", "a.pgn", {"plies": "8"}),
        ("C:\\x=y\\a.pgn:plies=8", "C:\\x=y\\a.pgn", {"plies": "8"}),
        ("12:30.txt", "12:30.txt", {}),
    ],
)
def test_a_file_of_data(text, path, options):
    assert Spec.parse_file(text) == Spec(path=path, options=options)


@pytest.mark.parametrize(
    ("text", "name"),
    [("mine:model=net.py", "mine"), ("a@host:1", "a"), ("ada.py:c=1", ""), ("./ada", "")],
)
def test_the_name_that_a_spec_starts_with(text, name):
    assert Spec.name_of(text) == name
