"""Labels, and the board that players are given when none is named."""

from pathlib import Path

import pytest

from plyground import Registry, SpecError, play_game, play_match
from plyground.core.spec import Spec
from plyground.seats.resolving import resolve
from tests.support import bot, write

CHOOSY = """
from plyground import hookimpl

def first():
    return lambda turn: turn.board.legal_moves()[0]

@hookimpl
def register_players(register):
    register("dropper", first, boards=["connect4"])
    register("either", first, boards=["othello", "connect4"])
    register("homely", first, boards=["gomoku", "tictactoe"])
"""


@pytest.mark.parametrize(
    ("text", "label", "spec"),
    [
        ("new=bot.py", "new", "bot.py"),
        ("Ada Lovelace = bot.py:c=0.7", "Ada Lovelace", "bot.py:c=0.7"),
        ("山田\u3000太郎=minimax:depth=2", "山田\u3000太郎", "minimax:depth=2"),
        ("v1.2=mine@127.0.0.1:50051", "v1.2", "mine@127.0.0.1:50051"),
        ("fish=uci:run=x --a=b", "fish", "uci:run=x --a=b"),
        (r"old=C:\bots\a.py", "old", r"C:\bots\a.py"),
        ("x" * 40 + "=random", "x" * 40, "random"),
    ],
)
def test_a_label_comes_before_any_spec(text, label, spec):
    assert Spec.parse_label(text) == (label, spec)


@pytest.mark.parametrize(
    "text",
    ["ada.py:c=0.7", "uci:run=x", "runs/c=1/bot.py", r"C:\c=1\a.py", r"runs\c=1.py", "a@b?c=d"],
)
def test_a_spec_with_an_equals_sign_has_no_label(text):
    assert Spec.parse_label(text) == ("", text)


@pytest.mark.parametrize("text", ["=random", "a=", " =random", "x" * 41 + "=a", "\x1b=a", "a\nb=c"])
def test_a_bad_label_is_refused(text):
    with pytest.raises(SpecError, match=r"LABEL=PLAYER|at most 40"):
        Spec.parse_label(text)


def test_a_file_that_exists_keeps_its_name(registry):
    for name in ("a=b.py", "b.py", "c=1/bot.py"):
        bot(name, "")
    found = [
        resolve(player, registry)
        for player in ("a=b.py", "a=b.py:c=2", "c=1", "c=1/bot.py", "a=./b.py", "x=a=b.py")
    ]
    assert [(source.given_label, Path(source.path).as_posix()) for source in found] == [
        ("", "a=b.py"),
        ("", "a=b.py"),
        ("", "c=1/bot.py"),
        ("", "c=1/bot.py"),
        ("a", "b.py"),
        ("x", "a=b.py"),
    ]
    with pytest.raises(SpecError, match=r"z=b\.py"):
        resolve(Path("z=b.py"), registry)


def test_a_label_names_a_player_and_changes_no_game():
    plain = play_match("random", "random", games=4, seed=1)
    labelled = play_match("new=random", "old=random", games=4, seed=1)
    assert labelled.players == labelled.games[0].players == ("new", "old")
    assert labelled.to_json()["games"] == plain.to_json()["games"]


@pytest.mark.parametrize("players", [("a=random", "a=sensible"), ("random=sensible", "random")])
@pytest.mark.parametrize("play", [play_match, play_game])
def test_two_sides_may_not_share_a_label(play, players):
    with pytest.raises(SpecError, match="both players are called"):
        play(*players, seed=1)


def test_with_no_board_players_get_one_that_both_play():
    options = {"registry": Registry.load([write("choosy.py", CHOOSY)]), "seed": 1, "max_plies": 1}
    for a, b, board in [
        ("random", "x=dropper", "connect4"),
        ("either", "dropper", "connect4"),
        ("either", "random", "othello"),
        ("homely", "random", "tictactoe"),
    ]:
        assert Spec.name_of(play_match(a, b, **options).board) == board
        assert Spec.name_of(play_game(a, b, **options).board) == board
    with pytest.raises(SpecError, match="share a board"):
        play_match("homely", "dropper", **options)
    with pytest.raises(SpecError, match="plays only connect4, not gomoku"):
        play_match("dropper", "random", board="gomoku", **options)
