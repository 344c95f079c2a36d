"""Each guard of the sandbox, tried by a small bot on files and servers that the test makes."""

import os
import socket
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import psutil
import pytest

from plyground import SpecError, play_match, run_tournament
from plyground.bots.placement import BOT_LIMITS
from plyground.isolation.sandbox import require
from tests.support import (
    STRANGERS,
    bot,
    is_alive,
    program,
    run_json,
    sandbox,
    start,
    tool,
    wait_until,
    write,
)

ROOM = BOT_LIMITS.room


@pytest.fixture(autouse=True)
def _with_a_sandbox():
    sandbox()


def fault(body, header="", *, sandboxed=True, **options):
    """What goes wrong when a bot does this in its first move, or None."""
    file = bot("ada/bot.py", "if not turn.history:\n    " + body.replace("\n", "\n    "), header)
    [game] = play_match(file, "random", sandbox=sandboxed, move_time=60, seed=1, **options).games
    return game.fault and game.fault.message


def test_it_has_its_own_files_and_packages_and_its_writes_are_private():
    write("ada/weights.json", "mine")
    body = "assert open('weights.json').read() == 'mine'\n"
    body += "open('weights.json', 'w'); open('/tmp/x', 'w')"
    assert fault(body, "import numpy, multiprocessing; multiprocessing.Lock()") is None
    assert Path("ada/weights.json").read_text() == "mine"


def is_sleep(process):
    try:
        return process.name() == "sleep"
    except psutil.NoSuchProcess:  # such as the shell that started it
        return False


def test_all_that_it_started_ends_with_the_match():
    file = bot("ada/bot.py", "os.system('sleep 600 &')")
    with start("play", file, "human", "--sandbox", "--seed", 1, stdin=subprocess.PIPE) as command:
        referee = psutil.Process(command.pid)
        wait_until(lambda: any(map(is_sleep, referee.children(recursive=True))))
        family = referee.children(recursive=True)
        command.communicate("quit\n")
    wait_until(lambda: not any(map(is_alive, family)))


@pytest.mark.parametrize("secret", ["bo/bot.py", "home/scores.db", "my home/.ssh/key"])
def test_it_cannot_read_the_callers_files(secret, monkeypatch):
    monkeypatch.setenv("HOME", str(Path("my home").absolute()))
    body = f"open({str(Path(write(secret, '')).absolute())!r})"
    assert fault(body, sandboxed=False) is None
    assert "FileNotFound" in fault(body)


def test_a_link_brings_nothing_in():
    Path("ada").mkdir()
    Path("ada/link").symlink_to(Path(write("secret", "")).absolute())
    assert "FileNotFound" in fault("open('link')")


def test_what_lies_among_the_systems_files_is_covered(tmp_path):
    write("usr/tool", "")
    write("usr/class/bo.py", "")
    write("usr/class.db", "games")
    walls = require().command({}, [Path("usr")], hidden=[Path("usr/class"), Path("usr/class.db")])
    look = ["sh", "-c", f"cd {tmp_path}/usr; ls . class; cat class.db"]
    seen = subprocess.run([*walls, *look], capture_output=True, text=True, check=False).stdout
    assert "tool" in seen
    assert "bo.py" not in seen
    assert "games" not in seen


def test_it_has_no_network():
    with socket.create_server(("127.0.0.1", 0)) as server:
        body = f"socket.create_connection({server.getsockname()})"
        assert fault(body, "import socket", sandboxed=False) is None
        assert "Refused" in fault(body, "import socket")


def test_it_has_none_of_the_callers_variables(monkeypatch):
    monkeypatch.setenv("COURSE_KEY", "hunter2")
    body = "assert 'hunter2' not in str(os.environ) + open('/proc/self/environ').read()"
    assert fault(body) is None
    assert "AssertionError" in fault(body, sandboxed=False)


def test_it_can_signal_no_other_process():
    with subprocess.Popen(["sleep", "60"]) as bystander:
        try:
            assert "ProcessLookup" in fault(f"os.kill({bystander.pid}, 0)")
            assert fault("assert os.getppid() == 1; os.kill(1, 9); os.kill(1, 2)") is None
            assert "Permission" in fault("open('/proc/1/mem')")
        finally:
            bystander.kill()


@pytest.mark.parametrize("folder", [".", "/tmp", "/dev/shm", "/", "/dev", sys.prefix + "/lib"])
def test_what_it_writes_is_limited(folder):
    message = fault(f"open('{folder}/big', 'wb').write(bytes({ROOM + 8} << 20))")
    assert "No space left" in message or "Read-only" in message


def test_memory_is_capped_for_all_its_processes_together():
    body = "for _ in 'abc':\n    if not os.fork(): x = b'x' * (90 << 20); time.sleep(30)\n"
    body += "time.sleep(30)"
    assert "allows 200 MB" in fault(body, memory=200)


def test_threads_are_capped():
    body = "for _ in range(300): threading.Thread(target=time.sleep, args=[30]).start()\n"
    body += "time.sleep(30)"
    assert "over 256 threads" in fault(body, "import threading")


@pytest.mark.parametrize(
    "call",
    [
        "os.memfd_create('x')",
        "fcntl.fcntl(1, fcntl.F_SETSIG, 18)",
    ],
)
def test_it_cannot_slip_its_pause_or_its_cap(call):
    assert "not implemented" in fault(call, "import fcntl")


def test_it_cannot_choose_its_processors():
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("there is only one processor")
    body = "given = os.sched_getaffinity(0)\nos.sched_setaffinity(0, [min(given)])\n"
    body += "assert os.sched_getaffinity(0) == given"
    assert fault(body) is None
    assert "AssertionError" in fault(body, sandboxed=False)


def test_a_build_step_is_sandboxed_too():
    secret = Path(write("secret", "")).absolute()
    program("ada/bot")
    write("ada/bot.toml", f"build = 'cat {secret}'\nrun = './bot'")
    [inside] = play_match("ada", "random", sandbox=True, seed=1).games
    [outside] = play_match("ada", "random", sandbox=False, seed=1).games
    assert "No such file" in inside.fault.message
    assert outside.fault is None


def test_programs_and_plugins_work_in_it(tmp_path):
    options = "--board", "strip", "--seed", 1, sandbox()
    for player in (program("ada"), f"program:run=python {tmp_path / 'ada'}", bot("b.py", "")):
        match = run_json("--plugin", STRANGERS, "play", player, "random", *options)
        assert match["games"][0]["fault"] is None


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["bo.py", "bo/bot.py", "bo/agent.py"])
def test_a_classmates_file_cannot_be_run(victim):
    bot(f"class/{victim}", "")
    bot("class/al.py", "")
    steal = f"import runpy; theirs = runpy.run_path({str(Path('class', victim).absolute())!r})\n"
    steal += "return theirs['choose_move'](turn)"
    bot("class/cheat.py", steal)

    def forfeits(**options):
        rows = run_tournament("class", games=2, seed=1, **options).rows
        return {row.label: row.forfeits for row in rows}

    assert forfeits(sandbox=False) == {"al": 0, "bo": 0, "cheat": 0}
    assert forfeits() == {"al": 0, "bo": 0, "cheat": 4}


@pytest.fixture
def old_bubblewrap(monkeypatch):
    """One that refuses the options which 0.6.1 lacks, in its words."""
    later = "--size|--disable-userns|--assert-userns-disabled|--argv0|--bind-fd|--ro-bind-fd"
    later += "|--level-prefix|--overlay*|--ro-overlay|--tmp-overlay"
    script = f"""\
        #!/bin/sh
        for word; do
            case $word in {later}) echo "bwrap: Unknown option $word" >&2; exit 1;; esac
        done
        exec {tool("bwrap")} "$@"
    """
    folder = Path(write("old/bwrap", script)).absolute().parent
    (folder / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}:{os.environ['PATH']}")


def test_bubblewrap_with_no_size_option_gives_the_same_room_and_no_more_rights(old_bubblewrap):
    if Path("/etc/apparmor.d/bwrap-userns-restrict").exists():
        pytest.skip("AppArmor's profile for a later bubblewrap forbids this way")
    body = f"""
        for folder in ".", "/tmp", "/dev/shm":
            assert {ROOM} <= shutil.disk_usage(folder).total >> 20 <= {ROOM} + 1
            open(folder + "/small", "w").write("x")
        for process in "1", "self":
            status = open("/proc/" + process + "/status").read()
            rights = re.findall("Cap(?:Prm|Eff|Amb):.(.*)", status)
            assert rights == ["0" * 16] * 3
        assert not os.access(sys.prefix + "/lib", os.W_OK)
        open("/tmp/big", "wb").write(bytes({ROOM + 8} << 20))
    """
    assert "No space left" in fault(dedent(body).strip(), "import re, shutil")


def test_a_function_or_the_referees_process_cannot_be_sandboxed():
    for options in ({"a": bot("b.py", ""), "isolate": False}, {"a": lambda turn: "1"}):
        with pytest.raises(SpecError, match="`sandbox`"):
            play_match(b="random", sandbox=True, seed=1, **options)


def test_naming_a_classmate_takes_neither_their_row_nor_their_files():
    write("class/mark/hw.py", "def get_move(state): ...")
    write("class/dee/Bot.java", "")
    write("class/kim.py", "def get_move(state): ...")
    bot("class/al.py", "")
    bot("class/nosy.py", "assert not any(map(os.path.exists, ['mark', 'dee', 'kim.py']))")
    rows = run_tournament("class", games=2, sandbox=True, seed=1).rows
    forfeits = {row.label: row.forfeits for row in rows}
    assert forfeits == {"al": 0, "nosy": 0, "mark": 8, "dee": 8, "kim": 8}
