"""The list of finished games, and their links and downloads."""

import json
from dataclasses import replace
from urllib.parse import urlencode

import pytest

from plyground import Fault, Game, GameRecord, Registry
from plyground.storage import queries
from plyground.storage.queries import GameFilter
from plyground.storage.store import Store
from plyground_services.web.app.listing import readable_options
from tests.services.web.support import App, request
from tests.support import run, run_json


def resigned(board, moves, players=("Ada", "Bo")):
    game = Game(board, players=players, people=(0, 1))
    for move in moves.split():
        game.apply(move)
    game.resign(1)
    return game.record()


def test_filters():
    games = [
        ("hex:size=7", "Ada", "Bo", 0, None),
        ("hexagon", "Bo", "Ada", 0, None),
        ("hex", "Ada", "Ada", 1, None),
        ("cards:game=whist,jokers=2", "Cy", "Ada", None, None),
        ("cards:game=whistle", "Cy", "Ada", None, "crash"),
    ]
    with Store(None) as store:
        store.add(
            GameRecord(board=board, players=(one, two), seed=0, winner=winner, forfeit=forfeit)
            for board, one, two, winner, forfeit in games
        )

        def ids(before=None, **wanted):
            found = queries.latest_games(store, 4, before, GameFilter(**wanted))
            return [number for number, _ in found]

        assert ids() == [5, 4, 3, 2]
        assert ids(board="hex") == [3, 1]
        assert ids(board="cards:game=whist") == [4]
        assert ids(player="Bo") == [2, 1]
        assert ids(result="win") == [2, 1]
        assert ids(result="draw") == [4]
        assert ids(player="Ada", result="win") == [3, 1]
        assert ids(player="Ada", result="loss") == [5, 3, 2]
        assert ids(before=3, player="Ada", result="loss") == [2]


def test_a_search_for_games_reads_only_an_index():
    statements = []
    with Store(None) as store:
        with store.transaction() as db:
            db.set_trace_callback(statements.append)
        queries.latest_games(store, 30, 900, GameFilter("hex", "Ada", "loss"))
        plan = [row["detail"] for row in store.rows(f"EXPLAIN QUERY PLAN {statements[-1]}")]
    assert any("COVERING INDEX listed" in step for step in plan)


@pytest.mark.parametrize(
    ("board", "words"),
    [
        ("connect4:width=7,height=6", ""),
        ("hex:size=5,swap=true", "size 5; swap"),
        ("checkers:fen=B:W6%2C15:B1%2C4,play_on=true", "fen B:W6,15:B1,4; play on"),
        ("gone:wrap=false,odd", "no wrap; odd "),
    ],
)
def test_options_are_shown_as_people_read_them(board, words):
    assert readable_options(board, Registry.load([])) == words


@pytest.mark.slow
def test_dates_links_and_downloads_of_games_from_the_terminal(tmp_path, monkeypatch):
    monkeypatch.setenv("PLYGROUND_HOME", str(tmp_path))
    crashed = replace(
        resigned("connect4", "4 4", ("Ada", "/home/secret/bots/bo.py")),
        people=frozenset({0}),
        reason="forfeit",
        forfeit="crash",
        fault=Fault(message="raised secret", traceback="/home/secret/bots/bo.py"),
        infos=(None, {"note": "secret"}),
    )
    records = [
        resigned("chess", "e4 e5", ('../"Zoë"', "山田")),
        resigned("checkers:fen=B:W6%2C15%2C32:B1%2C4", "1x10x19"),
        crashed,
    ]
    with Store(tmp_path / "scores.db", write=True) as store:
        store.add(records)
        with store.transaction() as db:
            db.execute("UPDATE games SET finished_at = '2026-03-0' || id || 'T12:00:00+00:00'")

    with App(home=tmp_path) as app:

        def ids(**wanted):
            return [game["id"] for game in app(f"/past?{urlencode(wanted)}").json["games"]]

        assert app("/past").json["games"][0]["when"] == "2026-03-03T12:00:00+00:00"
        assert ids(since="2026-03-02T13:00:00+01:00", until="2026-03-03T12:00:00.000Z") == [2]
        assert app("/past?since=0001-01-01T00:00:00%2B05:00").status == 400
        assert app("/past?result=won").status == 400
        assert app("/past/choices").json["boards"][0] == ["checkers", "Checkers"]

        names = []
        tokens = [app(f"/games/{number}/share", {}).json["game"] for number in (1, 2, 3)]
        for token, record in zip(tokens, records, strict=True):
            file = request(app.url, f"/api/games/{token}/download").json
            assert "secret" not in json.dumps(file)
            names.append(file["name"].partition("-2026-03-0")[0] + file["name"][-4:])
            (tmp_path / file["name"]).write_text(file["text"], encoding="utf-8")
            read = run_json("replay", "--file", tmp_path / file["name"])
            assert (read["board"], read["moves"]) == (record.board, list(record.moves))
            assert read["winner"] == 0
        assert names == ["chess-Zoë-山田.pgn", "checkers-Ada-Bo.pdn", "connect4-Ada-bosonl"]
        assert "raised secret" in app("/games/3/download").json["text"]

        assert app("/games/1/share", {}).json["game"] == tokens[0]
        watched = request(app.url, f"/api/games/{tokens[0]}").json
        assert (watched["state"]["moves"], watched["sides"]) == (["e4", "e5"], [])
        assert ids() == [3, 2, 1]
        assert app("/unfinished").json == []
        for path in ("/past/choices", "/games/1/download"):
            assert request(app.url, f"/api{path}").status == 403
        assert request(app.url, "/api/games/1/share", {}).status == 403

        run("scores", "--reset", "--yes")
        with Store(tmp_path / "scores.db", write=True) as store:
            store.add(records[::-1])
        assert app("/games/1/share", {}).json["game"] not in tokens
        for token in tokens:
            assert request(app.url, f"/api/games/{token}").status == 404


@pytest.mark.slow
def test_a_search_misses_no_game_where_its_parts_meet(tmp_path):
    ids = [250_000, 150_001, 150_000, 50_001, 50_000, 1]
    with Store(tmp_path / "scores.db", write=True) as store:
        store.add([resigned("tictactoe", "5")] * len(ids))
        with store.transaction() as db:
            db.executemany(
                "UPDATE games SET id = ? WHERE id = ?", zip(ids, range(6, 0, -1), strict=True)
            )
    with App(home=tmp_path) as app:
        assert [game["id"] for game in app("/past?player=Bo").json["games"]] == ids
