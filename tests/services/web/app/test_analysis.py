"""The analysis board and a second try at a mistake, through the requests that their pages make."""

import json
import time

import pytest

from tests.services.web.support import App, request
from tests.support import wait_until, write

pytestmark = pytest.mark.slow

# It notes each `play` in a file, with the process that made it.
COUNTED = """
    import os
    from dataclasses import dataclass
    from pathlib import Path
    from plyground import Board, Outcome, hookimpl

    @dataclass(frozen=True)
    class Tally(Board):
        said: str = ""
        def to_move(self): return len(self.said) % 2
        def legal_moves(self): return [] if self.outcome() else ["a", "b", "c"]
        def outcome(self): return Outcome(None, "long") if len(self.said) == 3000 else None
        def view(self): return {"plies": len(self.said)}
        def evaluate(self): return 0.01 * (1 + self.said.count("a") % 7)
        def play(self, move):
            with Path(__file__).with_name("plays").open("a") as plays:
                print(os.getpid(), file=plays)
            return Tally(self.said + move)

    def mapped(map: str = "plain"):
        if map != "plain":
            Path(map).read_text()
        return Tally()

    @hookimpl
    def register_boards(register):
        register("tally", lambda: Tally())
        register("mapped", mapped)
"""
MATE = '[Event "Club"]\n[White "Zoë"]\n[Black "<b>Bo"]\n\n1. f3 e5 {hm} 2. g4 (2. e4) Qh4# 0-1\n'
PDN = '[Event "Match"]\n[Black "Ada"]\n[White "Bo"]\n\n1. 11-15 23-19 2. 8-11 *\n'


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def app(home):
    with App("--workers", "1", plugins=[write(home / "tally.py", COUNTED)], home=home) as started:
        yield started


def guest(app, route, **fields):
    return request(app.url, f"/api/analysis/{route}", fields)


def played(app, moves, board="tictactoe"):
    """The token for watching a game that two people have played at one screen."""
    seats = [{"kind": "you", "name": name} for name in ("Ada", "Bo")]
    links = app("/games", {"board": board, "seats": seats}).json
    path, seat = f"/api/games/{links['game']}", {"plyground-seat": links["seat"]}
    for move in moves:
        revision = request(app.url, path).json["state"]["revision"]
        request(app.url, f"{path}/move", {"move": move, "revision": revision}, headers=seat)
    return links["game"]


def plays(home):
    return (home / "plays").read_text().split() if (home / "plays").exists() else []


@pytest.mark.parametrize(
    ("board", "text", "title", "moves"),
    [
        ("connect4", "", "Connect Four", ""),
        ("connect4", "\ufeff# a trap\r\n4 4 # both\r\n5\r\n", "Connect Four", "4 4 5"),
        ("chess", "7k/8/8/8/8/8/R7/1R2K3 w - - 0 1 moves b1b7", "Chess", "Rb7"),
        ("checkers", "B:W6,15:B1,4", "Checkers", ""),
        ("tictactoe", MATE, "Chess", "f3 e5 g4 Qh4#"),
        ("chess", PDN, "Checkers", "11-15 23-19 8-11"),
        ("chess", '{"board": "tally", "players": ["A", "B"], "moves": ["b"]}', "tally", "b"),
    ],
)
def test_what_can_be_pasted(app, board, text, title, moves):
    game = app("/analysis/set-up", {"board": board, "text": text}).json
    assert (game["title"], game["moves"]) == (title, moves.split())
    assert app("/analysis/step", {"board": game["board"], "moves": game["played"]}).status == 200


def test_a_record_gives_its_players_and_says_if_more_games_follow(app):
    game = app("/analysis/set-up", {"board": "chess", "text": f"{MATE}\n{MATE}"}).json
    assert [side["player"] for side in game["sides"]] == ["Zoë", "<b>Bo"]
    assert game["hasOtherGames"]


@pytest.mark.parametrize(
    ("board", "text", "cause"),
    [
        ("hex", "e4 e5 h4", "move 3 ('h4')"),
        ("chess", MATE.replace("g4", "g5"), "move 3 ('g5')"),
        ("tictactoe", MATE.replace("g4", "g5"), "move 3 ('g5')"),
        ("hex", "7k/8/8/8/8/8/R7/1R2K3 w - - 0 1", "choose the one that it is for"),
        ("chess", '{from a club}\n[Variant "Atomic"]\n\n1. e4 e5 *', "Atomic"),
        ("chess", '{"board": "chess", "mov', "not JSON"),
        ("chess", '{"board": "mnk:width=999", "players": ["A", "B"], "moves": []}', "squares"),
        (
            "chess",
            '{"board": "mine.py", "players": ["A", "B"], "moves": []}',
            "may not name a file",
        ),
        ("chess", "e4 " * 40_000, "at most 100,000 characters"),
        ("tally", "a " * 2001, "at most 2,000 moves"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_refused_with_its_cause(app, board, text, cause):
    refused = app("/analysis/set-up", {"board": board, "text": text})
    assert refused.status == 400
    assert cause in refused.json["message"]


def test_pasted_text_is_never_a_path(app, home):
    file = str(write(home / "game.pgn", MATE))
    assert app("/analysis/set-up", {"board": "chess", "text": file}).status == 400
    record = json.dumps({"board": f"mapped:map={file}", "players": ["A", "B"], "moves": []})
    refused = app("/analysis/set-up", {"board": "mapped", "text": record})
    assert "option map may name a file" in refused.json["message"]
    assert app("/analysis/set-up", {"board": f"mapped:map={file}", "text": record}).status == 200


def test_a_guest_cannot_download_a_game_whose_board_names_a_file(app, home):
    seats = [{"kind": "you", "name": name} for name in ("Ada", "Bo")]
    links = app("/games", {"board": f"mapped:map={home / 'tally.py'}", "seats": seats}).json
    path = f"/api/games/{links['game']}"
    request(app.url, f"{path}/resign", {}, headers={"plyground-seat": links["seat"]})
    assert "may name a file" in request(app.url, f"{path}/download").json["message"]
    assert "tally.py" in app(f"/games/{links['game']}/download").json["text"]


def test_a_step_costs_the_same_at_any_ply(app, home):
    def cost(moves):
        app("/analysis/step", {"board": "tally", "moves": moves})
        before = len(plays(home))
        stepped = app("/analysis/step", {"board": "tally", "moves": moves, "move": "c"}).json
        assert stepped["frame"]["ply"] == len(moves) + 1
        return len(plays(home)) - before

    assert 1 <= cost(["b"] * 5) == cost(["b"] * 500) <= 2  # the picture may play it again


def test_the_best_lines_are_in_peoples_notation(app):
    position = {"board": "chess:fen=7k/8/8/8/8/8/R7/1R2K3 w - - 0 1", "moves": [], "is_long": True}
    lines = app("/analysis/lines", position).json
    assert len(lines) == 3
    assert {(each["line"][0]["name"], each["worth"]) for each in lines[:2]} == {
        ("Ra7", "W3"),
        ("Rb7", "W3"),
    }
    assert [move["number"] for move in lines[0]["line"]] == ["1.", "1...", "2."]
    assert lines[0]["line"][-1]["name"].endswith("8#")


def test_searches_that_are_left_hold_up_nobody(app, home):
    search = {"board": "tally", "moves": ["a"], "is_long": True}
    key = {"authorization": f"Bearer {app.key}"}
    app("/analysis/lines", search | {"is_long": False})
    before = len(plays(home))
    pages = [
        request(app.url, "/api/analysis/lines", search, headers=key, wait=False) for _ in range(30)
    ]
    wait_until(lambda: len(plays(home)) > before + 100)
    # These need 45 s of the only worker, and a bot waits for just one of them.
    seats = [{"kind": "bot", "name": "random"}, {"kind": "you", "name": "Ada"}]
    game = app("/games", {"board": "tictactoe", "seats": seats}).json["game"]
    wait_until(lambda: app(f"/games/{game}").json["state"]["moves"])
    pages[-1].sock.setblocking(False)
    with pytest.raises(BlockingIOError):
        pages[-1].sock.recv(1)
    for page in pages:
        page.close()
    app("/analysis/lines", {"board": "tictactoe", "moves": []})
    began = len(plays(home))
    time.sleep(0.3)
    assert len(plays(home)) == began


def test_a_guest_may_analyse_a_finished_game_and_nothing_else(app):
    finished, going_on = played(app, "14253"), played(app, "14")
    scores = app("/scores").json
    stepped = guest(app, "step", game=finished, moves=["1"], move="9").json
    assert (stepped["last"]["name"], stepped["side"]) == ("9", 0)
    assert guest(app, "lines", game=finished, moves=list("1425")).json[0]["worth"] == "W1"
    assert (
        guest(app, "step", game=finished, moves=list("14253")).json["result"].startswith("X wins")
    )
    for route in ("step", "lines"):
        assert "not over" in guest(app, route, game=going_on, moves=[]).json["message"]
        assert guest(app, route, game="1", moves=[]).status == 403
        assert guest(app, route, board="tictactoe", moves=[]).status == 403
        wrong = guest(app, route, game=finished, moves=["1", "1"])
        assert wrong.status == 400
        assert "misere" not in wrong.json["message"]
    assert guest(app, "set-up", board="tictactoe").status == 403
    assert guest(app, "attempt", game=going_on, ply=1, move="5").status == 400
    assert app("/scores").json == scores


def test_any_move_as_good_as_the_best_mends_a_mistake(app):
    # After the centre, every corner draws and every edge loses.
    game = played(app, "5219734")
    verdicts = {
        move: guest(app, "attempt", game=game, ply=1, move=move).json["verdict"]
        for move in ("1", "3", "7", "9", "4", "6", "8", "2", " 2")
    }
    assert list(verdicts.values()) == ["good"] * 4 + ["worse"] * 3 + ["played"] * 2
    assert guest(app, "attempt", game=game, ply=1, move="5").status == 400
    assert "no error" in guest(app, "attempt", game=game, ply=0, move="1").json["message"]
