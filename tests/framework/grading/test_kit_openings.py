"""A kit's openings must leave the game to the players."""

from functools import cache

import pytest

from plyground import Position, Registry
from plyground.grading.kit import openings
from tests.framework.grading.test_kit import AMPLE, nim
from tests.support import write

RACE = """
    from dataclasses import dataclass

    from plyground import Board, Outcome, hookimpl

    @dataclass(frozen=True)
    class Race(Board):
        digits: str = ""

        def to_move(self):
            return len(self.digits) % 2

        def legal_moves(self):
            return {moves}

        def play(self, move):
            return Race(self.digits + move[-1])

        def outcome(self):
            return Outcome(None) if len(self.digits) == 30 else None

        def evaluate(self):
            '''The second and third moves must be 0. The first side to play another is behind.'''
            for ply, digit in enumerate(self.digits[1:3], 1):
                if digit != "0":
                    return -0.6 if self.to_move() == ply % 2 else 0.6
            return 0.01

    @hookimpl
    def register_boards(register):
        register("race", lambda: Race())
"""


@pytest.fixture(autouse=True)
def _quick_search(monkeypatch):
    monkeypatch.setattr(openings, "_NODES", 1000)


def chosen(board, *plugins, wanted=10, seconds=AMPLE):
    registry = Registry.load(plugins)
    book = openings.fair_openings(
        Position.replay(board, registry=registry), wanted, 1, registry, seconds
    )
    return [Position.replay(*opening, registry=registry) for opening in book]


@cache
def winner(board):
    """With best play."""
    if outcome := board.outcome():
        return outcome.winner
    winners = {winner(board.play(move)) for move in board.legal_moves()}
    side = board.to_move()
    return next(each for each in (side, None, 1 - side) if each in winners)


def test_no_opening_is_won_for_either_side():
    positions = chosen("tictactoe", wanted=4)
    assert len({each.board for each in positions}) == 4
    assert [winner(each.board) for each in positions] == [None] * 4


def test_shorter_openings_are_taken_where_the_longer_are_lopsided(monkeypatch):
    monkeypatch.setattr(openings, "_NODES", 50)
    positions = chosen("race", write("race.py", RACE.format(moves=list("0123456789"))))
    assert len(positions) == 10
    assert all(set(each.moves[1:]) <= {"0"} for each in positions)


def test_a_game_that_is_always_decided_still_gets_openings():
    assert len(chosen("nim:stones=15", nim("nim.py"), wanted=3)) == 3


def test_a_game_that_is_too_short_gets_none():
    assert chosen("nim:stones=2", nim("nim.py")) == []


def test_with_no_time_to_search_there_are_still_enough():
    assert len({each.board for each in chosen("connect4", seconds=0)}) == 10


def test_an_opening_that_a_file_would_take_for_a_comment_is_passed_over():
    race = write("race.py", RACE.format(moves=["#0", "1", "2"]))
    positions = chosen("race", race, seconds=0)
    assert len(positions) == 10
    assert not any(each.moves[0] == "#0" for each in positions)
