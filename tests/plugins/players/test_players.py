import dataclasses
import random
import threading
from fractions import Fraction
from functools import cache

import pytest

from plyground import (
    Limit,
    Position,
    Solution,
    SpecError,
    Turn,
    analyse,
    choose_move,
    load_board,
    play_game,
    winning_moves,
)
from plyground.testing import check_player
from plyground_plugins.players.tactician import Tactician
from tests.samples.reference import best_moves, reachable, solution


def choices(player, board, moves, registry=None, seeds=60):
    position = Position.load(board, moves, registry=registry)
    return {choose_move(player, position, seed=n, registry=registry).move for n in range(seeds)}


class Offered(random.Random):
    """Shows what a player was choosing between."""

    def choice(self, options):
        self.options = list(options)
        return options[0]


def options_of(player, board):
    rng = Offered()
    move = player(Turn(board=board, side=board.to_move(), rng=rng)).move
    return getattr(rng, "options", [move])


@pytest.mark.parametrize(
    ("moves", "expected"),
    [("9 5 8 7 2", "3"), ("1 2 4", "7"), ("1 5 9", "2468"), ("1", "5"), ("1 8", "357")],
)
def test_minimax_known_cases(moves, expected):
    assert choices("minimax:seconds=600", "tictactoe", moves) == set(expected)


def test_minimax_chooses_from_the_reference_set_in_every_position_cold_and_warm(registry):
    live = [board for board in reachable(load_board("tictactoe")) if not board.outcome()]
    player = registry.players["minimax"].target(seconds=600, registry=registry)
    assert len(live) == 4520
    assert sum(analyse(board, depth=1).solution == Solution("win", 1) for board in live) == 2358
    for _ in ("cold", "warm"):
        for board in live:
            expected = best_moves(board)
            if solution(board) == ("loss", 2):  # it still blocks as many threats as it can
                threats = {move: len(winning_moves(board.play(move))) for move in expected}
                expected = {move for move in expected if threats[move] == min(threats.values())}
            assert set(options_of(player, board)) == expected


def test_a_warm_cache_changes_no_limited_move():
    cold = choices("minimax:depth=1", "tictactoe", "2")
    assert choices("minimax:seconds=600", "tictactoe", "2") == {"1", "3", "5", "8"}
    assert choices("minimax:depth=1", "tictactoe", "2") == cold == {"5"}


def test_minimax_reports_its_search():
    info = choose_move("minimax:depth=3", Position.load("connect4")).info
    assert info["depth"] == 3
    assert len(info["line"]) == 3
    assert info["nodes"] > 7
    assert -1 < info["score"] < 1


def test_minimax_keeps_to_the_turns_clock_whatever_its_depth():
    choice = choose_move("minimax:depth=60", Position.load("checkers"), limit=Limit(seconds=0.05))
    assert choice.info["out_of_time"]


@pytest.mark.parametrize(
    ("board", "moves", "expected"),
    [
        ("tictactoe", "1 4 2 5", {"3"}),  # wins before it blocks
        ("tictactoe", "1 5 2", {"3"}),
        ("tictactoe", "1 5 2 9 4", {"3", "7"}),  # blocks one of two
        ("tictactoe", "1 2", {"4", "5", "7", "9"}),
        ("tictactoe", "", set("123456789")),
        ("connect4", "12121", {"1"}),
        ("gomoku", "a1 o1 a2 o3 a3 o5 a4", {"a5"}),
        ("strip", "s0 s6 s1", {"s2"}),
        ("bonus:stones=4", "", {"1"}),
        ("tictactoe:misere=true", "1 5 2 9", {"4", "6", "7", "8"}),
    ],
)
def test_sensible(board, moves, expected, registry):
    assert choices("sensible", board, moves, registry) == expected


@pytest.mark.parametrize(("side", "rate"), [(0, Fraction(191, 192)), (1, Fraction(866, 945))])
def test_tactician_never_loses_and_beats_random_as_often_as_can_be(side, rate):
    @cache
    def chance_to_win(board):
        if outcome := board.outcome():
            assert outcome.winner in (side, None)
            return Fraction(outcome.winner == side)
        moves = options_of(Tactician(), board) if board.to_move() == side else board.legal_moves()
        return sum(chance_to_win(board.play(move)) for move in moves) / len(moves)

    assert chance_to_win(load_board("tictactoe")) == rate


@pytest.mark.parametrize(
    ("moves", "rule"),
    [
        ("", "open"),
        ("1 4 2 5", "win"),
        ("1 5 2", "block"),
        ("1 2 5 9", "fork"),
        ("1 5 9", "stop forks"),
        ("1 2", "attack"),
    ],
)
def test_tactician_names_its_rule(moves, rule):
    assert choose_move("tactician", Position.load("tictactoe", moves)).info == {"rule": rule}


@pytest.mark.parametrize("board", ["connect4", "tictactoe:misere=true"])
def test_tactician_refuses_other_games(board):
    with pytest.raises(SpecError, match="tactician"):
        play_game("tactician", "random", board=board, seed=1)


@pytest.mark.parametrize("player", ["random", "sensible", "tactician", "minimax"])
def test_contract(player):
    check_player(player)


@pytest.mark.parametrize(
    "board", ["connect4", "gomoku", "checkers", "mnk", "bonus", "strip", "maze"]
)
def test_general_players_finish_games_on_every_board(board, registry):
    for first, second in (("minimax:nodes=300", "sensible"), ("random", "minimax:level=2")):
        game = play_game(first, second, board=board, seed=1, registry=registry)
        assert game.forfeit is None
        end = Position.replay(board, game.moves, registry=registry).board
        assert end.outcome().winner == game.winner


def test_a_turn_can_be_copied_with_changes():
    turn = Turn(board=load_board("tictactoe"), side=0, seed=7)
    assert dataclasses.replace(turn, side=1).rng.random() == random.Random(7).random()


@pytest.mark.parametrize(
    ("player", "turns_depth", "expected"),
    [("minimax:seconds=600", 1, 1), ("minimax:depth=4", 2, 2), ("minimax:depth=2", 4, 2)],
)
def test_minimax_keeps_to_its_own_depth_and_to_the_turns(player, turns_depth, expected):
    choice = choose_move(player, Position.load("connect4"), seed=1, limit=Limit(depth=turns_depth))
    assert choice.info["depth"] == expected


def test_minimax_keeps_to_the_turns_nodes():
    start = Position.load("connect4")
    limited = choose_move("minimax:depth=30", start, seed=1, limit=Limit(nodes=200))
    assert limited == choose_move("minimax:depth=30,nodes=200", start, seed=1)


def test_mcts_keeps_to_the_turns_nodes_and_stops_when_told():
    start = Position.load("connect4")
    limited = choose_move("mcts:simulations=50", start, seed=1, limit=Limit(nodes=10))
    assert limited.info["simulations"] == 10
    stop = threading.Event()
    stop.set()
    stopped = choose_move("mcts:simulations=50", start, seed=1, limit=Limit(stop=stop))
    assert stopped.info["simulations"] == 0
