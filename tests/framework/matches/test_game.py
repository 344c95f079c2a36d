import copy
import pickle
import random
from dataclasses import replace

import pytest

from plyground import (
    Choice,
    Forfeit,
    Game,
    IllegalMoveError,
    Outcome,
    Registry,
    choose_move,
    play_game,
)
from plyground.core.settings import MatchSettings
from plyground.matches import game as game_module
from plyground.positions.position import Position
from tests.support import bot


def test_a_stepped_game_is_the_one_that_the_referee_plays():
    game = Game("connect4", "44", seed=7)
    while not game.outcome():
        game.apply(choose_move("sensible", game.position, seed=game.turn().seed))
    refereed = play_game("sensible", "sensible", board="connect4", opening="44", seed=7)
    assert game.record().to_json() == refereed.to_json()


def test_moves_are_read_checked_and_taken_back():
    game = Game(moves=["5"], seed=1)
    for move in ("a3", 9, Choice("3")):
        game.apply(move)
    for move in ("5", "nonsense", None, True):
        with pytest.raises(IllegalMoveError):
            game.apply(move)
    assert game.position.moves == tuple("5193")
    assert game.turn().side == 0
    assert game.record().finished is False
    assert game.record().result() == "The game is not over."

    game.apply(Choice(None))
    assert game.outcome() == Outcome(1, "resignation")
    assert game.record().finished is True
    for refused in (game.turn, lambda: game.apply("2")):
        with pytest.raises(IllegalMoveError, match="over"):
            refused()
    game.take_back()
    assert game.outcome() is None
    assert game.position.moves == tuple("5193")
    for _ in range(4):
        game.take_back()
    assert game.position == Position.load("tictactoe")
    assert game.record().opening_plies == 0
    with pytest.raises(IllegalMoveError, match="no move"):
        game.take_back()


def test_a_move_time_reaches_the_player():
    spy = play_game(
        lambda turn: str(int(turn.limit.seconds)), lambda turn: Choice(None), move_time=9, seed=1
    )
    assert spy.moves == ("9",)


@pytest.mark.parametrize("name", [board.name for board in Registry.load().boards])
def test_every_board_and_record_pickles_and_copies(name):
    if name == "openspiel":
        name += ":game=hex,board_size=4"
    game = play_game("random", "random", board=name, seed=1)
    board = Position.load(name, game.moves[:3]).board
    for twin in (pickle.loads(pickle.dumps(board)), copy.deepcopy(board), copy.copy(board)):
        assert twin == board
        assert twin.legal_moves() == board.legal_moves()
    assert pickle.loads(pickle.dumps(game)) == game == copy.deepcopy(game)


def test_a_game_can_be_copied_and_pickled():
    game = Game(moves="5", seed=1)
    for twin in (copy.deepcopy(game), pickle.loads(pickle.dumps(game))):
        twin.apply("1")
        assert twin.position.moves == ("5", "1")
        assert game.position.moves == ("5",)


def test_a_bot_file_leaves_the_callers_random_alone():
    file = bot("b.py", "return random.choice(turn.board.legal_moves())", "random.random()")
    before = random.getstate()
    move = choose_move(file, Position.load("tictactoe"), seed=5).move
    assert move == random.Random(5).choice("123456789")
    assert random.getstate() == before


def test_a_recorded_game_goes_on_with_all_that_was_known_of_it(registry):
    game = Game(moves="5", seed=3, players=("Ada", "random"), people=[0], set_up=True)
    game.apply(Choice("1", {"why": "a corner"}), seconds=0.5)
    game.note_hint(0)
    continued = Game.from_record(game.record(), registry)
    for each in (game, continued):
        each.apply("9", seconds=2.0)
    assert vars(continued.record()) == vars(game.record())
    assert continued.record().times == (None, 0.5, 2.0)
    assert continued.record().movers == (0, 1, 0)
    assert continued.record().helped == {0}


def test_a_finished_record_keeps_its_result(registry):
    game = Game(moves="5", seed=1)
    game.forfeit(Forfeit("crash", "fell over"))
    again = Game.from_record(game.record(), registry)
    assert again.outcome() == Outcome(0, "forfeit")
    assert again.record().fault.message == "fell over"


def test_stored_moves_are_never_guessed_at(registry):
    record = replace(Game(moves="5", seed=1).record(), moves=("b2",))
    with pytest.raises(IllegalMoveError, match="move 1"):
        Game.from_record(record, registry)


def test_undo_goes_back_to_a_persons_last_move_and_never_into_the_opening():
    game = Game(moves="5 1", seed=1, people=[0])
    game.apply("9")
    game.apply("3")
    game.undo()
    assert game.moves == ["5", "1"]
    assert game.record().assisted
    with pytest.raises(IllegalMoveError, match="no move"):
        game.undo()


@pytest.mark.parametrize(
    ("moves", "max_plies", "outcome"),
    [("1425", 4, Outcome(None, "move_limit")), ("14253", 5, Outcome(0, "made_a_line"))],
)
def test_the_move_limit_draws_a_game_that_the_last_move_did_not_win(moves, max_plies, outcome):
    game = Game(seed=1, settings=MatchSettings(max_plies=max_plies))
    for move in moves:
        game.apply(move)
    assert game.outcome() == outcome
    game.take_back()
    assert game.outcome() is None
    assert game.moves == list(moves[:-1])


def test_a_new_end_rule_ends_stepped_and_refereed_games_alike(monkeypatch):
    def centre_wins(game):
        return Outcome(game.movers[-1], "centre") if game.moves[-1:] == ["5"] else None

    monkeypatch.setattr(game_module, "END_RULES", (*game_module.END_RULES, centre_wins))
    assert Game(moves="1 5", seed=1).outcome() == Outcome(1, "centre")
    refereed = play_game(lambda turn: "1", lambda turn: "5", seed=1)
    assert refereed.result(("Ada", "Bo")) == "Bo wins (centre)."


def test_a_record_shows_its_last_board_in_a_notebook():
    game = play_game("random", "random", seed=1)
    assert game.final_board == Position.load("tictactoe", game.moves).board
    assert "<svg" in game._repr_html_()


def test_a_finished_game_cannot_be_resigned():
    game = Game("tictactoe", "1 4 2 5 3", seed=1)
    with pytest.raises(IllegalMoveError, match="already over"):
        game.resign(0)
    assert game.outcome().winner == 0
