from dataclasses import dataclass, replace

import numpy as np
import pytest

from plyground import Encoding, load_board
from plyground.encoding.symmetries import symmetries_of
from tests.framework.encoding import games
from tests.framework.encoding.games import NAMES, derived, games_of

SAME, HALF_TURN = (0, 1, 2, 3, 4, 5, 6, 7, 8), (8, 7, 6, 5, 4, 3, 2, 1, 0)
TRANSPOSE, OTHER_TRANSPOSE = (0, 3, 6, 1, 4, 7, 2, 5, 8), (8, 5, 2, 7, 4, 1, 6, 3, 0)
MIRROR, FLIP = (2, 1, 0, 5, 4, 3, 8, 7, 6), (6, 7, 8, 3, 4, 5, 0, 1, 2)


def symmetries(start, encoding=None):
    found = symmetries_of(encoding or derived(start), games_of(start))
    return {tuple(symmetry.cells): symmetry for symmetry in found}


def test_hex_has_the_half_turn_and_no_mirror_and_its_moves_turn_with_it():
    start = load_board("hex:size=3")
    found = symmetries(start)
    assert list(found) == [SAME, HALF_TURN]
    names = derived(start).scheme.moves
    images = {name: names[found[HALF_TURN].moves[number]] for number, name in enumerate(names)}
    assert (images["a2"], images["c1"], images["b1"], images["a1"]) == ("c2", "a3", "b3", "c3")


@dataclass(frozen=True)
class WithLastMove(games.WithRows):
    last: str | None = None

    def play(self, move):
        return replace(super().play(move), last=move)


def test_every_symmetry_turns_cells_other_facts_and_moves_alike():
    start = WithLastMove()
    encoding = derived(start)
    assert encoding.scheme.size > 18
    found = symmetries(start)
    assert len(found) == 8
    for cells, symmetry in found.items():
        board = turned = start
        for move in "b1", "a1", "c2", "a3":
            image = NAMES[cells.index(NAMES.index(move))]
            number, image_number = encoding.move_numbers(start, [move, image])
            assert symmetry.moves[number] == image_number
            board, turned = board.play(move), turned.play(image)
            assert (encoding.observe(board)[symmetry.observation] == encoding.observe(turned)).all()


class OneDiagonal(games.WithRows):
    lines = games.LINES[:-1]


class LateBan(games.WithRows):
    """When two cells are left, b1 may not be taken."""

    def legal_moves(self):
        moves = super().legal_moves()
        return [move for move in moves if move != "b1"] if len(moves) == 2 else moves


class LeaningGuess(games.WithRows):
    def evaluate(self):
        return 0.5 * (self.cells[0] == "X") - 0.2 * (self.cells[1] == "O")


def test_a_line_that_wins_in_one_direction_only_rules_out_the_mirrors():
    assert set(symmetries(OneDiagonal())) == {SAME, HALF_TURN, TRANSPOSE, OTHER_TRANSPOSE}


def test_a_move_that_is_only_now_and_then_illegal_on_one_side_is_caught():
    assert set(symmetries(LateBan())) == {SAME, MIRROR}


def test_an_evaluation_that_leans_to_one_side_costs_no_symmetry():
    assert derived(LeaningGuess()).places_of("evaluation")
    assert len(symmetries(LeaningGuess())) == 8


def test_moves_whose_numbers_depend_on_the_position_have_no_image():
    assert list(symmetries(games.NumberedMoves())) == [SAME]


def test_a_pass_is_its_own_image():
    encoding = derived(games.Towers())
    (number,) = encoding.move_numbers(games.Towers(), ["pass"])
    assert [each.moves[number] for each in symmetries(games.Towers()).values()] == [number] * 8


class Marks(Encoding):
    move_count = 9
    planes = (2, 3, 3)

    def observe(self, board):
        return [cell == mark for mark in "XO" for cell in board.cells]

    def move_numbers(self, board, moves):
        return [NAMES.index(move) for move in moves]


class WithTopRow(Marks):
    def observe(self, board):
        return [*super().observe(board), board.cells[:3].count("X") / 3]


class WithRightNeighbours(Marks):
    planes = (3, 3, 3)

    def observe(self, board):
        beside = [cell != "." for row in board.rows() for cell in row[1:] + "."]
        return np.array(super().observe(board) + beside)


@pytest.mark.parametrize(
    ("encoding", "expected"),
    [(WithTopRow, {SAME, MIRROR}), (WithRightNeighbours, {SAME, FLIP})],
)
def test_a_turn_is_left_out_if_a_fact_has_no_image_under_it(encoding, expected):
    assert set(symmetries(games.Noughts(), encoding())) == expected


def test_a_game_without_planes_has_only_the_identity():
    assert list(symmetries(games.OneMove())) == [()]
