import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pytest

from plyground import load_board
from plyground.encoding.contract import checked_encoding
from plyground.encoding.sample import random_game
from plyground.learning.features import choose_features
from plyground_plugins.games.openspiel.plugin import encoding as encoding_for
from plyground_plugins.games.openspiel.rules import RULES
from tests.support import library


@pytest.fixture(autouse=True)
def pyspiel():
    return library("pyspiel")


def after(board, moves):
    for move in moves.split():
        board = board.play(board.parse_move(move))
    return board


def test_equal_tensors_with_different_movers_are_different_inputs():
    start = load_board("openspiel:game=hex,board_size=5,swap=true")
    encoding, rng = encoding_for(start), Random(0)
    boards = [after(start, "d5 c3"), after(start, "c3 swap d5")]
    assert np.array_equal(*map(encoding.observe, boards))
    features = choose_features(encoding, [random_game(start, rng) for _ in range(10)])
    facts = features.inputs(features.batch(boards, [each.legal_moves() for each in boards])).facts
    assert facts.tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("options", "move", "planes", "cell"),
    [
        ("gomoku,size=6", 2 * 6 + 4, (3, 6, 6), (2, 4)),
        ("dots_and_boxes,num_rows=2,num_cols=3", 1 * 3 + 2, (9, 3, 4), (1, 2)),
        ("othello", 2 * 8 + 3, (3, 8, 8), (2, 3)),
    ],
)
def test_a_move_changes_the_planes_at_its_own_row_and_column(options, move, planes, cell):
    start = load_board(f"openspiel:game={options}")
    encoding = encoding_for(start)
    assert encoding.planes == planes
    changes = encoding.observe(start) != encoding.observe(start.play(start.move_for(move)))
    assert tuple(np.argwhere(changes.reshape(planes)[:-1].any(axis=0))[0]) == cell


def test_the_walls_of_quoridor_are_added_to_its_tensor():
    start = load_board("openspiel:game=quoridor,board_size=3,wall_count=2")
    board = after(start, "a1h a2v")
    walls = encoding_for(start).observe(board).reshape(5, 5, 5)[2]
    drawn = ["".join(".#"[int(each)] for each in row) for row in walls]
    assert drawn == [".....", "###..", ".#...", ".#...", ".#..."]


def test_threads_may_share_an_encoding():
    start = load_board("openspiel:game=go,board_size=9")
    encoding = pickle.loads(pickle.dumps(encoding_for(start)))
    boards = random_game(start, Random(0)).boards
    expected = [board.state().observation_tensor(0) for board in boards]

    def observe_all(_):
        return [encoding.observe(board).tolist() for board in boards] == expected

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert all(pool.map(observe_all, range(40)))
    finally:
        sys.setswitchinterval(interval)


@pytest.mark.slow
@pytest.mark.parametrize("game", RULES)
def test_every_game_keeps_the_contract_within_the_limits(game):
    boards = random_game(load_board(f"openspiel:game={game}"), Random(0)).boards
    encoding = checked_encoding(encoding_for, [*boards[::10], boards[-1]])
    assert not np.array_equal(encoding.observe(boards[0]), encoding.observe(boards[-1]))
