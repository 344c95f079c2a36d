"""What a report gives away, and which files it replaces."""

import csv
import os
from pathlib import Path

import pytest

from plyground import run_tournament
from plyground.tournaments.report.public import public_labels
from plyground.tournaments.standings import Standing, Standings
from tests.support import bot, run, write

SECRETS = ("my-source", "my-output", "my-move", "Traceback", "12345", "67890", "--game-seed")


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    body = """
        print('my-' + 'output')
        if turn.side:
            return 'my-' + 'move'
        raise KeyError('my-source')
    """
    file = bot(folder / "doejane_12345_67890_my_bot-1.py", body)
    run_tournament([str(file), "random"], games=2, seed=1, workers=1, out=folder / "t.db")
    return folder / "t.db"


def test_a_report_is_fit_to_hand_out(store):
    run("report", store, "--html", "t.html", "--csv", "t.csv")
    told = Path("t.html").read_text("utf-8") + Path("t.csv").read_text("utf-8")
    assert [each for each in (*SECRETS, store.parent.name) if each in told] == []
    with Path("t.csv").open(encoding="utf-8-sig") as file:
        forfeits = {row["label"]: row["forfeits"] for row in csv.DictReader(file)}
    assert forfeits == {"random": "0", "doejane": "2"}


def test_a_report_with_faults_has_them_and_is_for_its_owner_alone(store):
    run("report", store, "--html", "t.html", "--csv", "t.csv", "--with-faults")
    assert [each for each in SECRETS if each not in Path("t.html").read_text("utf-8")] == []
    if os.name == "posix":
        assert {Path(name).stat().st_mode & 0o777 for name in ("t.html", "t.csv")} == {0o600}


def test_nothing_is_written_if_one_output_is_the_users_own(store):
    write("roster.csv", "mine")
    command = ("report", store, "--html", "t.html", "--csv", "roster.csv")
    assert "--force" in run(*command, code=2).stderr
    assert Path("roster.csv").read_text() == "mine"
    assert not Path("t.html").exists()
    run(*command, "--force")
    assert "doejane" in Path("roster.csv").read_text("utf-8")


def test_two_outputs_cannot_share_a_file(store):
    assert "both name" in run("report", store, "--html", "t", "--csv", "./t", code=2).stderr


def labels_of(*rows):
    table = Standings(board="", seed=0, games=0, scheduled=0, distinct=0, rows=rows)
    return [public_labels(table)[row.label] for row in rows]


@pytest.mark.parametrize(
    ("label", "student_id", "public"),
    [
        ("doejane_LATE_12345_67890_my_bot-1", "", "doejane"),
        ("शर्माराहुल_41005_900009_bot", "41005", "शर्माराहुल"),
        ("team_1_41001_900001_bot", "", "team"),
        ("Jane Doe_123_assignsubmission_file_", "", "Jane Doe"),
        ("jane@example.edu & Bo", "jane@example.edu,0073", "student & Bo"),
        ("uci:run=/home/prof/my engines/fish,depth=2", "", "uci:run=fish,depth=2"),
        (r"uci:run=C:\Users\prof\fish.exe", "", "uci:run=fish.exe"),
        ("mine@grpc://127.0.0.1:50051", "", "mine@grpc://127.0.0.1:50051"),
        ("bot_2024_01_15_final", "", "bot_2024_01_15_final"),
        ("ada #2", "2", "ada #2"),
    ],
)
def test_a_public_label_has_no_id_and_no_folder(label, student_id, public):
    assert labels_of(Standing(label=label, player="", student_id=student_id)) == [public]


def test_namesakes_stay_apart_without_their_ids():
    rows = [Standing(label=label, player="") for label in ("lee_2_6_b", "lee_1_5_a", "lee")]
    assert labels_of(*rows) == ["lee #3", "lee #2", "lee"]
