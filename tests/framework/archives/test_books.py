import pytest

from plyground import SpecError
from plyground.archives.books import read_book, used_by
from tests.support import write


def test_more_games_leave_the_earlier_openings_as_they_were(registry):
    write("o.pdn", "1. 11-15 23-19 * 1. 11-15 23-19 2. 8-11 * 1. 9-13 22-18 * 1. 10-14 *")
    for_two_games = read_book("o.pdn:plies=2", "checkers", 1, registry)
    for_four_games = read_book("o.pdn:plies=2", "checkers", 2, registry)
    assert [each.moves for each in for_four_games] == [("11-15", "23-19"), ("9-13", "22-18")]
    assert used_by(for_four_games, 2) == for_two_games


def test_a_misspelt_option_is_named(registry):
    with pytest.raises(SpecError, match="no option 'plys'"):
        read_book(write("o.pdn", "1. 11-15 *") + ":plys=2", "checkers", 1, registry)


def test_a_line_and_the_board_may_not_both_set_up_the_start(registry):
    file = write("book.txt", "W:W22:B9\n")
    [opening] = read_book(file, "checkers", None, registry)
    assert opening.board == "checkers:fen=W:W22:B9"
    with pytest.raises(SpecError, match=r"line 1: .*both give the start"):
        read_book(file, "checkers:fen=B:W22:B11", None, registry)
