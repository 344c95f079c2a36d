"""The names follow Canvas's lib/content_zipper.rb and Moodle's assign/classes/downloader.php."""

from pathlib import Path

import pytest

from plyground.errors import SpecError
from tests.framework.submissions.samples import (
    BOT,
    HELPER,
    KAGGLE,
    TOML,
    bots,
    code_of,
    contents,
    files_of,
    found,
    found_both_ways,
    one,
    one_in,
    write,
    zipped,
)

CANVAS = {
    "doejane_12345_67890_my_bot-1.py": "import helpers\n" + BOT,
    "doejane_12345_67891_helpers-2.py": HELPER,
    "roeali_LATE_222_333_work-1.zip": zipped({"work/bot.py": BOT}),
    "poe_7_8_essay.pdf": "",
    "coe_9_text.html": "",
    "LATE_anon_x7Kq2_44_main.py": KAGGLE,
}
MOODLE = {
    "Jane Doe_123_assignsubmission_file_/agent.py": BOT,
    "Jane Doe_123_assignsubmission_onlinetext_/onlinetext.html": "",
    "Ali Roe_124_assignsubmission_file/work.zip": zipped({"bot.toml": TOML}),
    "Jane Doe_125_assignsubmission_file/": "",
    "Zoë_126_assignsubmission_file/bot.py": BOT,
}
METADATA = """\
---
submission_901:
  :submitters:
  - :name: Jane Doe
    :sid: 0123
    :email: jane@example.edu
  :created_at: !ruby/object:ActiveSupport::TimeWithZone
    utc: &1 2025-04-26 17:34:00.861687000 Z
submission_902:
  :submitters:
  - :name: Ali Roe
    :sid:
    :email: ali@example.edu
  - :name: Zoë
    :sid: '7'
submission_903:
  :submitters:
  - :name: Bo Poe
    :sid: '8'
"""
GRADESCOPE = {"export/submission_901/bot.py": BOT, "export/submission_902/mine.py": BOT}


def who(submissions):
    return [(each.label, each.student_id, bool(each.main)) for each in submissions]


def test_canvas():
    submissions = found_both_ways(CANVAS)
    assert who(submissions) == [
        ("anon_x7Kq2", "anon_x7Kq2", True),
        ("coe", "9", False),
        ("doejane", "12345", True),
        ("poe", "7", False),
        ("roeali", "222", True),
    ]
    assert files_of(submissions[2]) == ["helpers.py", "my_bot.py"]
    assert files_of(submissions[4]) == ["bot.py"]


def test_a_canvas_download_that_was_unzipped_where_it_lay():
    submissions = found(CANVAS | {"submissions.zip": zipped(CANVAS)})
    assert [each.label for each in submissions] == ["anon_x7Kq2", "coe", "doejane", "poe", "roeali"]
    assert submissions[2].original == Path("class/doejane_12345_67890_my_bot-1.py")


def test_canvas_students_share_the_courses_helper_unless_they_have_their_own():
    files = {"a_1_2_bot.py": "import course\n" + BOT, "b_3_4_bot.py": "import course\n" + BOT}
    a, b = found_both_ways(files | {"course.py": HELPER, "b_3_5_course.py": "# mine"})
    assert [each.files["course.py"].read_text() for each in (a, b)] == [HELPER, "# mine"]


def test_canvas_names_with_marks_and_numbers():
    people = {
        "शर्माराहुल_41005": ("शर्माराहुल", "41005"),
        "สมศักดิ์_LATE_41006": ("สมศักดิ์", "41006"),
        "o'briensean_LATE_41007": ("o'briensean", "41007"),
        "st.johnal_41008": ("st.johnal", "41008"),
        "doe jane_41009": ("doe jane", "41009"),
        "team_1_41001": ("team_1", "41001"),
        "team_1_LATE_41002": ("team_1", "41002"),
        "group_101_41003": ("group_101", "41003"),
        "les_bleus_2_41004": ("les_bleus_2", "41004"),
    }
    files = {}
    for start in people:
        files |= {f"{start}_900001_bot.py": "import h\n" + BOT, f"{start}_900002_h.py": HELPER}
    submissions = found_both_ways(files)
    assert who(submissions) == sorted((*person, True) for person in people.values())
    assert {tuple(files_of(each)) for each in submissions} == {("bot.py", "h.py")}


def test_a_canvas_file_may_start_with_a_number():
    [doe] = found({"doe_4100_900001_20231234_bot.py": BOT})
    assert who([doe]) == [("doe", "4100", True)]
    assert doe.main == "20231234_bot.py"


@pytest.mark.parametrize(
    ("code", "uploads", "originals"),
    [
        ("open('model-1.json')", ["model-1.json"], ["model-1.json"]),
        ("open('model-1.json')", ["model-1-2.json"], ["model-1.json"]),
        ("open('model.json')", ["model-1.json"], ["model.json"]),
        ("open(f'model-{n}.json')", ["model-1.json"], ["model-1.json"]),
        ("run_path('bot-2.py')", ["bot-2.py"], ["bot-2.py"]),
        ("", ["w-1.npy", "w-2.npy"], ["w-1.npy", "w-2.npy"]),
        ("", ["book-2024.txt", "Makefile-1"], ["Makefile", "book-2024.txt"]),
        ("", ["a-123e4567-e89b-42d3-a456-426614174000.py"], ["a.py"]),
    ],
)
def test_canvas_names_are_restored(code, uploads, originals):
    files = {f"doe_5_{n}_{name}": "" for n, name in enumerate(uploads, 910)}
    [doe] = found(files | {"doe_5_901_z-1.py": f"{BOT}{code}"}, "class.zip")
    assert files_of(doe) == [*originals, "z.py"]


def test_the_newest_canvas_version_plays():
    [doe] = found({"doe_5_999_mine.py": BOT, "doe_5_1000_mine-1.py": BOT + "# new"}, "class.zip")
    assert code_of(doe).endswith("# new")


def test_numbered_data_is_not_a_canvas_download():
    files = {"bot.py": BOT, "net_10_20_a.pt": "", "net_30_40_a.pt": ""}
    assert bots(found(files, "ada")) == [("ada", "bot.py")]


def test_one_name_with_short_numbers_is_not_a_canvas_download():
    assert bots(found({"ada_2_1_final.py": BOT})) == [("ada_2_1_final", "ada_2_1_final.py")]


def test_a_download_inside_a_folder_is_looked_into():
    inner = {"notes.txt": "", "submissions.zip": zipped(CANVAS)}
    assert contents(found_both_ways(inner)) == contents(found(CANVAS, "direct"))


def test_a_moodle_zip():
    submissions = found(MOODLE, "class.zip")
    assert who(submissions) == [
        ("Ali Roe", "124", True),
        ("Jane Doe", "123", True),
        ("Jane Doe", "125", False),
        ("Zoë", "126", True),
    ]
    assert submissions[1].origin == "class.zip/Jane Doe_123_assignsubmission_file_"


def test_an_unzipped_moodle_download():
    ali, jane, *_ = found_both_ways(MOODLE)
    assert ali.original is None
    assert jane.original == Path("class/Jane Doe_123_assignsubmission_file_/agent.py")


def test_moodle_without_folders():
    start = "Jane Doe_123_assignsubmission_file_"
    [jane] = found({f"{start}my_bot-1.py": BOT, f"{start}helpers.py": HELPER}, "class.zip")
    assert jane.label == "Jane Doe"
    assert files_of(jane) == ["helpers.py", "my_bot-1.py"]


def test_a_lone_student_is_not_taken_for_a_wrapper():
    submissions = found({"Jo_1_assignsubmission_file/bot.py": BOT}, "class.zip")
    assert who(submissions) == [("Jo", "1", True)]


@pytest.mark.parametrize("name", ["class", "class.zip"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_gradescope(name, encoding):
    files = GRADESCOPE | {"export/submission_metadata.yml": METADATA.encode(encoding)}
    assert who(found(files, name)) == [
        ("Ali Roe & Zoë", "ali@example.edu,7", True),
        ("Bo Poe", "8", False),
        ("Jane Doe", "0123", True),
    ]


@pytest.mark.parametrize(
    "printed",
    [
        "|+\n      done\n\n...",  # as Ruby ends a text whose last line is blank
        "|+\n      done\n\n...\n---",
        "'done\n\n'",
        "\x1b[31m\0",
        "|\n      submission_902:\n        :submitters:\n        - :name: Forged",
        "[" * 100_000,
    ],
    ids=range(6),
)
def test_what_a_student_printed_costs_no_names(printed):
    results = f"  :results:\n    output: {printed}\nsubmission_902:"
    metadata = METADATA.replace("submission_902:", results)
    assert who(found(GRADESCOPE | {"export/submission_metadata.yml": metadata})) == [
        ("Ali Roe & Zoë", "ali@example.edu,7", True),
        ("Bo Poe", "8", False),
        ("Jane Doe", "0123", True),
    ]


def test_gradescope_without_metadata():
    labels = [each.label for each in found_both_ways(GRADESCOPE)]
    assert labels == ["submission_901", "submission_902"]


@pytest.mark.parametrize("metadata", ["", "a: {[", "a: 1", b"\xff", METADATA[:200]], ids=range(5))
def test_metadata_that_would_lose_names_is_refused(metadata):
    with pytest.raises(SpecError, match=r"submission_metadata\.yml: .*export the submissions"):
        found(GRADESCOPE | {"export/submission_metadata.yml": metadata}, "class.zip")


@pytest.mark.parametrize("name", ["appeal", "appeal.zip"])
@pytest.mark.parametrize(
    "files",
    [
        {"doe_4100_9001_mine.py": "import h\n" + BOT, "doe_4100_9002_h-2.py": HELPER},
        {"doe_4100_9001_bot.toml": TOML, "doe_4100_9002_Bot-3.java": ""},
        {f"Jo_1_assignsubmission_file_{name}": BOT for name in ("bot.py", "old.py")},
    ],
    ids=["helper", "program", "moodle"],
)
def test_one_students_uploads_give_what_they_give_in_the_class(files, name):
    in_class = found(files | {"zed_4200_9100_bot.py": BOT})[:1]
    assert contents([one(files, name)]) == contents(in_class)
    for file in files:
        if not file.endswith("old.py"):
            assert contents([one_in(Path("class", file))]) == contents(in_class)


def test_naming_an_earlier_upload_chooses_it():
    files = {"doe_5_100_bot.py": BOT, "doe_5_101_h.py": HELPER, "doe_5_200_bot-1.py": BOT + "#"}
    doe = one_in(write("class", files) / "doe_5_100_bot.py")
    assert code_of(doe) == BOT
    assert files_of(doe) == ["bot.py", "h.py"]
    assert doe.upload == 101


@pytest.mark.parametrize(
    ("inside", "student_id"),
    [
        ("Zoë_126_assignsubmission_file/bot.py", "126"),
        ("export/submission_901", "0123"),
        ("export/submission_901/bot.py", "0123"),
    ],
)
def test_what_is_in_a_students_folder_is_theirs(inside, student_id):
    folder = write("class", MOODLE | GRADESCOPE | {"export/submission_metadata.yml": METADATA})
    assert one_in(folder / inside).student_id == student_id


def test_gradescope_gives_emails_beside_ids():
    _, _, jane = found(GRADESCOPE | {"export/submission_metadata.yml": METADATA})
    assert [each.email for each in jane.people] == ["jane@example.edu"]
