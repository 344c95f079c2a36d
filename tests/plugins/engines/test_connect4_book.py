"""The opening book, its maker, and the engine that `minimax` uses on the 7x6 board."""

import math
import random
import sys

import pytest

from plyground import Limit, Position, Solution, analyse, choose_move, load_board, solve
from plyground_plugins.engines.connect4 import book
from plyground_plugins.engines.connect4.bounds import Bounds
from plyground_plugins.engines.connect4.solver import Connect4Engine, Connect4Solver
from tests.plugins.engines.test_connect4 import after, late_board, plain_search, pons
from tests.support import library

NO_TIME = Limit(seconds=0)
SIGNS = {"win": 1, "draw": 0, "loss": -1}


@pytest.fixture(scope="module")
def shipped():
    return book.Book(book.FILE)


@pytest.fixture(scope="module")
def engine():
    library("numba")
    return Connect4Engine(Connect4Solver())


def sign(bounds):
    assert bounds.decided
    return (bounds.least > 0) - (bounds.most < 0)


def test_the_book_fits_a_megabyte():
    assert book.FILE.stat().st_size <= 1_000_000


def test_the_empty_board_and_its_moves_need_no_time(registry):
    """The values are John Tromp's, and the distances Pascal Pons'."""
    found = solve(after(""), limit=NO_TIME, registry=registry, each_move=True)
    side = [Solution("loss", 40), Solution("loss", 42), Solution("draw")]
    assert list(found.moves.values()) == [*side, Solution("win", 41), *side[::-1]]
    assert (found.value, found.plies) == ("win", 41)


def test_the_book_agrees_with_published_scores(shipped):
    opening = [
        (board, value)
        for board, value in pons("Test_L1_R3", 1000)
        if (board.mine | board.theirs).bit_count() <= 10
    ]
    assert len(opening) > 500
    for board, value in opening:
        assert sign(shipped.bounds(board)) == SIGNS[value.value], f"\n{board}"


def test_every_short_opening_is_known_and_its_move_keeps_the_result(shipped):
    rng = random.Random(1)
    for _ in range(200):
        board = after("")
        for _ in range(10):
            bounds = shipped.bounds(board)
            if sign(bounds) >= 0 and not (chosen := board.play(bounds.move)).outcome():
                assert sign(shipped.bounds(chosen)) == -sign(bounds), f"\n{board}"
            board = board.play(rng.choice(board.legal_moves()))
            if board.outcome():
                break


def test_solve_never_takes_a_winner_for_a_distance(shipped):
    library("numba")
    board = after("444444")
    assert shipped.bounds(board).decided
    assert Connect4Solver()(board, NO_TIME) == Solution("unknown")


def test_a_book_reads_back_for_a_board_and_its_image(tmp_path):
    key, mirrored = book.key_of(after("112"))
    book.write(tmp_path / "book.npz", {key: book.turned(Bounds(3, 3, "2"), mirrored)})
    small = book.Book(tmp_path / "book.npz")
    assert small.bounds(after("112")) == Bounds(3, 3, "2")
    assert small.bounds(after("776")) == Bounds(3, 3, "6")
    for other in after("121"), after("44444"), load_board("connect4:width=6").play("1"):
        assert small.bounds(other) == Bounds.widest(other)


def test_a_damaged_book_is_reported_and_not_believed(tmp_path, caplog):
    content = book.FILE.read_bytes()
    (tmp_path / "book.npz").write_bytes(content[:-9000] + bytes(4096) + content[-4904:])
    damaged = book.Book(tmp_path / "book.npz")
    for moves in "", "4":
        assert damaged.bounds(after(moves)) == Bounds.widest(after(moves))
    [line] = caplog.messages
    assert "install Plyground again" in line


def test_the_book_serves_without_numba(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    solver = Connect4Solver()
    assert solver(after(""), Limit()) == Solution("win", 41)
    found = Connect4Engine(solver)(after(""), Limit())
    assert (found.moves, found.value, found.plies) == (("4",), "win", 41)
    assert Connect4Engine(solver)(late_board(7, 6, 10, random.Random(1)), Limit()) is None


def test_given_time_the_engine_lists_every_best_move(engine):
    rng, values = random.Random(3), set()
    for _ in range(30):
        board = late_board(7, 6, rng.randint(2, 9), rng)
        expected, found = plain_search(board), engine(board, Limit())
        plies = expected.plies and expected.plies - 1
        reply = Solution({"win": "loss", "loss": "win"}.get(expected.value, "draw"), plies)
        best = [move for move in board.legal_moves() if plain_search(board.play(move)) == reply]
        assert (list(found.moves), found.value, found.plies) == (
            best,
            expected.value,
            expected.plies,
        )
        assert not found.out_of_time
        values.add(found.value)
    assert values == set(SIGNS)


def test_with_no_time_the_engine_names_a_move_and_claims_only_truth():
    library("numba")
    engine, proven = Connect4Engine(Connect4Solver(use_book=False)), set()
    for board, value in pons("Test_L2_R2", 60):
        found = engine(board, NO_TIME)
        assert found.value in ("unknown", value.value)
        assert (found.plies or math.inf) >= (value.plies or 0)
        assert not any(
            board.play(found.moves[0]).play(reply).outcome()
            for reply in board.play(found.moves[0]).legal_moves()
        )
        proven.add(found.value != "unknown")
    assert proven == {True, False}


def test_other_sizes_are_left_to_the_usual_search(engine):
    assert engine(load_board("connect4:width=6,height=4"), Limit()) is None


def test_minimax_opens_in_the_centre_and_knows_that_it_wins(registry):
    found = analyse(after(""), seconds=0.01, registry=registry)
    assert (found.moves, found.value, found.plies) == (("4",), "win", 41)


def test_minimax_blocks_one_of_two_threats():
    position = Position.load("connect4", list("44553"))
    assert {choose_move("minimax", position, seed=seed).move for seed in range(10)} == {"2", "6"}


def test_the_maker_gives_the_same_results_after_a_stop(tmp_path, monkeypatch):
    library("numba")
    from plugins.training import connect4_book as making

    monkeypatch.setattr(making, "TABLE_BITS", 16)
    start = after("44444433333355")
    layers = [{book.key_of(start)[0]: start}]
    for _ in range(2):
        layers.append(making.children(layers[-1].values()))
    whole, stopped = making.Maker(tmp_path), making.Maker(tmp_path)
    making.add_openings(whole, layers)

    with pytest.raises(SystemExit):
        for board in stopped.each(layers[-1], "Test"):
            stopped.solve(board)
            stopped.stopping = len(stopped.entries) == 5
    resumed = making.Maker(tmp_path)
    assert len(resumed.entries) == 5
    making.add_openings(resumed, layers)
    assert (resumed.entries, resumed.nodes) == (whole.entries, whole.nodes)
    value = Connect4Solver()(start, Limit()).value
    assert sign(whole.entries[book.key_of(start)[0]]) == SIGNS[value]
