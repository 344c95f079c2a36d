"""A store is for its owner alone, and takes the place of nothing that is the user's."""

import os
import sqlite3
import stat
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from plyground import SpecError, StoreError, play_game
from plyground.storage.lock import sole_writer
from plyground.storage.queries import totals
from plyground.storage.scores import add_to_scores
from plyground.storage.store import Store
from tests.framework.storage.test_format1 import restored
from tests.support import bot, run, run_json, write


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


@pytest.fixture(params=[0o000, 0o022])
def any_umask(request):
    before = os.umask(request.param)
    yield
    os.umask(before)


def test_a_new_store_its_lock_its_journal_and_the_data_folder_are_private(any_umask, home):
    path = home / "tournaments/t.db"
    with sole_writer(path), Store(path, write=True) as store, store.transaction():
        store.set("name", 1)
        assert [mode(f"{path}{ending}") for ending in ("", "-lock", "-journal")] == [0o600] * 3
    assert mode(home) == 0o700
    assert mode(path.parent) == 0o700


def test_an_old_store_is_tightened_when_it_is_written(any_umask, home):
    restored("scores", home / "scores.db")
    with Store(home / "scores.db"):
        assert mode(home / "scores.db") == 0o644
    with Store(home / "scores.db", write=True):
        assert mode(home / "scores.db") == 0o600
        assert mode(home) == 0o700


def test_a_data_folder_with_other_uses_is_left_open(home):
    write(home / "thesis.txt", "mine")
    home.chmod(0o755)
    with Store(home / "scores.db", write=True):
        assert mode(home) == 0o755


@pytest.mark.parametrize("name", ["t.db", "t.db-lock", "t.db-journal", "t.db-wal"])
@pytest.mark.parametrize("content", ["x", "(;FF[4]GM[1];B[aa])\n" * 400])
def test_a_file_of_the_users_is_refused_and_never_called_damaged(name, content):
    Path(write(name, content)).chmod(0o644)
    path = Path("t.db")
    with pytest.raises(StoreError, match=name) as refusal, sole_writer(path):
        Store(path, write=True)
    assert not any(words in str(refusal.value) for words in ("damaged", "move it"))
    assert Path(name).read_text() == content
    assert mode(name) == 0o644
    assert {file.name for file in Path().glob("t.db*")} == {name, "t.db-lock"}


def test_every_writer_locks_the_same_file():
    path = Path("t.db")
    with sole_writer(path):
        waiting = os.open("t.db-lock", os.O_RDONLY)  # as a second writer has it, about to lock it
        with pytest.raises(SpecError, match="another command is writing"), sole_writer(path):
            pass
    with sole_writer(path):
        assert os.path.samestat(os.fstat(waiting), Path("t.db-lock").stat())
    os.close(waiting)


def test_another_programs_empty_database_is_refused():
    with closing(sqlite3.connect("t.db")) as db:
        db.execute("PRAGMA user_version = 2")
    with pytest.raises(StoreError, match="another program's"):
        Store(Path("t.db"), write=True)


def test_each_bot_file_has_one_row_in_the_scores(monkeypatch, tmp_path, home):
    bot("a/bot.py", "")
    bot("b/bot.py", "")
    game = play_game("random", "random", seed=1)
    for folder, name in (("a", "bot.py"), ("b", "bot.py"), ("b", "../a/bot.py"), (".", "a/")):
        monkeypatch.chdir(tmp_path / folder)
        with Store(home / "scores.db", write=True) as store:
            add_to_scores(store, [replace(game, players=(name, "random"))])
    with Store(home / "scores.db") as store:
        rows = totals(store)["scores"]
    assert {row["player"]: row["wins"] + row["draws"] + row["losses"] for row in rows} == {
        "bot.py": 3,
        str(Path("b/bot.py").resolve()): 1,
        "random": 4,
    }


@pytest.mark.slow
def test_so_it_is_in_a_game_with_a_person():
    for folder in "ab":
        bot(f"{folder}/bot.py", "")
        run("play", "human", "bot.py", "--seed", 1, input="resign\n", cwd=folder)
    assert sorted(row["wins"] for row in run_json("scores")["scores"]) == [0, 1, 1]
