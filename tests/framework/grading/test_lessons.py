"""What a student's page says of a lost game."""

from dataclasses import replace

import pytest

from plyground import Position, Registry, play_game
from plyground.grading.marks import Played
from tests.support import library


def lost_as_second(game):
    assert game.winner == 0
    return Played(game_id=1, number=1, opponent="baseline", game=game)


def test_a_game_that_was_lost_anyway_shows_the_open_line_that_was_ignored():
    library("numba")
    registry = Registry.load()
    moves = tuple("4151316")
    game = play_game("random", "random", board="connect4", seed=1)
    played = lost_as_second(replace(game, moves=moves, winner=0))
    lesson = played.lesson(registry)
    assert lesson.ply == 3
    assert set(lesson.better) <= {"3", "6"}
    assert "at move 4, when you played 1" in lesson.sentence(played.review(registry), "you")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_the_move_that_is_blamed_had_an_alternative(seed):
    game = play_game("minimax:depth=3", "random", board="checkers", seed=seed)
    lesson = lost_as_second(game).lesson(Registry.load())
    alternatives = set(Position.replay(game.board, game.moves[: lesson.ply]).board.legal_moves())
    alternatives.remove(game.moves[lesson.ply])
    assert lesson.better
    assert set(lesson.better) <= alternatives
