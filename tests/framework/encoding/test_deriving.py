import pickle
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from plyground import load_board
from plyground.core.encoding import UNNUMBERED
from plyground.encoding.facts import bit_maker, bit_numbers
from tests.framework.encoding import games
from tests.framework.encoding.games import derived, unseen_boards
from tests.support import run

GRIDS = [
    games.Noughts,
    games.WithRows,
    games.OnlyDiagram,
    games.Points,
    games.NestedEnums,
    games.NestedWords,
    games.NestedPairs,
    games.Array,
    games.OneString,
    games.Variant,
    games.MineAndTheirs,
    games.OnlyHash,
    games.WithJunk,
    games.ByHand,
]


def planes_of(encoding, board):
    count, height, width = encoding.planes
    return encoding.observe(board)[: count * height * width].reshape(count, -1).tolist()


def seen_as(encoding, board):
    return board.to_move(), encoding.observe(board).tobytes()


@pytest.mark.parametrize("game", GRIDS)
def test_a_grid_is_a_plane_for_each_side_and_nothing_else(game):
    encoding = derived(game(), only_what_it_shows=True)
    assert (encoding.planes, encoding.scheme.size) == ((2, 3, 3), 18)
    for board in unseen_boards(game(), 10):
        expected = [[int(cell == mark) for cell in board.cells] for mark in "XO"]
        assert sorted(planes_of(encoding, board)) == sorted(expected)


@pytest.mark.parametrize("game", [games.MineAndTheirs, games.WithJunk])
def test_a_key_adds_no_junk_to_a_model(game):
    assert derived(game()).scheme.size == 18


@pytest.mark.parametrize("game", [games.Occupied, games.Fen, games.Frozensets, games.OnlyMoves])
def test_positions_are_told_apart_without_a_grid(game):
    encoding = derived(game(), only_what_it_shows=True)
    cells_seen_as = {}
    for board in unseen_boards(game()):
        assert cells_seen_as.setdefault(seen_as(encoding, board), board.cells) == board.cells


@pytest.mark.parametrize("game", [games.Towers, games.Stacks, games.Market])
def test_heights_stacks_hands_and_large_counts_tell_positions_apart(game):
    boards = set(unseen_boards(game()))
    assert len({seen_as(derived(game()), board) for board in boards}) == len(boards)


def test_a_second_grid_has_planes_too():
    assert derived(games.Towers(), only_what_it_shows=True).planes == (2 + 3, 3, 3)


def test_kings_that_only_the_diagram_shows_have_planes():
    encoding = derived(games.Crowned())
    assert encoding.planes == (4, 3, 3)
    assert [1, 0, 0, 0, 0, 0, 0, 0, 1] in planes_of(encoding, games.Crowned("XO......X"))


def test_a_piece_is_seen_on_a_cell_where_no_sample_game_had_it():
    start = games.WithRows("X.......O")
    expected = [[1, 0, 0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 0, 0, 1]]
    assert planes_of(derived(start), games.WithRows("O.......X")) == expected


@pytest.mark.slow
def test_hexagons_on_every_other_column_are_packed_into_a_rhombus():
    assert derived(games.Honeycomb()).planes == (2, 9, 9)


@pytest.mark.slow
def test_the_kings_of_checkers_have_planes_and_its_fen_is_left_out():
    encoding = derived(load_board("checkers"), only_what_it_shows=True, plies=8000)
    assert encoding.planes == (4, 8, 8)
    assert {field.path[0] for field in encoding.scheme.places} == {"pieces", "quiet_plies"}


@pytest.mark.slow
def test_castling_rights_that_only_a_fen_shows_are_seen():
    start = load_board("chess")
    encoding = derived(start, only_what_it_shows=True, plies=8000)
    boards = []
    for line in ("g1f3 g8f6 h1g1 f6g8 g1h1 g8f6", "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6"):
        boards.append(start)
        for move in line.split():
            boards[-1] = boards[-1].play(move)
    assert planes_of(encoding, boards[0]) == planes_of(encoding, boards[1])
    assert seen_as(encoding, boards[0]) != seen_as(encoding, boards[1])


def test_a_count_may_go_beyond_those_of_random_games():
    start = games.Market()
    lowest = min(board.debt for game in games.games_of(start) for board in game.boards)
    boards = [replace(start, debt=lowest - more) for more in range(10)]
    assert len({seen_as(derived(start), board) for board in boards}) == 10


@pytest.mark.parametrize(
    ("kind", "facts"),
    [
        ("choice", ["3"]),
        ("text", ["0:X"]),
        ("set", ["a1"]),
        ("amount", [">=1", "<=-2.5"]),
        ("bits", ["0", "70"]),
    ],
)
def test_no_value_raises_or_sets_a_bit_that_the_field_has_not(kind, facts):
    bits = bit_numbers(kind, facts)
    known = sum(1 << bit for bit in bits.values())
    loop = []
    loop.append(loop)
    numbers = [-1, 10**400, 2.5, float("nan"), float("inf"), True, np.int8(3), np.array(3)]
    for value in [*numbers, None, "", "é", b"x", [[], {}], {1: [2]}, object(), np.eye(2), loop]:
        assert bit_maker(kind, bits)(value) & ~known == 0


def test_a_game_of_one_move_has_nothing_to_observe_and_its_moves_are_numbered():
    start = games.OneMove()
    assert derived(start).observe(start).size == 0
    assert derived(start).move_numbers(start, ["2", "0", "new"]) == [2, 0, UNNUMBERED]


def test_threads_and_a_pickled_copy_all_see_the_same():
    encoding = derived(games.Towers())
    boards = list(unseen_boards(games.Towers()))
    expected = [seen_as(encoding, board) for board in boards]
    copy = pickle.loads(pickle.dumps(encoding))
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda board: seen_as(copy, board), boards)) == expected


@pytest.mark.slow
def test_a_scheme_is_the_same_under_any_hash_seed():
    script = """
from tests.framework.encoding import games
for game in games.Frozensets, games.Points, games.WithJunk, games.OnlyHash, games.NestedEnums:
    for only_what_it_shows in False, True:
        encoding = games.derived(game(), only_what_it_shows)
        print(encoding.scheme, encoding.observe(game().play("a1")))
"""
    root = str(Path(__file__).parents[3])
    one, two = (
        run(
            "-c", script, command=[sys.executable], env={"PYTHONHASHSEED": seed, "PYTHONPATH": root}
        )
        for seed in "12"
    )
    assert one.stdout.count("Scheme") == 10
    assert one.stdout == two.stdout
