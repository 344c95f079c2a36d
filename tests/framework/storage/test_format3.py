"""What the step to format 3 keeps, and what it writes out."""

import json
import shutil
import socket
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from plyground import Registry, SpecError, run_tournament
from plyground.core.settings import GameClock
from plyground.matches.recorder import resume_match
from plyground.storage.lessons import read_lessons
from plyground.storage.roster import read_roster, read_tournament, write_dependencies
from plyground.storage.store import Store
from tests.framework.storage.test_format1 import SAMPLES, changes_from, restored
from tests.support import run, run_json, sandbox, write

FORMAT2 = SAMPLES / "../format2"
CLASS = {"games": 2, "seed": 3, "out": "t.db", "sandbox": False}


def rewrite(path, *statements):
    with closing(sqlite3.connect(path)) as db, db:
        for statement in statements:
            db.execute(statement)


@pytest.mark.parametrize("name", ["unfinished", "../format2/tournament"])
def test_labels_and_keys_stay_and_every_setting_is_written_out(name):
    restored(name)
    with Store(Path("t.db")) as store:
        flags = read_tournament(store).flags
        roster = read_roster(store)
    assert [(each.label, each.key) for each in roster] == [
        ("ada", 0),
        ("bo", 1),
        ("cy", 2),
        ("sensible", 3),
    ]
    assert roster[3].dependencies == {
        "board:tictactoe": "revision 1",
        "player:sensible": "revision 1",
    }
    run_tournament(["random", "random"], games=2, seed=1, out="new.db")
    with Store(Path("new.db")) as store:
        fresh = read_tournament(store).flags
    assert flags | {key: fresh[key] for key in ("games", "seed", "opening-plies")} == fresh


@pytest.mark.parametrize("name", ["download", "../format2/download"])
def test_an_unzipped_download_in_the_data_folder_resumes_under_its_old_labels(name, home):
    home.mkdir()
    restored(name, home / "tournaments/d12c4681f3f2.db")
    shutil.copytree(SAMPLES / "download", "download")
    for _ in range(2):  # before it is migrated, and after
        table = run_json("tournament", "download", "sensible", "--games", 2, "--no-sandbox")
        assert changes_from(name, table, but="file") == []
        assert table["played"] == 0


@pytest.mark.slow
@pytest.mark.parametrize("name", ["download", "../format2/download"])
def test_a_student_who_resubmits_keeps_their_old_label(name):
    restored(name)
    shutil.copytree(SAMPLES / "download", "download")
    Path("download/poeann_12347_67893_agent.py").unlink()
    shutil.copy("class/ada.py", "download/poeann_12347_70000_better.py")
    table = run_tournament(["download", "sensible"], **CLASS | {"seed": None}, update=True)
    players = {row.label: row.player for row in table.rows}
    assert table.to_json()["played"] == 6
    assert len(players) == 4
    assert players["poeann_12347_67893_agent"].endswith("better.py")


@pytest.mark.slow
def test_an_update_plays_just_the_games_of_a_bundled_player_with_a_new_revision():
    restored("../format2/tournament")
    with Store(Path("t.db"), write=True) as store:
        write_dependencies(store, 4, {"player:sensible": "revision 0"})
    with pytest.raises(SpecError, match=r"sensible has changed \(the player sensible\)"):
        run_tournament(["class", "sensible"], **CLASS)
    assert run_tournament(["class", "sensible"], **CLASS, update=True).played == 6


def test_a_board_that_its_release_did_not_bundle_is_not_taken_for_ours():
    restored("finished")
    rewrite("t.db", "UPDATE settings SET json = replace(json, 'tictactoe:misere=false', 'othello')")
    with pytest.raises(SpecError, match="not Plyground's own: it came from a plugin"):
        run_tournament(["class", "sensible"], **CLASS | {"games": 6}, board="othello", update=True)


def test_a_data_file_that_no_release_saw_a_bot_write_is_an_edit_unless_it_is_kept():
    restored("../format2/tournament")
    write("class/bo/q.json", "{}")
    with pytest.raises(SpecError, match=r"(?s)bo has changed \(q.json\).*`keep` LABEL"):
        run_tournament(["class", "sensible"], **CLASS)
    assert run_tournament(["class", "sensible"], **CLASS, update=True, keep="bo").played == 0
    assert run_tournament(["class", "sensible"], **CLASS).played == 0


@pytest.mark.slow
def test_old_forfeits_that_were_nobodys_fault_stop_counting_on_a_resume():
    shutil.copy(FORMAT2 / "needy.py", ".")
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        port = silent.getsockname()[1]
        for name in ("kept.db", "t.db"):
            with closing(sqlite3.connect(name)) as db:
                db.executescript((FORMAT2 / "faults.sql").read_text().replace(":59197", f":{port}"))
        command = ("tournament", "needy.py", "sensible", f"random@127.0.0.1:{port}")
        command += ("--games", 2, "--move-time", 1)
        assert run_json("report", "t.db")["games"] == 6
        contest = (*command, "--out", "kept.db", "--forfeit-unreachable")
        assert run_json(*contest)["played"] == 0
        stopped = run(*command, "--out", "t.db", code=1).stderr
    assert "3 of 6 games are stored; run the same command again" in stopped
    assert run("games", "--file", "t.db").stdout.count("No longer counted") == 3

    write("site/abacus.py", "first = min")
    refusal = run(*contest, env={"PYTHONPATH": "site"}, code=2).stderr
    assert "needy has changed (the package abacus)" in refusal


def test_lessons_are_rewritten():
    restored("../format2/grades")
    with Store(Path("t.db")) as store:
        lessons = read_lessons(store)
    assert sorted(lessons) == [1, 2, 4, 6]
    assert lessons[1] == {"kind": "held", "ply": 4, "better": ["8"]}


@pytest.mark.slow
def test_an_old_class_is_graded_again_without_a_game():
    sandbox()
    rows = restored("../format2/grades", "grades/games.db")
    done = run("grade", "class", "--rubric", FORMAT2 / "rubric.toml", "--out", "grades", "--json")
    released = json.loads((FORMAT2 / "grades.json").read_text())
    assert [(row["label"], row["points"]) for row in json.loads(done.stdout)["students"]] == [
        (row["label"], row["points"]) for row in released["students"]
    ]
    with Store(Path("grades/games.db")) as store:
        assert len(list(store.rows("SELECT id FROM games"))) == len(rows)
    assert not list(Path("grades").glob("earlier-*"))


def test_a_saved_game_keeps_its_clock_and_the_web_apps_key_goes(home):
    restored("../format2/clock", home / "scores.db")
    with resume_match(None, Registry.load()) as match:
        assert match.settings.clock == GameClock(60, 0.5)
        assert match.settings.sandbox is None
        assert match.start.moves == ("5", "7")
    with Store(home / "scores.db") as store:
        assert store.setting("web_key") is None
