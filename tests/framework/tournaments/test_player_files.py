"""A registered player's stored games count only while its `files` are the same."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from plyground import PlygroundError, Registry, run_tournament
from plyground.tournaments.dependencies import fingerprint, of_board
from tests.framework.models.support import plugin, registered
from tests.plugins.players.support import BOARD, random_model
from tests.support import write

PLUGIN = """
    from pathlib import Path
    from plyground import hookimpl

    def reader(book: str):
        return lambda turn: turn.board.legal_moves()[0]

    @hookimpl
    def register_players(register):
        register("reader", reader, files=lambda board, registry, book: [Path(book)])
    """


@pytest.mark.slow
def test_a_plugins_player_changes_with_its_files():
    registry = Registry.load([write("mine.py", PLUGIN)])
    options = {"games": 2, "seed": 1, "out": "t.db", "workers": 1, "registry": registry}
    write("book.txt", "one")
    run_tournament(["reader=reader:book=book.txt", "random"], **options)
    run_tournament(["reader=reader:book=book.txt", "random"], **options)
    write("book.txt", "two")
    with pytest.raises(PlygroundError, match=r"reader has changed \(the data files of reader:book"):
        run_tournament(["reader=reader:book=book.txt", "random"], **options)


@pytest.mark.slow
def test_only_the_entrants_whose_models_changed_play_again():
    def play(**more):
        players = "learned:model=a.npz,simulations=2", "computer:seconds=0.01", "computer:level=1"
        run_tournament(players, board=BOARD, games=2, seed=1, out="t.db", workers=1, **more)

    def changed():
        with pytest.raises(PlygroundError) as stopped:
            play()
        return re.findall(r"(\S+) has changed", str(stopped.value))

    random_model("a.npz")
    play()
    random_model()
    assert changed() == ["computer:seconds=0.01"]
    play(update=True)
    random_model("a.npz", seed=1)
    assert changed() == ["learned:model=a.npz,simulations=2"]


def test_a_foreign_model_stores_nothing():
    random_model("a.npz")
    with pytest.raises(PlygroundError, match="is a model for hex"):
        run_tournament(["learned:model=a.npz", "random"], board="tictactoe", seed=1, out="t.db")
    assert not Path("t.db").exists()


@pytest.mark.parametrize(("board", "depends"), [(BOARD, True), ("connect4", False)])
def test_the_computer_depends_on_no_model_where_there_is_an_engine(board, depends):
    name = f'player-data:["computer", "{board}"]'
    before = fingerprint(name, Registry.load())
    random_model(board=board)
    assert (fingerprint(name, Registry.load()) != before) == depends


@pytest.mark.slow
def test_games_that_were_stored_with_no_word_of_a_model_were_played_without_one():
    def play():
        players = "computer:seconds=0.01", "random"
        run_tournament(players, board=BOARD, games=2, seed=1, out="t.db", workers=1)

    def forget_models():
        with closing(sqlite3.connect("t.db")) as db, db:
            assert db.execute("DELETE FROM dependencies WHERE name LIKE 'player-data:%'").rowcount

    play()
    forget_models()
    play()
    forget_models()
    random_model()
    with pytest.raises(PlygroundError, match=r"has changed \(the data files of computer"):
        play()


@pytest.mark.slow
def test_a_shipped_model_is_no_part_of_a_boards_rules():
    def play():
        options = {"games": 2, "seed": 1, "out": "t.db", "workers": 1, "registry": registry}
        return run_tournament(["random", "sensible"], board="pairs", **options).played

    write("game/data/table.txt", "one")
    write("game/data/m.npz", "one")
    registry = plugin(registered('models=["data/m.npz"]'))
    assert play() == 2
    write("game/data/m.npz", "two")
    write("game/data/m.npz-lock", "")
    assert play() == 0
    write("game/data/table.txt", "two")
    with pytest.raises(PlygroundError, match="the data files of pairs"):
        play()


def test_a_bundled_boards_encoding_is_no_part_of_its_rules():
    assert of_board("connect4", Registry.load()) == {"board:connect4"}
