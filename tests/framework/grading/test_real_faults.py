"""A class is graded rightly, or not at all, whatever the machine or one student does."""

import pytest

from tests.support import bot, crowded, run_json, sandbox, write

pytestmark = pytest.mark.slow

RUBRIC = """
    board = "{board}"
    games = 2
    move-time = 0.3
    grace = 0.3

    [[level]]
    opponent = "{opponent}"
    score = 0.25
    points = 10
"""


def grading(out, board="tictactoe", opponent="random"):
    sandbox()
    rubric = write("rubric.toml", RUBRIC.format(board=board, opponent=opponent))
    return "grade", "class", "--rubric", rubric, "--out", out


def test_a_class_beside_eight_busy_processes_gets_the_grades_of_a_quiet_machine():
    bot("class/ada.py", "until = time.thread_time() + 0.15\nwhile time.thread_time() < until: pass")
    bot("class/bo.py", "while True: pass")
    quiet = run_json(*grading("quiet"))
    with crowded(8):
        busy = run_json(*grading("busy"))
    assert busy == quiet
    assert [student["forfeits"] for student in quiet["students"]] == [0, 2]


@pytest.mark.parametrize(
    "files",
    [
        {"bot.toml": f'run = "true"\nbuild = "true{" [0-9]*" * 920}"'}
        | dict.fromkeys("0123456789", ""),
        {"bot.toml": 'run = "true"\nbuild = "truncate -s 70M big"'},
        {"bot.py": f"def choose_move(turn):\n    '''\n    from {'a' * 400_000}\n    '''"},
    ],
    ids=["a long command", "a large build", "a long line"],
)
def test_one_costly_submission_is_one_students_problem(files):
    bot("class/ada.py", "pass")
    for name, text in files.items():
        write(f"class/bo/{name}", text)
    students = run_json(*grading("grades"))["students"]
    assert [student["forfeits"] for student in students] == [0, 2]
