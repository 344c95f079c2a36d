"""Each kind of fault is counted, and its command gives it again from the folder that is named."""

import html
import json
import re
import shlex
import shutil
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from plyground.core.record import Fault
from plyground.text import command_line
from plyground.tournaments.entrants import gather
from plyground.tournaments.report.reproducing import in_own_folder, with_own_plugins
from tests.support import STRANGERS, bot, run, run_json, sandbox, write

OPENS_A_FILE = "import json\nWEIGHTS = json.load(open('w.json'))"
TWO_FAULTS = "return 1 / 0 if turn.rng.random() < 0.3 else WEIGHTS[turn.rng.random()]"
RUBRIC = """
    board = "tictactoe"
    games = 10

    [[level]]
    opponent = "random"
    score = 0.5
    points = 10
"""


def fault_of(player, *plugins):
    words = ["plyground", *plugins, "play", "random", player, "--board", "hex", "--from", "a1,b2"]
    return Fault(message="failed", reproduce=command_line([*words, "--sandbox"]))


@pytest.mark.parametrize("platform", ["linux", "win32"])
@pytest.mark.parametrize(
    ("player", "named", "main"),
    [
        (r"subs\ada\bot.py", "bot.py", r"subs\ada\bot.py"),
        (r"C:\O'Neil & Bo\bot.py", "bot.py", r"C:\O'Neil & Bo\bot.py"),
        ("subs\\ada\\", "./", r"subs\ada\bot.toml"),
        ("hw.py/code/bot.py:w=data/w.json", "bot.py:w=data/w.json", "hw.py/code/bot.py"),
        ("hw3/-bot.py", "./-bot.py", "hw3/-bot.py"),
        ("./", "./", "bot.toml"),
    ],
)
def test_the_command_names_the_bot_from_its_folder(monkeypatch, platform, player, named, main):
    monkeypatch.setattr(sys, "platform", platform)
    fault, folder = in_own_folder(fault_of(player))
    assert fault.reproduce == fault_of(named).reproduce.removesuffix(" --sandbox")
    assert folder.startswith(f"the folder that holds {main}")


def test_a_student_is_told_of_a_plugin_but_not_where_the_instructor_keeps_it():
    fault = fault_of("bot.py", "--plugin", "/home/prof/hex.py")
    fault, folder = with_own_plugins(
        in_own_folder(replace(fault, output="file:///home/prof/hex.py"))
    )
    assert "prof" not in str(fault)
    assert fault.reproduce.startswith("plyground --plugin hex.py play")
    assert folder == "the folder that holds bot.py, with a copy of hex.py there"


def test_a_pattern_that_no_shell_expanded_may_have_brackets(registry):
    for name in ("ada", "bo"):
        bot(f"class [2027]/{name}.py", "")
    entrants = gather([str(Path("class [2027]", "*.py"))], "tictactoe", registry, sandbox=None)
    assert [entrant.label for entrant in entrants] == ["ada", "bo"]


def hand_in():
    sandbox()
    bot("subs/ada/hw3/code/bot.py", TWO_FAULTS, OPENS_A_FILE)
    write("subs/ada/hw3/code/w.json", "{}")
    write("subs/ada/README.md", "Mine.")
    bot("subs/bo/bot.py", "")
    return shutil.make_archive("subs", "zip", "subs")


def exceptions_in(store):
    games = map(json.loads, run("games", "--file", store, "--json").stdout.splitlines())
    messages = [game["fault"]["message"] for game in games if game["fault"]]
    found = Counter(re.search(r"\w+Error", message)[0] for message in messages)
    assert found.keys() == {"KeyError", "ZeroDivisionError"}
    return found


def faults_on_the_page(store, label):
    run("report", store, "--html", "t.html", "--with-faults")
    data = json.loads(re.search(r"const DATA = (.*);", Path("t.html").read_text("utf-8"))[1])
    return next(each["faults"] for each in data["entrants"] if each["name"] == label)


def output_of(command, folder):
    return " ".join(run(*shlex.split(command)[1:], cwd=folder).text.split())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("download", "flags"), [("subs/", []), ("subs/", ["--no-sandbox"]), ("subs.zip", [])]
)
def test_a_report_on_a_submission(download, flags):
    hand_in()
    flags = [*flags, "--games", 10, "--seed", 1, "--board", "bonus", "--plugin", STRANGERS]
    told = run("tournament", download, *flags, "--out", "t.db").stdout
    exceptions = exceptions_in("t.db")
    faults = faults_on_the_page("t.db", "ada")
    assert {fault["kind"]: fault["count"] for fault in faults} == {
        f"crash ({name})": games for name, games in exceptions.items()
    }
    [_, row] = run_json("report", "t.db")["standings"]
    assert [kind["games"] for kind in row["forfeit_kinds"]] == [each["count"] for each in faults]
    for fault, account in zip(faults, told.split("Its first ")[1:], strict=True):
        assert f"{fault['count']} {fault['kind']}" in told
        assert fault["folder"].endswith("hw3/code/bot.py")
        assert fault["message"] in output_of(fault["command"], "subs/ada/hw3/code")
        command = re.search(r"plyground .*", account)[0]
        folder = "subs/ada/hw3/code" if "Run that in the folder" in account else "."
        assert ("--sandbox" in command) != ("--no-sandbox" in flags)
        assert fault["message"] in output_of(command, folder)

    run("report", "t.db", "--html", "public.html")
    assert "KeyError" not in Path("public.html").read_text("utf-8")


@pytest.mark.slow
def test_a_report_on_the_users_own_bot_which_works_in_the_users_folder():
    bot("mine/ada.py", "open('w.json')")
    write("mine/w.json", "{}")
    run("tournament", "mine/ada.py", "random", "--games", 2, "--out", "t.db")
    [fault] = faults_on_the_page("t.db", "ada")
    assert fault["folder"] == "the folder where the tournament was run"
    assert "FileNotFoundError" in output_of(fault["command"], ".")


@pytest.mark.slow
def test_a_report_on_a_loose_bot_that_was_not_given_the_file_beside_it():
    sandbox()
    bot("subs/ada.py", "open('w.json')")
    bot("subs/bo.py", "")
    write("subs/w.json", "{}")
    told = " ".join(run("tournament", "subs/", "--games", 2, "--out", "t.db").stdout.split())
    [fault] = faults_on_the_page("t.db", "ada")
    assert fault["folder"] == f"a new folder that holds only a copy of {Path('subs/ada.py')}"
    assert f"Run that in {fault['folder']}." in told
    write("new/ada.py", Path("subs/ada.py").read_text())
    assert "FileNotFoundError" in output_of(fault["command"], "new")


@pytest.mark.slow
def test_a_students_page_and_results():
    run("grade", hand_in(), "--rubric", write("rubric.toml", RUBRIC))
    page = html.unescape(Path("grades/students/ada/index.html").read_text("utf-8"))
    results = json.loads(Path("grades/students/ada/results.json").read_text("utf-8"))["output"]
    for told in (page, results):
        accounts = told.split("Your bot forfeited ")[1:]
        counted = exceptions_in("grades/games.db").most_common()
        for account, (name, games) in zip(accounts, counted, strict=True):
            assert account.startswith(f"{games} game")
            main = re.search(r"the folder that holds ([\w/]+\.py)", account)[1]
            command = re.search(r"plyground play [^<\n]*", account)[0]
            assert f"raised {name}" in output_of(command, Path("subs/ada", main).parent)
            game_id = re.search(r"was game (\d+)", account)[1]
            assert name in run("replay", game_id, "--file", "grades/games.db").stdout


@pytest.mark.slow
def test_a_match_and_a_comparison_count_each_kind():
    body = "return 1 / 0 if turn.side else {}[0]"
    match = bot("ada.py", body), "random", "--seed", 1
    told = " ".join(run("play", *match, "--games", 5).stdout.split())
    assert "3 crash (KeyError), 2 crash (ZeroDivisionError)" in told
    told = " ".join(run("compare", *match, "--max-games", 4, code=1).stdout.split())
    assert "forfeited 2 games. It raised KeyError" in told
    assert "forfeited 2 games. It raised ZeroDivisionError" in told
