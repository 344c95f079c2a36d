import subprocess
import sys

import pytest

from plyground import Registry, SpecError, load_board
from tests.support import run, run_json, write

PLUGIN = """
    from plyground import GameInfo, Option, hookimpl, load_board

    def lines(game: str, k: int | None = None):
        "Games of lines."
        return load_board("tictactoe")

    def family():
        k = Option("k", int, default=4, words="3 or 4")
        return [
            GameInfo(spec="lines:game=small", title="Tic Tac Toe", rules="Make three."),
            GameInfo(spec="lines:game=big", title="Big", rules="Make k.", options={"k": k}),
        ]

    @hookimpl
    def register_boards(register):
        register("lines", lines, title="Lines", family=family)
        register("faulty", lines, title="Faulty", family=lambda: 1 / 0)
"""


@pytest.fixture
def registry():
    return Registry.load([write("lines.py", PLUGIN)])


@pytest.mark.parametrize(
    ("spec", "title", "rules"),
    [
        ("lines:k=3,game=big", "Big", "Make k."),
        ("lines:game=small", "Tic Tac Toe (Lines)", "Make three."),
        ("lines:game=unlisted", "Lines", "Games of lines."),
        ("lines:nonsense", "lines", ""),
        ("missing:game=big", "missing", ""),
        ("faulty:game=big", "Faulty", "Games of lines."),
    ],
)
def test_any_spec_is_described(registry, spec, title, rules):
    game = registry.boards.describe(spec)
    assert (game.title, game.rules) == (title, rules)


def test_a_board_with_no_family_is_its_own_game(registry):
    board = registry.boards["connect4"]
    (game,) = board.games()
    assert (game.spec, game.title, game.options) == ("connect4", board.title, board.options)


def test_a_family_that_fails_says_why_and_its_board_still_plays(registry):
    (game,) = registry.boards["faulty"].games()
    assert "ZeroDivisionError" in game.problem
    assert load_board("faulty:game=big", registry=registry).legal_moves()


def test_an_unknown_option_is_refused_with_the_games_own(registry):
    with pytest.raises(SpecError, match="lines:game=small has no option 'size'; it takes none"):
        load_board("lines:game=small,size=3", registry=registry)


@pytest.mark.slow
def test_the_command_lists_a_family_and_shows_one_game():
    plugins = "--plugin", write("lines.py", PLUGIN), "plugins"
    listed = run(*plugins, "lines").stdout
    assert "lines:game=big    Big" in listed
    assert "k=" not in listed
    assert "Make k.\nOptions:\n  k=4 (3 or 4)" in run(*plugins, "lines:game=big").stdout
    (board,) = run_json(*plugins, "lines")["boards"]
    assert board["games"][1]["options"]["k"]["default"] == 4


def test_listing_every_game_imports_no_library_of_games():
    code = """if True:
        import sys, plyground
        games = [game for board in plyground.Registry.load().boards for game in board.games()]
        sys.exit(len(games) < 31 or "pyspiel" in sys.modules)
    """
    subprocess.run([sys.executable, "-c", code], check=True)
