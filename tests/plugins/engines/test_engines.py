"""What all the engines promise: when they start, and how they keep to a `Limit`."""

import dataclasses
import functools
import random
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from plyground import Limit, Registry, load_board
from plyground_plugins.engines.checkers.plugin import CheckersEngine
from plyground_plugins.engines.chess.plugin import ChessEngine
from plyground_plugins.engines.connect4.plugin import Connect4Engine
from plyground_plugins.engines.gomoku.plugin import GomokuEngine
from plyground_plugins.engines.othello.plugin import OthelloEngine
from tests.plugins.engines.support import after, prepared, python, random_game

ENGINES = {
    "chess": ChessEngine,
    "checkers": CheckersEngine,
    "connect4": functools.partial(Connect4Engine, book_file=None),
    "gomoku": GomokuEngine,
    "othello": OthelloEngine,
}
# No engine gets to the end of these while a test waits.
OPENINGS = {
    "chess": ["e2e4"],
    "checkers": ["11-15"],
    "connect4": ["1"],
    "gomoku": ["h8", "i9"],
    "othello": ["f5"],
}


@pytest.fixture(scope="module", params=ENGINES)
def game(request):
    return request.param


@pytest.fixture(scope="module")
def engine(game):
    return prepared(ENGINES[game](), game)


@pytest.fixture
def opening(game):
    return after(game, OPENINGS[game])


def test_each_game_has_one_engine_and_it_takes_no_other_game(game):
    registry = Registry.load()
    board = load_board(game)
    assert [entry.name for entry in registry.engines if entry.target.accepts(board)] == [game]
    for spec in ("tictactoe", "mnk:width=4,height=4,k=4", "connect4:width=8,height=8"):
        assert not ENGINES[game]().accepts(load_board(spec))


def test_no_engine_takes_a_subclass_which_may_have_other_rules(game):
    board = load_board(game)
    variant = object.__new__(type("Variant", (type(board),), {}))
    for field in dataclasses.fields(board):
        object.__setattr__(variant, field.name, getattr(board, field.name))
    assert not ENGINES[game]().accepts(variant)


def test_an_engine_is_ready_only_once_it_is_prepared(game, engine, opening):
    assert not ENGINES[game]().is_ready(opening)
    assert engine.is_ready(opening)


def test_an_unprepared_bot_starts_no_engine_and_nor_does_another_game(tmp_path):
    code = f"""
import sys
from plyground import Position, analyse, choose_move, load_board
analyse(load_board("mnk"), seconds=0.01)
def bot(turn):
    return analyse(turn.board, seconds=0.01).moves[0]
for game in {list(ENGINES)}:
    choose_move(bot, Position.load(game), seed=1)
print({{"numba", "numpy"}} & set(sys.modules))
"""
    assert python(code, tmp_path) == "set()"


def test_a_collection_of_garbage_does_not_go_through_the_compilers_objects(tmp_path):
    code = """
import gc
from plyground import Registry, load_board
class Diary:
    def __del__(self):
        print("closed")
diary = Diary()
diary.itself = diary
Registry.load().prepare_solvers(load_board("othello"))
del diary
print(len(gc.get_objects()))
"""
    objects, at_the_end = python(code, tmp_path).split()
    assert int(objects) < 2000
    assert at_the_end == "closed"


def test_without_numba_it_declines_and_says_once_how_to_get_it(game, opening, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "numba", None)
    engine = ENGINES[game]()
    for _ in range(2):
        engine.prepare(opening)
        assert engine.analyse(opening, Limit()) is None
    [line] = caplog.messages
    assert 'pip install ".[fast]"' in line
    assert "\n" not in line


def test_without_numba_every_game_still_plays(tmp_path):
    code = f"""
import logging, sys
from plyground import Position, choose_move
logging.disable()
sys.modules["numba"] = None
for game in {list(ENGINES)}:
    print(choose_move("minimax:seconds=0.01", Position.load(game), seed=1).move)
"""
    for game, move in zip(ENGINES, python(code, tmp_path).split(), strict=True):
        assert move in load_board(game).legal_moves()


@pytest.mark.parametrize("nodes", [3000, 300_000])
def test_a_number_of_nodes_is_kept_to_and_repeats(engine, opening, nodes):
    first = engine.analyse(opening, Limit(nodes=nodes))
    engine.analyse(opening, Limit(seconds=0.01))  # which fills the engine's own table
    assert engine.analyse(opening, Limit(nodes=nodes, threads=2)) == first
    assert 0.9 * nodes < first.nodes < 1.2 * nodes
    assert not first.out_of_time


def test_the_clock_still_ends_a_search_by_nodes(engine, opening):
    found = engine.analyse(opening, Limit(nodes=10**30, seconds=0.01))
    assert found.moves[0] in opening.legal_moves()
    assert found.out_of_time


@pytest.mark.parametrize("depth", [1, 5])
def test_a_depth_is_kept_to_or_declined(game, engine, opening, depth):
    found = engine.analyse(opening, Limit(depth=depth))
    if game == "connect4":
        assert found is None
    else:
        assert found.depth == depth
        assert engine.analyse(opening, Limit(depth=depth)) == found


@pytest.mark.parametrize("threads", [1, 2])
def test_stop_ends_an_endless_search_with_a_move(engine, opening, threads):
    stop = threading.Event()
    threading.Timer(0.05, stop.set).start()
    found = engine.analyse(opening, Limit(stop=stop, threads=threads))
    assert found.moves[0] in opening.legal_moves()
    assert found.out_of_time


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs POSIX timers")
@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_ends_an_endless_search_and_its_threads(engine, opening, threads):
    threads_before = set(threading.enumerate())
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)  # counts only time spent computing
            engine.analyse(opening, Limit(threads=threads))
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
    assert set(threading.enumerate()) <= threads_before


def test_with_little_time_on_any_threads_every_line_is_legal(game, engine):
    boards = [board for board in random_game(load_board(game), 1)[:-1] if engine.accepts(board)]
    choices = [Limit(seconds=0), Limit(seconds=0.001), Limit(seconds=0.006, threads=2)]
    limits = random.Random(1).choices(choices, k=len(boards))
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(engine.analyse, boards, limits))
    for board, found in zip(boards, answers, strict=True):
        for move in found.lines[found.moves[0]]:
            assert move in board.legal_moves()
            board = board.play(move)
