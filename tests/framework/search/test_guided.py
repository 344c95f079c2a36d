"""The guided search, with models that know nothing, or that know exactly what is wrong."""

import itertools
import time
import tracemalloc
from collections import deque
from random import Random
from threading import Event

import numpy as np
import pytest

from plyground import IllegalMoveError, Limit, Position, solve
from plyground.search.guided.search import GuidedSearch
from tests.support import library


class Guesses:
    """Stands in for a model. `odds` and `value` are functions of a move and of a board."""

    def __init__(self, odds=lambda move: 1.0, value=lambda board: 0.0):
        self.odds, self.value = odds, value
        self.batches = []

    def judge(self, boards, moves, temperature):
        self.batches.append(boards)
        policies = [np.array([self.odds(move) for move in legal], np.float32) for legal in moves]
        return [policy / policy.sum() for policy in policies], list(map(self.value, boards))


def board_of(spec, moves=""):
    return Position.load(spec, moves).board


def test_what_it_proves_is_what_the_solver_finds():
    rng = Random(1)
    for spec in ["tictactoe", "tictactoe:misere=true"] * 10:
        board = board_of(spec)
        for _ in range(4):
            board = board.play(rng.choice(board.legal_moves()))
        found = GuidedSearch(Guesses()).analyse(board, Limit(nodes=5000), each_move=True)
        assert found.value == solve(board).value
        assert found.each_move.keys() == set(board.legal_moves())
        for move, each in found.each_move.items():
            after = board.play(move)
            assert each.value == solve(after).for_side(board.to_move(), after).value


def test_a_side_that_moves_again_keeps_its_sign():
    library("pyspiel")
    moves = "P1_h_1_1 P2_h_2_0 P1_v_1_0 P2_v_1_2 P1_v_1_1 P2_h_2_1 P2_v_0_2"
    board = board_of("openspiel:game=dots_and_boxes", moves)
    found = GuidedSearch(Guesses()).analyse(board, Limit(nodes=2000))
    assert (found.moves, found.value) == (("P1_h_1_0",), "win")


@pytest.mark.parametrize("limit", [Limit(nodes=1), Limit(seconds=0)])
@pytest.mark.parametrize(
    ("spec", "moves", "wanted"),
    [
        ("tictactoe", "1 4 2 5", "3"),
        ("tictactoe", "1 5 2", "3"),
    ],
)
def test_the_least_search_wins_and_blocks_whatever_the_policy(spec, moves, wanted, limit):
    board = board_of(spec, moves)
    model = Guesses(odds=lambda move: 1e-6 if move == wanted else 1.0)
    found = GuidedSearch(model).analyse(board, limit)
    assert found.moves == (wanted,)


def test_it_does_not_lose_at_once_for_want_of_time():
    board = board_of("tictactoe:misere=true", "7 1 8 2")
    model = Guesses(odds=lambda move: 1e6 if move == "9" else 1.0)
    assert GuidedSearch(model).analyse(board, Limit(nodes=1)).moves != ("9",)


@pytest.mark.parametrize("opening", ["", "1"])
def test_values_outweigh_a_policy_that_is_wrong(opening):
    board = board_of("connect4", opening)

    def value(after):
        owner = "XO".find(after.view()["rows"][-1][5])
        return 0.0 if owner < 0 else 0.8 if owner == after.to_move() else -0.8

    model = Guesses(odds=lambda move: 4.0 if move == "2" else 1.0, value=value)
    found = GuidedSearch(model).analyse(board, Limit(nodes=300))
    assert found.moves == ("6",)
    assert found.score > 0.7
    assert found.value == "unknown"


def test_a_fixed_effort_repeats_and_asks_in_batches():
    model = Guesses(value=lambda board: hash(board) % 100 / 200)
    searcher = GuidedSearch(model)
    first, second = (searcher.analyse(board_of("othello"), Limit(nodes=400)) for _ in range(2))
    assert first == second
    assert first.nodes == 400
    assert len(model.batches) < 2 * 400 / 5
    assert all(len(set(map(id, batch))) == len(batch) for batch in model.batches)


def test_by_the_clock_it_goes_on_with_its_tree(monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr(time, "perf_counter", lambda: next(ticks) / 100)
    searcher = GuidedSearch(Guesses(odds=lambda move: 9.0 if move == "4" else 1.0))
    first = searcher.analyse(board_of("connect4"), Limit(seconds=1))
    board = board_of("connect4", " ".join(first.lines[first.moves[0]][:2]))
    second = searcher.analyse(board, Limit(seconds=1))
    assert second.out_of_time
    assert sum(each.nodes for each in second.each_move.values()) > second.nodes


def test_it_keeps_to_the_moves_that_it_is_given():
    model = Guesses(odds=lambda move: 100.0 if move == "4" else 1.0)
    found = GuidedSearch(model).analyse(
        board_of("connect4"), Limit(nodes=50), moves=["1", "7"], each_move=True
    )
    assert found.each_move.keys() == {"1", "7"}


def test_it_stops_when_it_is_told_to():
    stop = Event()
    stop.set()
    board = board_of("connect4")
    assert GuidedSearch(Guesses()).analyse(board, Limit(seconds=600, stop=stop)).nodes == 1


@pytest.mark.slow
@pytest.mark.parametrize("spec", ["hex:size=7", "hex:size=19"])
def test_a_full_tree_leaves_a_player_under_150_mb(spec):
    model = Guesses(value=lambda board: hash(board) % 100 / 200)
    model.batches = deque(maxlen=1)
    tracemalloc.start()
    try:
        found = GuidedSearch(model).analyse(board_of(spec), Limit(nodes=10**9))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert found.nodes > 2000
    assert peak < 80 << 20


def test_a_finished_game_has_no_move():
    with pytest.raises(IllegalMoveError, match="already over"):
        GuidedSearch(Guesses()).analyse(board_of("tictactoe", "1 4 2 5 3"), Limit(nodes=1))
