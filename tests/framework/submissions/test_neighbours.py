"""What a loose bot is given from the folder that it shares."""

from tests.framework.submissions.samples import (
    BOT,
    HELPER,
    files_of,
    found_both_ways,
    one_in,
    write,
    zipped,
)

OWN = {
    "ada.json": "",
    "ada_weights.json": "",
    "Ada-book/open.txt": "",
    "ada.zip": zipped({"w": ""}),
}
SHARED = {
    "sums.py": "from . import deeper\n" + HELPER,
    "deeper.py": HELPER,
    "course/__init__.py": "",
    "course/table.json": "",
    "tools/fast.py": HELPER,
}
NOT_SURELY_OWN = {
    "marks.csv": "",
    "notes.txt": "",
    "w.json": "",
    "adam.json": "",
    "ada_and_bo.txt": "",
    "bo.json": "",
    "bo_helpers.py": HELPER,
    "helpers_cy.py": HELPER,
    "course/bo_notes.txt": "",
    "tools/notes.txt": "",
    "private/notes.txt": "",
    "starter.py": BOT,
    "bo.py": BOT,
    "cy_bot.py": BOT,
}


def test_a_bot_in_a_class_has_shared_modules_and_data_named_after_it(caplog):
    code = "import sums, course, tools.fast, private, starter, bo, bo_helpers, helpers_cy\n"
    code += f"{[*OWN, *NOT_SURELY_OWN]}\n{BOT}"
    ada, bo, cy = found_both_ways({"ada.py": code} | OWN | SHARED | NOT_SURELY_OWN)
    assert files_of(ada) == sorted(["ada.py", *OWN, *SHARED])
    assert files_of(bo) == ["bo.py"]
    assert files_of(cy) == ["cy_bot.py"]
    assert "Not given to ada, as not surely its own: ada_and_bo.txt, adam.json" in caplog.text
    assert "give that student a folder, or name the bot's file itself" in caplog.text


def test_a_bot_cannot_be_named_after_the_instructors_records():
    files = {"marks.py": BOT + "'marks.csv'", "marks.csv": "", "bo.py": BOT}
    assert files_of(found_both_ways(files)[1]) == ["marks.py"]


def test_versions_of_one_bot_each_have_their_own_data():
    files = {}
    for name in ("ada_v1", "ada_v2"):
        files |= {f"{name}.py": BOT + "'ada_v1.json', 'ada_v2.json'", f"{name}.json": ""}
    assert [files_of(each)[0] for each in found_both_ways(files)] == ["ada_v1.json", "ada_v2.json"]


def test_pytorchs_weights_are_not_taken_for_a_classmates_tar():
    files = {"ada.py": BOT + "'best.pth.tar'", "best.pth.tar": zipped({"data.pkl": ""})}
    [ada] = found_both_ways(files)
    assert files_of(ada) == ["ada.py", "best.pth.tar"]


def test_the_only_submission_has_what_it_names():
    files = {"ada.py": BOT + "'./w.json', 'marks.csv'", "w.json": "", "marks.csv": "", "x.txt": ""}
    [ada] = found_both_ways(files)
    assert files_of(ada) == ["ada.py", "w.json"]


def test_a_bot_that_the_user_names_has_what_it_names_but_no_other_bot():
    folder = write("class", {"ada.py": f"import bo\n{BOT}'w.json'", "bo.py": BOT, "w.json": ""})
    assert files_of(one_in(folder / "ada.py")) == ["ada.py", "w.json"]


def test_a_bot_among_the_instructors_tests_is_given_to_nobody():
    files = {"ada.py": "import tests.solution\n" + BOT, "bo.py": BOT, "tests/solution.py": BOT}
    ada, _ = found_both_ways(files)
    assert files_of(ada) == ["ada.py"]
