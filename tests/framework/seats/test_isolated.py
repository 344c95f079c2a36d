import os
import shlex
import signal
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from plyground import Registry, play_match
from plyground.core.settings import MatchSettings
from plyground.matches.play import open_match
from tests.support import STRANGERS, bot, run, run_json, start, survivors, wait_until, write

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
    patient = MatchSettings(move_time=60, grace=0.5, memory=512)
    with open_match((file, "random"), Registry.load(), patient, board="tictactoe") as match:
        hurried = replace(match, settings=replace(patient, move_time=0.5))
        games = [(hurried if code == "timeout" else match).game(0), match.game(1)]
    assert [game.forfeit for game in games] == [code, None]
    assert clue in str(games[0].fault)
    assert len(str(games[0].fault)) < 20_000
    assert not survivors()


def test_a_forfeit_explains_itself_and_its_command_reproduces_it():
    body = "SEEN.append(1)\nif len(SEEN) == 3: print('dice', random.random()); return 'nonsense'"
    file = bot("my bots/é.py", body, "SEEN = []")
    told = run(
        "--plugin", STRANGERS, "play", "random", file, "--board", "connect4", "--from", "44"
    ).stdout
    assert all(part in told for part in ("'nonsense'", "Legal moves:", "1  2  3", "dice 0."))
    command = shlex.split(told.partition("To reproduce:\n")[2].splitlines()[0])
    again = run(*command[1:]).stdout
    assert again.partition("forfeits")[2].strip() in told


@pytest.mark.parametrize("code", ["timeout", "disconnect", "illegal_move", "crash", "sulk"])
def test_a_players_own_forfeit_is_the_same_wherever_it_runs(code):
    file = bot("b.py", f"raise Forfeit({code!r}, 'gave up')", "from plyground import Forfeit")
    here, there = (play_match(file, "random", isolate=way).games[0] for way in (False, True))
    assert here.forfeit == there.forfeit == code.replace("sulk", "crash")
    assert here.fault.message == there.fault.message


def test_a_forfeit_shows_only_its_own_games_output():
    file = bot("b.py", "print('side', turn.side); 1 / (1 - turn.side)")
    second = run_json("play", file, "random", "--games", 2)["games"][1]
    assert second["fault"]["output"] == "side 1\n"


def test_prints_are_captured_and_shown_only_when_asked_for():
    file = bot(
        "loud.py", r"""print('{"a": 1}\x1b[2J'); os.write(1, b'\xff' * 300_000 + b'\nthe end\n')"""
    )
    quiet = run("play", file, "random", "--json")
    assert '"forfeit": null' in quiet.stdout
    assert quiet.stderr == ""
    verbose = run("play", file, "random", "--verbose")
    assert "[loud.py] the end" in verbose.stderr
    assert "earlier output dropped" in verbose.stderr
    assert len(verbose.stderr) < 100_000


def test_a_seed_gives_the_same_games_in_a_child_and_in_process():
    file = bot("dice.py", "print('hi'); return random.choice(turn.board.legal_moves())")
    games = [
        run_json("play", file, "sensible", "--games", 20, "--seed", 4, *flag)["games"]
        for flag in ([], ["--isolate"], ["--in-process"])
    ]
    assert games[0] == games[1] == games[2]
    assert len({tuple(game["moves"]) for game in games[0]}) > 15


def test_children_are_reused_and_start_up_is_off_the_clock():
    file = bot("slow.py", "", "time.sleep(2); open('starts', 'a').write('x')")
    match = run_json("play", file, "random", "--games", 5, "--move-time", 0.5)
    assert not any(game["forfeit"] for game in match["games"])
    assert Path("starts").read_text() == "x"


def test_start_up_has_an_allowance_of_its_own():
    [game] = run_json("play", bot("never.py", "", "time.sleep(60)"), "random", "--startup-time", 2)[
        "games"
    ]
    assert game["forfeit"] == "timeout"
    assert "starting up" in game["fault"]["message"]


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM])
def test_nothing_outlives_the_referee(ending):
    body = """
        import subprocess
        subprocess.Popen(["sleep", "100"])
        subprocess.Popen(["sh", "-c", "sleep 100 & sleep 100"], start_new_session=True)
        open("ready", "w").close()
        10 ** 10**9
    """
    referee = start("play", bot("family.py", body), "random")
    wait_until(Path("ready").exists)
    wait_until(lambda: len(survivors()) >= 5)
    os.killpg(referee.pid, ending)
    assert "Traceback" not in referee.communicate()[1]
    assert referee.returncode == (130 if ending == signal.SIGINT else -ending)
    wait_until(lambda: not survivors())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_students_save_them(encoding):
    write("Zoë's bots/random.py", "raise SystemExit('a classmate, not the standard library')")
    write("Zoë's bots/my_helper.py", "LAST = -1")
    source = "# é\r\nimport random, my_helper\r\ndef choose_move(t):\r\n"
    source += "\treturn t.board.legal_moves()[my_helper.LAST]"
    Path("Zoë's bots/my bot (1).py").write_bytes(source.encode(encoding))
    assert run_json("play", "Zoë's bots/my bot (1).py", "random")["games"][0]["moves"][0] == "9"
    assert not Path("Zoë's bots/__pycache__").exists()


@pytest.mark.parametrize(
    ("source", "clue"),
    [
        ("\ndef choose_move(turn)\n    return 1", "line 2"),
        ("\n\ndef chose_move(turn): ...", "chose_move on line 3"),
        ("def choose_move(): ...", "one argument"),
        ("import no_such_module", "no_such_module"),
        ("import sys; sys.exit(0)", "SystemExit"),
    ],
)
def test_a_bot_that_does_not_load_is_bad_input(source, clue):
    assert clue in run("play", write("b.py", source), "random", code=2).stderr


def test_bots_do_not_inherit_the_token():
    file = bot("nosy.py", "assert 'PLYGROUND_TOKEN' not in os.environ")
    assert (
        run_json("play", file, "random", env={"PLYGROUND_TOKEN": "x"})["games"][0]["forfeit"]
        is None
    )


def test_a_child_imports_nothing_heavy():
    body = "assert not {'typer', 'rich', 'grpc', 'numba', 'jinja2'} & set(sys.modules)"
    assert run_json("play", bot("light.py", body), "random")["games"][0]["forfeit"] is None


def test_a_plain_match_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "plyground"]
    imported = run("play", "random", "minimax", command=command).stderr.split()
    assert "plyground.matches.referee" in imported
    assert not {"grpc", "numba", "numpy", "distributed", "jinja2", "rich"} & set(imported)
