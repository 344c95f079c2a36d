"""Sorting forfeits into kinds."""

import pytest

from plyground.core.record import Fault, GameRecord
from plyground.matches.fault_kinds import FaultKinds


def kinds_of(*messages, code="crash"):
    kinds = FaultKinds()
    for game_id, message in enumerate(messages, 1):
        fault = Fault(message=message)
        game = GameRecord(board="", players=("a", "b"), seed=0, forfeit=code, fault=fault)
        kinds.add(game, game_id)
    return kinds


@pytest.mark.parametrize(
    ("one", "two", "kinds"),
    [
        ("raised KeyError: '6'", "raised KeyError: (1, 'raised X')", 1),
        ("raised AssertionError", "raised AssertionError: no moves", 1),
        ("raised KeyError: '6'", "raised IndexError: '6'", 2),
        ("failed at host:1: raised KeyError: 1", "failed at host:1: raised OSError: 1", 2),
        ("used 1030 MB", "used 1100 MB", 1),
        ("gave no move; it sent `a`", "gave no move; it sent `b`", 1),
        ("was killed by SIGSEGV", "was killed by SIGABRT", 2),
    ],
)
def test_the_particulars_of_a_crash_make_no_new_kind(one, two, kinds):
    assert len(kinds_of(one, two).shown()) == kinds


def test_illegal_moves_are_one_kind():
    assert (
        kinds_of("returned None", "returned 9", code="illegal_move").summary() == "2 illegal_move"
    )


def test_the_commonest_crashes_are_shown_and_the_rest_are_counted():
    kinds = kinds_of(*(f"raised {name}" for name in "ABCDEFGGG"))
    assert [(kind.exception, kind.game_id) for kind in kinds.shown()[:2]] == [("G", 7), ("A", 1)]
    assert kinds.summary().endswith("1 crash (D), 2 of rarer kinds")
    assert kinds.left_out() == (
        "It crashed in 2 more games, in 2 other ways. "
        "Only the 5 commonest kinds of crash are shown."
    )
