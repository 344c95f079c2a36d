import pytest

from plyground import IllegalMoveError, Position


def test_stored_moves_give_the_same_position_as_pasted_ones():
    assert Position.replay("connect4", ["4", "4", "3"]) == Position.load("connect4", "d1 d2 c1")


@pytest.mark.parametrize("move", ["d2", "43", "2.", "4!", " 4", "9"])
def test_a_stored_move_is_never_guessed_at(move):
    with pytest.raises(IllegalMoveError, match="move 2"):
        Position.replay("connect4", ["4", move])


def test_a_position_goes_on_by_either_reader():
    start = Position.load("connect4", "44")
    assert start.continued("2. c1 5") == start.after(["3", "5"])
    assert start.after(["3", "5"]).moves == ("4", "4", "3", "5")
    with pytest.raises(IllegalMoveError, match="move 4"):
        start.continued("3 9")
