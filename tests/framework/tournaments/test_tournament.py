import csv
import os
import resource
import signal
import socket
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil
import pytest

from plyground.bots.bundle import Bundle
from plyground.storage.queries import current_games
from plyground.storage.store import Store
from tests.support import (
    STRANGERS,
    bot,
    run,
    run_json,
    start,
    strict_json,
    survivors,
    wait_until,
    workers_of,
    write,
)

DICE = "return random.choice(turn.board.legal_moves())"


def games_in(path):
    with Store(Path(path)) as store:
        return [game for _, game in current_games(store)]


@pytest.mark.slow
def test_a_class_of_thirty_with_ten_faulty():
    once = str(Path("once").resolve())
    faults = {
        "loops": (
            f"if not os.path.exists({once!r}): os.mkdir({once!r}); time.sleep(600)",
            "timeout",
        ),
        "raises": ("[][0]", "crash"),
        "exits": ("os._exit(0)", "crash"),
        "segfaults": ("import ctypes; ctypes.string_at(0)", "crash"),
        "asks": ("input()", "crash"),
        "cheats": ("return 99", "illegal_move"),
        "hogs": ("bytearray(2 << 30)", "crash"),
    }
    for name, (body, _) in faults.items():
        # The costly faults strike only after one opening, to keep the test short.
        when = (
            "turn.history == ('5',)" if name in ("loops", "exits", "segfaults", "hogs") else "True"
        )
        bot(f"class/{name}.py", f"if {when}:\n    {body}")
    write("class/typo.py", "def choose_move(turn)\n")
    write("class/misnamed.py", "def chooseMove(turn): ...")
    bot("class/imports/bot.py", "", "import torchh")
    codes = {name: code for name, (_, code) in faults.items()}
    codes |= dict.fromkeys(("typo", "misnamed", "imports"), "crash")

    bot("class/centre.py", "if not turn.history: return 5")
    for number in range(17):
        bot(f"class/student {number}.py", DICE, "import shared")
    for name, index in (("ann", 0), ("bob", -1)):
        write(f"class/{name}/helpers.py", f"INDEX = {index}")
        bot(
            f"class/{name}/bot.py",
            "return turn.board.legal_moves()[helpers.INDEX]",
            "import helpers",
        )
    for litter in ("._ann.py", "ann.py~", "__MACOSX/bot.py", "notes.txt", "shared.py", "old/x.py"):
        write(f"class/{litter}", "")

    done = run(
        "tournament", "class", "--games", 2, "--seed", 1, "--out", "c.db", "--json",
        "--memory", 512, "--opening-plies", 0, "--no-sandbox",
    )  # fmt: skip
    assert not survivors()
    result = strict_json(done.stdout)
    rows = {row["label"]: row for row in result["standings"]}
    assert len(rows) == 30
    assert result["games"] == 870
    assert {name: [*row["forfeit_codes"]] for name, row in rows.items() if row["forfeits"]} == {
        name: [code] for name, code in codes.items()
    }
    assert all(row["wins"] + row["draws"] + row["losses"] == 58 for row in rows.values())
    assert all(name in done.stderr for name in ("._ann.py", "notes.txt", "shared.py", "old"))
    assert done.stderr.count("will forfeit its games") == 3
    told = run("report", "c.db").stdout
    assert all(f"{name} forfeited" in told for name in codes)
    assert "torchh" in told


def test_deterministic_bots_are_warned_of_and_openings_vary_them():
    players = bot("a.py", ""), bot("b.py", "return turn.board.legal_moves()[-1]")
    told = run("tournament", *players, "--games", 100, "--seed", 1, "--opening-plies", 0).stdout
    assert "2 distinct games of 100." in told
    assert "repeat too much to tell" in told
    varied = run_json(
        "tournament", *players, "--games", 100, "--seed", 1, "--opening-plies", 3, "--out", "o.db"
    )
    assert varied["distinct"] > 70
    games = games_in("o.db")
    for one, two in zip(games[::2], games[1::2], strict=True):
        assert one.moves[:3] == two.moves[:3]
        assert one.opening_plies == 3
        assert one.players == two.players[::-1]


def test_a_gauntlet_and_repeated_names():
    result = run_json(
        "tournament", "minimax", "random", "random", "--gauntlet", "--games", 4, "--seed", 1
    )
    met = {row["label"]: sorted(row["against"]) for row in result["standings"]}
    assert met == {
        "minimax": ["random", "random #2"],
        "random": ["minimax"],
        "random #2": ["minimax"],
    }


@pytest.mark.parametrize(
    ("arguments", "clue"),
    [
        (["random"], "2 to 500"),
        (["random", "human"], "needs a person"),
        (["random", "nowhere/"], "no folder"),
        (["random", "minimax:depth=0"], "more than 0"),
        (["random", "minimax", "--opening-plies", 9], "--opening-plies"),
    ],
)
def test_bad_entries(arguments, clue):
    assert clue in run("tournament", *arguments, code=2).stderr


def test_a_pattern_that_no_shell_expanded_and_more_workers_than_windows_pools_take():
    bot("subs/a.py", "")
    bot("subs/b.py", "")
    result = run_json("tournament", "subs/*.py", "--games", 2, "--seed", 1, "--workers", 64)
    assert [row["label"] for row in result["standings"]] == ["a", "b"]


def test_a_bundle_from_windows_unpacks_under_its_own_name(tmp_path):
    bundle = Bundle(
        "subs\\ada.py", "ada.py", {"ada.py": b"code"}, originals={"ada.py": "subs\\ada.py"}
    )
    assert not bundle.is_here()
    assert bundle.unpack(tmp_path).read_bytes() == b"code"


def test_observers_run_in_the_coordinator():
    source = "from os import getpid\nimport plyground\n"
    source += "@plyground.hookimpl\ndef game_finished(): print('heard', getpid())"
    coordinator = start(
        "--plugin", write("o.py", source), "tournament", "random", "sensible", "--seed", 1
    )
    assert coordinator.communicate()[0].count(f"heard {coordinator.pid}") == 10


@pytest.fixture
def contest():
    """Arguments for a tournament of a few seconds, with a plugin, helpers and data files.

    While `gate()` exists, it stops part of the way through.
    """
    write("bots/dice_helper.py", "import random\ndef pick(moves): return random.choice(moves)")
    write("bots/flat_pause.txt", "0.01")
    header = "import dice_helper, pathlib\n"
    header += f"MOVES, GATE = [], {str(gate())!r}\n"
    header += "PAUSE = pathlib.Path(__file__).with_name('flat_pause.txt').read_text()"
    bot(
        "bots/flat.py",
        "MOVES.append(1)\n"
        "while len(MOVES) > 400 and os.path.exists(GATE): time.sleep(float(PAUSE))\n"
        "return dice_helper.pick(turn.board.legal_moves())",
        header,
    )
    write("bots/nested/lib/brain.py", "LAST = -1")
    bot(
        "bots/nested/bot.py",
        "assert len(turn.history) < 6\nreturn set(turn.board.legal_moves()).pop()",
        "from lib import brain",
    )
    plugin = write("plugin.py", Path(STRANGERS).read_text())
    return (
        "--plugin",
        plugin,
        "tournament",
        "bots",
        "sensible",
        "--board",
        "strip",
        "--games",
        200,
        "--move-time",
        600,
        "--no-sandbox",
        "--seed",
        5,
    )


def gate():
    return Path(os.environ["PLYGROUND_HOME"] + ".gate")


def under_way(path):
    return wait_until(lambda: games_in(path))


@pytest.mark.slow
def test_one_worker_and_two_play_the_same_games_whatever_befalls_them(contest):
    unbroken = run_json(*contest, "--workers", 1, "--out", "one.db")
    for ending in (signal.SIGINT, signal.SIGKILL, "a worker"):
        gate().touch()
        coordinator = start(*contest, "--workers", 2, "--out", f"{ending}.db")
        under_way(f"{ending}.db")
        if ending == "a worker":
            workers_of(coordinator)[0].kill()
            gate().unlink()
        else:
            (os.killpg if ending == signal.SIGINT else os.kill)(coordinator.pid, ending)
        assert "Traceback" not in coordinator.communicate()[1]
        assert coordinator.returncode == {signal.SIGINT: 130, signal.SIGKILL: -9}.get(ending, 0)
        assert (len(games_in(f"{ending}.db")) < 600) == (ending != "a worker")
        wait_until(lambda: not survivors())
        gate().unlink(missing_ok=True)
        resumed = run_json(*contest[:-2], "--out", f"{ending}.db")  # which finds the seed itself
        assert resumed["standings"] == unbroken["standings"]
        assert games_in(f"{ending}.db") == games_in("one.db")


@pytest.mark.slow
def test_a_dask_cluster_plays_the_same_games_though_a_worker_is_killed(contest, tmp_path):
    run(*contest, "--out", "local.db")
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    address, elsewhere = f"tcp://127.0.0.1:{port}", tmp_path / "elsewhere"
    elsewhere.mkdir()
    # In another folder, the workers can have the bots only if those travel.
    options = {"command": [sys.executable, "-m", "dask"], "cwd": elsewhere, "stderr": None}
    quiet = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    with ExitStack() as stack:
        scheduler = start("scheduler", "--port", port, *quiet, **options)
        workers = [
            start("worker", address, "--nthreads", 1, "--no-nanny", *quiet, **options) for _ in "ab"
        ]
        for process in (scheduler, *workers):
            stack.enter_context(process)
            stack.callback(process.kill)
        wait_until(
            lambda: all(psutil.Process(w.pid).net_connections() for w in (scheduler, *workers))
        )
        gate().touch()
        coordinator = start(*contest, "--cluster", address, "--out", "dask.db")
        under_way("dask.db")
        wait_until(psutil.Process(workers[0].pid).children)
        workers[0].kill()
        assert len(games_in("dask.db")) < 600
        gate().unlink()
        errors = coordinator.communicate()[1]
        assert coordinator.returncode == 0, errors
        wait_until(lambda: len(survivors()) == 2)
    on_cluster, local = games_in("dask.db"), games_in("local.db")
    assert [(g.moves, g.winner, g.forfeit) for g in on_cluster] == [
        (g.moves, g.winner, g.forfeit) for g in local
    ]
    assert (
        'File "bots/nested/bot.py"'
        in next(game.fault for game in on_cluster if game.fault).traceback
    )
    assert "dask scheduler" in run(*contest, "--cluster", address, code=1).stderr


@pytest.mark.slow
def test_changes_are_named_and_never_mixed_in(contest):
    command = (*contest, "--games", 2, "--out", "t.db")
    run(*command)
    before = games_in("t.db")
    assert "6 of them have been played" in run(*command).stderr
    write("bots/dice_helper.py", "pick = min")
    write("plugin.py", Path(STRANGERS).read_text() + "# edited")
    bot("bots/late.py", "")
    write("bots/nested/w.json", "{}")
    refusal = run(*command, "--move-time", 3, code=2).stderr
    for change in (
        "flat has changed (dice_helper.py)",
        "late is new",
        "nested has changed (w.json)",
        "--move-time was 600",
        "plugin.py",
    ):
        assert change in refusal
    assert games_in("t.db") == before


def test_a_bot_edited_during_a_run_goes_on_as_it_was():
    rewrite = "open('fickle.py', 'w').write('def choose_move(turn): return 0'); os._exit(0)"
    result = run_json(
        "tournament", bot("fickle.py", rewrite), "random", "--games", 4, "--seed", 1, "--workers", 1
    )
    assert result["standings"][1]["forfeit_codes"] == {"crash": 4}


def test_students_own_folders_and_helpers_with_methods():
    write("class/ada/engine.py", "class Engine:\n    def choose_move(self, turn): ...")
    bot("class/ada/bot.py", "open('class/ada/notes.txt', 'a').write('x')", "import engine")
    bot("class/bob/bot.py", "", "random.seed = 42")
    first, again = (
        run_json("tournament", "class/ada/bot.py", "class/bob", "--seed", 1) for _ in "12"
    )
    assert [(row["label"], row["forfeits"]) for row in first["standings"]] == [
        ("ada", 0),
        ("bob", 0),
    ]
    assert again == first | {"played": 0}


@pytest.mark.slow
def test_a_full_disk_is_a_clear_error_that_loses_nothing():
    def small_disk():
        room = 300_000  # bytes: enough for the largest batch, and for about half of the games
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = ("tournament", "random", "sensible", "--games", 1600, "--seed", 1, "--out", "t.db")
    assert "disk" in run(*command, code=1, preexec_fn=small_disk).stderr
    assert 0 < len(games_in("t.db")) < 1600
    assert run_json(*command)["games"] == 1600


@pytest.mark.slow
def test_names_stay_text_in_the_terminal_and_the_csv():
    for name in ("=cmd()", "[bold]x\x1b[2J", 'a,"b"\nc'):
        bot(f"bots/{name}.py", r"print('\x1b]0;title\x07'); 1 / len(turn.history)")
    told = run("tournament", "bots", "--games", 2, "--seed", 1, "--out", "t.db").text
    assert "[bold]x\\x1b[2J" in told
    assert "\x1b" not in told
    run("report", "t.db", "--csv", "t.csv")
    with Path("t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert {row["label"] for row in csv.DictReader(file)} == {
            "'=cmd()",
            "[bold]x\\x1b[2J",
            'a,"b"\\nc',
        }
    assert "another name" in run("report", "t.db", "--html", "t.db", code=2).stderr
    assert "damaged" not in run("report", "t.csv", code=1).stderr


@pytest.mark.slow
def test_of_two_that_cannot_start_each_keeps_its_own_fault():
    bot("broken.py", "", "1 / 0")
    bot("slow.py", "", "time.sleep(600)")
    flags = ("--games", 2, "--startup-time", 2, "--workers", 1)
    rows = run_json("tournament", "broken.py", "slow.py", *flags)["standings"]
    codes = {row["label"]: row["forfeit_codes"] for row in rows}
    assert codes == {"broken": {"crash": 2}, "slow": {"timeout": 2}}
