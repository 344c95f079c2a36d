import pickle
from dataclasses import dataclass

import pytest

from plyground import BoardError, Diagram, Registry, SpecError, load_board
from plyground.encoding.choosing import check_size, encoding_of
from plyground.encoding.sample import MAX_PLIES, sample_games
from plyground.registry.catalog import Entry
from tests.framework.encoding import games
from tests.framework.encoding.test_symmetries import Marks
from tests.support import write


def entry(encoding=None):
    return Entry(name="game", origin="game.py", target=None, encoding=encoding)


def encoding_with(**members):
    encoding = type("Broken", (Marks,), members)()
    sample = games.games_of(games.Noughts())
    return encoding_of(entry(lambda start: encoding), sample, is_for_a_model=True)


class Unplayable(games.OneMove):
    def play(self, move):
        raise AssertionError("the start was enough to tell")


class Vast(Unplayable):
    def diagram(self):
        return Diagram(rows=["." * 26] * 26)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (Unplayable(2001), "2,001 legal moves in one position, and the limit is 2,000"),
        (Vast(), "676 cells, and the limit is 625"),
    ],
)
def test_a_board_that_is_too_large_is_refused_before_a_move_is_played(start, message):
    with pytest.raises(SpecError, match=message):
        check_size(entry(), start)


def test_nineteen_by_nineteen_fits_and_the_next_limit_is_stated():
    check_size(entry(), load_board("hex:size=19"))
    with pytest.raises(SpecError, match="the limit is 625"):
        check_size(entry(), load_board("mnk:width=26,height=26"))


@dataclass(frozen=True)
class Endless(games.OneMove):
    """Each position has new moves, and `growth` more of them than the last."""

    ply: int = 0
    growth: int = 0

    def legal_moves(self):
        return [f"{self.ply}.{n}" for n in range(self.count + self.growth * self.ply)]

    def play(self, move):
        return Endless(self.count, ply=self.ply + 1, growth=self.growth)


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (Endless(growth=500), "legal moves in one position, and the limit is 2,000"),
        (Endless(100), "different moves, and the limit is 30,000"),
        (games.OneMove(chosen="0"), "over before it starts"),
    ],
)
def test_what_shows_only_in_play_is_refused_by_the_first_game(start, message):
    with pytest.raises(SpecError, match=message):
        sample_games(start)


class LongLists(games.Noughts):
    def view(self):
        return {"grid": [list(self.cells) * 6] * 54}


def test_a_view_with_too_many_values_is_refused():
    with pytest.raises(SpecError, match=r"2,916 cells or other values .* the limit is 2,500"):
        encoding_of(entry(), games.games_of(LongLists(), 20), is_for_a_model=True)


def test_a_game_that_never_ends_is_cut_short():
    assert {(len(game.moves), game.outcome) for game in games.games_of(games.Market())} == {
        (MAX_PLIES, None)
    }


def reusing_a_list(self, board, numbers=[0] * 18):
    numbers[:] = Marks.observe(self, board)
    return numbers


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"move_count": 0}, "`move_count` must be a whole number above 0, not 0"),
        ({"planes": (3, 3)}, r"`planes` must be a tuple such as .*, not \(3, 3\)"),
        ({"planes": (3, 3, 3)}, "need 27 numbers; `observe` gave 18"),
        ({"observe": lambda _, board: [[0] * 9] * 2}, "one flat list of numbers"),
        ({"observe": lambda _, board: list(board.cells * 2)}, "one flat list of numbers"),
        ({"observe": lambda _, board: [0] * 18 + board.cells_of("X")}, "18 numbers at the start"),
        ({"observe": lambda _, board: [0] * 17 + [float("nan")]}, "nan at index 17"),
        ({"observe": lambda _, board: [1 / len(board.legal_moves())] * 18}, "ZeroDivisionError"),
        ({"observe": reusing_a_list}, "changed a list that it had returned"),
        ({"move_numbers": lambda _, board, moves: [0]}, "gave 1 numbers for 9 moves"),
        ({"move_numbers": lambda _, board, moves: [4] * 9}, "4 for both 'a1' and 'b1'"),
        ({"move_numbers": lambda _, board, moves: range(1, 10)}, "9 for 'c3'; .* from 0 to 8"),
        ({"move_numbers": lambda _, board, moves: range(-1, 8)}, "-1 for 'a1'"),
    ],
)
def test_an_encoding_that_breaks_its_contract_is_told_how(members, message):
    with pytest.raises(BoardError, match=message):
        encoding_with(**members)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"move_count": 30_001}, "the limit is 30,000"),
        ({"observe": lambda _, board: [0] * 16_001}, "the limit is 16,000"),
    ],
)
def test_an_authors_encoding_has_the_same_limits(members, message):
    with pytest.raises(SpecError, match=message):
        encoding_with(**members)


def test_an_encoding_from_a_plugin_file_is_used_and_pickles(tmp_path):
    plugin = """
        from plyground import Encoding, hookimpl
        from tests.framework.encoding.games import NAMES, Noughts

        class Crosses(Encoding):
            move_count = 9

            def __init__(self, start):
                pass

            def observe(self, board):
                return [cell == "X" for cell in board.cells]

            def move_numbers(self, board, moves):
                return [NAMES.index(move) for move in moves]

        @hookimpl
        def register_boards(register):
            register("noughts", lambda: Noughts(), encoding=Crosses)
        """
    registry = Registry.load([write(tmp_path / "crosses.py", plugin)])
    sample = games.games_of(games.Noughts())
    encoding = encoding_of(registry.boards["noughts"].loaded(), sample, is_for_a_model=True)
    copy = pickle.loads(pickle.dumps(encoding))
    assert copy.observe(games.Noughts("XO.......")) == [True] + [False] * 8
