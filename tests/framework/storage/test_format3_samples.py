"""Stores of format 3 open whole, and go on."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from plyground.storage import queries
from plyground.storage.store import Store
from plyground.tournaments.tally import standings_in
from tests.framework.storage.test_format1 import changes_from, listed
from tests.samples.printed import differences
from tests.services.web.app.support import Visitor
from tests.services.web.support import App
from tests.support import ROOT, run, run_json, write

SAMPLES = ROOT / "tests/samples/format3"
STORES = ("tournament", "swiss", "match", "compare", "grades", "scores")
FLAGS = ("--games", 2, "--seed", 3, "--no-sandbox", "--out", "t.db")


@pytest.fixture(autouse=True)
def bots():
    shutil.copytree(SAMPLES / "../format1/class", "class")


def restore(name, path="t.db"):
    Path(path).parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as db:
        db.executescript("PRAGMA synchronous = OFF;" + (SAMPLES / f"{name}.sql").read_text("utf-8"))


def select(query, path="t.db"):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(query).fetchall()


def stored_games(path="t.db"):
    return select("SELECT id, first, second, moves FROM games", path)


def printed(name):
    return json.loads((SAMPLES / f"{name}.json").read_text("utf-8"))


def schema_of(store):
    return dict(store.rows("SELECT name, sql FROM sqlite_master"))


@pytest.mark.parametrize("name", STORES)
def test_a_store_opens_with_every_game_and_the_schema_of_a_new_one(name):
    restore(name)
    with Store(Path("t.db")) as store, Store(None) as new:
        assert schema_of(store) == schema_of(new)
        games = list(queries.all_games(store, None))
    assert games
    assert [(n, *game.players, " ".join(game.moves)) for n, game in games] == stored_games()


def test_a_tournament_has_the_table_that_it_had():
    restore("tournament")
    with Store(Path("t.db")) as store:
        assert changes_from("../format3/tournament", standings_in(store).to_json()) == []


@pytest.mark.slow
def test_a_tournament_goes_on_and_remembers_what_a_bot_lacked():
    restore("tournament")
    shutil.copy(SAMPLES / "../format2/needy.py", ".")
    command = ("tournament", "class", "needy.py", "sensible")
    resumed = run_json(*command, *FLAGS)
    assert resumed["played"] == 0
    assert changes_from("../format3/tournament", resumed) == []
    # The one who was withdrawn lacks only its games against the bot that was played again.
    assert run_json(*command, "random", *FLAGS, "--update")["played"] == 2
    write("site/abacus.py", "first = min")
    refusal = run(*command, "random", *FLAGS, env={"PYTHONPATH": "site"}, code=2).stderr
    assert "needy has changed (the package abacus)" in refusal


@pytest.mark.slow
def test_a_swiss_resumes_to_the_table_of_an_unbroken_run():
    restore("swiss")
    before = stored_games()
    assert len(run_json("report", "t.db")["rounds"]) == 1
    resumed = run_json("tournament", "class", "sensible", "tactician", "--format", "swiss", *FLAGS)
    assert changes_from("../format3/swiss", resumed) == []
    assert resumed["played"] == 12 - len(before)
    assert listed("--file", "t.db")[: len(before)] == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "command", "games"),
    [
        ("match", "play class/ada.py class/bo/bot.py --from 5 --first b --games 6", 3),
        ("compare", "compare tactician class/bo/bot.py --elo1 200", 6),
    ],
)
def test_two_bots_go_on_with_the_stored_seed(name, command, games):
    restore(name)
    done = run(*command.split(), "--out", "t.db", "--json")
    assert f"Resuming: t.db has {games} games." in done.stderr
    assert list(differences(printed(name), json.loads(done.stdout))) == []


@pytest.mark.slow
def test_a_class_keeps_its_students_its_seed_and_its_files():
    restore("grades", "grades/games.db")
    restore("ledger", "grades/.plyground-ledger")
    shutil.copy(SAMPLES / "class_list.json", "grades/.plyground-class.json")
    shutil.copy(SAMPLES / "canvas.csv", "grades")
    shutil.copy(SAMPLES / "../format1/download/poeann_12347_67893_agent.py", ".")
    before = stored_games("grades/games.db")
    command = ("--rubric", SAMPLES / "../format2/rubric.toml", "--no-sandbox")

    again = run_json("grade", "poeann_12347_67893_agent.py", *command)
    assert list(differences(printed("grades"), again)) == []
    assert stored_games("grades/games.db") == before

    write("grades/overrides.csv", "label,points\ndoejane,7\n")
    shutil.copy("class/ada.py", "poeann_12347_70000_better.py")
    run("grade", "poeann_12347_70000_better.py", *command)
    assert len(stored_games("grades/games.db")) == len(before) + 2
    assert "doejane,12345,,7\n" in Path("grades/canvas.csv").read_text("utf-8-sig")


@pytest.mark.slow
def test_scores_open_and_a_terminals_game_goes_on(home):
    restore("scores", home / "scores.db")
    assert list(differences(printed("scores"), run_json("scores"))) == []
    [game] = run_json("play", "--resume", input="resign\n")["games"]
    assert game["moves"] == ["5", "7"]
    assert game["winner"] == 1
    assert run_json("scores")["games"] == 4


@pytest.mark.slow
def test_links_open_their_games_and_friends_go_on(home):
    restore("scores", home / "scores.db")
    links = select("SELECT kept_game, role, token FROM links", home / "scores.db")
    token = {(game, role): text for game, role, text in links}
    with App() as app:
        assert Visitor(app, token[6, "watch"])().status == 200

        first_game = Visitor(app, token[3, "watch"], token[3, "host"])
        ada = Visitor(app, **first_game().json["rematch"])
        assert ada.game == token[4, "watch"]
        assert ada.answer("draw").status == 200

        assert not app(f"/invitations/{token[3, 'spent']}").json["open"]
        joined = app(f"/invitations/{token[5, 'invite']}/join", {"name": "Cy"}).json
        assert Visitor(app, token[5, "watch"], token[5, "host"]).move("5").status == 200
        assert Visitor(app, **joined).move("1").status == 200
    *_, drawn = select("SELECT first, second, moves, winner FROM games", home / "scores.db")
    assert drawn == ("Bo", "Ada", "5 1", None)
