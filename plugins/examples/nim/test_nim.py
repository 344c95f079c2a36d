from plyground import load_board, solve
from plyground.testing import check_board, check_player


def test_they_keep_the_contract():
    check_board("nim")
    check_player("nimbot:slips=0.5")


def test_heaps_that_xor_to_zero_are_lost():
    assert solve(load_board("nim:a=1,b=2,c=3")).value == "loss"
