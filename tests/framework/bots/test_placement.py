"""A submission meets the same conditions with and without the sandbox."""

import errno
import os
import shutil
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from plyground import Forfeit, Limit, Position, Registry, play_match
from plyground.bots import placement
from plyground.core.settings import MatchSettings
from plyground.errors import MachineError
from plyground.isolation import sandbox as sandboxes
from plyground.positions.position import turn_at
from plyground.seats.base import SeatOptions
from plyground.seats.resolving import resolve
from tests.support import ROOT, STRANGERS, bot, program, run, sandbox, tool, write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="limits are kept on Linux")


@pytest.fixture(params=["sandbox", "no sandbox"])
def sandboxed(request):
    return request.param == "sandbox" and bool(sandbox())


def fault(spec, sandboxed, **settings):
    """What goes wrong as a submission makes its first move, or None."""
    registry, start = Registry.load(), Position.load("tictactoe")
    source = replace(resolve(spec, registry), is_submission=True)
    conditions = MatchSettings(sandbox=sandboxed, **settings)
    with closing(
        source.open(start.spec, registry, conditions, SeatOptions(is_entrant=True))
    ) as seat:
        try:
            seat.start(start)
            seat.ask(turn_at(start.spec, (), start.board, 0, Limit(seconds=60), ""))
        except Forfeit as forfeit:
            return f"{forfeit.message}\n{forfeit.output}"
    return None


def test_it_works_in_a_copy_with_none_of_the_referees_variables_or_modules(sandboxed, monkeypatch):
    write("ada/w.json", "mine")
    write("answer.py", "")
    write("lib/course.py", "")
    monkeypatch.setenv("COURSE_KEY", "hunter2")
    monkeypatch.setenv("PYTHONPATH", f".:{Path('lib').absolute()}")
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/home/hunter2/bin")
    body = """
        assert open("w.json").read() == "mine"
        open("w.json", "w").write("changed")
        open(os.path.expanduser("~/note"), "w")
        assert "hunter2" not in str(os.environ) and "PYTHONPATH" not in os.environ
        assert not (find_spec("answer") or find_spec("course"))
    """
    file = bot("ada/bot.py", body, "from importlib.util import find_spec")
    assert fault(file, sandboxed) is None
    assert Path("ada/w.json").read_text() == "mine"
    assert not (Path.home() / "note").exists()


def test_it_cannot_import_what_lies_beside_an_editable_package(sandboxed):
    if str(ROOT / "plugins") not in sys.path:
        pytest.skip("Plyground was not installed with pip install -e")
    file = bot("b.py", "import plyground_plugins.games, examples.greedy")
    assert play_match(file, "random", seed=1).games[0].fault is None
    assert "No module named 'examples'" in fault(file, sandboxed)


def test_it_is_never_run_in_the_referees_process():
    assert fault(bot("b.py", f"assert os.getpid() != {os.getpid()}"), False, isolate=False) is None


@pytest.mark.slow
def test_a_large_file_is_copied_too(sandboxed):
    file = bot("ada/bot.py", "assert os.path.getsize('book') == 70 << 20; open('book', 'w')")
    with Path("ada/book").open("wb") as book:
        book.truncate(70 << 20)
    assert fault(file, sandboxed) is None
    assert Path("ada/book").stat().st_size == 70 << 20


def test_a_build_has_them_too(sandboxed, monkeypatch):
    monkeypatch.setenv("COURSE_KEY", "hunter2")
    program("ada/source")
    write("ada/build.sh", 'test -z "$COURSE_KEY" && mv source built')
    write("ada/bot.toml", "build = 'sh build.sh'\nrun = './built'")
    assert fault("ada", sandboxed) is None
    assert Path("ada/source").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "clue"),
    [
        ("b'x' * (1100 << 20); time.sleep(30)", "allows 1,024 MB"),
        ("b'x' * (900 << 20); time.sleep(0.2)", None),
        ("reserved = bytes(4 << 30); time.sleep(0.2)", None),
        (
            "for _ in 'abc':\n    if not os.fork(): x = b'x' * (400 << 20); break\ntime.sleep(30)",
            "allows 1,024 MB",
        ),
        (
            "x = b'x' * (600 << 20)\nif not os.fork(): time.sleep(30)\ntime.sleep(0.3)",
            None,
        ),
        (
            "for _ in range(300): Thread(target=time.sleep, args=[30]).start()\ntime.sleep(30)",
            "over 256 threads",
        ),
        ("open('big', 'wb').write(bytes(72 << 20))", "OSError"),
        ("for name in 'abc': open(name, 'wb').write(bytes(30 << 20))\ntime.sleep(30)", "space"),
        ("for name in 'abc': open(name, 'wb').write(bytes(20 << 20))\ntime.sleep(0.2)", None),
    ],
)
def test_its_limits_are_counted_alike(sandboxed, body, clue):
    found = fault(bot("b.py", body, "from threading import Thread"), sandboxed)
    assert clue in found if clue else found is None


@pytest.mark.slow
@pytest.mark.parametrize("memory", [None, 256])
def test_java_collects_its_garbage_before_the_cap(sandboxed, memory):
    tool("javac")
    source = """
        public class Bot {
            public static void main(String[] arguments) {
                byte[][] alive = new byte[600][];
                for (int i = 0; i < 60000; i++) alive[i % 600] = new byte[65536];
                System.err.println("heap " + (Runtime.getRuntime().maxMemory() >> 20));
                System.exit(7);
            }
        }
    """
    write("ada/Bot.java", source)
    write("ada/bot.toml", "build = 'javac Bot.java'\nrun = 'java Bot'")
    message, log = fault("ada", sandboxed, memory=memory).splitlines()
    assert "exit status 7" in message
    assert 0.5 < int(log.removeprefix("heap ")) / (memory or 1024) < 0.8


def test_a_runtime_outside_the_system_finds_its_own_parts(sandboxed, monkeypatch):
    if shutil.which("dotnet"):
        pytest.skip("the system's own would be found first")
    write("opt/dotnet/shared/version", "eight")
    script = '#!/bin/sh\ncat "$(dirname "$0")/shared/version" >&2'
    Path(write("opt/dotnet/dotnet", script)).chmod(0o755)
    Path("bin").mkdir()
    Path("bin/dotnet").symlink_to("../opt/dotnet/dotnet")
    monkeypatch.setenv("PATH", f"{Path('bin').absolute()}:{os.environ['PATH']}")
    write("ada/bot.toml", "run = 'dotnet'")
    assert fault("ada", sandboxed).endswith("eight")


def test_node_is_told_its_cap():
    source = "console.error(require('v8').getHeapStatistics().heap_size_limit >> 20)"
    spec = f"program:run={tool('node')} {write('bot.js', source)}"
    [game] = play_match(spec, "random", memory=1024, seed=1).games
    assert 512 < int(game.fault.output) < 1024


@pytest.mark.slow
def test_a_plugin_on_the_pythonpath_loads_and_brings_nothing_else(sandboxed):
    plugin = f"import course_rules\n{Path(STRANGERS).read_text()}"
    write("lib/course_game.py", plugin)
    write("lib/course_rules.py", "")
    write("lib/answer.py", "")
    write("lib/course-1.dist-info/METADATA", "Name: course\nVersion: 1\n")
    write("lib/course-1.dist-info/entry_points.txt", "[plyground]\ncourse = course_game\n")
    flag = "--sandbox" if sandboxed else "--no-sandbox"
    check = {"env": {"PYTHONPATH": "lib"}}
    options = ("--board", "strip", "--games", 1, flag)
    run("check", bot("good.py", ""), *options, **check)
    told = run("check", bot("bad.py", "import answer"), *options, **check, code=1).stdout
    assert "gets no PYTHONPATH" in told


@pytest.mark.parametrize("words", ["bwrap: Can't mount tmpfs", "failed to start"])
def test_it_cannot_pretend_that_the_machine_failed(sandboxed, words):
    header = f"for fd in range(2, 30):\n    try: os.write(fd, b{words + chr(10)!r})\n"
    header += "    except OSError: pass\nsys.exit(1)"
    assert "exit status 1" in fault(program("ada", header=header), sandboxed)


def test_a_command_that_the_system_would_refuse_is_its_own_fault():
    program("ada/bot")
    for number in range(500):
        write(f"ada/{number:0>240}", "")
    write("ada/bot.toml", f"build = 'true {'* ' * 50}'\nrun = './bot'")
    assert "bytes long" in fault("ada", False)


def test_a_sandbox_that_fails_after_its_trial_is_no_loss(monkeypatch):
    sandbox()
    script = f'#!/bin/sh\ncase "$*" in *supervisor*) exit 1;; esac\nexec {tool("bwrap")} "$@"'
    Path(write("fake/bwrap", script)).chmod(0o755)
    monkeypatch.setenv("PATH", str(Path("fake").absolute()))
    for spec in (bot("b.py", ""), program("ada")):
        with pytest.raises(MachineError, match="failed to start"):
            fault(spec, True)


def test_a_fork_that_fails_is_no_loss(monkeypatch):
    write(
        "lib/sitecustomize.py",
        "import os\ndef fork(): raise BlockingIOError(11, 'no')\nos.fork = fork",
    )
    monkeypatch.setenv("PYTHONPATH", "lib")
    with pytest.raises(MachineError, match="BlockingIOError"):
        play_match(bot("b.py", ""), "random", seed=1)


def test_a_full_disk_is_no_loss(sandboxed, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(placement, "write_folder", full)
    monkeypatch.setattr(sandboxes.tempfile, "TemporaryFile", lambda: open("/dev/full", "w+b"))  # noqa: PTH123, SIM115
    with pytest.raises(MachineError, match="No space left"):
        fault(bot("b.py", ""), sandboxed)
