"""What a student's page says about a lost game."""

from dataclasses import replace
from itertools import product
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from plyground.grading import gauntlet
from plyground.grading.feedback import Feedback
from plyground.grading.marks import Marks, Played
from plyground.grading.rubric import read_rubric
from plyground.matches.game import Game
from plyground.reviews.turning_point import TurningPoint
from plyground.storage.store import Store
from tests.support import bot, run, write

AT_HOME = "--rubric", "rubric.toml", "--no-sandbox"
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


def test_the_moves_of_the_opening_are_marked_as_given(registry):
    played = lost_game("tictactoe", "1 4 2 5 3", registry)
    page, _ = feedback_on(played, TurningPoint("unjudged"), registry)
    assert "side: 1 4 2 5 3." in page
    assert "set opening" not in page

    played = played._replace(game=replace(played.game, opening_plies=2))
    page, results = feedback_on(played, TurningPoint("unjudged"), registry)
    assert "<i>1 4</i> 2 5 3." in page
    assert "Moves in italics were the set opening." in page
    assert "1 4 (the set opening), then 2 5 3." in results


def test_a_page_names_the_board_in_words_and_a_game_by_its_id_and_numbers_chess_moves(registry):
    played = lost_game("chess", "f2f3 e7e5 g2g4 d8h4", registry)._replace(game_id=412)
    for told in feedback_on(played, TurningPoint("unjudged"), registry):
        assert "Game 412 against random" in told
        assert "1. f3 e5 2. g4 Qh4#." in told
    played = lost_game("connect4:width=9", "4 1 5 1 3 1 6", registry)
    page, _ = feedback_on(played, TurningPoint("unjudged"), registry)
    assert "games of Connect Four (width 9)" in page


@pytest.mark.slow
def test_a_phone_breaks_no_word_of_the_table(registry, browser):
    played = lost_game("tictactoe", "1 4 2 5 3", registry)
    text = (
        RUBRIC.format(board="tictactoe").replace("0.5", "0.0").replace("random", "minimax:depth=2")
    )
    rubric = read_rubric(Path(write("rubric.toml", text)), registry)
    marks = Marks.of("ada", "", rubric, [played._replace(opponent="minimax:depth=2")], registry)
    lines_of_each_word = """cells => cells.flatMap(cell => [...cell.childNodes])
        .filter(node => node instanceof Text)
        .flatMap(node => [...node.data.matchAll(/\\S+/g)].map(word => {
            const range = new Range();
            range.setStart(node, word.index);
            range.setEnd(node, word.index + word[0].length);
            return range.getClientRects().length;
        }))"""
    with browser.new_page(viewport={"width": 320, "height": 600}) as page:
        page.set_content(Feedback(rubric, {1: TurningPoint("unjudged")}, registry).page(marks))
        assert set(page.locator("td, td small").evaluate_all(lines_of_each_word)) == {1}
        assert page.evaluate("document.documentElement.scrollWidth") == 320


def test_a_level_that_needs_no_score_says_what_it_needs(registry):
    played = lost_game("tictactoe", "1 4 2 5 3", registry)
    text = RUBRIC.format(board="tictactoe").replace("0.5", "0.0")
    rubric = read_rubric(Path(write("rubric.toml", text)), registry)
    marks = Marks.of("ada", "", rubric, [played], registry)
    feedback = Feedback(rubric, {1: TurningPoint("unjudged")}, registry)
    assert "One game with no forfeit" in feedback.page(marks)
    [level] = feedback.results(marks)["tests"]
    assert level["name"] == "Play one game with no forfeit against random"
    assert "and needed one game with no forfeit." in level["output"]

    said = run("grade", bot("ada.py", "return turn.board.legal_moves()[0]"), *AT_HOME).stdout
    assert "Level 1: one game with no forfeit against random" in said


def many_losses(registry):
    """A loss from each of 12 openings against each of 3 opponents. Its id is 3 * opening + that."""
    game = lost_game("tictactoe", "1 4 2 5 3", registry).game
    lost = []
    for opponent, opening in product(range(3), range(12)):
        record = replace(game, moves=(f"opening {opening}", f"reply {opponent}"), opening_plies=1)
        lost.append(Played(3 * opening + opponent, 2 * opening, str(opponent), record))
    return Marks("ada", "", [], lost)


def test_the_losses_shown_are_from_different_openings_and_opponents(registry):
    losses = many_losses(registry).losses({})
    assert len({each.game.moves[0] for each in losses}) == 3
    assert len({each.opponent for each in losses}) == 3


def test_an_opening_that_only_goes_further_is_not_a_different_one(registry):
    lost = []
    for number, (moves, plies) in enumerate([("14253", 1), ("15273", 2), ("41526", 2)]):
        game = lost_game("tictactoe", " ".join(moves), registry).game
        lost.append(Played(number, 1, "random", replace(game, opening_plies=plies)))
    assert [each.game_id for each in Marks("ada", "", [], lost).losses({})] == [0, 2, 1]


@pytest.mark.parametrize(
    ("first_to_teach", "shown", "reviews"),
    [(0, [0, 1, 2], 3), (4, [4, 5, 6], 7), (12, [0, 1, 2], 9)],
)
def test_a_few_more_losses_are_reviewed_until_they_teach(registry, first_to_teach, shown, reviews):
    def lesson_of(loss):
        if loss.game_id // 3 < first_to_teach:
            return TurningPoint("lost_from_start")
        return TurningPoint("held", 1, ("9",))

    marks = many_losses(registry)
    workers = SimpleNamespace(
        run_on_workers=lambda _, losses: [(each, lesson_of(each)) for each in losses]
    )
    with patch.object(gauntlet, "write_lesson"), Store(Path("games.db"), write=True) as store:
        lessons = gauntlet.lessons_for([marks], workers, store)
    assert len(lessons) == reviews
    assert [each.game_id // 3 for each in marks.losses(lessons)] == shown
