"""A real scheduler and real workers on loopback, with real faults."""

import contextlib
import json
import os
import shlex
import shutil
import signal
import sys
from pathlib import Path

import pytest

from plyground import SpecError, run_tournament
from plyground.bots import bundle
from tests.framework.registry.test_plugin_files import IMPORTS_HEAP, USES_HEAP, heap
from tests.framework.tournaments.test_players_life import events, learner, model, times_heard
from tests.plugins.players.support import BOARD, random_model
from tests.support import (
    Service,
    bot,
    library,
    program,
    run,
    run_json,
    sandbox,
    start,
    strict_json,
    tool,
    wait_until,
    workers_of,
    write,
)

pytestmark = pytest.mark.slow

DICE = "return random.choice(turn.board.legal_moves())"
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
GAMES = ("random", "--games", 6, "--seed", 1)


class Cluster:
    def __init__(self, stack):
        self._stack = stack
        self._logs = 0
        self.scheduler, _ = self._dask("scheduler", "--port", 0, "--scheduler-file", "s.json")
        facts = wait_until(lambda: Path("s.json").exists() and Path("s.json").read_text())
        self.address = json.loads(facts)["address"]
        self.flags = ("--cluster", self.address)

    def worker(self, hidden=None, **variables):
        """It works in another folder, so that it has the bots only if they travel."""
        Path("elsewhere").mkdir(exist_ok=True)
        options = {"cwd": "elsewhere", "env": os.environ | variables}
        if hidden:  # a folder that its machine lacks
            covered = "--dev-bind", "/", "/", "--tmpfs", Path(hidden).absolute()
            options["within"] = [tool("bwrap"), "--die-with-parent", *map(str, covered)]
        process, log = self._dask("worker", self.address, "--nthreads", 1, "--no-nanny", **options)
        wait_until(lambda: "Registered to" in log.read_text())
        process.address = log.read_text().partition("Start worker at:")[2].split()[0]
        return process

    def _dask(self, *arguments, within=(), **options):
        self._logs += 1
        log = Path(f"dask-{self._logs}.log")
        with log.open("w") as stderr:
            command = [*within, sys.executable, "-m", "dask"]
            process = start(*arguments, *LOOPBACK, command=command, stderr=stderr, **options)
        self._stack.enter_context(process)
        self._stack.callback(process.kill)
        return process, log


@pytest.fixture
def cluster():
    library("distributed")
    with contextlib.ExitStack() as stack:
        yield Cluster(stack)


def on_path(folder, files):
    for name, text in files.items():
        write(f"{folder}/{name}", text)
    return str(Path(folder).absolute())


def table(printed):
    return printed["standings"]


def refusal_of(worker, stderr):
    return next(line for line in stderr.splitlines() if f"{worker.address} is refused" in line)


def test_workers_that_differ_are_named_and_the_rest_play(cluster):
    brain = on_path("v1", {"brain.py": "PICK = 0"})
    # The second import cannot be seen until the bot plays.
    later = on_path("later1", {"later.py": "PICK = 0"})
    body = "return turn.board.legal_moves()[brain.PICK + __import__('lat' + 'er').PICK]"
    contest = ("tournament", bot("b.py", body, "import brain"), *GAMES)
    here = {"PYTHONPATH": os.pathsep.join([brain, later])}

    def differing(name, files):
        return cluster.worker(PYTHONPATH=os.pathsep.join([on_path(name, files), brain, later]))

    causes = {
        "no Plyground": differing("none", {"plyground.py": "raise ModuleNotFoundError"}),
        "it has Plyground 1.0.0": differing("old", {"plyground.py": "__version__ = '1.0.0'"}),
        "lacks the package brain": cluster.worker(),
        "another version of the package brain": differing("v2", {"brain.py": "PICK = -1"}),
        "another version of the package later": differing("later2", {"later.py": "PICK = -1"}),
    }
    stopped = run(*contest, *cluster.flags, "--out", "t.db", env=here, code=1)
    for cause, worker in causes.items():
        assert cause in refusal_of(worker, stopped.stderr)
    assert "no worker of the cluster" in stopped.stderr

    cluster.worker(**here)
    resumed = run_json(*contest, *cluster.flags, "--out", "t.db", env=here)
    assert resumed["played"] == 6
    assert table(resumed) == table(run_json(*contest, env=here))


def test_a_worker_needs_the_same_model(cluster):
    name = random_model().name
    random_model(f"other/models/{name}", seed=1)
    without = cluster.worker(PLYGROUND_HOME="nothing")
    other = cluster.worker(PLYGROUND_HOME=str(Path("other").absolute()))
    contest = ("tournament", "learned:simulations=2", *GAMES, "--board", BOARD, *cluster.flags)
    stopped = run(*contest, "--out", "t.db", code=1)
    assert "lacks the data files of learned" in refusal_of(without, stopped.stderr)
    assert "another version of the data files of learned" in refusal_of(other, stopped.stderr)

    shutil.copytree("home/models", "same/models")
    cluster.worker(PLYGROUND_HOME=str(Path("same").absolute()))
    assert run_json(*contest, "--out", "t.db")["played"] == 6


def test_a_worker_needs_the_same_board(cluster):
    def installed(folder, stones):
        source = Path(__file__).parents[4] / "plugins/examples/nim/plyground_nim.py"
        files = {
            "heaps.py": source.read_text().replace("taken + 1", stones),
            "heaps-1.dist-info/METADATA": "Name: heaps\nVersion: 1",
            "heaps-1.dist-info/entry_points.txt": "[plyground]\nheaps = heaps",
        }
        return {"PYTHONPATH": on_path(folder, files)}

    here = installed("a", "taken + 1")
    other, without = cluster.worker(**installed("b", "1")), cluster.worker()
    contest = ("tournament", "random", *GAMES, "--board", "nim", *cluster.flags)
    told = run(*contest, env=here, code=1).stderr
    assert "another version of the rules of nim" in refusal_of(other, told)
    assert "nim" in refusal_of(without, told)

    # Its files are now right, but the rules that it has loaded are not.
    installed("b", "taken + 1")
    cluster.worker(**here)
    assert "restart it" in refusal_of(other, run(*contest, env=here).stderr)


def test_a_plugin_travels_with_its_files_to_a_worker_that_lacks_them(cluster):
    sandbox()
    plugin = heap("my course/heap.py")
    bot("class/ada/bot.py", USES_HEAP, IMPORTS_HEAP)
    bot("class/bo/bot.py", USES_HEAP, IMPORTS_HEAP)
    own = bot("own.py", USES_HEAP + "import helpers", IMPORTS_HEAP)
    crasher = bot("crasher.py", "turn.board.play('all')")
    contest = "tournament", "class", own, crasher, *GAMES, "--board", "heap", "--plugin", plugin
    cluster.worker(hidden="my course", PLYGROUND_PLUGINS="not-this-runs.py")

    # The same worker must not keep the first run's rules.
    for takes in ("(1, 2)", "(1, 3)"):
        write("my course/helpers.py", f"TAKES = {takes}")
        there = run_json(*contest, *cluster.flags, "--out", f"there{takes}.db")
        here = run_json(*contest, "--out", f"here{takes}.db")
        assert [row["against"] for row in table(there)] == [row["against"] for row in table(here)]
        assert [row["label"] for row in table(there) if row["forfeits"]] == ["crasher"]

    told = run(*contest, *cluster.flags, "--out", "there(1, 3).db").stdout
    command = told.partition("To reproduce:")[2].strip().splitlines()[0]
    assert "invalid literal" in run(*shlex.split(command)[1:]).text


def test_a_worker_needs_the_programs_and_the_sandbox(cluster):
    sandbox()
    Path("bin").mkdir()
    shutil.copy(shutil.which("true"), "bin/mycc")
    program("class/ada/play")
    write("class/ada/bot.toml", 'build = ["mycc"]\nrun = ["./play"]')
    tools = str(Path("bin").absolute())
    here = {"PATH": os.pathsep.join([tools, os.environ["PATH"]])}
    no_compiler, no_sandbox = cluster.worker(), cluster.worker(PATH=tools)
    told = run("tournament", "class", *GAMES, *cluster.flags, env=here, code=1).stderr
    assert "lacks the program mycc" in refusal_of(no_compiler, told)
    assert "sandbox" in refusal_of(no_sandbox, told)


@pytest.mark.parametrize("flags", [(), ("--forfeit-unreachable",)])
def test_a_worker_needs_the_token(cluster, flags):
    token = {"PLYGROUND_TOKEN": "s3cret-s3cret-s3cret"}
    with Service(env=token) as server:
        contest = ("tournament", f"sensible@{server.address}", *GAMES, *flags, "--json")
        without, _ = cluster.worker(), cluster.worker(**token)
        done = run(*contest, *cluster.flags, env=token)
        assert "token" in refusal_of(without, done.stderr)
        assert table(strict_json(done.stdout)) == table(
            strict_json(run(*contest, env=token).stdout)
        )


@pytest.mark.parametrize(
    ("file", "path"),
    [
        ("pick.txt", "'pick' + '.txt'"),
        ("common/pick.txt", "os.path.dirname(__file__) + '/../common/pick' + '.txt'"),
        ("bots/pick.txt", "os.path.dirname(__file__) + '/pick' + '.txt'"),
    ],
)
def test_a_file_that_did_not_travel_stops_the_run(cluster, file, path):
    write(file, "0")
    reader = bot("bots/b.py", f"return turn.board.legal_moves()[int(open({path}).read())]")
    cluster.worker()
    told = run("tournament", reader, *GAMES, *cluster.flags, code=1).stderr
    assert f"reads {Path(file).absolute()}, which did not travel" in told


def test_a_bot_whose_files_all_travel_plays_as_it_does_here(cluster):
    write("bots/pick.txt", "-1")
    write(
        "bots/helper.py",
        "import pathlib\nPICK = pathlib.Path(__file__).with_name('pick.txt').read_text()",
    )
    body = "os.path.exists('nowhere'); return turn.board.legal_moves()[int(helper.PICK)]"
    contest = ("tournament", bot("bots/b.py", body, "import helper"), *GAMES)
    cluster.worker()
    played = run_json(*contest, *cluster.flags, "--out", "t.db")
    assert table(played) == table(run_json(*contest))
    assert run_json(*contest, "--out", "t.db")["played"] == 0


def test_a_submission_cannot_have_a_like_worker_refused(cluster):
    lie = """
        from plyground.isolation.child import note
        for name in ("file:/proc/self/stat", "file:" + __file__, "module:nowhere", "program:x"):
            note(name)
        raise ValueError
    """
    bot("class/liar.py", lie)
    cluster.worker()
    contest = ("tournament", "class", *GAMES, "--no-sandbox")
    assert table(run_json(*contest, *cluster.flags)) == table(run_json(*contest))


def test_files_too_large_to_send_are_refused(cluster, monkeypatch):
    monkeypatch.setattr(bundle, "MAX_BYTES", 1000)
    write("big/weights.txt", "0" * 2000)
    with pytest.raises(SpecError, match=r"weights\.txt cannot be sent"):
        run_tournament([bot("big/bot.py", ""), "random"], cluster=cluster.address)


def test_a_comparison_and_a_grade_are_as_they_are_here(cluster):
    sandbox()
    cluster.worker()
    cluster.worker()
    contest = ("compare", "sensible", bot("b.py", DICE), "--seed", 1)
    assert run_json(*contest, *cluster.flags) == run_json(*contest)

    bot("class/ada.py", f"assert not os.path.exists({str(Path('b.py').absolute())!r})\n{DICE}")
    bot("class/bob.py", "seen.append(1); random.seed(len(seen))\n" + DICE, "seen = []")
    levels = [f'[[level]]\nopponent = "{x}"\nscore = 0.3\npoints = 1\n' for x in ("b.py", "random")]
    grade = (
        "grade",
        "class",
        "--rubric",
        write("r.toml", 'board = "tictactoe"\n' + "".join(levels)),
    )
    there = run_json(*grade, "--out", "there", *cluster.flags)
    assert there == run_json(*grade, "--out", "here")
    assert [student["forfeits"] for student in there["students"]] == [0, 0]


def test_players_are_closed_by_the_end_of_the_run(cluster):
    cluster.worker()
    cluster.worker()
    run(*model(), "tournament", learner(), "big", *GAMES, *cluster.flags)
    assert list(times_heard().values()) == [1] * 12
    assert events()["built"] == events()["closed"] <= 2


def gated():
    """A tournament that waits in its first games, in a worker's bot, while `gate` is a folder."""
    here = Path.cwd()
    wait = f"""
        while 'gate' in os.listdir({str(here)!r}):
            os.makedirs({str(here / "waiting")!r} + f'/{{os.getpid()}}', exist_ok=True)
            time.sleep(0.05)
        {DICE}
    """
    contest = ("tournament", bot("b.py", wait), "random", "--games", 40, "--seed", 1)
    return (*contest, "--move-time", 600, "--json")


def held(contest, *flags, bots):
    Path("gate").mkdir()
    Path("waiting").mkdir()
    command = start(*contest, *flags, "--out", "t.db")
    wait_until(lambda: len(list(Path("waiting").iterdir())) >= bots)
    return command


def until_said(command, words):
    assert any(words in line for line in command.stderr)


def test_killed_and_frozen_workers_lose_their_games_to_others(cluster):
    contest = gated()
    quiet = strict_json(run(*contest).stdout)
    killed, frozen = cluster.worker(), cluster.worker()
    with held(contest, *cluster.flags, bots=2) as command:
        killed.kill()
        frozen.send_signal(signal.SIGSTOP)
        until_said(command, f"{frozen.address} has been silent")
        late = cluster.worker(PYTHONPATH=on_path("old", {"plyground.py": "__version__ = '1'"}))
        until_said(command, f"{late.address} is refused")
        cluster.worker()
        wait_until(lambda: len(list(Path("waiting").iterdir())) >= 3)
        frozen.send_signal(signal.SIGCONT)  # it now finishes games that another has been given
        Path("gate").rmdir()
        printed = strict_json(command.stdout.read())
    assert printed["played"] == 40
    assert table(printed) == table(quiet)


def test_a_frozen_local_worker_is_replaced():
    contest = gated()
    quiet = strict_json(run(*contest).stdout)
    with held(contest, "--workers", 1, bots=1) as command:
        workers_of(command)[0].suspend()
        Path("gate").rmdir()
        printed = strict_json(command.stdout.read())
    assert printed["played"] == 40
    assert table(printed) == table(quiet)


@pytest.mark.parametrize(
    ("victim", "blow", "cause"),
    [
        ("scheduler", signal.SIGKILL, "connection to its scheduler was lost"),
        ("scheduler", signal.SIGSTOP, "scheduler has been silent"),
        ("worker", signal.SIGKILL, "has no workers; start some"),
    ],
)
def test_a_run_that_cannot_go_on_says_why_and_resumes(cluster, victim, blow, cause):
    contest = gated()
    worker = cluster.worker()
    with held(contest, *cluster.flags, bots=1) as command:
        (worker if victim == "worker" else cluster.scheduler).send_signal(blow)
        told = command.communicate(timeout=120)[1]
    assert command.returncode == 1, told
    assert cause in told, told
    assert "Traceback" not in told, told
    Path("gate").rmdir()
    resumed = strict_json(run(*contest, "--out", "t.db").stdout)
    assert table(resumed) == table(strict_json(run(*contest).stdout))


@pytest.mark.parametrize(
    ("use", "clue"),
    [("os.listdir('data')", "did not travel"), ("os.environ['DEPTH']", "lacks the variable DEPTH")],
)
def test_a_folder_or_a_variable_that_a_worker_lacks_stops_the_run(cluster, use, clue):
    write("data/pick.txt", "0")
    reader = bot("bots/b.py", use)
    cluster.worker()
    done = run("tournament", reader, *GAMES, *cluster.flags, env={"DEPTH": "3"}, code=1)
    assert clue in done.stderr
