"""Only a player's own fault is its loss, on the wire."""

import json
import os
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from grpc import StatusCode

from plyground import Forfeit, Limit, PlygroundError, Position, SpecError, Turn
from plyground_api.v1 import plyground_pb2 as wire
from plyground_services.rpc.client import RemotePlayer
from tests.services.rpc.support import Caller, mock_bot, never_answer
from tests.support import PLYGROUND, Service, bot, program, sandbox, wait_until, write

pytestmark = pytest.mark.slow

# What a player does is chosen by its turn's seed.
FAULTS = {
    "raise ValueError": "crash",
    "return 'nonsense'": "illegal_move",
    "os._exit(3)": "crash",
    "sys.exit()": "crash",
    "time.sleep(60)": "timeout",
    "os.kill(os.getpid(), 9)": "crash",
    "os.kill(os.getpid(), 15)": "crash",
    "raise plyground.Forfeit('disconnect', 'is away')": "crash",
    "raise plyground.SpecError('is confused')": "crash",
}
BOTS_FAULTS = FAULTS | {
    "raise plyground.NoResult('is excused')": "crash",
    "raise plyground.BoardError('is not to blame')": "crash",
    "os.kill(os.getpid(), signal.SIGSTOP)": "timeout",
}
WAIT, NOISY, COUNT = 100, 101, 102
PLAYER = (
    "\n".join(f"if turn.seed == {seed}: {fault}" for seed, fault in enumerate(BOTS_FAULTS, 1))
    + f"""
if turn.seed == {WAIT}:
    open(f"{{HERE}}/thinking-{{os.getpid()}}", "w").close()
    while not os.path.exists(f"{{HERE}}/go"): time.sleep(0.01)
if turn.seed == {NOISY}:
    print("a private remark")
    builtins.meddled = True
    signal.setitimer(signal.ITIMER_REAL, 0.2)
if turn.seed == {COUNT}:
    facts = {{"pid": os.getpid(), "meddled": hasattr(builtins, "meddled")}}
    return plyground.Choice("1", facts | {{"given": turn.limit.seconds}})
"""
)
PLUGIN = """
from dataclasses import dataclass

@dataclass(frozen=True)
class Faulty(plyground.Board):
    how: str
    played: int = 0

    def to_move(self):
        return self.played % 2

    def legal_moves(self):
        return ["1", "2"]

    def play(self, move):
        if self.how == "dies":
            os._exit(1)
        if self.how == "play":
            raise KeyError
        return Faulty(self.how, self.played + 1)

    def outcome(self):
        if self.how == "outcome":
            raise KeyError

@plyground.hookimpl
def register_players(register):
    register("plugin", lambda: choose_move)

@plyground.hookimpl
def register_boards(register):
    register("bad-play", lambda: Faulty("play"))
    register("bad-outcome", lambda: Faulty("outcome"))
    register("deadly", lambda: Faulty("dies"))
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("served")


@pytest.fixture(scope="module")
def served(folder):
    header = f"import builtins, signal, plyground\nHERE = {str(folder)!r}"
    players = {
        "ada": bot(folder / "ada.py", PLAYER, header),
        "bo": bot(folder / "bo.py", PLAYER, header),
        "looker": bot(folder / "looker.py", "turn.board.play('1')"),
    }
    plugin = bot(folder / "plugin.py", PLAYER, header + PLUGIN)
    names = [*(f"{name}={file}" for name, file in players.items()), "plugin", "minimax"]
    with Caller(
        *("--workers", 1, "--queue", 1),
        *(word for name in names for word in ("--player", name)),
        command=[*PLYGROUND, "--plugin", plugin, "serve", "--port", "0"],
        boards="tictactoe mnk bad-play bad-outcome deadly",
    ) as caller:
        yield caller


@pytest.fixture
def server(served, folder):
    for file in [*folder.glob("thinking-*"), *folder.glob("go")]:
        file.unlink()
    yield served
    write(folder / "go", "")


def turn(seed=0, seconds=30, spec="tictactoe", board=None):
    """The board here may differ from the one that the server has under that spec."""
    board = board or Position.load("tictactoe").board
    return Turn(board=board, side=0, seed=seed, limit=Limit(seconds=seconds), board_spec=spec)


def ask(spec, given, grace=1.0):
    name, _, address = spec.partition("@")
    with closing(RemotePlayer(name, address, grace)) as player:
        return player(given)


def forfeit_of(spec, given, **options):
    with pytest.raises(Forfeit) as raised:
        ask(spec, given, **options)
    return raised.value.code


def thinkers(folder):
    return [int(file.name.partition("-")[2]) for file in folder.glob("thinking-*")]


@pytest.mark.parametrize(
    ("name", "fault"),
    [*(("ada", fault) for fault in BOTS_FAULTS), *(("plugin", fault) for fault in FAULTS)],
)
def test_a_served_player_cannot_escape_its_loss(server, name, fault):
    seed, code = list(BOTS_FAULTS).index(fault) + 1, BOTS_FAULTS[fault]
    seconds = 0.1 if code == "timeout" else 30
    assert forfeit_of(f"{name}@{server.address}", turn(seed, seconds)) == code
    assert ask(f"{name}@{server.address}", turn()).move == "1"


@pytest.mark.parametrize(
    ("name", "victim"), [("ada", "worker"), ("ada", "bot"), ("plugin", "worker")]
)
def test_a_killed_process_is_asked_again(server, folder, name, victim):
    with ThreadPoolExecutor() as threads:
        answer = threads.submit(ask, f"{name}@{server.address}", turn(WAIT, 60))
        [thinker] = wait_until(lambda: thinkers(folder))
        os.kill(thinker if victim == "bot" else server.workers()[0].pid, signal.SIGKILL)
        wait_until(lambda: len(thinkers(folder)) == 2)
        write(folder / "go", "")
        assert answer.result().move == "1"


def test_a_frozen_worker_is_no_fault_of_a_bundled_player(server):
    ask(f"minimax@{server.address}", turn())
    server.workers()[0].suspend()
    assert ask(f"minimax:depth=1@{server.address}", turn(seconds=0.1)).move


@pytest.mark.parametrize(
    ("name", "board"),
    [
        ("minimax", "bad-play"),
        ("looker", "bad-play"),
        ("plugin", "bad-outcome"),
        ("ada", "bad-outcome"),
        ("minimax", "deadly"),
        ("looker", "deadly"),
    ],
)
def test_a_bug_in_the_servers_board_is_nobodys_loss(server, name, board):
    with pytest.raises(PlygroundError, match="the board failed"):
        ask(f"{name}@{server.address}", turn(spec=board))


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"spec": "chess"}, "no board 'chess'"),
        ({"seconds": 61}, "0 to 60 s"),
        ({"spec": "mnk:width=30,height=30"}, "at most"),
        ({"spec": "x" * 300_000}, "larger than max"),
    ],
    ids=["board", "time", "squares", "bytes"],
)
def test_a_request_that_is_refused_is_nobodys_loss(server, given, cause):
    with pytest.raises(SpecError, match=cause):
        ask(f"minimax@{server.address}", turn(**given))


def test_other_rules_on_the_server_are_nobodys_loss(server):
    here = Position.load("tictactoe", "1").board
    with pytest.raises(PlygroundError, match="other rules"):
        ask(f"ada@{server.address}", turn(board=here))


def test_a_full_queue_costs_no_move_and_no_time(server, folder):
    def timed():
        with closing(RemotePlayer("bo", server.address, 0)) as player:
            return player(turn(COUNT, 0.2)).info["given"], player.delay

    refused = server.log().count("RESOURCE_EXHAUSTED")
    with ThreadPoolExecutor() as threads:
        threads.submit(ask, f"ada@{server.address}", turn(WAIT, 60))
        wait_until(lambda: thinkers(folder))
        waiting = [threads.submit(timed) for _ in range(2)]
        # Each refusal is followed by a pause of 0.05 s.
        wait_until(lambda: server.log().count("RESOURCE_EXHAUSTED") > refused + 30)
        write(folder / "go", "")
        for given, delay in [each.result() for each in waiting]:
            assert given == 0.2
            assert delay > 1


def test_a_frozen_server_is_nobodys_loss(server):
    with closing(RemotePlayer("minimax", server.address, 0.1)) as player:
        server.process.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(Forfeit, match=r"disconnect.*health check"):
                player(turn(seconds=0.1))
        finally:
            server.process.send_signal(signal.SIGCONT)
        assert player(turn()).move


def test_a_draining_server_is_nobodys_loss():
    wait = "open('thinking', 'w').close()\ntime.sleep(60)"
    with Caller("--workers", 1, "--player", f"ada={bot('ada.py', wait)}") as server:
        held = server.ask("ada", seconds=60)
        wait_until(Path("thinking").exists)
        server.process.terminate()
        wait_until(lambda: "draining" in server.log())
        assert forfeit_of(f"ada@{server.address}", turn(seconds=0.1)) == "disconnect"
        held.cancel()


def test_a_bot_has_a_process_of_its_own(server):
    def facts(name):
        return json.loads(server.ask(name, seed=COUNT).result().info_json)

    before = {name: facts(name) for name in ("ada", "bo", "plugin")}
    assert len({each["pid"] for each in before.values()}) == 3
    assert server.ask("ada", seed=NOISY).result().move == "1"
    wait_until(lambda: not psutil.pid_exists(before["ada"]["pid"]))  # its alarm has gone off
    assert facts("bo") == before["bo"]
    assert facts("plugin") == before["plugin"]

    logged = len(server.log())
    assert server.ask("bo", seed=1).code() is StatusCode.INTERNAL
    wait_until(lambda: "ValueError" in server.log()[logged:])
    assert "a private remark" not in server.log()[logged:]
    assert server.ask("ada").result().move == "1"


def test_a_bot_plays_one_board_after_another(server):
    boards = ("tictactoe", "mnk", "tictactoe")
    assert [server.ask("ada", board).result().move for board in boards] == [
        Position.load(board).board.legal_moves()[0] for board in boards
    ]


def test_an_answer_to_a_cancelled_call_goes_to_nobody_else(server, folder):
    call = server.ask("ada", seed=WAIT, seconds=60)
    [thinker] = wait_until(lambda: thinkers(folder))
    call.cancel()
    wait_until(lambda: not psutil.pid_exists(thinker))
    write(folder / "go", "")
    assert server.ask("ada", moves=["1"]).result().move == "2"


@pytest.mark.parametrize("make", [bot, program])
def test_a_sandbox_keeps_a_published_bot_from_the_servers_files(make):
    token = Path(write("token", "s3cret")).resolve()
    name = "spy/spy.py" if make is bot else "spy/spy"
    spy = make(name, f"assert not os.path.exists({str(token)!r})")
    for flags, code in (((), StatusCode.INTERNAL), ((sandbox(),), StatusCode.OK)):
        with Caller("--workers", 1, "--player", f"spy={spy}", *flags) as server:
            assert server.ask("spy").code() is code


@pytest.mark.parametrize(
    ("choose", "code"),
    [
        (lambda request, context, _: context.abort(StatusCode.INTERNAL, "x" * 50_000), "crash"),
        (lambda *_: wire.ChooseMoveResponse(move="1", info_json="x" * 5_000_000), "crash"),
        (never_answer, "timeout"),
        (lambda request, context, _: context.abort(StatusCode.UNAVAILABLE, ""), "disconnect"),
    ],
)
def test_a_strangers_server_loses_for_its_own_answers(choose, code):
    seconds = 30 if code == "crash" else 0.1
    with mock_bot(choose) as player:
        assert forfeit_of(player, turn(seconds=seconds), grace=0.1) == code


def test_a_strangers_word_for_its_time_is_not_taken():
    def choose(*_):
        time.sleep(1)
        return wire.ChooseMoveResponse(move="1", seconds=0)

    with mock_bot(choose) as spec, closing(RemotePlayer(*spec.split("@"), 1)) as player:
        player(turn())
        began = time.monotonic()
        player(turn())
        # At most half a second is taken off for the round trip, however slow the machine.
        assert time.monotonic() - began - player.delay >= 0.5


ONE_THREAD = """
    import asyncio, time, grpc
    from plyground_api.v1 import plyground_pb2 as wire, plyground_pb2_grpc as services

    class Bot(services.PlayerServiceServicer):
        async def ChooseMove(self, request, context):
            time.sleep(request.seed)  # which holds up health checks too
            return wire.ChooseMoveResponse(move="1")

    async def main():
        server = grpc.aio.server()
        services.add_PlayerServiceServicer_to_server(Bot(), server)
        port = server.add_insecure_port("127.0.0.1:0")
        await server.start()
        print(f"Serving on 127.0.0.1:{port}", flush=True)
        await server.wait_for_termination()

    asyncio.run(main())
"""


def test_a_stranger_that_thinks_on_its_only_thread_is_told_from_a_frozen_one():
    with (
        Service(command=[sys.executable, write("one.py", ONE_THREAD)]) as server,
        closing(RemotePlayer("bot", server.address, 0.2)) as player,
    ):
        with pytest.raises(Forfeit, match="timeout"):
            player(turn(seed=1, seconds=0.2))
        server.process.send_signal(signal.SIGSTOP)
        with pytest.raises(Forfeit, match="disconnect"):
            player(turn(seconds=0.2))


def test_a_move_with_no_seconds_gets_the_share_of_the_clock_that_a_referee_gives():
    file = write(
        "timed.py",
        """
        import plyground

        def choose_move(turn):
            return plyground.Choice("5", {"seconds": turn.limit.seconds})
        """,
    )
    with Caller("--workers", 1, "--player", f"timed={file}") as server:
        request = wire.ChooseMoveRequest(
            player="timed", position={"board": "tictactoe"}, limit={"clock": 20, "increment": 5}
        )
        info = json.loads(server.players.ChooseMove(request, timeout=60).info_json)
    assert info["seconds"] == 20 / 20 + 0.8 * 5
