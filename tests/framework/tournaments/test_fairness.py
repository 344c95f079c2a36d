"""No bot can take another's time, and none leaves anything behind."""

import contextlib
import os
import textwrap
import time
import zipfile
from pathlib import Path

import psutil
import pytest

from plyground import run_tournament
from tests.support import (
    Service,
    bot,
    program,
    run,
    run_json,
    sandbox,
    start,
    strict_json,
    survivors,
    wait_until,
    write,
)

pytestmark = pytest.mark.slow

DICE = "return random.choice(turn.board.legal_moves())"
# A thread of its own, and a child that has left its process group. They only tick.
RESTLESS = """import subprocess, threading
threading.Thread(target=time.sleep, args=[600], daemon=True).start()
subprocess.Popen(["sleep", "601"], start_new_session=True)"""


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("sandboxed", [False, True])
def test_a_waiting_bot_is_paused_with_all_that_it_started_and_none_outlives_the_run(sandboxed):
    flags = ["--workers", 1, "--move-time", 600, "--seed", 1]
    if sandboxed:
        flags.append(sandbox())
    entrants = bot("restless.py", "", RESTLESS), bot("slow.py", "time.sleep(600)")

    def is_paused():
        """Whether the child that the restless bot started is stopped, and the bot too."""
        with contextlib.suppress(psutil.Error):
            for each in psutil.Process(command.pid).children(recursive=True):
                if each.name() == "sleep":
                    return each.status() == each.parent().status() == psutil.STATUS_STOPPED
        return False

    with start("tournament", *entrants, *flags) as command:
        wait_until(is_paused)
        everyone = psutil.Process(command.pid).children(recursive=True)
        command.kill()
    wait_until(lambda: not any(map(is_alive, everyone)))


def test_a_bot_that_ponders_runs_while_another_thinks():
    # The asker's move cannot end until the other's thread has answered it twenty times.
    answering = textwrap.dedent("""
        import threading
        def answer():
            while True:
                if os.path.exists("question"): os.remove("question")
                time.sleep(0.005)
        threading.Thread(target=answer, daemon=True).start()
    """)
    asking = """
        for _ in range(20):
            open("question", "w").close()
            while os.path.exists("question"): time.sleep(0.005)
    """
    entrants = bot("asker.py", asking), bot("answerer.py", "", answering)
    options = {"games": 1, "seed": 1, "opening_plies": 0, "workers": 1, "move_time": 60}
    table = run_tournament(entrants, ponder=True, **options)
    assert [row.forfeits for row in table.rows] == [0, 0]


def test_bots_that_spin_get_no_processor_while_another_thinks():
    spin = "import threading\ndef spin():\n    while True: pass\n"
    spin += "threading.Thread(target=spin, daemon=True).start()\n"
    spin += "open('pids', 'a').write(f'{os.getpid()} ')"
    for number in range(3):
        bot(f"class/spins{number}.py", "", spin)
    # It measures what the others use while it waits: none, however busy the machine is.
    body = """
        if len(turn.history) < 2:
            others = [psutil.Process(int(pid)) for pid in open("pids").read().split()]
            while any(each.status() != "stopped" for each in others): time.sleep(0.01)
            used = [each.cpu_times() for each in others]
            time.sleep(0.1)
            assert len(others) == 3 and used == [each.cpu_times() for each in others]
    """
    bot("class/honest.py", body, "import psutil")
    table = run_tournament(["class/*.py"], games=2, seed=1, workers=1, move_time=60)
    assert [row.forfeits for row in table.rows] == [0] * 4


@pytest.mark.parametrize("kind", ["file", "program", "remote"])
def test_suspending_everything_for_longer_than_a_move_forfeits_nobody(kind):
    move_time, grace = 4, 1
    wait = "open('thinking', 'w').close()\nwhile not os.path.exists('go'): time.sleep(0.01)"
    player = program("ada", wait) if kind == "program" else bot("ada.py", wait)
    with contextlib.ExitStack() as stack:
        if kind == "remote":
            server = stack.enter_context(Service("--workers", 1, "--player", "ada=ada.py"))
            player = f"ada@{server.address}"
        limits = ("--move-time", move_time, "--grace", grace)
        match = start("play", player, "random", *limits, "--seed", 1, "--json")
        wait_until(Path("thinking").exists)
        referee = psutil.Process(match.pid)
        family = [referee, *referee.children(recursive=True)]
        for each in family:
            each.suspend()
        time.sleep(move_time + grace + 0.5)  # a busy machine can only make this longer
        write("go", "")
        for each in family:
            each.resume()
        assert strict_json(match.communicate()[0])["games"][0]["fault"] is None


def test_a_child_ends_though_its_bot_signals_its_own_group():
    body = "import subprocess; subprocess.Popen(['sleep', '60'], start_new_session=True)\n"
    body += "os.killpg(0, 9)"
    assert (
        run_json("play", bot("b.py", body), "random", "--seed", 1)["games"][0]["forfeit"] == "crash"
    )
    assert not survivors()


@pytest.mark.parametrize("killed", [False, True])
def test_no_copy_of_a_submission_is_left(killed, tmp_path):
    write("ada/data", "")
    header = "open(os.path.dirname(__file__) + '/data', 'a').write('x')"
    body = f"""
        if 'plyground-' in __file__:
            open({str(Path("copied").absolute())!r}, 'w')
            time.sleep({600 if killed else 0})
        os._exit(1)
    """
    bot("ada/bot.py", body, header)
    Path("temporary").mkdir()
    env = os.environ | {"TMPDIR": str(tmp_path / "temporary")}
    flags = ("--move-time", 600, "--seed", 1, "--no-sandbox")
    with start("tournament", "ada", "random", *flags, env=env) as command:
        wait_until(Path("copied").exists)
        if killed:
            command.kill()
        command.communicate()
    wait_until(lambda: not survivors())
    assert list(Path("temporary").iterdir()) == []


def moodle_zip(name, students):
    with zipfile.ZipFile(name, "w") as archive:
        for number, (student, files) in enumerate(students.items()):
            for file, text in files.items():
                archive.writestr(f"{student}_{number}_assignsubmission_file_/{file}", text)
    return name


def test_thirty_mixed_submissions_give_thirty_rows_and_the_honest_play_as_they_would_alone():
    def source(*parts):
        return Path(bot("scratch.py", *parts)).read_text()

    script = Path(
        program("scratch", "print('move', turn['legal'][-1], flush=True); continue")
    ).read_text()
    honest = {f"Python {n:02}": {f"v{n}.py": source(DICE)} for n in range(15)} | {
        "Weights": {
            "me/Bot.PY": source("open('w.json')", "from w import x"),
            "me/w.json": "",
            "me/w.py": "x=1",
        },
        "Numpy": {
            "agent.py": source(
                "return np.random.choice(turn.board.legal_moves())", "import numpy as np"
            )
        },
        "Script": {"Bot.toml": "run = './go'", "go": script},
        "Built": {"bot.toml": "build = 'cp src go'\nrun = './go'", "src": script},
        "Kaggle": {"main.py": "def agent(obs, config): return obs.board.index(0)"},
    }
    others = {
        "Notebook": {"bot.ipynb": "{}"},
        "Misnamed": {"bot.py": "def get_move(state): ..."},
        "Two": {"a.py": source(""), "b.py": source("")},
        "Typo": {"bot.py": "def choose_move(turn)"},
        "Essay": {"report.pdf": ""},
        "Unbuilt": {"bot.toml": "build = 'false'\nrun = './go'"},
        "Zero": {"bot.py": source("return 0")},
        "Nosy": {"bot.py": source(f"open({str(Path('all.zip').absolute())!r})")},
        "Killer": {"bot.py": source("os.kill(os.getppid(), 9); 1 / 0")},
        "Spinner": {"bot.py": source("1 / 0", "if not os.fork():\n    while True: pass")},
    }
    flags = ("--board", "connect4:width=4,height=4", "--games", 2, "--seed", 1, "--move-time", 60)
    everyone = run_json("tournament", moodle_zip("all.zip", others | honest), *flags, sandbox())
    few = dict(list(honest.items())[12:])
    alone = run_json("tournament", moodle_zip("few.zip", few), *flags)

    rows = {row["label"]: row for row in everyone["standings"]}
    assert rows.keys() == {*honest, *others}
    assert {label for label in rows if rows[label]["forfeits"]} == others.keys()
    assert {rows[label]["losses"] for label in ("Notebook", "Misnamed", "Two", "Essay")} == {58}
    assert "get_move" in rows["Misnamed"]["first_forfeit"]["fault"]["message"]
    assert "/tmp" not in str([rows[label] for label in others if label != "Nosy"])
    for row in alone["standings"]:
        among_all = rows[row["label"]]["against"]
        assert row["against"] == {label: among_all[label] for label in row["against"]}, row["label"]


def test_check_takes_a_download():
    sound = Path(bot("scratch.py", "")).read_text()
    download = moodle_zip("c.zip", {"Ada": {"a.py": sound}, "Bo": {"b.py": "def get_move(s): ..."}})
    found = run_json("check", download, "--games", 1, "--seed", 1, code=1)
    assert [(each["label"], each["passed"]) for each in found["submissions"]] == [
        ("Ada", True),
        ("Bo", False),
    ]
    assert "1 of 2 submissions" in run("check", download, "--games", 1, "--seed", 1, code=1).stdout


def test_a_new_submission_moves_nobodys_seeds():
    bot("class/bo.py", DICE)
    bot("class/di.py", DICE)
    command = ("tournament", "class", "random", "--seed", 1, "--no-sandbox")
    before = run_json(*command, "--out", "before.db")["standings"]
    bot("class/al/agent.py", DICE)
    after = run_json(*command, "--out", "after.db")["standings"]
    against = {row["label"]: row["against"] for row in after}
    assert all(row["against"].items() < against[row["label"]].items() for row in before)


def test_namesakes_are_told_apart():
    told = run("tournament", bot("v1/agent.py", ""), bot("v2/agent.py", ""), "--seed", 1).stdout
    assert "agent is v1/agent.py; agent #2 is v2/agent.py." in told
