"""A served player that fails before or after a game is blamed as it is in process."""

import pytest
from grpc import StatusCode

from plyground import NoResult, Registry, SpecError, play_match
from tests.services.backend.support import Server
from tests.services.web.support import request
from tests.support import library, run, wait_until, write

pytestmark = pytest.mark.slow

PLUGIN = """
from pathlib import Path
import plyground

HERE = Path(__file__).parent

class Plain:
    def __call__(self, turn):
        return turn.board.legal_moves()[0]

class Spoilt(Plain):
    def __init__(self, kind: int = 0):
        self.kind = kind
        self.sign = HERE / f"spoilt-{kind}"

    def prepare(self, board):
        if self.sign.exists():
            with self.sign.open("a") as tries:
                tries.write("x")
            raise (plyground.SpecError if self.kind == 2 else RuntimeError)("a bug")

    def on_game_end(self, record, side):
        self.sign.touch()

class Deaf(Plain):
    def on_game_end(self, record, side):
        raise ValueError("cannot learn")

class Stuck(Plain):
    def close(self):
        raise ValueError("cannot close")

@plyground.hookimpl
def register_players(register):
    register("spoilt", Spoilt)
    register("deaf", Deaf)
    register("stuck", Stuck)
    register("quad", Plain, boards=["connect4"])
"""
BOT = """
def choose_move(turn):
    return turn.board.legal_moves()[0]

def on_game_end(record, side):
    raise ValueError("cannot learn")
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    library("prometheus_client")
    folder = tmp_path_factory.mktemp("failing")
    names = ["spoilt", "deaf", "stuck", "quad", f"ada={write(folder / 'ada.py', BOT)}"]
    flags = [word for name in names for word in ("--player", name)]
    flags += ["--workers", 2, "--metrics-port", 0]
    with Server(folder, *flags, plugin=PLUGIN, boards="tictactoe connect4") as server:
        url = next(line for line in server.process.stdout if "/metrics" in line).split()[-1]
        server.metrics_url = url.removesuffix("/metrics")
        yield server


def failures_counted(server):
    lines = request(server.metrics_url, "/metrics").data.decode().splitlines()
    [line] = [each for each in lines if each.startswith("plyground_failures_to_finish ")]
    return float(line.split()[1])


def logged(server, count, **wanted):
    def found():
        return [call for call in server.calls() if wanted.items() <= call.items()]

    wait_until(lambda: len(found()) >= count)
    return found()


@pytest.mark.parametrize("kind", [0, 1, 2])
def test_a_player_that_has_started_before_forfeits_when_it_cannot_again(server, kind, caplog):
    spec = f"spoilt:kind={kind}"
    registry = Registry.load([write("here/plugin.py", PLUGIN)])
    here = play_match(spec, "random", games=3, seed=1, registry=registry)
    served = play_match(f"{spec}@{server.address}", "random", games=3, seed=1)
    for match in (here, served):
        assert [game.forfeit for game in match.games] == [None, "crash", "crash"]
    assert (server.folder / f"spoilt-{kind}").read_text() == "xx"
    assert "after a game" not in caplog.text


def test_a_player_that_has_never_started_is_tried_once_and_loses_nothing(server):
    tries = write(server.folder / "spoilt-3", "")
    with pytest.raises(NoResult, match="cannot start; the server's log has the cause"):
        play_match(f"spoilt:kind=3@{server.address}", "random", games=2, seed=1)
    assert (server.folder / tries).read_text() == "x"


@pytest.mark.parametrize(
    ("player", "words"),
    [("deaf", "cannot learn"), ("ada", "cannot learn"), ("stuck", "cannot close")],
)
def test_each_failure_after_a_game_is_logged_and_costs_no_game(server, player, words, caplog):
    before = failures_counted(server)
    match = play_match(f"{player}@{server.address}", "random", games=3, seed=1)
    assert [game.forfeit for game in match.games] == [None] * 3
    assert caplog.text.count("after a game") == 1
    for line in logged(server, 3, method="EndGame", player=player):
        assert line["code"] == "INTERNAL"
        assert words in line["error"]
        assert "raise ValueError" in line["traceback"]
    assert failures_counted(server) == before + 3
    assert "a worker printed" not in server.log()


def test_a_move_that_stands_alone_outlasts_a_failure_to_close(server):
    before = failures_counted(server)
    assert server.ask("stuck", seed=77).code() is StatusCode.OK
    [line] = logged(server, 1, player="stuck", seed=77)
    assert "cannot close" in line["traceback"]
    assert failures_counted(server) == before + 1


def test_a_player_on_a_board_that_it_is_not_served_for_names_the_flag(server):
    told = run("play", f"quad@{server.address}", "random", code=2).stderr
    assert "only connect4, not tictactoe" in told
    assert "--board connect4" in told
    with pytest.raises(SpecError, match=r"no board 'mnk'.*--board connect4"):
        play_match(f"deaf@{server.address}", "random", board="mnk", games=1, seed=1)
