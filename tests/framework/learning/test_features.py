from functools import cache

import numpy as np
import pytest

from plyground import load_board
from plyground.learning.features import choose_features
from plyground.models.features import FIRST_CELL_OUTPUT, NO_OUTPUT
from tests.framework.encoding import games
from tests.framework.encoding.games import NAMES, derived, games_of, unseen_boards
from tests.framework.encoding.test_symmetries import Marks


@cache
def features_of(start):
    return choose_features(derived(start), games_of(start, 3000))


def inputs_of(features, board):
    return features.inputs(features.batch([board], [board.legal_moves()]))


def outputs_of(features, board):
    rows = features.batch([board], [board.legal_moves()]).outputs[0].tolist()
    return dict(zip(board.legal_moves(), [set(row) - {NO_OUTPUT} for row in rows], strict=True))


def filling(move):
    return FIRST_CELL_OUTPUT + 2 * NAMES.index(move)


def test_both_sides_of_hex_see_their_own_stones_running_the_same_way():
    start = load_board("hex:size=5")
    features = features_of(start)
    reds = inputs_of(features, start.play("a1").play("e5").play("a2").play("c5"))
    # The same, transposed and with the colours traded, but for one more stone in the centre.
    blues = inputs_of(features, start.play("e5").play("a1").play("e3").play("b1").play("c3"))
    red_cells, blue_cells = reds.cells[0], blues.cells[0]
    red_cells[2, 2] = blue_cells[2, 2] = 0
    assert np.array_equal(red_cells, blue_cells) or np.array_equal(
        red_cells, blue_cells[::-1, ::-1]
    )


def test_a_moves_output_is_that_of_its_cell_as_the_mover_sees_it():
    start = load_board("hex:size=5")
    features, board = features_of(start), start.play("a1")
    before = inputs_of(features, board)
    output = before.outputs[0, board.legal_moves().index("d2"), 0]
    after = inputs_of(features, board.play("d2").play("c3"))
    (changed,) = np.nonzero((before.cells != after.cells).any(axis=3).ravel())
    assert set(changed) == {12, (output - FIRST_CELL_OUTPUT) // 2}


def test_a_game_that_is_the_same_for_both_sides_is_not_turned():
    features = features_of(games.WithRows())
    assert (features.turn.tolist(), features.swap.tolist()) == (list(range(9)), [1, 0])


def test_planes_that_belong_to_neither_side_are_not_swapped():
    features = choose_features(derived(games.Towers(), True), games_of(games.Towers()))
    assert features.swap.tolist() == [0, 1, 2, 4, 3]


def test_a_placing_has_only_its_cell_and_a_pass_has_its_own_output():
    features = features_of(games.Towers())
    outputs = outputs_of(features, games.Towers())
    assert outputs.pop("pass") == {FIRST_CELL_OUTPUT + 2 * 9}
    assert outputs == {move: {filling(move)} for move in NAMES}


def test_a_rare_or_unseen_move_has_the_output_of_its_cell():
    features = features_of(games.LongNames())
    unseen = 0
    for board in unseen_boards(games.LongNames()):
        for move, outputs in outputs_of(features, board).items():
            assert filling(move[:2]) in outputs
            unseen += move not in features.encoding.scheme.moves
    assert unseen


@pytest.mark.parametrize(
    "game", [games.NumberedMoves, games.Stacks, games.Market, games.OneMove, games.Frozensets]
)
def test_no_two_legal_moves_share_all_their_outputs(game):
    features = features_of(game())
    for board in unseen_boards(game(), 5):
        outputs = inputs_of(features, board).outputs[0].tolist()
        assert len(set(map(frozenset, outputs))) == len(board.legal_moves())


class WithTurnPlane(Marks):
    planes = (3, 3, 3)

    def observe(self, board):
        return super().observe(board) + [board.to_move()] * 9


def test_a_plane_that_says_whose_turn_it_is_does_not_hide_a_moves_cell():
    features = choose_features(WithTurnPlane(), games_of(games.Noughts()))
    assert outputs_of(features, games.Noughts()) == {move: {filling(move)} for move in NAMES}
