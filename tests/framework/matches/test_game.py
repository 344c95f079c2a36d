import copy
import pickle
import random

import pytest

from plyground import (
    Choice,
    Game,
    IllegalMoveError,
    Outcome,
    Registry,
    SpecError,
    choose_move,
    load_board,
    play_game,
)
from plyground.matches.openings import Openings
from plyground.positions.position import Position
from tests.support import bot


def test_a_stepped_game_is_the_one_that_the_referee_plays():
    game = Game("connect4", "44", seed=7)
    while not game.outcome():
        game.apply(choose_move("sensible", game.position, seed=game.turn().seed))
    refereed = play_game("sensible", "sensible", board="connect4", opening="44", seed=7)
    assert game.record().to_json() == refereed.to_json()


def test_moves_are_read_checked_and_taken_back():
    game = Game(moves=["5"])
    for move in ("a3", 9, Choice("3")):
        game.apply(move)
    for move in ("5", "nonsense", None, True):
        with pytest.raises(IllegalMoveError):
            game.apply(move)
    assert (game.position.moves, game.turn().side) == (tuple("5193"), 0)
    assert (game.record().finished, game.record().result()) == (False, "The game is not over.")

    game.apply(Choice(None))
    assert (game.outcome(), game.record().finished) == (Outcome(1, "resignation"), True)
    for refused in (game.turn, lambda: game.apply("2")):
        with pytest.raises(IllegalMoveError, match="over"):
            refused()
    game.take_back()
    assert (game.outcome(), game.position.moves) == (None, tuple("5193"))
    for _ in range(4):
        game.take_back()
    assert (game.position, game.record().opening_plies) == (Position.load("tictactoe"), 0)
    with pytest.raises(IllegalMoveError, match="no move"):
        game.take_back()


def test_a_move_time_reaches_the_player():
    spy = play_game(
        lambda turn: str(int(turn.limit.seconds)), lambda turn: Choice(None), move_time=3
    )
    assert spy.moves == ("3",)


@pytest.mark.parametrize("name", [board.name for board in Registry.load().boards])
def test_every_board_and_record_pickles_and_copies(name):
    name += ":game=hex,board_size=4" * (name == "openspiel")
    game = play_game("random", "random", board=name, seed=1)
    board = Position.load(name, game.moves[:3]).board
    for twin in (pickle.loads(pickle.dumps(board)), copy.deepcopy(board), copy.copy(board)):
        assert (twin, twin.legal_moves()) == (board, board.legal_moves())
    assert pickle.loads(pickle.dumps(game)) == game == copy.deepcopy(game)


def test_a_game_can_be_copied_and_pickled():
    game = Game(moves="5")
    for twin in (copy.deepcopy(game), pickle.loads(pickle.dumps(game))):
        twin.apply("1")
        assert (twin.position.moves, game.position.moves) == (("5", "1"), ("5",))


def test_a_bot_file_leaves_the_callers_random_alone():
    file = bot("b.py", "return random.choice(turn.board.legal_moves())", "random.random()")
    before = random.getstate()
    move = choose_move(file, Position.load("tictactoe"), seed=5).move
    assert (move, random.getstate()) == (random.Random(5).choice("123456789"), before)


def test_an_impossible_opening_is_refused_after_a_few_games(monkeypatch):
    start = Position.load("mnk:width=26,height=26,k=26")
    kind, played = type(load_board("mnk")), []
    play = kind.play
    monkeypatch.setattr(kind, "play", lambda *move: played.append(1) or play(*move))
    for plies in (677, 1000):
        with pytest.raises(SpecError, match="lower `opening_plies`"):
            Openings.given(start, plies, None, Registry.load())
    assert len(played) == 2 * 37 * 26 * 26  # whole games, until 25,000 moves are played
