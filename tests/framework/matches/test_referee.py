import dataclasses
import random
import sys
import textwrap
from pathlib import Path

import pytest

from plyground import BoardError, Choice, Registry, load_bot, play_game
from plyground.core.seeds import derive, turn_seed
from tests.support import STRANGERS, bot, run_json, write


def first_move(turn):
    return turn.board.legal_moves()[0]


def test_a_record_is_frozen_and_the_library_stores_nothing(home):
    game = play_game(first_move, first_move, seed=3)
    assert game.moves == tuple("1234567")
    assert game.winner == 0
    assert game.seed == 3
    assert game.first == 0
    assert game.second == 1
    assert game.opening_plies == 0
    assert game.forfeit is None
    assert not home.exists()
    with pytest.raises(dataclasses.FrozenInstanceError):
        game.winner = 1


def test_what_a_turn_holds_when_sides_pass_and_move_twice(registry):
    turns = []

    def spy(turn):
        turns.append(turn)
        assert turn.rng.random() == random.Random(turn.seed).random()
        return first_move(turn)

    game = play_game(spy, spy, board="bonus", seed=1, registry=registry)
    assert game.moves == ("1", "1", "1", "1", "pass", *"1111111")
    assert [turn.side for turn in turns] == [0, 0, 1, 0, 1, 0, 1, 1, 0, 1, 0, 1]
    assert [turn.history for turn in turns] == [game.moves[:n] for n in range(12)]
    assert len({turn.seed for turn in turns if turn.seed < 2**53}) == 12
    assert turns[0].board_spec == "bonus:stones=11,side=0,passed=false"
    assert turns[0].limit.seconds == 10


def test_seeds_are_the_same_in_every_release():
    # printf '(1, 2)' | b2sum -l 64
    assert derive(1, 2) == 0xD7E09A0EAE05BF8E % 2**53
    # The first output of SplitMix64 from a state of 0.
    assert turn_seed(0, 0) == 0xE220A8397B1DCDAF >> 11


@pytest.mark.parametrize("reply", [None, "10", 0, True, 5.0, b"5", ["5"], " 5", "b2", Choice("0")])
def test_illegal_replies_forfeit_and_are_left_out(reply):
    game = play_game(first_move, lambda turn: reply, seed=1)
    assert game.winner == 0
    assert game.forfeit == "illegal_move"
    assert game.moves == ("1",)
    assert game.fault.legal_moves == tuple("23456789")


def test_integers_count_as_moves():
    assert play_game(lambda turn: int(first_move(turn)), first_move, seed=1).moves == tuple(
        "1234567"
    )


def test_resigning_is_no_forfeit():
    game = play_game(lambda turn: Choice(None), "random", seed=1)
    assert game.winner == 1
    assert game.reason == "resignation"
    assert game.forfeit is None


@pytest.mark.parametrize("player", [lambda turn: 1 / 0, lambda turn: sys.exit(0)])
def test_exceptions_and_exits_are_crashes(player):
    game = play_game(player, "random", seed=1)
    assert game.winner == 1
    assert game.forfeit == "crash"
    assert "test_referee.py" in game.fault.traceback
    assert game.fault.traceback.count("File ") == 1  # none of the framework's frames


def test_a_tampering_player_leaves_the_referees_board_intact():
    def vandal(turn):
        move = first_move(turn)
        for field in ("mine", "theirs", "free", "my_tally"):
            object.__setattr__(turn.board, field, 0)
        return move

    assert play_game(vandal, first_move, seed=1).moves == tuple("1234567")


def test_prepare_and_close_frame_each_game():
    calls = []

    class Tidy:
        def prepare(self, board):
            calls.append(len(board.legal_moves()))

        def __call__(self, turn):
            raise ValueError

        def close(self):
            calls.append("closed")

    play_game("random", Tidy(), seed=1)
    assert calls == [9, "closed"]


@pytest.mark.parametrize("player", ["random", "sensible", "minimax", "peeks.py"])
def test_a_boards_exception_forfeits_nobody(player):
    bot("peeks.py", "[turn.board.play(move) for move in turn.board.legal_moves()]")
    source = Path(STRANGERS).read_text() + textwrap.dedent("""
        class Faulty(Bonus):
            def play(self, move):
                return super().play(move) if self.stones > 4 else [][0]

        @hookimpl
        def register_boards(register):
            register("faulty", Faulty)
    """)
    with pytest.raises(BoardError, match="IndexError"):
        play_game(
            player, player, board="faulty", registry=Registry.load([write("f.py", source)]), seed=1
        )


def test_a_long_game_is_drawn_at_the_move_limit():
    [game] = run_json(
        "play", "random", "random", "--board", "checkers", "--max-plies", 6, "--seed", 1
    )["games"]
    assert len(game["moves"]) == 6
    assert game["winner"] is None
    assert game["reason"] == "move_limit"


def test_bots_in_one_process_keep_their_own_helpers():
    for name, index in (("a", 0), ("b", -1)):
        write(f"{name}/helpers.py", f"INDEX = {index}")
        write(f"{name}/tools/deep.py", f"INDEX = {index}")
        body = "import helpers\nreturn turn.board.legal_moves()[(helpers.INDEX + deep.INDEX) // 2]"
        bot(f"{name}/bot.py", body, "from tools import deep")
    assert play_game(load_bot("a/bot.py"), load_bot("b/bot.py"), seed=1).moves == tuple("19283")
