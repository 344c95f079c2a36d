"""`grade --seed` gives openings that the students have not seen."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from plyground import Position, Registry, SpecError, solve
from plyground.grading.reseeding import reseeded
from plyground.grading.rubric import read_rubric
from tests.support import bot, run, write

LEVEL = '\n[[level]]\nopponent = "random"\nscore = 0.0\npoints = 40\n'


def rubric_with(keys, board="tictactoe"):
    write("openings.txt", "5 1\n1 5\n2 5\n")
    file = write("rubric.toml", f'board = "{board}"\ngames = 6\nseed = 1\n{keys}{LEVEL}')
    return read_rubric(Path(file), Registry.load())


def boards_of(rubric):
    start = Position.load(rubric.board)
    games = range(rubric.games)
    return {rubric.openings.of_game(n, start, rubric.seed, rubric.registry).board for n in games}


@pytest.mark.parametrize(
    "keys",
    [
        "",
        "opening-plies = 1",
        'openings = "openings.txt"',
        'openings = "openings.txt:order=random"',
        'openings = "openings.txt"\nopening-plies = 1',
    ],
)
def test_no_opening_is_one_of_the_rubrics(keys):
    rubric = rubric_with(keys)
    for seed in range(2, 6):
        other = reseeded(rubric, seed)
        assert len(boards_of(other)) == 3
        assert boards_of(other).isdisjoint(boards_of(rubric))
    assert reseeded(rubric, seed) == other


def test_the_openings_in_place_of_a_files_leave_the_game_open():
    rubric = rubric_with('openings = "openings.txt"')
    assert {solve(board).value for board in boards_of(reseeded(rubric, 2))} == {"draw"}


def test_a_long_shuffled_file_gives_others_of_its_own_lines():
    lines = [f"{square} 5" for square in (1, 2, 3, 4, 6, 7)]
    write("long.txt", "\n".join(lines))
    rubric = rubric_with('openings = "long.txt:order=random"')
    whole_file = {Position.load("tictactoe", line).board for line in lines}
    assert boards_of(reseeded(rubric, 2)) == whole_file - boards_of(rubric)


def test_a_rubric_with_no_openings_gets_none(caplog):
    other = reseeded(rubric_with("opening-plies = 0"), 2)
    assert (other.seed, boards_of(other)) == (2, {Position.load("tictactoe").board})
    assert "only the random numbers" in caplog.text


def test_set_positions_are_not_replaced_by_whole_games():
    write("endings.txt", "W:WK1,K2:BK32\n")
    with pytest.raises(SpecError, match="name another file"):
        reseeded(rubric_with('openings = "endings.txt"', "checkers"), 2)


@pytest.mark.slow
def test_a_class_keeps_its_seed_until_it_is_given_the_rubrics():
    def grade(path, *flags, code=0):
        flags = ("--rubric", "rubric.toml", "--no-sandbox", "--workers=1", *flags)
        done = run("grade", path, *flags, code=code)
        with closing(sqlite3.connect("grades/games.db")) as store:
            return done.stderr, set(store.execute("SELECT moves FROM current_games"))

    rubric_with("")
    _, seen = grade(bot("ada.py", ""))
    _, hidden = grade("ada.py", "--seed", 7)
    assert seen.isdisjoint(hidden)
    told, with_late_work = grade(bot("bo.py", ""))
    assert "the seed 7" in told
    assert with_late_work == hidden
    grade("bo.py", "--seed", 8, code=2)  # which lacks ada's work, and so changes nothing
    assert grade("bo.py")[1] == hidden
    told, again = grade("ada.py", "--seed", 1, "--withdraw", "bo")
    assert ": 0 games to play" in told
    assert again == seen
