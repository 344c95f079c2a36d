"""Reading games from any of our files, and loading them into a data frame."""

import json
from pathlib import Path

import pytest

from plyground import Choice, PlygroundError, play_match, read_games, read_results
from plyground.archives.reading import export
from plyground.storage.store import Store
from tests.framework.storage.test_format1 import SAMPLES, restored
from tests.support import library, write


def spender(turn):
    return Choice(turn.board.legal_moves()[0], {"tokens": 10})


def miser(turn):
    return turn.board.legal_moves()[0]


@pytest.fixture
def scores(home):
    """Two games, each won by whoever starts with its fourth move, and then a draw."""
    play_match(spender, miser, games=2, seed=1, no_save=False)
    play_match(miser, spender, max_plies=2, seed=1, no_save=False)
    return home / "scores.db"


def test_a_store_and_its_export_give_the_same_table(scores, registry):
    table = read_results(scores)
    assert table["id"] == [1, 2, 3]
    assert table["first_player"] == ["spender", "miser", "miser"]
    assert table["winning_player"] == ["spender", "miser", None]
    assert table["first_points"] == [1, 1, 0.5]
    assert table["second_points"] == [0, 0, 0.5]
    assert table["plies"] == [7, 7, 2]
    assert table["moves"][2] == "1 2"
    assert table["first_total_tokens"] == [40, 0, 0]
    assert table["second_total_tokens"] == [0, 30, 10]
    export(enumerate(read_games(scores), 1), Path("all.jsonl"), registry)
    assert read_results("all.jsonl") == table


def test_pandas_loads_them_in_one_line(scores, registry):
    pandas = library("pandas")
    export(enumerate(read_games(scores), 1), Path("all.jsonl"), registry)
    for frame in (
        pandas.DataFrame(read_results(scores)),
        pandas.read_json("all.jsonl", lines=True),
    ):
        assert frame.winning_player.value_counts().to_dict() == {"spender": 1, "miser": 1}
        assert frame.groupby("first_player").plies.sum().to_dict() == {"spender": 7, "miser": 9}
    for file in (scores, "all.jsonl"):
        reasons = pandas.DataFrame(read_games(file)).reason
        assert list(reasons) == ["made_a_line", "made_a_line", "move_limit"]


@pytest.mark.parametrize("sample", ["finished", "../format2/tournament"])
def test_an_earlier_releases_tournament_is_read_and_left_as_it_was(sample):
    file = Path("old.db")
    restored(sample, file)
    before = file.read_bytes()
    released = json.loads((SAMPLES / f"{sample}.json").read_text("utf-8"))
    winners = read_results(file)["winning_player"]
    assert len(winners) == released["games"]
    for row in released["standings"]:
        assert winners.count(row["label"]) == row["wins"]
    assert file.read_bytes() == before


def test_games_that_no_longer_count_are_left_out():
    restored("finished", Path("t.db"))
    everyone = list(read_games("t.db"))
    leaver = everyone[0].name(0)
    with Store(Path("t.db"), write=True) as store, store.transaction() as db:
        db.execute("UPDATE entrants SET withdrawn = 1 WHERE label = ?", (leaver,))
    others = [game for game in everyone if leaver not in game.players]
    assert list(read_games("t.db")) == others != []


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone.db", "no file"), ("notes.db", "not a Plyground store"), ("notes.txt", "no format")],
)
def test_any_other_file_gets_a_message(name, cause):
    write("notes.db", "mine")
    write("notes.txt", "mine")
    with pytest.raises(PlygroundError, match=cause):
        read_results(name)
