"""The Connect Four opening book."""

import random
import sys

import pytest

from plyground import Limit, Solution, analyse, load_board, solve
from plyground_plugins.engines.connect4.book import (
    BOOK_FILE,
    Book,
    key_of,
    mirror_move,
    write_book,
)
from plyground_plugins.engines.connect4.bounds import Bounds
from plyground_plugins.engines.connect4.plugin import Connect4Engine
from tests.plugins.engines.support import after, late_board, pons, prepared

EMPTY = load_board("connect4")
SIGNS = {"win": 1, "draw": 0, "loss": -1}


@pytest.fixture(scope="module")
def shipped():
    return Book(BOOK_FILE)


def sign(bounds):
    assert bounds.is_decided
    if bounds.lower > 0:
        return 1
    return -1 if bounds.upper < 0 else 0


def test_the_book_fits_a_megabyte():
    assert BOOK_FILE.stat().st_size <= 1_000_000


def test_the_empty_board_and_its_moves_need_no_time(registry):
    """The values are John Tromp's, and the distances Pascal Pons'."""
    found = solve(EMPTY, limit=Limit(seconds=0), registry=registry, each_move=True)
    side = [Solution("loss", 40), Solution("loss", 42), Solution("draw")]
    assert list(found.moves.values()) == [*side, Solution("win", 41), *side[::-1]]
    assert found.value == "win"
    assert found.plies == 41


def test_analyse_opens_in_the_centre_and_knows_that_it_wins(registry):
    registry.prepare_solvers(EMPTY)
    found = analyse(EMPTY, seconds=0.01, registry=registry)
    assert found.moves == ("4",)
    assert found.solution == Solution("win", 41)


def test_the_book_agrees_with_published_scores(shipped):
    checked = 0
    for board, expected in pons("Test_L1_R3", 1000):
        if (board.mine | board.theirs).bit_count() <= 10:
            assert sign(shipped.bounds(board)) == SIGNS[expected.value], f"\n{board}"
            checked += 1
    assert checked > 500


def test_every_short_opening_is_known_and_its_move_keeps_the_result(shipped):
    rng = random.Random(1)
    for _ in range(200):
        board = EMPTY
        for _ in range(10):
            bounds = shipped.bounds(board)
            if sign(bounds) >= 0 and not board.play(bounds.move).outcome():
                assert sign(shipped.bounds(board.play(bounds.move))) == -sign(bounds), f"\n{board}"
            board = board.play(rng.choice(board.legal_moves()))
            if board.outcome():
                break


def test_solve_never_takes_a_winner_for_a_distance(shipped):
    board = after(EMPTY, "444444")
    assert shipped.bounds(board).is_decided
    engine = prepared(Connect4Engine(), "connect4")
    assert engine.analyse(board, Limit(seconds=0, exact=True)).value == "unknown"


def test_the_book_is_read_only_for_its_own_size():
    engine = prepared(Connect4Engine(), "connect4:width=6")
    assert engine.is_ready(load_board("connect4:width=5"))
    assert not engine.is_ready(EMPTY)


def test_a_book_reads_back_for_a_board_and_its_image(tmp_path):
    key, is_mirrored = key_of(after(EMPTY, "112"))
    assert is_mirrored
    write_book(tmp_path / "book.npz", {key: mirror_move(Bounds(3, 3, "2"))})
    small = Book(tmp_path / "book.npz")
    assert small.bounds(after(EMPTY, "112")) == Bounds(3, 3, "2")
    assert small.bounds(after(EMPTY, "776")) == Bounds(3, 3, "6")
    for other in after(EMPTY, "121"), after(EMPTY, "44444"), after("connect4:width=6", "1"):
        assert small.bounds(other) == Bounds.widest(other)


def test_a_damaged_book_is_reported_and_not_believed(tmp_path, caplog):
    content = BOOK_FILE.read_bytes()
    (tmp_path / "book.npz").write_bytes(content[:-9000] + bytes(4096) + content[-4904:])
    damaged = Book(tmp_path / "book.npz")
    for board in EMPTY, EMPTY.play("4"):
        assert damaged.bounds(board) == Bounds.widest(board)
    [line] = caplog.messages
    assert "install Plyground again" in line


def test_the_book_serves_without_numba(monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    engine = prepared(Connect4Engine(), "connect4")
    assert engine.analyse(EMPTY, Limit(exact=True)).solution == Solution("win", 41)
    found = engine.analyse(EMPTY, Limit())
    assert found.moves == ("4",)
    assert found.solution == Solution("win", 41)
    assert engine.analyse(after(EMPTY, "444444"), Limit(exact=True)) is None  # it has no distance
    assert engine.analyse(late_board(7, 6, 10, random.Random(1)), Limit()) is None
