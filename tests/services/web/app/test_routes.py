"""The web app's server, through the requests that its pages make."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from plyground.storage.store import Store
from tests.services.backend.support import BOT
from tests.services.web.app.support import FRIEND, YOU, Visitor, a_bot, following, friends, start
from tests.services.web.support import App, request
from tests.support import bot, library, run, run_json, sandbox, survivors, wait_until, write
from tests.support import start as start_command

# A game with no `evaluate`, and too long to search to its end.
LONG = """
    from dataclasses import dataclass
    from plyground import Board, Outcome, hookimpl

    @dataclass(frozen=True)
    class Word(Board):
        letters: str = ""
        def to_move(self): return len(self.letters) % 2
        def legal_moves(self): return [] if self.outcome() else list("abcdef")
        def play(self, move): return Word(self.letters + move)
        def outcome(self): return Outcome(None, "spelt") if len(self.letters) == 200 else None
        def view(self): return {"letters": self.letters}

    @hookimpl
    def register_boards(register):
        register("word", lambda: Word(), title="A Long Word")
"""


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="module")
def app(shared_home):
    with App(home=shared_home, plugins=[write(shared_home / "word.py", LONG)]) as started:
        yield started


@pytest.fixture
def same_store(shared_home, monkeypatch):
    """The test's own commands use the app's store."""
    monkeypatch.setenv("PLYGROUND_HOME", str(shared_home))


def unfinished_game_of(app, name):
    [game] = [each for each in app("/unfinished").json if name in each["players"]]
    return game


def test_a_move_that_is_sent_many_times_at_once_is_played_once(app):
    game = start(app, YOU, YOU, board="connect4")
    with ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(lambda _: game("/move", move="4", revision=1), range(8)))
    assert sorted(answer.status for answer in answers) == [200] + [409] * 7
    assert game.state()["moves"] == ["4"]


def test_nobody_moves_for_another_seat(app):
    host, other = start(app, YOU, FRIEND), start(app, YOU, YOU)
    invite = host().json["invite"]
    watcher = Visitor(app, host.game)
    assert watcher().json["invite"] is None
    assert watcher().json["sides"] == []
    for token in (None, invite, host.game, other.seat):
        assert Visitor(app, host.game, token).move("5").status == 403
    friend = Visitor(app, **app(f"/invitations/{invite}/join", {"name": "Bo"}).json)
    assert app(f"/invitations/{invite}/join", {"name": "Cy"}).status == 409
    assert [each.move("5").status for each in (friend, host, host)] == [403, 200, 403]
    for action in ("/undo", "/hint", "/review"):
        assert friend(action, revision=host.state()["revision"]).status in (400, 403)
    [listed] = [each for each in app("/unfinished").json if each["players"] == ["Ada", "Bo"]]
    assert app(f"/unfinished/{listed['id']}/resume", {}).json["seat"] is None
    assert watcher("/resign").status == 403
    assert host("/resign").json["result"] == "Bo wins: Ada resigns."


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ({"seats": [YOU]}, "length 2"),
        ({"seats": [YOU, 5]}, "Expected `object`"),
        ({"seats": [YOU, {"kind": "ghost", "name": "Bo"}]}, "ghost"),
        ({"seats": [YOU, {"kind": "you"}]}, "missing required field `name`"),
        ({"seats": [FRIEND, FRIEND]}, "against you"),
        ({"seats": [YOU, a_bot("human")]}, "no player"),
        ({"seats": [YOU, a_bot("program:run=true")]}, "no player"),
        ({"seats": [YOU, a_bot("bot.py")]}, "may not name a file"),
        ({"seats": [YOU, a_bot("minimax:level=11")]}, "from 1 to 10"),
        ({"seats": [YOU, a_bot("tactician")], "board": "gomoku"}, "plays only tictactoe"),
        ({"seats": [YOU, YOU | {"name": "\x1b[2J"}]}, "printable"),
        ({"board": "mnk:width=900,height=900"}, "at most 676 squares"),
        ({"seats": [YOU, YOU | {"name": "\u200d\u3000"}]}, "printable"),
        ({"seats": [YOU, YOU | {"name": "Bo\u202e"}]}, "printable"),
        ({"clock": "soon"}, "60+0.5"),
        ({"board": 5}, "Expected `str`"),
        ({"moves": ["1", "1"]}, "taken"),
        ({"moves": list("14253")}, "already over"),
    ],
)
def test_a_bad_game_is_refused_with_the_reason(app, body, told):
    answer = app("/games", {"board": "tictactoe", "seats": [YOU, YOU]} | body)
    assert answer.status in (400, 404)
    assert told in answer.json["message"]


def test_other_sites_and_names_are_refused(app):
    assert "script-src 'self'" in request(app.url, "/").getheader("content-security-policy")
    for headers in (
        {"host": "rebound.example"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"},
    ):
        assert request(app.url, "/api/unfinished", headers=headers).status == 403
    as_a_form = {"content-type": "text/plain"}
    assert request(app.url, "/api/games", {"board": "tictactoe"}, headers=as_a_form).status == 400
    client, game = library("websockets.sync.client"), start(app, YOU, YOU)
    address = f"ws://{urlsplit(app.url).netloc}/api/games/{game.game}/live"
    with pytest.raises(Exception, match="403"):
        client.connect(address, origin="https://stranger.example", proxy=None)
    with client.connect(address, origin=app.url, proxy=None) as live:
        game.move("5")
        assert ["5"] in (json.loads(live.recv(60))["moves"] for _ in range(5))


@pytest.mark.parametrize("shown", [None, "Bearer ", "Bearer wrong", "Bearer \xe9"])
def test_without_the_key_a_visitor_on_loopback_reaches_only_their_links(app, shown):
    game, headers = start(app, YOU, YOU), {"authorization": shown} if shown else {}
    game("/resign")
    for path in (
        "/key",
        "/offers",
        "/offers/games?board=tictactoe",
        "/offers/preview?board=tictactoe",
        "/scores",
        "/past",
        "/unfinished",
        "/games/1",
        "/games/1/frame",
    ):
        answer = request(app.url, f"/api{path}", headers=headers)
        assert answer.status == 403
        assert "printed in your terminal" in answer.json["message"]
    for path in ("/games", "/unfinished/1/resume", "/unfinished/1/delete", "/games/1/review"):
        assert request(app.url, f"/api{path}", {}, headers=headers).status == 403
    guest = request(app.url, f"/api/games/{game.game}", headers=headers)
    assert guest.json["state"]["finished"]
    assert not guest.json["owner"]
    assert app("/games/1").json["state"]["finished"]


def test_a_game_that_nobody_has_joined_is_withdrawn_and_never_won(app):
    finished = app("/past").json
    host = start(app, YOU, FRIEND, moves=list("1425"))
    invite = host().json["invite"]
    assert "let your friend join first" in host.move("3").json["message"]
    assert host("/resign").json == {"withdrawn": True}
    assert host().status == app(f"/invitations/{invite}/join", {"name": "Bo"}).status == 404
    assert app("/past").json == finished


@pytest.mark.slow
def test_guests_come_by_the_name_that_is_allowed():
    with App("--allow-host", "https://games.example/") as app:
        game = start(app, YOU, YOU)
        guest = request(app.url, f"/api/games/{game.game}", headers={"host": "games.example"})
        assert guest.json["address"] == "https://games.example"


@pytest.mark.slow
def test_a_key_is_kept_for_as_long_as_nobody_else_could_read_it(home):
    with Store(home / "scores.db", write=True) as store, store.transaction():
        store.set("web_key", "k" * 24)  # where release 1.1 kept it
    with App() as first:
        old = {"authorization": f"Bearer {'k' * 24}"}
        assert request(first.url, "/api/scores", headers=old).status == 403
    assert (home / "web.key").stat().st_mode & 0o777 == 0o600
    with App() as second:
        assert second.key == first.key
    (home / "web.key").chmod(0o644)
    with App() as third:
        assert third.key != first.key
        assert third("/scores").status == 200
    assert (home / "web.key").stat().st_mode & 0o777 == 0o600


def told_to(visitor, *protocols):
    """All that a page is sent about a game: by a request, and on its socket."""
    with following(visitor, *protocols) as live:
        return visitor().data.decode(), live.recv(60)


@pytest.mark.slow
def test_a_watcher_is_told_no_path_and_none_of_a_bots_words(tmp_path):
    crash = bot(tmp_path / "secret/crash.py", "raise OSError('secret words')")
    absent = bot(tmp_path / "secret/absent.py", "pass")
    run("play", absent, "human", "--seed", 1, input="5\nquit\n")
    with App("--player", f"absent={absent}") as app:
        stopped = Visitor(app, **app("/unfinished/1/resume", {}).json)
    with App("--player", f"crash={crash}") as app:
        stopped.app = app
        lost = start(app, a_bot("crash"), YOU)
        wait_until(lambda: lost.state()["finished"])
        assert "--resume 1" in app("/unfinished/1/resume", {}).json["message"]
        assert "--resume 1" in stopped.state()["trouble"]
        assert stopped.move("9").status == 400
        for game in (lost, stopped):
            watcher = Visitor(app, game.game)
            assert not any("secret" in text for text in told_to(watcher, "key.wrong"))
            assert all("secret" in text for text in told_to(game, f"seat.{game.seat}"))
            assert "secret" in told_to(watcher, f"key.{app.key}")[1]
        assert watcher.state()["sides"][0]["player"] == "absent"


# The computer's search calls `evaluate` in a worker, which then dies as the kernel would end it.
DEADLY = """
    import os, pathlib, signal
    from dataclasses import dataclass
    from plyground import Board, Outcome, hookimpl

    @dataclass(frozen=True)
    class Count(Board):
        at: int = 0
        def to_move(self): return self.at % 2
        def legal_moves(self): return [] if self.outcome() else ["a", "b"]
        def play(self, move): return Count(self.at + 1)
        def outcome(self): return Outcome(None, "counted") if self.at == 50 else None
        def view(self): return {"at": self.at}
        def evaluate(self):
            for death in pathlib.Path().glob("death*"):
                death.unlink()
                os.kill(os.getpid(), signal.SIGKILL)
            return 0.0

    @hookimpl
    def register_boards(register):
        register("count", lambda: Count())
"""


@pytest.mark.slow
def test_a_killed_worker_is_never_the_persons_win():
    with App(plugins=[write("deadly.py", DEADLY)]) as app:
        game = start(app, YOU, a_bot("minimax:depth=2"), board="count")
        Path("death").touch()
        game.move("a")
        wait_until(lambda: len(game.state()["moves"]) == 2)
        assert not Path("death").exists()

        deaths = [Path(write(f"death{number}", "")) for number in range(100)]
        with following(game, f"key.{app.key}") as live:
            game.move("a")
            state = json.loads(live.recv(120))
            while not state["trouble"]:
                state = json.loads(live.recv(120))
        assert "worker" in state["trouble"]
        assert not state["finished"]
        assert app("/past").json["games"] == []

        for death in deaths:
            death.unlink(missing_ok=True)
        wait_until(lambda: len(game.state()["moves"]) == 4)


@pytest.mark.slow
def test_a_bot_that_is_late_against_a_bare_king_draws():
    library("chess")
    late = bot("late.py", "raise plyground.Forfeit('timeout', 'was late')", "import plyground")
    with App("--player", f"late={late}") as app:
        game = start(app, a_bot("late"), YOU, board="chess:fen=k7/8/8/8/8/8/8/KR6 w")
        result = wait_until(lambda: game.state()["result"])
    assert result == "It is a draw (timeout against insufficient material)."


@pytest.mark.slow
def test_a_bot_has_one_id_for_its_game_and_hears_the_end():
    notes_id = BOT.replace(
        "    return move(turn)", '    note("move", game=turn.game_id)\n    return move(turn)'
    )

    def diary():
        return [json.loads(line) for line in Path("diary").read_text().splitlines()]

    with App("--player", f"ada={write('ada.py', notes_id)}") as app:
        game = start(app, YOU, a_bot("ada"))
        for count, move in enumerate("789"):
            wait_until(lambda count=count: len(game.state()["moves"]) == 2 * count)
            assert game.move(move).status == 200
        *moves, end = wait_until(lambda: len(diary()) == 3 and diary())
    assert end["game"]
    assert [move["game"] for move in moves] == [end["game"]] * 2
    assert (end["side"], end["result"][0], end["moves"]) == (1, 0, list("71829"))


@pytest.mark.slow
def test_a_sandboxed_bot_cannot_read_the_key(home):
    sandbox()
    thief = bot("thief.py", f"open({str(home / 'web.key')!r})")
    with App("--sandbox", "--player", f"thief={thief}") as app:
        game = start(app, a_bot("thief"), YOU)
        assert "FileNotFoundError" in wait_until(lambda: game.state()["fault"])


@pytest.mark.slow
def test_games_outlive_the_server_and_are_shared_with_the_terminal():
    slow = bot("slow.py", "while not os.path.exists('go'): time.sleep(0.01)")
    crash = bot("crash.py", "1 / 0")
    published = ("--player", f"slow={slow}", "--player", f"crash={crash}")
    run("play", "human", "minimax", "--name", "Cy", "--seed", 1, input="5\nquit\n")
    with App(*published) as app:
        game = start(app, YOU, a_bot("slow"))
        assert game.move("5").status == 200
    wait_until(lambda: not survivors())
    write("go", "")
    with App(*published) as game.app:
        app = game.app
        wait_until(lambda: game.state()["moves"] == ["5", "1"])
        lost = start(app, a_bot("crash"), YOU)
        assert "ZeroDivisionError" in wait_until(lambda: lost.state()["fault"])

        from_terminal = Visitor(app, **app("/unfinished/1/resume", {}).json)
        assert len(from_terminal.state()["moves"]) == 2
        assert from_terminal("/undo", revision=from_terminal.state()["revision"]).status == 200

        revision = game.state()["revision"]
        assert "Ada (X) wins" in run("play", "--resume", 2, input="3\n7\n").stdout
        assert game("/move", move="9", revision=revision).status == 409
        assert game.state()["result"] == "Ada wins (made a line)."
        assert [each["players"] for each in app("/past").json["games"]] == [
            ["Ada", "slow"],
            ["crash", "Ada"],
        ]
    assert run_json("games", "--unfinished")["moves"] == []


def test_titles_and_levels_come_from_the_registry(app):
    offers = app("/offers").json
    titles = {board["name"]: board["title"] for board in offers["boards"]}
    assert titles["connect4"] == "Connect Four"
    assert titles["word"] == "A Long Word"
    assert [level["number"] for level in offers["levels"]] == list(range(1, 11))
    assert offers["levels"][2]["spec"] == "computer:level=3"
    assert {"minimax", "mcts"} <= set(offers["bots"])
    assert not {"computer", "learned"} & set(offers["bots"])
    game = start(app, YOU, a_bot(offers["levels"][2]["spec"]), board="word")
    assert game.state()["title"] == "A Long Word"
    assert game.state()["sides"][1]["player"] == "Computer level 3"


def test_a_browser_game_is_stored_with_each_moves_time(app, same_store):
    game = start(app, YOU, a_bot("sensible"), moves=["5", "1"])
    game.move("9")
    wait_until(lambda: len(game.state()["moves"]) == 4)
    game("/resign")
    *opening, persons, bots = run_json("replay")["times"]
    assert opening == [None, None]
    assert persons > 0
    assert bots > 0


@pytest.mark.parametrize("first_to_end", ["browser", "terminal"])
def test_a_game_that_is_ended_in_both_places_has_one_result(app, same_store, first_to_end):
    name = f"Eve {first_to_end}"
    game = start(app, YOU | {"name": name}, YOU, moves=list("1425"))
    revision = game.state()["revision"]
    saved_id = unfinished_game_of(app, name)["id"]
    with start_command("play", "--resume", saved_id, stdin=subprocess.PIPE) as terminal:
        terminal.stdout.read(1)  # it prints only once it has read the game
        if first_to_end == "browser":
            assert game("/resign").status == 200
            assert "somewhere else" in terminal.communicate("3\n")[1]
            result = f"Ada wins: {name} resigns."
        else:
            terminal.communicate("3\n")
            assert game("/resign").status == 409
            result = f"{name} wins (made a line)."
    assert game("/move", move="9", revision=revision).status == 409
    assert game.state()["result"] == result
    finished = app("/past").json["games"]
    assert [each["result"] for each in finished if name in each["players"]] == [result]


@pytest.mark.slow
def test_the_review_is_the_terminals_and_shows_a_lost_side_its_best_defence(app, same_store):
    library("numba")
    review = start(
        app, YOU, YOU, board="connect4", moves=list("65565767557345")
    ).resign_and_review()
    assert review[13]["better"] == "7"
    assert review[13]["comment"] == "Lost anyway, but 7 holds out longer."
    assert review[13]["worth"] == "L2"
    in_the_terminal = run_json("replay", "--review")["review"]
    for ours, theirs in zip(review, in_the_terminal, strict=True):
        assert ours == theirs | {"worth": ours["worth"]}


def test_a_review_says_when_it_cannot_judge(app):
    [reviewed] = start(app, YOU, YOU, board="word", moves=["a"]).resign_and_review()
    assert not reviewed["judged"]
    assert reviewed["comment"] == "This move cannot be judged."


def test_chess_moves_have_the_numbers_that_chess_players_give_them(app):
    library("chess")
    board = "chess:fen=4k3/8/8/8/8/8/4P3/4K3 b - - 0 19"
    game = start(app, YOU, YOU, board=board, moves=["Kd7", "e4"])
    assert game.state()["numbers"] == ["19...", "20."]
    assert game.state()["moves"] == ["Kd7", "e4"]


def test_without_the_extra_it_says_what_to_install():
    code = "import sys; sys.modules['uvicorn'] = None; from plyground.__main__ import main; main()"
    assert '".[web]"' in run("-c", code, "web", command=[sys.executable], code=2).stderr


def test_a_game_whose_plugin_is_missing_says_how_to_give_it(app, same_store):
    plugin = write("gone.py", LONG.replace('"word"', '"gone"'))
    run("--plugin", plugin, "play", "random", "random", "--board", "gone", "--seed", 1)
    latest = app("/past").json["games"][0]
    assert "--plugin gone.py" in latest["problem"]
    assert "--plugin gone.py" in app(f"/games/{latest['id']}").json["message"]


def test_a_board_is_built_only_for_its_picture_and_a_broken_one_hides_no_other():
    broken = LONG.replace("lambda: Word()", "lambda: open('built', 'w').nonsense")
    with App(plugins=[write("word.py", broken)]) as app:
        assert "word" in [board["name"] for board in app("/offers").json["boards"]]
        assert not Path("built").exists()
        assert "plyground check" in app("/offers/preview?board=word").json["problem"]
        assert Path("built").exists()
        assert app("/offers/preview?board=tictactoe").json["picture"]
        assert app("/offers/preview?board=nothing").status == 404
        assert app("/offers/games").status == 404


@pytest.mark.parametrize("name", ["山田\u3000太郎", "Ann\xa0Poe", "क्\u200cष", "👩\u200d🚀"])
def test_a_name_may_have_other_spaces_and_joiners(app, name):
    game = start(app, YOU | {"name": name}, YOU)
    assert game("/resign").json["result"] == f"Ada wins: {name} resigns."


def test_players_with_one_name_are_told_apart(app):
    _, friend = friends(app, name="ADA")
    assert friend("/resign").json["result"] == "Ada wins: ADA (2) resigns."
    assert start(app, YOU, YOU)("/resign").json["result"] == "Ada (2) wins: Ada resigns."
    bots = start(app, a_bot("sensible"), a_bot("sensible"), moves=list("1425"))
    assert wait_until(lambda: bots.state()["result"]) == "sensible (X) wins (made a line)."


def test_you_move_first_whichever_side_a_position_gives_the_move(app):
    board = "checkers:fen=W:W21%2C22:B1%2C2"
    game = start(app, YOU, a_bot("random"), board=board, in_turn_order=True)
    assert game().json["sides"] == [1]
    assert game.move("21-17").status == 200


@pytest.mark.slow
def test_games_between_bots_are_capped_however_late_they_are_opened():
    with App(plugins=[write("word.py", LONG)]) as app:
        games = [start(app, a_bot("random"), a_bot("random"), board="word") for _ in range(45)]
        with ThreadPoolExecutor(8) as threads:
            answers = list(threads.map(lambda game: game(), games))
    assert sorted(answer.status for answer in answers) == [200] * 32 + [429] * 13
