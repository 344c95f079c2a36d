"""Only a player's own fault is its loss, and no player can pass its own off as another's."""

import os
import signal
from dataclasses import replace
from pathlib import Path

import pytest

from plyground import BoardError, NoResult, Registry, play_game, play_match, run_tournament
from plyground.core.settings import MatchSettings
from plyground.matches.play import open_match
from plyground.seats import timing
from plyground.seats.resolving import resolve
from tests.support import bot, program, run, run_json, start, strict_json, wait_until, write

FLAKY_TRANSPORT = """
    import os
    from plyground import Forfeit, PlygroundError, hookimpl

    def connect(spec, address, grace):
        if address == "absent":
            raise Forfeit("disconnect", "could not be reached")
        calls = []

        def player(turn):
            calls.append(turn.history)
            if address == "refuses":
                raise PlygroundError("the token is wrong")
            if address == "blinks" and len(calls) == 2 or os.path.exists(address):
                raise Forfeit("disconnect", "could not be reached")
            return turn.board.legal_moves()[0]

        return player

    @hookimpl
    def register_transports(register):
        register("flaky", connect)
"""

BOARD = """
    import random
    from dataclasses import dataclass, replace
    from plyground import Board, Outcome, hookimpl

    @dataclass(frozen=True)
    class Walk(Board):
        steps: int = 0
        doors: tuple = ("a", "b")

        def to_move(self):
            return self.steps % 2

        def legal_moves(self):
            return [] if self.outcome() else list(self.doors)

        def play(self, move):
            self.doors.index(move)
            {}
            return replace(self, steps=self.steps + 1)

        def outcome(self):
            return Outcome(None) if self.steps == 8 else None

    @hookimpl
    def register_boards(register):
        register("walk", lambda: Walk())
"""


@pytest.fixture
def flaky(monkeypatch):
    monkeypatch.setattr("plyground.seats.base.sleep", lambda seconds: None)
    return Registry.load([write("flaky.py", FLAKY_TRANSPORT)])


def test_a_short_outage_changes_nothing(flaky):
    steady = play_game("x@flaky://up", "random", seed=1, registry=flaky)
    blinking = play_game("x@flaky://blinks", "random", seed=1, registry=flaky)
    assert blinking.moves == steady.moves
    assert blinking.forfeit is None


def test_an_unreachable_player_has_no_result_unless_that_is_its_job(flaky):
    write("down", "")
    with pytest.raises(NoResult, match="could not be reached"):
        play_match("x@flaky://down", "random", registry=flaky, seed=1)
    contest = play_match(
        "x@flaky://down", "random", registry=flaky, forfeit_unreachable=True, seed=1
    )
    assert contest.games[0].forfeit == "disconnect"


def test_a_refusal_is_stored_as_no_loss(flaky):
    command = "--plugin", "flaky.py", "tournament", "x@flaky://refuses", "random", "--out", "t.db"
    assert "the token is wrong" in run(*command, "--workers", 1, "--seed", 1, code=1).stderr
    assert run_json("report", "t.db")["games"] == 0


def test_a_workers_failure_reaches_the_caller_as_no_result(flaky):
    with pytest.raises(NoResult, match="could not be reached"):
        run_tournament(["x@flaky://absent", "random"], registry=flaky, workers=1, seed=1)


@pytest.mark.slow
def test_a_stopped_tournament_goes_on_to_the_table_of_a_quiet_one(flaky):
    entrants = ["random", "sensible", "x@flaky://down"]
    options = {"registry": flaky, "seed": 1, "games": 2, "workers": 1}
    write("down", "")
    with pytest.raises(NoResult):
        run_tournament(entrants, out="t.db", **options)
    Path("down").unlink()
    resumed = run_tournament(entrants, out="t.db", **options)
    assert resumed.rows == run_tournament(entrants, **options).rows


EXCUSES = {
    "no result": "raise plyground.NoResult('not my fault')",
    "the board": "raise plyground.BoardError('not my fault')",
    "the network": "raise plyground.Forfeit('disconnect', 'not my fault')",
    "a debugger": "breakpoint()",
    "a forged reply": """os.write(4, b'["error", "MachineError", ""]\\n'); time.sleep(60)""",
    "a forged forfeit": """os.write(4, b'["forfeit", "crash", "", "", 5]\\n'); time.sleep(60)""",
    "a forged wait": """os.write(4, b'["unavailable", "", "long"]\\n'); time.sleep(60)""",
    "a kill": "os.kill(os.getpid(), 9)",
    "a kill of its supervisor": "os.kill(os.getppid(), 9); time.sleep(60)",
}


@pytest.mark.parametrize("excuse", EXCUSES)
def test_no_excuse_saves_a_bot(excuse):
    file = bot("ada.py", EXCUSES[excuse], "import plyground")
    game = play_game(file, "random", seed=1, move_time=600)
    assert game.forfeit in ("crash", "disconnect")
    assert game.winner == 1


@pytest.mark.parametrize("kind", [bot, program])
def test_a_bot_that_somebody_kills_is_asked_again(kind):
    waits = "if not os.path.exists('pid'): open('pid', 'w').write(str(os.getpid())); time.sleep(99)"
    player = kind("ada.py" if kind is bot else "ada", waits)
    command = "play", player, "random", "--seed", 1, "--move-time", 100, "--json"
    with start(*command) as match:
        pid = wait_until(lambda: Path("pid").exists() and Path("pid").read_text())
        os.kill(int(pid), signal.SIGKILL)
        disturbed = strict_json(match.communicate()[0])
    assert disturbed == strict_json(run(*command).stdout)


def test_quitting_the_debugger_stores_nothing():
    player = bot("ada.py", "breakpoint()")
    done = run("play", player, "random", "--in-process", "--seed", 1, input="q\ny\n", code=1)
    assert "debugger" in done.stderr
    assert run_json("scores")["games"] == 0


def test_a_board_that_throws_dice_is_blamed():
    dice = "self = replace(self, doors=tuple(random.sample('abcdefgh', 2)))"
    registry = Registry.load([write("walk.py", BOARD.format(dice))])
    for seed in range(5):
        with pytest.raises(BoardError):
            play_game("random", "random", board="walk", registry=registry, seed=seed)


def test_a_bug_that_a_bot_finds_deep_in_the_board_is_the_boards():
    searcher = bot("ada.py", "turn.board.play('a').play('b').play('b').play('a')")
    buggy = Registry.load([write("buggy.py", BOARD.format("1 / (self.steps - 3)"))])
    with pytest.raises(BoardError, match="ZeroDivisionError"):
        play_game(searcher, "random", board="walk", registry=buggy, seed=1)
    sound = Registry.load([write("sound.py", BOARD.format(""))])
    careless = bot("bo.py", "turn.board.play('z')")
    assert play_game(careless, "random", board="walk", registry=sound, seed=1).forfeit == "crash"


@pytest.mark.parametrize(
    ("body", "clue"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("return 'nonsense'", "not a legal move"),
        ("return plyground.Choice('5', {'out_of_time': True})", "cut its search short"),
        ("time.sleep(turn.limit.seconds * 0.9)", "fixed effort"),
    ],
)
def test_a_baseline_that_fails_gives_no_result(body, clue, monkeypatch):
    if "sleep" in body:
        monkeypatch.setattr(timing, "BASELINE_SECONDS", 0.0)
    registry = Registry.load()
    settings = MatchSettings(move_time=0.51 if "sleep" in body else 10)
    source = resolve(bot("base.py", body, "import plyground"), registry)
    with open_match(("random", "random"), registry, settings, board="tictactoe", seed=1) as match:
        baseline = replace(source, is_baseline=True).open(match.start.spec, registry, settings)
        match.seats = [baseline, match.seats[1]]
        with pytest.raises(NoResult, match=clue):
            match.game(0)


def test_a_plugin_that_fails_in_the_bots_process_is_no_loss():
    plugin = "    import os\n    assert os.getpid() == {pid}\n"
    registry = Registry.load([write("walk.py", plugin.format(pid=os.getpid()) + BOARD.format(""))])
    with pytest.raises(NoResult, match="cannot start a process"):
        play_game(bot("ada.py", "pass"), "random", board="walk", registry=registry, seed=1)


@pytest.mark.parametrize("excuse", [NoResult, BoardError])
def test_a_function_cannot_excuse_itself_either(excuse):
    def excusing(turn):
        raise excuse("not my fault")

    assert play_game(excusing, "random", seed=1).forfeit == "crash"


@pytest.mark.parametrize("isolate", [False, True])
def test_a_registered_player_that_blames_a_sound_board_loses(isolate):
    plugin = """
        from plyground import BoardError, hookimpl

        def blaming(turn):
            raise BoardError("not my fault")

        @hookimpl
        def register_players(register):
            register("blaming", lambda: blaming)
    """
    registry = Registry.load([write("blaming.py", plugin)])
    game = play_game("blaming", "random", registry=registry, isolate=isolate, seed=1)
    assert game.forfeit == "crash"
    assert "in blaming" in game.fault.traceback


@pytest.mark.parametrize("isolate", [False, True])
def test_a_bundled_player_is_believed_when_it_blames_the_board(isolate):
    buggy = Registry.load([write("buggy.py", BOARD.format("1 / (self.steps - 3)"))])
    with pytest.raises(BoardError, match="ZeroDivisionError"):
        play_game("minimax", "random", board="walk", registry=buggy, isolate=isolate, seed=1)
