from pathlib import Path

import pytest

from plyground.errors import SpecError
from tests.framework.submissions.samples import (
    BOT,
    BROKEN,
    HELPER,
    KAGGLE,
    MISNAMED,
    TOML,
    files_of,
    found,
    one,
    one_in,
    write,
    zipped,
)


@pytest.mark.parametrize("name", ["ada", "ada.zip"])
@pytest.mark.parametrize(
    ("files", "bot"),
    [
        ({"bot.py": BOT, "c/src/BOT.Toml": TOML}, "BOT.Toml"),
        ({"bot.toml": TOML, "example/bot.toml": TOML}, "bot.toml"),
        ({"mine.PY": BOT, "main.py": KAGGLE}, "mine.PY"),
        ({"main.py": KAGGLE, "tests/stub.py": BOT}, "main.py"),
        ({"main.py": KAGGLE, "search.py": KAGGLE, "old/main.py": KAGGLE}, "main.py"),
        ({"main.py": "from brain import agent", "brain.py": KAGGLE}, "main.py"),
        ({"main.py": "from a import agent\nrun(agent)", "a.py": KAGGLE}, "a.py"),
        ({"main.py": KAGGLE + HELPER, "agent.py": KAGGLE}, "agent.py"),
        ({"mine.py": KAGGLE, "train.py": "import mine\n" + KAGGLE}, "mine.py"),
        ({"Bot.py": BOT, "old.py": BOT, "v1/bot.py": BOT}, "Bot.py"),
        ({"a.py": BOT, "z.py": "import a\n" + BOT}, "z.py"),
        ({"pkg/a.py": BOT, "pkg/z.py": "from . import a\n" + BOT}, "pkg/z.py"),
        ({"mine.py": BOT, "test_mine.py": BOT, "mine_test.py": BOT}, "mine.py"),
        ({"test_a.py": BOT}, "test_a.py"),
        ({"mine.py": "def f(:\n", "helpers.py": HELPER}, "mine.py"),
        ({"bot.py": BROKEN, "opponent.py": BOT}, "bot.py"),
        ({"mine.py": BOT, "draft.py": BROKEN}, "mine.py"),
        ({"mine.py": BOT.encode("utf-16")}, "mine.py"),
        ({"mine.py": BOT.replace("\n", "\r\n").encode("utf-8-sig")}, "mine.py"),
    ],
)
def test_the_bot_is_chosen(files, bot, name):
    submission = one({"README": "", **files}, name)
    assert submission.label == "ada"
    assert submission.main == bot


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "nothing was handed in"),
        ({"essay.pdf": ""}, "no program, only essay.pdf"),
        ({"a.py": BOT, "b.py": BOT}, "(a.py, b.py); name one bot.py"),
        ({"a/bot.toml": TOML, "b/bot.toml": TOML}, "bot.toml (a, b); keep only one"),
        ({"a.py": MISNAMED}, "a.py defines get_move but no choose_move"),
        ({"a.py": "class A:\n def choose_move(self, turn): ..."}, "inside a class"),
        ({"a.py": HELPER}, "there is no choose_move in a.py"),
        ({"a.py": KAGGLE + HELPER}, "move act to the end of the file"),
        (
            {"main.py": KAGGLE + HELPER, "lines.py": KAGGLE},
            "in main.py, the last callable is double",
        ),
        ({"a.ipynb": "{}"}, "a notebook cannot be run (a.ipynb)"),
        ({"a.ipynb": "{}", "test_a.py": "from a import choose_move"}, "a notebook"),
        ({"Main.java": ""}, "not Python (Main.java) but no bot.toml"),
        ({"bot.toml.txt": TOML, "a.c": ""}, "named bot.toml"),
        ({"work.rar": ""}, "hand in a .zip"),
    ],
)
def test_the_problem_names_the_cause(files, words):
    assert words in one(files).problem


@pytest.mark.parametrize("name", ["helper_last.py", "helper_last/main.py"])
def test_an_agent_that_is_not_last_gets_a_row_whatever_its_name(name):
    not_last = "def agent(obs, config): ...\n" + HELPER
    files = {"ada.py": KAGGLE, "bo.py": KAGGLE, "evaluate.py": "import ada\n" + not_last}
    _, _, row = found(files | {name: not_last, "utils.py": KAGGLE + HELPER})
    assert row.label == "helper_last"
    assert "move agent to the end" in row.problem


def test_one_file():
    folder = write("class", {"ada.py": BOT, "kim.py": MISNAMED, "bo/bot.py": BOT, "c/bot.toml": ""})
    ada = one_in(folder / "ada.py")
    assert ada.label == "ada"
    assert ada.original == folder / "ada.py"
    assert files_of(ada) == ["ada.py"]
    assert "get_move" in one_in(folder / "kim.py").problem
    assert one_in(folder / "bo" / "bot.py").label == "bo"
    assert one_in(folder / "c" / "bot.toml").original == folder / "c" / "bot.toml"
    with pytest.raises(SpecError, match="there is no"):
        one_in(Path("absent.py"))


def test_a_zip_beside_the_bot_is_its_data():
    submission = one({"bot.py": BOT, "model.zip": zipped({"policy.py": BOT})}, "ada.zip")
    assert files_of(submission) == ["bot.py", "model.zip"]


@pytest.mark.parametrize("name", ["ada", "ada.zip"])
def test_a_zip_beside_the_bot_may_hold_a_newer_one(name):
    files = {"mine.py": BOT, "work.zip": zipped({"work/mine.py": BOT + "# new"})}
    assert "several possible bots, which differ (mine.py, work.zip)" in one(files, name).problem


@pytest.mark.parametrize(
    ("code", "name", "zipped_code"),
    [("", "work", BOT), ("'work.zip'", "work", BOT + "#"), ("", "backup", BOT + "#")],
)
def test_a_copy_or_a_backup_is_no_other_bot(code, name, zipped_code):
    assert one({"a.py": BOT + code, f"{name}.zip": zipped({"a.py": zipped_code})}).main == "a.py"


def test_zipped_code_joins_the_files_beside_it_and_the_original_is_untouched():
    submission = one({"work.zip": zipped({"a.py": BOT}), "model.zip": zipped({"weights": "1"})})
    assert files_of(submission) == ["a.py", "model.zip"]
    assert sorted(path.name for path in Path("ada").iterdir()) == ["model.zip", "work.zip"]


def test_two_zips_are_two_candidates():
    version = zipped({"bot.py": BOT})
    assert "v1/bot.py, v2/bot.py" in one({"v1.zip": version, "v2.zip": version}).problem


def test_a_link_to_a_classmates_bot_is_not_a_bot():
    folder = write("class", {"ada.py": BOT, "bo/": ""})
    (folder / "bo" / "mine.py").symlink_to("../ada.py")
    assert one_in(folder / "bo").problem
