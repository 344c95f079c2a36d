"""A registered player's stored games count only while its `files` are the same."""

import re
from pathlib import Path

import pytest

from plyground import PlygroundError, Registry, run_tournament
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
