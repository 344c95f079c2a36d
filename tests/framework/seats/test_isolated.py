"""A player in a child: whatever it does there costs it one game, and nothing outlives us."""

import os
import signal
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from plyground import Position, Registry, play_game, play_match
from plyground.core.settings import MatchSettings
from plyground.matches.play import open_match
from plyground.registry.registry import installed
from plyground.seats.resolving import resolve
from tests.support import bot, run, run_json, start, survivors, wait_until, write

# Whatever the fault, it strikes in the first game alone, where the bot has side 0.
FAULTS = {
    "loop": ("while True: pass", "timeout", "in choose_move"),
    "stubborn loop": (
        "while True:\n    try: time.sleep(9)\n    except BaseException: pass",
        "timeout",
        "no answer",
    ),
    "holds the GIL": ("10 ** 10**9", "timeout", "no answer"),
    "sleep": ("time.sleep(60)", "timeout", "time.sleep(60)"),
    "stopped": ("os.kill(os.getpid(), 19)", "timeout", "no answer"),
    "flood": ("while True: print('y' * 999)", "timeout", "yyyy"),
    "exception": ("print('my last words'); {}['k']", "crash", "my last words"),
    "sys.exit": ("sys.exit(0)", "crash", "exit()"),
    "os._exit": ("os._exit(0)", "crash", "exit status 0"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "crash", "SIGSEGV"),
    "input": ("input('move? ')", "crash", "input()"),
    "interrupt": ("raise KeyboardInterrupt", "crash", "KeyboardInterrupt"),
    "recursion": ("choose_move(turn)", "crash", "RecursionError"),
    "memory": ("bytearray(2 << 30)", "crash", "out of memory"),
    "illegal": ("return '0'", "illegal_move", "returned '0'"),
    "wrong type": ("return (1, 1)", "illegal_move", "returned (1, 1)"),
    "no return": ("return", "illegal_move", "`return` missing"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_costs_one_game(fault):
    body, code, clue = FAULTS[fault]
    file = bot("bot.py", "if turn.side == 0:\n    " + body.replace("\n", "\n    "))
    # Only a move that never ends meets a short clock, so a busy machine changes no result.
    patient = MatchSettings(move_time=60, grace=0.2, memory=512)
    with open_match((file, "random"), Registry.load(), patient, board="tictactoe", seed=1) as match:
        hurried = replace(match, settings=replace(patient, move_time=0.3))
        first = hurried.game(0) if code == "timeout" else match.game(0)
        second = match.game(1)
    assert first.forfeit == code
    assert second.forfeit is None
    assert clue in str(first.fault)
    assert len(str(first.fault)) < 20_000
    assert not survivors()


@pytest.mark.parametrize("code", ["timeout", "disconnect", "illegal_move", "crash", "sulk"])
def test_a_players_own_forfeit_is_the_same_wherever_it_runs(code):
    file = bot("b.py", f"raise Forfeit({code!r}, 'gave up')", "from plyground import Forfeit")
    here = play_game(file, "random", isolate=False, seed=1)
    there = play_game(file, "random", isolate=True, seed=1)
    assert here.forfeit == there.forfeit == code.replace("sulk", "crash")
    assert here.fault.message == there.fault.message


def test_a_forfeit_shows_only_its_own_games_output():
    file = bot("b.py", "print('side', turn.side); 1 / (1 - turn.side)")
    second = run_json("play", file, "random", "--games", 2, "--seed", 1)["games"][1]
    assert second["fault"]["output"] == "side 1\n"


def test_prints_are_captured_and_shown_only_when_asked_for():
    file = bot(
        "loud.py", r"""print('{"a": 1}\x1b[2J'); os.write(1, b'\xff' * 300_000 + b'\nthe end\n')"""
    )
    quiet = run("play", file, "random", "--json", "--seed", 1)
    assert '"forfeit": null' in quiet.stdout
    assert quiet.stderr == ""
    verbose = run("play", file, "random", "--verbose", "--seed", 1)
    assert "[loud.py] the end" in verbose.stderr
    assert "earlier output dropped" in verbose.stderr
    assert len(verbose.stderr) < 100_000


def test_a_seed_gives_the_same_games_in_a_child_and_in_process():
    file = bot("dice.py", "print('hi'); return random.choice(turn.board.legal_moves())")
    games = [
        play_match(file, "sensible", games=20, seed=4, isolate=isolate).games
        for isolate in (None, True, False)
    ]
    assert games[0] == games[1] == games[2]
    assert len({game.moves for game in games[0]}) > 15


def test_a_child_is_kept_from_game_to_game():
    file = bot("ada.py", "", "open('starts', 'a').write('x')")
    match = play_match(file, "random", games=5, seed=1)
    assert not any(game.forfeit for game in match.games)
    assert Path("starts").read_text() == "x"


def test_start_up_is_not_held_to_the_move_time():
    source = resolve(bot("slow.py", "", "time.sleep(0.3); open('loaded', 'w')"), installed())
    hurried = MatchSettings(move_time=0.001, grace=0)
    with closing(source.open("tictactoe", installed(), hurried)) as seat:
        seat.start(Position.load("tictactoe"))
    assert Path("loaded").exists()


def test_start_up_has_an_allowance_of_its_own():
    file = bot("never.py", "", "time.sleep(600)")
    game = play_game(file, "random", startup_time=0.2, seed=1)
    assert game.forfeit == "timeout"
    assert "starting up" in game.fault.message


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_nothing_outlives_the_referee(ending):
    body = """
        import subprocess
        subprocess.Popen(["sleep", "100"])
        subprocess.Popen(["sh", "-c", "sleep 100 & sleep 100"], start_new_session=True)
        open("ready", "w").close()
        10 ** 10**9
    """
    referee = start("play", bot("family.py", body), "random", "--seed", 1)
    wait_until(Path("ready").exists)
    wait_until(lambda: len(survivors()) >= 5)
    os.killpg(referee.pid, ending)
    assert "Traceback" not in referee.communicate()[1]
    assert referee.returncode == (130 if ending == signal.SIGINT else -ending)
    wait_until(lambda: not survivors())


def test_bots_do_not_inherit_the_token(monkeypatch):
    monkeypatch.setenv("PLYGROUND_TOKEN", "x")
    file = bot("nosy.py", "assert 'PLYGROUND_TOKEN' not in os.environ")
    assert play_game(file, "random", seed=1).fault is None


def test_a_child_imports_nothing_heavy():
    heavy = {"typer", "rich", "grpc", "numba", "jinja2", "bs4", "msgspec", "plyground.checks"}
    file = bot("light.py", f"assert not {heavy} & set(sys.modules)")
    assert play_game(file, "random", seed=1).fault is None


def test_a_plain_match_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "plyground"]
    imported = run("play", "random", "minimax", "--seed", 1, command=command).stderr.split()
    assert "plyground.matches.referee" in imported
    assert not {"grpc", "numba", "numpy", "distributed", "jinja2", "rich"} & set(imported)


def test_a_child_is_told_both_clocks():
    file = bot("ada.py", "assert turn.history or turn.limit.opponent_clock == 600")
    assert play_game(file, "random", clock=600, seed=1).fault is None


def test_no_thread_of_a_bot_starts_an_engine_during_a_move():
    plugin = """
        from plyground import Engine, hookimpl

        class NeverReady(Engine):
            def is_ready(self, board): return False
            def prepare(self, board): open("starts", "a").write("x")
            def analyse(self, board, limit): ...

        @hookimpl
        def register_engines(register): register("slow", NeverReady())
    """
    header = f"""
from concurrent.futures import ThreadPoolExecutor
from plyground import Registry, analyse, load_board
REGISTRY = Registry.load([{write("slow.py", plugin)!r}])
analyse(load_board("tictactoe"), seconds=0.01, registry=REGISTRY)
"""
    body = """
        with ThreadPoolExecutor() as pool:
            pool.submit(analyse, turn.board, seconds=0.01, registry=REGISTRY).result()
        assert open("starts").read() == "x"  # as the file was loaded, off the clock
    """
    assert play_game(bot("ada.py", body, header), "random", seed=1).forfeit is None
