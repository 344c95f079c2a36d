"""Checking players that are async, learn from their results, or depend on something else."""

import asyncio
import random

import pytest

from plyground import PlygroundError, Unavailable
from plyground.testing import check_player
from tests.support import bot, run, run_json


class Learner:
    """It moves on through the legal moves with each result that it hears."""

    results = 0

    def __call__(self, turn):
        moves = turn.board.legal_moves()
        return moves[self.results % len(moves)]

    def on_game_end(self, record, side):
        self.results += 1


def test_an_async_player_is_checked_like_any_other():
    async def first(turn):
        await asyncio.sleep(0)
        return turn.board.legal_moves()[0]

    async def stubborn(turn):
        return "1"

    check_player(first)
    with pytest.raises(AssertionError, match="legal replies: illegal_move"):
        check_player(stubborn)


def test_a_learner_may_choose_otherwise_once_it_has_heard_results():
    learner = Learner()
    check_player(learner)
    assert learner.results == 12


def test_a_learner_with_dice_of_its_own_is_still_found_out():
    class WithDice(Learner):
        dice = random.Random(1)

        def __call__(self, turn):
            return self.dice.choice(turn.board.legal_moves())

    with pytest.raises(AssertionError, match=r"repeatability: .* told no results.* turn\.rng"):
        check_player(WithDice())


def test_a_learner_may_count_on_hearing_each_result():
    class Tidy(Learner):
        game_id = None

        def __call__(self, turn):
            assert self.game_id in (None, turn.game_id)
            self.game_id = turn.game_id
            return super().__call__(turn)

        def on_game_end(self, record, side):
            self.game_id = None
            super().on_game_end(record, side)

    check_player(Tidy())


def test_a_bot_is_told_that_its_on_game_end_raised():
    file = bot("b.py", "", "async def on_game_end(record, side):\n    record.score")
    done = run("check", file, code=1)
    assert "FAIL  end of game\n      After a game it raised AttributeError" in done.stdout
    assert 'File "b.py", line 3' in done.stdout
    assert done.stderr == ""


@pytest.mark.slow
def test_a_bot_is_told_that_its_on_game_end_is_too_slow():
    file = bot("b.py", "", "def on_game_end(record, side):\n    time.sleep(600)")
    problems = run_json("check", file, code=1)["problems"]
    assert "After a game it gave no answer in" in problems["end of game"]


def test_an_outage_after_a_game_is_no_broken_promise():
    class Uploader(Learner):
        def on_game_end(self, record, side):
            raise Unavailable("the server is down")

    check_player(Uploader())


def test_an_unavailable_player_is_not_said_to_break_the_contract():
    def down(turn):
        raise Unavailable("the server is down", retry_after=3600)

    with pytest.raises(Unavailable, match="the server is down"):
        check_player(down)

    file = bot("b.py", "raise Unavailable('no signal')", "from plyground import Unavailable")
    told = " ".join(run("check", file, code=1).text.split())
    assert "b.py is unavailable, so it was not checked" in told
    assert "no signal" in told
    assert "--ungraded" in told
    assert "contract" not in told


def test_a_students_unavailable_is_a_crash():
    bot("ada/bot.py", "raise Unavailable", "from plyground import Unavailable")
    found = run_json("check", "ada", "--no-sandbox", code=1)
    assert found["problems"]["legal replies"].startswith("crash")


@pytest.mark.parametrize(
    "header", ["os.environ['MY_KEY']", "if not os.getenv('MY_KEY'): raise RuntimeError('no key')"]
)
def test_a_bot_that_needs_a_key_is_checked_ungraded(header, monkeypatch):
    monkeypatch.setenv("MY_KEY", "1")
    file = bot("b.py", "", header)
    with pytest.raises(PlygroundError, match=r"none of your environment variables.*ungraded"):
        check_player(file, games=1)
    check_player(file, games=1, ungraded=True)
