import logging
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
    bots,
    files_of,
    found,
    found_both_ways,
    found_in,
    write,
    zipped,
)

CLASS = {
    "zed.py": "import sums\n" + BOT,
    "yan/bot.py": "import course\n" + BOT,
    "xi.py": BROKEN,
    "bo/mybot.py": BOT,
    "cy/project/bot.py": BOT,
    "di/Bot.py": BOT,
    "ed/agent.py": KAGGLE,
    "fay/bot.PY": BOT,
    "gus.zip": zipped({"work/mine.py": BOT}),
    "hal/bot.toml": TOML,
    "ivy.ipynb": "{}",
    "jo/Main.java": "",
    "kim.py": MISNAMED,
    "sums.py": HELPER,
    "course.py": HELPER,
    "empty.py": "",
    "README.md": "",
    "photos/class.png": "",
    "__MACOSX/._zed.py": "\0",
}
EVERYBODY = [
    ("bo", "mybot.py"),
    ("cy", "bot.py"),
    ("di", "Bot.py"),
    ("ed", "agent.py"),
    ("fay", "bot.PY"),
    ("gus", "mine.py"),
    ("hal", "bot.toml"),
    ("ivy", None),
    ("jo", None),
    ("kim", None),
    ("xi", "xi.py"),
    ("yan", "bot.py"),
    ("zed", "zed.py"),
]
AROUND_A_BOT = {
    "data/make.py": HELPER,
    "lib/fast.c": "",
    "tests/test_it.py": BOT,
    "explore.ipynb": "{}",
    "tune.py": HELPER,
    "moves.py": "def make_move(board, move): ...",
}


def test_everybody_has_a_row(caplog):
    with caplog.at_level(logging.INFO, "plyground"):
        submissions = found_both_ways(CLASS)
    assert bots(submissions) == EVERYBODY
    assert submissions[-2].original == Path("class/yan/bot.py")
    assert "Passed over in class (helper files): course.py, empty.py, sums.py" in caplog.messages


def test_a_wrapper_is_looked_through():
    submissions = found_both_ways({f"cs 101/{name}": text for name, text in CLASS.items()})
    assert bots(submissions) == EVERYBODY
    assert submissions[0].origin == str(Path("class/cs 101/bo"))


@pytest.mark.parametrize(
    "files",
    [
        {"ada/mine.py": BOT},
        {"ada/bot.py": BOT, "ada/old_try.py": BOT},
        {"late/ada/src/mine.py": BOT},
        {"late/ada.py": BOT},
        {"week 3/ada.py": BOT},
    ],
)
def test_a_class_of_one_has_the_students_name(files):
    assert [each.label for each in found_both_ways(files, "late")] == ["ada"]


def test_accents_are_the_same_however_the_system_spells_them():
    zoe, _ = found_both_ways({"Zoe\u0308/e\u0301.py": BOT, "bo.py": BOT})
    assert bots([zoe]) == [("Zo\xeb", "\xe9.py")]


@pytest.mark.parametrize(("file", "label"), [("bot", "ada"), ("agent", "ada"), ("deep", "deep")])
def test_a_project_is_one_entrant(file, label):
    files = {f"{file}.py": BOT, **AROUND_A_BOT}
    assert bots(found_both_ways(files, "ada")) == [(label, f"{file}.py")]


@pytest.mark.parametrize("name", ["ada", "ada.zip"])
@pytest.mark.parametrize(
    ("files", "bot"),
    [
        ({"main.py": KAGGLE, **AROUND_A_BOT}, "main.py"),
        ({"src/mine.py": BOT, **AROUND_A_BOT}, "mine.py"),
        ({"bot.py": "from core.x import choose_move", "core/x.py": BOT}, "bot.py"),
        ({"bot.py": BOT, "old/mine.py": BOT}, "bot.py"),
        ({"Main.java": "", "Node.java": ""}, None),
    ],
)
def test_a_project_is_named_after_its_folder_or_zip(files, bot, name):
    assert bots(found(files, name)) == [("ada", bot)]


def test_a_project_is_said_to_be_one(caplog):
    with caplog.at_level(logging.INFO, "plyground"):
        found({"agent.py": BOT, "kim.py": MISNAMED}, "ada")
    assert "All of ada is taken as the work of ada." in caplog.messages


def test_a_starter_bot_does_not_make_a_class_into_a_project():
    files = {"bot.py": BOT, "ada.py": BOT, "bo/mine.py": BOT}
    assert [each.label for each in found_both_ways(files)] == ["ada", "bo", "bot"]


def test_one_bot_and_one_try_are_a_class():
    assert bots(found({"ada.py": BOT, "kim.py": MISNAMED})) == [("ada", "ada.py"), ("kim", None)]


def test_a_folder_with_a_manifest_is_one_submission():
    [ada] = found({"Bot.toml": TOML, "bot.py": "print('ready')\n" + BOT, "x/a.py": BOT}, "ada")
    assert ada.label == "ada"
    assert ada.original == Path("ada/Bot.toml")


def test_a_program_has_its_hidden_files_but_no_environment():
    files = ["bot.py", ".env", "node_modules/a.js", "venv/a.py", ".git/HEAD", ".DS_Store"]
    ada, _ = found_both_ways(
        {f"ada/{name}": "" for name in files} | {"ada/bot.toml": TOML, "bo.py": BOT}
    )
    assert files_of(ada) == [".env", "bot.py", "bot.toml", "node_modules/a.js"]


def test_naming_a_classmate_does_not_remove_them():
    nosy = "import bo.mine, cy\nopen('gus.zip')\n" + BOT
    files = {"ada.py": nosy, "bo/mine.py": BOT, "cy.py": BOT, "gus.zip": zipped({"a.py": BOT})}
    assert [each.label for each in found(files, "class.zip")] == ["ada", "bo", "cy", "gus"]


def test_nobody_is_entered_twice():
    files = {"ada.py": BOT, "bo/mine.py": BOT}
    more = {"ada.ipynb": "{}", "bo.zip": zipped({"mine.py": BOT}), "all.zip": zipped(files)}
    assert bots(found(files | more)) == [("ada", "ada.py"), ("bo", "mine.py")]


@pytest.mark.parametrize(
    "newer",
    [
        {"ada.zip": zipped({"bot.py": BOT + "# new"})},
        {"ada.zip": zipped({"ada.py": BOT.replace("0", "1")})},  # of the same size
        {"ada.zip": zipped({"bot.py": MISNAMED})},
        {"ada.zip": "damaged"},
        {"ada/bot.py": BOT + "# new"},
    ],
    ids=range(5),
)
def test_versions_that_differ_are_never_chosen_between(newer):
    ada, bo = found_both_ways({"ada.py": BOT, "bo.py": BOT} | newer)
    assert "several possible bots" in ada.problem
    assert bo.main == "bo.py"


def test_of_two_copies_the_fuller_plays():
    ada, _ = found({"ada.py": BOT, "ada.zip": zipped({"bot.py": BOT, "w": "1"}), "bo.py": BOT})
    assert files_of(ada) == ["bot.py", "w"]


def test_paths_that_cannot_be_used():
    folder = write("class", {"a.zip": "not a zip", "a.rar": "", "empty/": ""})
    assert found_in(folder / "empty") == []
    for name, words in [("a.zip", "damaged"), ("a.rar", "not a folder"), ("b", "there is no")]:
        with pytest.raises(SpecError, match=words):
            found_in(folder / name)


def test_a_student_whose_name_starts_as_a_tests_does_gets_a_row():
    files = {
        "ada.py": BOT,
        "bo.py": BOT,
        "test_user.py": BOT,
        "test_student/mine.py": BOT,
        "test_it.py": "import pytest\n" + BOT,
    }
    assert bots(found(files)) == [
        ("ada", "ada.py"),
        ("bo", "bo.py"),
        ("test_student", "mine.py"),
        ("test_user", "test_user.py"),
    ]
