import re
import sys
from typing import get_type_hints

import msgspec
import pytest

from plyground import load_board
from plyground_plugins.games import views
from tests.support import library, run, run_json, write

BOT = """
    from collections.abc import Mapping
    from typing import TypedDict, assert_type, cast

    from plyground import Board, Move, Player, Turn
    from plyground_plugins.games.views import CheckersView, GridView, InARowView, OthelloView

    def choose_move(turn: Turn) -> Move:
        view = cast(InARowView, turn.board.view())
        assert_type(view["rows"], list[str])
        assert_type(cast(CheckersView, turn.board.view())["black"], list[int])
        assert_type(cast(OthelloView, turn.board.view())["black"], int)
        grid: GridView = view
        grid["k"]  # wrong
        view["row"]  # wrong
        view["k"].upper()  # wrong
        return str("".join(view["rows"]).index(".") + 1)

    player: Player = choose_move

    class HeapsView(TypedDict):
        heaps: list[int]

    class WithItsOwnType(Board):
        def view(self) -> HeapsView:
            return {"heaps": [3]}

    class WithADict(Board):
        def view(self) -> dict[str, object]:
            return {"heaps": [3]}

    class WithAMapping(Board):
        def view(self) -> Mapping[str, object]:
            return super().view()
"""


@pytest.mark.parametrize(
    ("spec", "kind", "needs"),
    [
        ("tictactoe", views.InARowView, None),
        ("connect4", views.InARowView, None),
        ("gomoku", views.InARowView, None),
        ("checkers", views.CheckersView, None),
        ("othello", views.OthelloView, None),
        ("chess", views.ChessView, "chess"),
        ("openspiel:game=breakthrough", views.OpenSpielView, "pyspiel"),
    ],
)
def test_a_view_is_a_plain_dict_with_just_what_its_type_says(spec, kind, needs):
    if needs:
        library(needs)
    board = load_board(spec)
    view = board.play(board.legal_moves()[0]).view()
    assert get_type_hints(type(board).view)["return"] is kind
    assert type(view) is dict
    assert msgspec.convert(view, kind) == view


@pytest.mark.parametrize(
    ("game", "squares"),
    [
        ("go", 361),
        ("hex,num_rows=3,num_cols=5", 15),
        ("gomoku,size=5,dims=3", 125),
        ("dots_and_boxes,num_rows=4", 8),
        ("twixt", 64),
        ("chess", 64),
        ("nim", 0),
    ],
)
def test_an_openspiel_view_has_the_size_of_its_grid(game, squares):
    library("pyspiel")
    assert load_board(f"openspiel:game={game}").view()["squares"] == squares


def test_a_typed_view_costs_a_bot_no_proof():
    bot = """
        from typing import cast
        from plyground import analyse
        from plyground_plugins.games.views import GridView

        def choose_move(turn):
            width = cast(GridView, turn.board.view())["width"]
            return min(analyse(turn.board, depth=2 * width).lines)
    """
    audit = run_json("audit", write("bot.py", bot), "--board", "mnk:width=3,height=2,k=3")
    assert audit["verdict"] == "unbeatable"


@pytest.mark.slow
def test_mypy_finds_a_bots_mistakes_and_accepts_any_plugins_view():
    file = write("bot.py", BOT)
    found = run("-m", "mypy", "--strict", file, command=[sys.executable], code=1).stdout
    wrong = [str(number) for number, line in enumerate(BOT.split("\n"), 1) if "# wrong" in line]
    assert re.findall(r"^bot.py:(\d+): error", found, re.M) == wrong, found
