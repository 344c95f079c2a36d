"""The Connect Four engine, against published values and a search that shares no code with it."""

import math
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from plyground import Limit, Position, Solution, choose_move, load_board, solve
from plyground_plugins.engines.connect4.plugin import Connect4Engine
from tests.plugins.engines.support import after, late_board, plain_solution, pons, prepared

SIZES = [(w, h) for w in range(4, 17) for h in range(4, 17) if w * (h + 1) <= 64]


def new_engine(**options):
    """An engine with an empty table."""
    return prepared(Connect4Engine(**options), "connect4")


@pytest.fixture(scope="module")
def engine():
    return new_engine()


def value(engine, board, **limits):
    return engine.analyse(board, Limit(exact=True, **limits)).solution


def sized(width, height):
    return load_board(f"connect4:width={width},height={height}")


@pytest.mark.parametrize("threads", [1, 2])
def test_pons_scores(threads):
    engine = new_engine()  # or the second run would only read the first's table
    sample = {"L3_R1": 200, "L2_R1": 200, "L2_R2": 100, "L1_R1": 100, "L1_R2": 10}
    for name, count in sample.items():
        for board, expected in pons(f"Test_{name}", count):
            assert value(engine, board, threads=threads) == expected, f"{name}\n{board}"


@pytest.mark.parametrize("threads", [1, 2])
def test_published_values_of_small_boards(threads):
    """From John Tromp's and Christophe Steininger's tables."""
    engine = new_engine()
    for size in (4, 4), (5, 4), (7, 4), (5, 5), (6, 5):
        assert value(engine, sized(*size), threads=threads) == Solution("draw"), size
    assert value(engine, sized(6, 4), threads=threads) == Solution("loss", 24)
    assert value(engine, sized(8, 4), threads=threads) == Solution("loss", 32)


def test_agrees_with_a_plain_search_on_every_size(engine):
    rng = random.Random(1)
    values = set()
    for width, height in SIZES:
        for empties in 8, 9, 10, 11:
            board = late_board(width, height, empties, rng)
            expected = plain_solution(board)
            assert value(engine, board) == expected, f"\n{board}"
            values.add(expected.value)
    assert values == {"win", "draw", "loss"}


@pytest.mark.parametrize("size", [(7, 6), (8, 7), (4, 15), (12, 4)])
def test_agrees_with_a_plain_search_up_to_the_last_move(engine, size):
    rng = random.Random(2)
    for _ in range(5):
        board = late_board(*size, 8, rng)
        while not board.outcome():
            assert value(engine, board) == plain_solution(board), f"\n{board}"
            board = board.play(rng.choice(board.legal_moves()))


def test_a_win_in_one_outranks_the_opponents_threat(engine):
    assert value(engine, after("connect4", "121212")) == Solution("win", 1)


def test_the_framework_finds_the_solver(registry):
    board = sized(8, 4)  # far beyond the generic search
    assert solve(board, limit=Limit(seconds=300), registry=registry) == Solution("loss", 32)


def test_two_callers_on_different_sizes_share_one_table():
    engine = new_engine()
    boards = [sized(6, 4), sized(5, 5), sized(7, 4), sized(8, 4)] * 2
    with ThreadPoolExecutor(2) as pool:
        found = list(pool.map(lambda board: value(engine, board).plies, boards))
    assert found == [24, None, None, 32] * 2


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("seconds", [0.001, 0.02])
def test_out_of_time_is_unknown(engine, threads, seconds):
    found = engine.analyse(sized(8, 7), Limit(exact=True, seconds=seconds, threads=threads))
    assert found.value == "unknown"
    assert found.out_of_time


def test_a_solve_by_nodes_never_reads_the_engines_own_table(engine):
    board = sized(6, 4)
    assert value(engine, board) == Solution("loss", 24)
    assert value(engine, board, nodes=1000) == Solution("unknown")
    assert value(engine, board, nodes=10**7) == Solution("loss", 24)


def test_searches_cut_short_leave_only_truth_in_the_table():
    engine = new_engine()
    board = sized(8, 4)
    cut_short = {value(engine, board, seconds=0.002, threads=2).value for _ in range(20)}
    assert "unknown" in cut_short
    assert value(engine, board) == Solution("loss", 32)


def test_given_time_it_lists_every_best_move(engine):
    rng = random.Random(3)
    values = set()
    for _ in range(30):
        board = late_board(7, 6, rng.randint(2, 9), rng)
        expected = plain_solution(board)
        if expected.value == "draw":
            reply = expected
        else:
            reply = Solution("loss" if expected.value == "win" else "win", expected.plies - 1)
        best = [move for move in board.legal_moves() if plain_solution(board.play(move)) == reply]
        found = engine.analyse(board, Limit())
        assert list(found.moves) == best
        assert found.solution == expected
        assert not found.out_of_time
        values.add(found.value)
    assert values == {"win", "draw", "loss"}


def test_with_no_time_it_names_a_safe_move_and_claims_only_truth():
    engine = new_engine(book_file=None)
    proven = set()
    for board, expected in pons("Test_L2_R2", 60):
        found = engine.analyse(board, Limit(seconds=0))
        assert found.value in ("unknown", expected.value)
        assert (found.plies or math.inf) >= (expected.plies or 0)
        chosen = board.play(found.moves[0])
        assert not any(chosen.play(reply).outcome() for reply in chosen.legal_moves())
        proven.add(found.is_proven)
    assert proven == {True, False}


def test_moves_on_other_sizes_are_left_to_the_usual_search(engine):
    assert engine.analyse(sized(6, 4), Limit()) is None


def test_minimax_blocks_one_of_two_threats():
    position = Position.load("connect4", list("44553"))
    player = "minimax:seconds=300"  # it needs a moment, unless the machine is very busy
    assert {choose_move(player, position, seed=seed).move for seed in range(10)} == {"2", "6"}
