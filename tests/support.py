"""What tests and benchmarks share: real processes, and a watch on what they leave behind."""

import contextlib
import importlib.util
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import time
import zipfile
from pathlib import Path

import psutil
import pytest

from plyground import PlygroundError
from plyground.isolation.sandbox import require

ROOT = Path(__file__).parent.parent
DATA = ROOT.parent / "shared" / "data"
STRANGERS = str(ROOT / "tests" / "samples" / "strangers.py")
PLYGROUND = [str(Path(sys.executable).with_name("plyground"))]
BUF = ["--yes", "@bufbuild/buf@1.76.0"]  # arguments for npx


def missing(what):
    """Skip the test; or fail it, if REQUIRE_TOOLS is set."""
    if os.environ.get("REQUIRE_TOOLS"):
        pytest.fail(f"{what} is missing")
    pytest.skip(f"{what} is missing")


def tool(name):
    """The path of a program that the test needs."""
    return shutil.which(name, path=os.environ["PATH"] + os.pathsep + "/usr/games") or missing(name)


def library(name):
    """A module that the test needs."""
    return importlib.import_module(name) if importlib.util.find_spec(name) else missing(name)


def public_data(name):
    """A file of other people's test data. Where the shared folder exists, it must be there."""
    if not DATA.parent.is_dir():
        pytest.skip("no public test data in ../shared/data")
    return DATA / name if (DATA / name).exists() else missing(DATA / name)


def run(*arguments, code=0, input="", env=None, command=PLYGROUND, **options):
    """Run the command line, and check its exit code and that no traceback of ours shows."""
    done = subprocess.run(
        [*command, *map(str, arguments)],
        input=input,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=300,
        **options,
    )
    done.text = done.stdout + done.stderr
    assert done.returncode == code, done.text
    assert not re.search(r'File ".*[/\\]plyground[/\\]|PLYGROUND_DEBUG', done.text), done.text
    return done


def run_json(*arguments, **options):
    return strict_json(run(*arguments, "--json", **options).stdout)


def strict_json(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


class _Started(subprocess.Popen):
    def __exit__(self, kind, *error):
        if kind:  # a failed test must not wait for a command that is waiting for it
            self.kill()
        return super().__exit__(kind, *error)


def start(*arguments, command=PLYGROUND, **options):
    """Start the command line, in a process group of its own as a shell would."""
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return _Started(
        [*command, *map(str, arguments)], text=True, start_new_session=True, **pipes | options
    )


def write(path, text):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text), encoding="utf-8")
    return str(path)


def program(path, body="", header="", flush=True):
    """Write a script that speaks the line protocol. `body` runs at each `go`, and sees `turn`."""
    lines = textwrap.indent(textwrap.dedent(body).strip(), " " * 8)
    write(
        path,
        f"#!{sys.executable} -IS\nimport os, sys, time\n{header}\nturn = {{}}\n"
        "for line in sys.stdin:\n"
        "    word, _, turn[word] = line.rstrip('\\n').partition(' ')\n"
        "    if word == 'plyground': print('ready', flush=True)\n"
        f"    if word == 'go':\n{lines}\n"
        f"        print('move', turn['legal'].split()[0], flush={flush})\n",
    )
    Path(path).chmod(0o755)
    return os.path.join(".", path)  # noqa: PTH118


def sandbox():
    """The flag, where a sandbox can start."""
    tool("bwrap")
    try:
        require()
    except PlygroundError as error:
        missing(f"a sandbox that starts ({error})")
    return "--sandbox"


def bot(path, body, header=""):
    """Write a bot file whose `choose_move` has this body, and then plays its first legal move."""
    lines = textwrap.indent(textwrap.dedent(body).strip(), "    ")
    return write(
        path,
        f"import os, random, sys, time\n{header}\ndef choose_move(turn):\n{lines}\n"
        "    return turn.board.legal_moves()[0]\n",
    )


def moodle_download(path, bodies):
    """Write a zip as Moodle makes it. `bodies` has a `bot`'s body for each `NAME_ID`."""
    with zipfile.ZipFile(path, "w") as download, tempfile.TemporaryDirectory() as scratch:
        for student, body in bodies.items():
            file = bot(Path(scratch, "agent.py"), body)
            download.write(file, f"{student}_assignsubmission_file/agent.py")


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def survivors():
    """Live processes that this test started, however indirectly: they share its data folder.

    A submission gets no such variable, so to follow one, list a command's children as it runs.
    """
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            ours = process.environ().get("PLYGROUND_HOME") == os.environ["PLYGROUND_HOME"]
            if ours and process.pid != os.getpid() and process.status() != psutil.STATUS_ZOMBIE:
                found.append(process)
    return found


def workers_of(process):
    """A command's workers, each the child of a supervisor."""
    supervisors = psutil.Process(process.pid).children()
    return [worker for supervisor in supervisors for worker in supervisor.children()]


class Service:
    """A real server process on a free loopback port, which it announces on its first line."""

    def __init__(
        self,
        *arguments,
        command=(*PLYGROUND, "serve", "--port", "0"),
        env=None,
        boards="tictactoe",
        wait=True,
    ):
        """Only `boards` are served, so that it need not load every engine; None serves all."""
        self._log = tempfile.NamedTemporaryFile()  # noqa: SIM115
        environment = (
            os.environ | ({"PLYGROUND_SERVE_BOARD": boards} if boards else {}) | (env or {})
        )
        self.process = start(*arguments, command=command, stderr=self._log, env=environment)
        line = self.process.stdout.readline()
        assert line.startswith("Serving on "), self.log()
        self.address = line.split()[-1]
        if wait and "serve" in command:
            self.wait_until_ready()
        count = environment.get("PLYGROUND_WORKERS")
        if "--workers" in arguments:
            count = arguments[arguments.index("--workers") + 1]
        if wait and count:  # a spare worker goes soon after
            wait_until(lambda: len(self.workers()) <= int(count))

    def wait_until_ready(self):
        wait_until(lambda: '"ready"' in self.log() or self.process.poll() is not None, 300)
        assert '"ready"' in self.log(), self.log()

    def log(self):
        return Path(self._log.name).read_text()

    def calls(self):
        """The lines of the log that are about calls."""
        lines = [json.loads(line) for line in self.log().splitlines()]
        return [line for line in lines if "method" in line]

    def workers(self):
        """The thinking processes. Unlike the one for Describe, they yield to the server."""
        niceness = psutil.Process(self.process.pid).nice()
        thinkers = []
        with contextlib.suppress(psutil.NoSuchProcess):
            thinkers = [each for each in workers_of(self.process) if each.nice() > niceness]
        return thinkers

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.communicate()
        self._log.close()


@contextlib.contextmanager
def crowded(processes):
    """This process, and all that it starts, share one processor with that many busy ones."""
    if not os.path.exists("/proc/self/schedstat"):  # noqa: PTH110
        missing("/proc/self/schedstat")
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(before)})
    loop = [sys.executable, "-c", "while True: pass"]
    busy = [subprocess.Popen(loop, start_new_session=True) for _ in range(processes)]
    try:
        yield
    finally:
        for process in busy:
            process.kill()
            process.wait()
        os.sched_setaffinity(0, before)
