"""What a student's page says about a lost game."""

from dataclasses import replace
from pathlib import Path

from plyground.grading.feedback import Feedback
from plyground.grading.marks import Marks, Played
from plyground.grading.rubric import read_rubric
from plyground.matches.game import Game
from plyground.search.review import TurningPoint
from tests.support import write

RUBRIC = """
board = "{board}"
opening-plies = 0

[[level]]
opponent = "random"
score = 0.5
points = 10
"""


def lost_game(board, moves, registry):
    """The student has the side that loses."""
    record = replace(Game(board, moves.split(), 1, registry).record(), opening_plies=0)
    return Played(game_id=1, number=1 - record.winner, opponent="random", game=record)


def feedback_on(played, lesson, registry):
    """Return the student's page, and what Gradescope shows for the level."""
    file = Path(write("rubric.toml", RUBRIC.format(board=played.game.board)))
    rubric = read_rubric(file, registry)
    marks = Marks.of("ada", "", rubric, [played], registry)
    feedback = Feedback(rubric, {played.game_id: lesson}, registry)
    return feedback.page(marks), feedback.results(marks)["tests"][0]["output"]


def test_a_page_gives_the_reviews_sentence_and_draws_that_move(registry):
    played = lost_game("connect4", "4 1 5 1 3 1 6", registry)
    page, results = feedback_on(played, TurningPoint("holds_longer", 3, ("6",)), registry)
    sentence = "at move 4, when you played 1, but 6 would have held out longer"
    assert sentence in results
    assert sentence in page
    assert page.count("<figure>") == 2


def test_a_page_says_when_a_game_cannot_be_judged(registry):
    played = lost_game("tictactoe", "1 4 2 5 3", registry)
    page, results = feedback_on(played, TurningPoint("unjudged", None, ()), registry)
    assert "cannot judge" in results
    assert "cannot judge" in page
    assert page.count("<figure>") == 1
