"""A stored game counts while all that decided it is unchanged."""

import os
import shutil
import sysconfig
import venv
from collections import Counter
from pathlib import Path

import numpy
import pytest

from plyground import Registry, SpecError, run_tournament
from plyground.storage.queries import current_games
from plyground.storage.roster import read_roster
from plyground.storage.store import Store
from plyground.tournaments.dependencies import believed, fingerprint, lacked_in, of_board, of_player
from plyground.tournaments.entrants import gather
from tests.support import STRANGERS, bot, run, run_json, start, tool, wait_until, write

slow = pytest.mark.slow


@pytest.fixture
def site(monkeypatch):
    """A folder where packages can be installed."""
    folder = Path("site-packages").resolve()
    folder.mkdir()
    monkeypatch.setenv("PYTHONPATH", str(folder))
    return folder


def install(site, name, version, code="", entry_points=""):
    for old in site.glob(f"{name}-*"):
        shutil.rmtree(old)
    write(site / f"{name}.py", code)
    write(site / f"{name}-{version}.dist-info/METADATA", f"Name: {name}\nVersion: {version}\n")
    write(site / f"{name}-{version}.dist-info/RECORD", f"{name}.py,,\n")
    write(site / f"{name}-{version}.dist-info/entry_points.txt", entry_points)


def tournament(*entrants, **options):
    usual = {"games": 2, "seed": 1, "out": "t.db", "workers": 1, "sandbox": False}
    return run_tournament([*entrants, "random"], **usual | options)


def updated(*entrants, forfeits=0, **options):
    """How many games an update plays. The table must then have so many `forfeits`."""
    table = tournament(*entrants, update=True, **options)
    assert sum(row.forfeits for row in table.rows) == forfeits
    return table.played


def source_of(argument):
    [entrant] = gather([argument], "tictactoe", Registry.load(), sandbox=False)
    return entrant.source


def test_a_package_is_known_by_its_version_or_its_code_and_is_not_run(site):
    def of(name):
        return fingerprint(f"module:{name}", Registry())

    assert of("numpy") == numpy.__version__
    assert of("abacus") == "absent"
    write(site / "abacus/__init__.py", "raise SystemExit")
    first = of("abacus")
    write(site / "abacus/notes.txt", "no code")
    assert of("abacus") == first != "absent"
    write(site / "abacus/beads.py", "")
    assert of("abacus") != first
    install(site, "slate", "1.2", "raise SystemExit")
    assert of("slate") == "1.2"


def test_the_graders_own_folders_are_no_packages(monkeypatch):
    write("grades/__init__.py", "")
    monkeypatch.syspath_prepend(Path.cwd())
    assert fingerprint("module:grades", Registry()) == "absent"


@slow
def test_a_folder_on_the_path_counts_by_the_files_that_were_imported(monkeypatch):
    site = Path("lib").resolve()
    monkeypatch.setenv("PYTHONPATH", str(site))
    write(site / "common/brain.py", "")
    write(site / "common/other.py", "")
    ada = bot("ada.py", "", "import common.brain")
    tournament(ada)
    write(site / "common/other.py", "DEPTH = 2")
    assert updated(ada) == 0
    write(site / "common/brain.py", "DEPTH = 2")
    assert updated(ada) == 2


def test_a_submission_is_believed_only_about_a_bounded_number_of_packages():
    bot("class/ada.py", "")
    told = {"file:/secret", "wrote:/secret", "program:cc", "module:../x", "module:a.b", "junk"}
    told |= {"module:" + "x" * 500, "module:plyground", "module:scipy"}
    assert believed(source_of("class"), told) == {"module:scipy"}
    assert len(believed(source_of("class"), {f"module:m{n}" for n in range(4000)})) == 1000
    assert "file:/secret" in believed(source_of("class/ada.py"), told)
    assert believed(source_of("class/ada.py"), told, sandboxed=True) == {"module:scipy"}
    assert believed(source_of("minimax"), told | {"extra:numba"}) == {"extra:numba"}


def test_what_is_known_without_running_anything():
    bot("ada/bot.py", "", "import numpy as np, helper")
    write("ada/helper.py", "try:\n    from scipy.stats import norm\nexcept ImportError: pass")
    write("ada/train.py", "import torch")
    assert of_player(source_of("ada/bot.py")) == {"module:numpy", "module:scipy"}
    write("c/bot.toml", 'build = "cc -o bot bot.c"\nrun = "./bot"')
    assert of_player(source_of("c/")) == {"program:cc"}
    assert of_player(source_of("minimax:depth=2")) == {"player:minimax"}
    assert of_board("connect4", Registry.load()) == {"board:connect4"}
    assert of_board("chess", Registry.load()) == {"board:chess", "module:chess"}
    assert of_board("openspiel", Registry.load()) == {"board:openspiel", "module:pyspiel"}


@pytest.mark.parametrize(
    "output",
    ["make: cc: No such file or directory", "sh: 1: cc: not found", "bash: cc: command not found"],
)
def test_a_missing_program_is_read_from_the_output(output):
    assert lacked_in(output) == {"program:cc"}


@slow
@pytest.mark.parametrize(
    ("header", "forfeits"),
    [
        ("__import__('aba' + 'cus')", 2),
        ("try: __import__('aba' + 'cus')\nexcept ImportError: pass", 0),
        ("import slate", 2),
    ],
    ids=["lacked", "caught", "lacked by a package"],
)
def test_a_package_that_comes_or_changes_plays_just_its_users_games_again(header, forfeits, site):
    install(site, "slate", "1", "import abacus")
    bots = bot("ada.py", "", header), bot("bo.py", "")
    assert updated(*bots, forfeits=2 * forfeits) == 6
    install(site, "unrelated", "1")
    assert updated(*bots, forfeits=2 * forfeits) == 0
    install(site, "abacus", "1")
    with pytest.raises(SpecError, match=r"ada has changed \(the package abacus\)"):
        tournament(*bots)
    assert updated(*bots) == 4
    install(site, "abacus", "2")
    assert [updated(*bots) for _ in range(2)] == [4, 0]


@slow
def test_a_student_who_lacked_a_package_is_graded_again_once_it_is_installed():
    venv.create("env", symlinks=True)
    [packages] = Path("env").resolve().glob("lib/*/site-packages")
    write(packages / "ours.pth", f"import site; site.addsitedir({sysconfig.get_path('purelib')!r})")
    bot("class/ada.py", "", "__import__('aba' + 'cus')")
    bot("class/bo.py", "")
    level = '[[level]]\nopponent = "random"\nscore = 0.1\npoints = 1'
    write("rubric.toml", f'board = "tictactoe"\ngames = 2\n{level}')

    def grade():
        arguments = ("grade", "class", "--rubric", "rubric.toml", "--no-sandbox")
        return run(
            *arguments, command=[Path("env/bin/python").absolute(), "-m", "plyground"]
        ).stderr

    assert "No module named 'abacus'" in grade()
    assert "0 games to play" in grade()
    install(packages, "abacus", "1")
    again = grade()
    assert "Changed: ada (the package abacus)\nUpdating: 2 games to play" in again
    assert "No module named" not in again


@slow
def test_with_no_file_of_the_users_the_same_command_plays_them_again(site):
    command = (
        "tournament",
        bot("ada.py", "", "import abacus"),
        "random",
        "--games",
        2,
        "--seed",
        1,
    )
    assert run_json(*command)["standings"][1]["forfeits"] == 2
    install(site, "abacus", "1")
    assert [row["forfeits"] for row in run_json(*command)["standings"]] == [0, 0]


@slow
@pytest.mark.parametrize(
    ("header", "file"),
    [
        ("open(HERE + '/w.' + 'json')", "me/w.json"),
        ("assert os.path.exists(HERE + '/../data/w.json')", "data/w.json"),
        ("sys.path.append(HERE + '/../common'); import brain", "common/brain.py"),
        ("import runpy; runpy.run_path(HERE + '/../common/brain.py')", "common/brain.py"),
        (
            "import importlib.util as u\n"
            "spec = u.spec_from_file_location('brain', HERE + '/../common/brain.py')\n"
            "spec.loader.exec_module(u.module_from_spec(spec))",
            "common/brain.py",
        ),
    ],
)
def test_a_named_bots_other_files_count_when_they_come_and_when_they_change(header, file):
    ada = bot("me/ada.py", "", f"HERE = os.path.dirname(__file__)\n{header}")
    assert updated(ada, forfeits=2) == 2
    write(file, "1")
    assert updated(ada) == 2
    assert updated(ada) == 0


@slow
def test_an_edited_helper_is_named_even_after_the_project_was_copied():
    header = "sys.path.append(os.path.dirname(__file__) + '/../common'); import brain"
    write("one/common/brain.py", "DEPTH = 1")
    tournament(bot("one/me/ada.py", "", header))
    shutil.copytree("one", "plyground")
    assert updated("plyground/me/ada.py") == 0
    write("plyground/common/brain.py", "DEPTH = 2")
    with pytest.raises(SpecError, match=r"ada has changed \(.*plyground/common/brain.py\)"):
        tournament("plyground/me/ada.py")
    assert updated("plyground/me/ada.py", keep="ada") == updated("plyground/me/ada.py") == 0


@slow
@pytest.mark.parametrize("build", ["forge bot", "sh -c 'forge bot'"])
def test_a_compiler_that_was_missing(build, monkeypatch):
    monkeypatch.setenv("PATH", f"{Path('bin').resolve()}{os.pathsep}{os.environ['PATH']}")
    write("class/hal/bot.toml", f'build = "{build}"\nrun = "python bot"')
    assert [updated("class", forfeits=2) for _ in range(2)] == [2, 0]
    Path(write("bin/forge", f"#!{tool('sh')}\ntouch bot")).chmod(0o755)
    assert tournament("class", update=True).played == 2


LEARNERS = {
    "open": "open(MEMORY, 'a+').write('x')",
    "replace": "os.path.exists(MEMORY); open('new', 'w').write(str(time.time()))\n"
    "os.replace('new', MEMORY)",
    "sqlite": "import sqlite3; db = sqlite3.connect(MEMORY)\n"
    "db.execute(f'CREATE TABLE t{time.time_ns()} (a)')",
}


@slow
@pytest.mark.parametrize("way", LEARNERS)
def test_what_a_bot_writes_is_no_change_but_a_persons_edit_of_it_is(way):
    ada = bot("ada/bot.py", LEARNERS[way], "MEMORY = os.path.dirname(__file__) + '/q.db'")
    assert [updated(ada, games=games) for games in (2, 2, 4, 4)] == [2, 0, 2, 0]
    write("ada/q.db", "")
    with pytest.raises(SpecError, match=r"ada has changed \(q.db\)"):
        tournament(ada, games=4)


@slow
def test_a_file_that_a_bot_only_writes_never_counts():
    ada = bot("ada/bot.py", "open(os.path.dirname(__file__) + '/moves.txt', 'a').write('x')")
    tournament(ada)
    write("ada/moves.txt", "edited")
    assert updated(ada) == 0
    Path("ada/moves.txt").unlink()
    assert updated(ada) == 0


@slow
def test_a_program_that_learns_resumes():
    write("hal/q.txt", "")
    spec = "program:run=python main.py hal"
    write("main.py", "open('hal/q.txt', 'a').write('x')")
    assert [tournament(spec, update=True).played for _ in range(2)] == [2, 0]
    write("hal/q.txt", "edited")
    assert tournament(spec, update=True).played == 2


@slow
def test_a_killed_run_tells_a_bots_learning_from_an_edit_made_meanwhile():
    write("ada/q.json", "")
    write("ada/weights.json", "1")
    body = "MOVES.append(open(HERE + '/q.json', 'a+').write(open(HERE + '/weights.json').read()))\n"
    body += "time.sleep(0.02)\nwhile len(MOVES) > 60 and os.path.exists(GATE): time.sleep(0.01)"
    header = (
        "MOVES, HERE, GATE = [], os.path.dirname(__file__), os.environ['PLYGROUND_HOME'] + '.g'"
    )
    command = ("tournament", bot("ada/bot.py", body, header), "random", "--out", "t.db")
    command += ("--games", 40, "--seed", 1, "--workers", 1, "--move-time", 600)
    gate = Path(write(os.environ["PLYGROUND_HOME"] + ".g", ""))
    with start(*command) as first:
        wait_until(
            lambda: Path("t.db").exists() and run("games", "--file", "t.db").stdout.count("ada")
        )
        # While it runs, nothing else may write its file.
        assert "another command is writing" in run(*command, code=2).stderr
        write("ada/weights.json", "2")
        first.kill()
    gate.unlink()
    assert "ada has changed (weights.json)" in run(*command, code=2).stderr
    write("ada/weights.json", "1")
    assert "ada rewrote q.json as it played" in run(*command).stderr
    assert run_json(*command, "--update")["played"] == 0


@slow
def test_an_installed_board_in_one_file_counts_by_its_own_code_alone(site):
    rules = Path(STRANGERS).read_text() + "\nNAMES = 'neighbour', 'notes.txt'\n"
    install(site, "rules", "1.0", rules, "[plyground]\nrules = rules\n")
    command = ("tournament", "random", "sensible", "--board", "bonus", "--out", "t.db")
    command += ("--seed", 1)
    write(site / "neighbour/__init__.py", "")
    run(*command)
    write(site / "neighbour/__init__.py", "NEW = 1")
    assert run_json(*command)["played"] == 0
    write(site / "rules.py", rules.replace("% 5", "% 4"))
    assert "the board has changed (the rules of bonus)" in run(*command, code=2).stderr
    assert run_json(*command, "--update")["played"] == 10


@slow
def test_minimax_depends_on_having_the_fast_extra_only_by_the_clock():
    pytest.importorskip("numba")
    tournament("minimax:seconds=0.01", "minimax:depth=1", board="connect4", max_plies=8)
    with Store(Path("t.db")) as store:
        by_clock, by_depth, _ = (each.dependencies for each in read_roster(store))
    assert by_clock["extra:numba"] == "present"
    assert "extra:numba" not in by_depth


def test_an_odd_number_of_games_shares_out_the_starts():
    def first(turn):
        return turn.board.legal_moves()[0]

    run_tournament([first] * 5, games=1, seed=1, out="t.db")
    with Store(Path("t.db")) as store:
        starts = Counter(game.name(0) for _, game in current_games(store))
    assert list(starts.values()) == [2] * 5


def test_settings_that_were_not_given_are_the_stored_ones():
    def first(turn):
        return turn.board.legal_moves()[0]

    run_tournament([first, first], games=2, seed=1, opening_plies=1, out="t.db")
    for more in ({}, {"sandbox": False}, {"forfeit_unreachable": True}):
        assert run_tournament([first, first], games=2, out="t.db", **more).to_json()["played"] == 0
    with pytest.raises(SpecError, match="`forfeit_unreachable` was true"):
        run_tournament([first, first], games=2, out="t.db")


@slow
def test_a_new_checkpoint_in_a_folder_that_it_lists_is_a_change():
    write("1.ckpt", "")
    ada = bot("ada.py", "max(glob.glob('*.ckpt'))", "import glob")
    tournament(ada)
    assert updated(ada) == 0
    write("2.ckpt", "")
    assert updated(ada) == 2


@slow
def test_a_folder_that_it_lists_and_writes_to_is_its_memory():
    write("memory/0", "")
    ada = bot("ada.py", "open(f'memory/{len(os.listdir(\"memory\"))}', 'w')")
    tournament(ada)
    assert updated(ada) == 0


@slow
def test_a_variable_counts_if_its_own_code_reads_it(monkeypatch):
    ada = bot("ada.py", "int(os.getenv('DEPTH')); os.path.expanduser('~')")
    assert updated(ada, forfeits=2) == 2
    monkeypatch.setenv("DEPTH", "3")
    assert updated(ada) == 2
    monkeypatch.setenv("HOME", str(Path.cwd()))
    assert updated(ada) == 0


@slow
def test_a_file_that_a_fork_reads_counts():
    write("data/depth", "1")
    forks = "if not os.fork(): open('data/' + 'depth').read(); os._exit(0)\nos.wait()"
    ada = bot("bots/ada.py", forks)
    tournament(ada)
    write("data/depth", "2")
    assert updated(ada) == 2
