"""Windows and macOS, imitated: the supervisor is told that it is on one of them."""

import sys
from contextlib import closing
from pathlib import Path

import pytest

from plyground.isolation import ChildError, Worker, launch, process, supervisor
from plyground.isolation.launch import Launch
from plyground.isolation.process import Process
from tests.support import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the imitations need Linux")

WINDOWS = """
import ctypes, subprocess, threading
class Kernel:
    def __getattr__(self, name):
        if name == "WaitForSingleObject":
            return lambda *arguments: threading.Event().wait()
        return lambda *arguments: 1
ctypes.WinDLL = lambda name: Kernel()
sys.platform = "win32"
"""
FORKED_WITH_NO_EXEC = 0x40  # Linux's PF_FORKNOEXEC, among the flags in /proc/PID/stat


@pytest.fixture
def imitate(monkeypatch, tmp_path):
    def patch(code):
        run = f"runpy.run_path({supervisor.__file__!r}, run_name='__main__')"
        script = write(tmp_path / "imitation.py", f"import runpy, sys\n{code}\n{run}")
        monkeypatch.setattr(launch, "_SUPERVISOR", script)
        monkeypatch.setattr(process, "_POSIX", "win32" not in code)

    return patch


def all_lines(child):
    lines = []
    with closing(child), pytest.raises(EOFError):
        while line := child.receive(child.clock.start() + 60):
            lines.append(line)
    return lines


def test_on_windows_lines_arrive_in_order_and_before_the_end_of_input(imitate):
    imitate(WINDOWS)
    lines = [b"x" * 100_000, *(b"%d" % number for number in range(1500))]
    child = Process(Launch(argv=["cat"]))
    for line in lines:
        child.send(line + b"\n")
    received = [child.receive(child.clock.start() + 60) for _ in lines]
    child.send(b"quit\n")
    child.end_input()
    assert received + all_lines(child) == [*lines, b"quit"]


def test_on_windows_a_program_that_does_not_read_blocks_nobody(imitate):
    imitate(f"{WINDOWS}\nsubprocess.call = lambda argv: threading.Event().wait()")
    with closing(Process(Launch(argv=["deaf.exe"]))) as child:
        child.send(b"x" * 5_000_000)
        assert child.receive(child.clock.start() + 0.05) is None


def test_on_windows_a_crash_is_told_by_its_status(imitate):
    imitate(f"{WINDOWS}\nsubprocess.call = lambda argv: 0xC0000005")
    child = Process(Launch(argv=["crashes.exe"]))
    assert all_lines(child) == []
    assert child.output == ""
    popen = vars(child)["_popen"]
    assert popen.returncode == 0x05  # Linux keeps only the last byte
    popen.returncode = 0xC0000005
    assert child.ending() == "was ended by Windows, with status 0xC0000005 (an access violation)"


def test_on_macos_a_worker_is_not_a_bare_fork(imitate):
    imitate("import ctypes; sys.platform = 'darwin'")
    with closing(Worker("importlib:import_module", "os")) as worker:
        stat = Path(f"/proc/{worker.call('getpid', timeout=60)}/stat").read_text()
        assert not int(stat.rpartition(")")[2].split()[6]) & FORKED_WITH_NO_EXEC
        with pytest.raises(ChildError, match="exit status 7"):
            worker.call("_exit", 7, timeout=60)
