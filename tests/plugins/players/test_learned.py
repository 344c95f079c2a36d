"""Playing with a model: `learned`, and `computer`, hints and reviews where one is found."""

import sys
from pathlib import Path

import pytest

from plyground import (
    Adviser,
    Limit,
    Position,
    Registry,
    SpecError,
    Unavailable,
    choose_move,
    play_game,
    play_match,
    review_game,
    solve,
)
from tests.plugins.players.support import BOARD, random_model
from tests.support import run, write


def info_of(player, board=BOARD):
    return choose_move(player, Position.load(board), limit=Limit(seconds=0.05)).info


def moves_of(player):
    return play_game(player, "random", board=BOARD, seed=1).moves


def test_with_simulations_it_repeats_and_plays_by_its_model():
    random_model("a.npz", seed=1)
    random_model("b.npz", seed=2)
    first = moves_of("learned:model=a.npz,simulations=8")
    assert moves_of("learned:model=a.npz,simulations=8") == first
    assert moves_of("learned:model=b.npz,simulations=8") != first
    info = choose_move("learned:model=a.npz,simulations=8", Position.load(BOARD)).info
    assert (info["model"], info["simulations"]) == ("a.npz", 8)


def test_the_turns_clock_bounds_any_number_of_simulations():
    random_model("a.npz")
    assert info_of("learned:model=a.npz,simulations=1000000000")["out_of_time"]


def test_with_no_file_it_plays_the_last_model_trained_or_says_how_to_train_one():
    with pytest.raises(SpecError, match="plyground train --board hex:size=5"):
        info_of("learned")
    path = random_model(approved=False)
    assert info_of("learned")["model"] == path.name


@pytest.mark.parametrize("isolate", [False, True])
@pytest.mark.parametrize(
    ("file", "refusal"),
    [("a.npz", "is a model for hex"), ("text.npz", "is not a model"), ("none.npz", "none.npz")],
)
def test_a_bad_model_is_refused_before_any_game(file, refusal, isolate):
    random_model("a.npz")
    write("text.npz", "weights")
    with pytest.raises(SpecError, match=refusal):
        play_match("random", f"learned:model={file}", board="tictactoe", isolate=isolate)


def test_a_model_that_goes_missing_between_games_is_no_forfeit():
    def vandal(turn):
        Path("a.npz").unlink(missing_ok=True)
        return turn.board.legal_moves()[0]

    random_model("a.npz")
    with pytest.raises(Unavailable, match=r"a\.npz"):
        play_match(vandal, "learned:model=a.npz,simulations=2", board=BOARD, games=2)


def test_the_computer_uses_only_an_approved_model_and_only_from_level_7():
    fixed = moves_of("computer:level=3")
    random_model(approved=False)
    assert "model" not in info_of("computer")

    name = random_model().name
    assert info_of("computer")["model"] == name
    for player in ("computer:level=6", "computer:use_model=false", "minimax", "mcts"):
        assert "model" not in info_of(player)
    assert moves_of("computer:level=3") == fixed


def test_a_model_comes_after_an_engine_and_before_an_evaluation():
    plugin = """
        import plyground

        def first(board, limit):
            move = board.legal_moves()[0]
            return plyground.Analysis(lines={move: (move,)})

        @plyground.hookimpl
        def register_engines(register):
            register("first", first)
        """
    board = "mnk:width=6,height=5,k=4"
    name = random_model(board=board).name
    start = Position.load(board).board
    assert Adviser(board).can_evaluate(start)
    assert Adviser(board).analyse(start, Limit(nodes=40)).model == name
    assert info_of("computer", board)["model"] == name

    registry = Registry.load([write("first.py", plugin)])
    found = Adviser(board, registry=registry).analyse(start, Limit(nodes=40))
    assert (found.moves, found.model) == ((start.legal_moves()[0],), "")


def test_an_engine_for_another_game_does_not_put_a_model_out_of_use():
    plugin = """
        import plyground

        @plyground.hookimpl
        def register_engines(register):
            register("declining", lambda board, limit: None)
        """
    name = random_model().name
    registry = Registry.load([write("declining.py", plugin)])
    position = Position.load(BOARD)
    choice = choose_move("computer", position, limit=Limit(seconds=0.05), registry=registry)
    assert choice.info["model"] == name


def test_hints_have_no_model_where_the_computer_has_none():
    board = "connect4:width=5,height=4"
    random_model(board=board)
    assert Adviser(board).trained is None


def test_a_hint_weighs_every_move():
    name = random_model().name
    start = Position.load(BOARD).board
    found = Adviser(BOARD).analyse(start, Limit(nodes=200), each_move=True)
    assert found.model == name
    assert set(found.each_move) == set(start.legal_moves())


def test_a_review_repeats_and_finds_short_forced_results_with_a_model_that_knows_nothing():
    game = play_game("random", "random", board=BOARD, seed=3)
    without = review_game(game, seconds=0.01)
    random_model()
    reviewed = review_game(game, seconds=0.01)
    assert reviewed == review_game(game, seconds=0.01)
    assert reviewed != without
    for each in reviewed[-3:]:
        before = Position.replay(BOARD, game.moves[: each.ply]).board
        assert each.value == solve(before, each_move=True).moves[each.move].value


PLAY_AND_LIST_IMPORTS = """
import sys, plyground
from plyground import *
plyground.choose_move(sys.argv[1], plyground.Position.load(sys.argv[2]))
print(*sys.modules)
"""


@pytest.mark.parametrize(
    ("player", "unwanted"),
    [("computer:seconds=0.01", "numpy"), ("learned:model=a.npz,simulations=2", "jax")],
)
def test_playing_imports_no_more_than_it_needs(player, unwanted):
    random_model("a.npz")
    done = run("-c", PLAY_AND_LIST_IMPORTS, player, BOARD, command=[sys.executable])
    assert "plyground.search" in done.stdout.split()
    assert unwanted not in done.stdout.split()
