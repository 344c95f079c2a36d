"""The paths and clicks of moves, most of them worked out by comparing diagrams."""

from dataclasses import dataclass, field, replace

import pytest

from plyground import Diagram, Position, Registry
from plyground.drawing import svg
from plyground.drawing.grid import Grid
from plyground.drawing.picture import Picture
from plyground.terminal import draw
from tests.samples.plugins import morris
from tests.samples.plugins.shapes import Placing
from tests.support import ROOT


@dataclass
class Strip:
    """Points a, b, c and so on in a row, and what is on them after each move of X's."""

    now: str
    moves: dict = field(default_factory=dict)
    fields: dict = field(default_factory=dict)

    def to_move(self):
        return 0

    def legal_moves(self):
        return list(self.moves)

    def play(self, move):
        return Strip(self.moves[move])

    def diagram(self):
        pieces = dict(zip("abcdefg", self.now, strict=False))
        points = {name: (x, 0) for x, name in enumerate(pieces)}
        return Diagram(points=points, pieces=pieces, **self.fields)


@pytest.mark.parametrize(
    ("now", "moves"),
    [
        pytest.param("X..", {"1": ("XX.", "b"), "2": ("..X", "ac")}, id="place or shift"),
        pytest.param("XO.", {"jump": ("..X", "ac"), "take": (".X.", "ab")}, id="captures"),
        pytest.param("XO.", {"flip": ("XXX", "c")}, id="flips"),
        pytest.param("XOO", {"1": ("X.O", "b"), "pass": ("XOO", "")}, id="removal and pass"),
        pytest.param(
            "X...",
            {"1": (".X#.", "abc"), "2": (".X.#", "abd"), "3": ("#X..", "aba")},
            id="an Amazon's arrow",
        ),
        pytest.param("W...", {"1": (".W#.", "abc"), "2": (".W.#", "abd")}, id="with no owners"),
        pytest.param(".OO", {"1": ("X.O", "ab"), "2": ("XO.", "ac")}, id="the man to take"),
        pytest.param(".O", {"a": ("XO", "a"), "axb": ("X.", "ab")}, id="an optional capture"),
        pytest.param(
            "OO.XOO", {"1": ("..X.OO", "dca"), "2": ("OOX...", "dce")}, id="a line to take"
        ),
        pytest.param(".O", {"a": ("XO", "a"), "swap": ("X.", "")}, id="a swap is a button"),
        pytest.param(".O", {"a": ("XO", "a"), "swap": (".X", "")}, id="so is one in place"),
        pytest.param("X.", {"a": (".X", "ab")}, id="named after the piece that moves"),
        pytest.param("XO.O.", {"axc": ("..XO.", "ac"), "axcxe": ("....X", "ace")}, id="a chain"),
        pytest.param("XO.O.", {"axcxexa": ("X....", "acea")}, id="a chain back to its start"),
        pytest.param("XO.", {"axcxa": ("X..", "aca")}, id="one that takes a single man"),
        pytest.param(
            "X.OO", {"a-bxc": (".X.O", "abc"), "a-bxd": (".XO.", "abd")}, id="named after the end"
        ),
        pytest.param("X..", {"a-b/a": ("#X.", "ab")}, id="an arrow at the start is no hop"),
    ],
)
def test_clicks_are_worked_out(now, moves):
    board = Strip(now, {move: after for move, (after, _) in moves.items()})
    assert Picture(board).clicks() == {move: list(cells) for move, (_, cells) in moves.items()}


def test_the_authors_clicks_come_first():
    board = Strip("X..", {"1": ".X.", "2": "..X"}, {"clicks": {"1": ["c", "b"]}})
    assert Picture(board).clicks() == {"1": ["c", "b"], "2": ["a", "c"]}
    assert Picture(board).path("1") == ["a", "b"]


def test_moves_that_share_a_target_start_from_their_pieces():
    board = Strip("X.X", {"1": ".XX", "2": "XX."}, {"targets": {"1": "b", "2": "b"}})
    assert Picture(board).clicks() == {"1": ["a", "b"], "2": ["c", "b"]}


def test_a_chain_is_clicked_along_its_route_though_it_has_a_target():
    targets = {"targets": {"axc": "c", "axcxe": "e"}}
    board = Strip("XO.O.", {"axc": "..XO.", "axcxe": "....X"}, targets)
    assert Picture(board).clicks() == {"axc": ["a", "c"], "axcxe": ["a", "c", "e"]}


@pytest.mark.parametrize(
    ("names", "move", "spelt"),
    [
        (["1", "2", "12"], "12x1x2", ["12", "1", "2"]),
        (["1", "2"], "12-21", []),
        (["a1", "a10", "b1"], "a10b1a1", ["a10", "b1", "a1"]),
        (["v", "w", "x"], "vxxxw", ["v", "x", "w"]),
    ],
)
def test_the_names_in_a_move_are_found_whole(names, move, spelt):
    assert Grid(Diagram(points={name: (x, 0) for x, name in enumerate(names)})).spelt(move) == spelt


def test_a_move_that_names_an_empty_cell_is_not_played_to_find_it():
    class Unplayable(Placing):
        def play(self, move):
            raise AssertionError

    assert Picture(Unplayable("triangle")).clicks()["e1"] == [(0, 4)]


def test_morris_clicks_the_man_to_take():
    board = morris.Morris()
    for move in ("a7", "a1", "d7", "d1"):
        board = board.play(move)
    clicks = Picture(board).clicks()
    assert clicks["g7xa1"] == [(0, 6), (6, 0)]
    assert clicks["g7xd1"] == [(0, 6), (6, 3)]
    assert clicks["b6"] == [(1, 1)]

    men = sum(1 << morris.INDEX[name] for name in ("a7", "d7", "g4", "b2"))
    sliding = replace(board, men=(men, board.men[1] | 1 << morris.INDEX["c3"]), hand=(0, 0))
    assert Picture(sliding).clicks()["g4-g7xc3"] == [(3, 6), (0, 6), (4, 2)]


@pytest.mark.parametrize("fields", [{}, {"sides": ("Green", "Yellow")}, {"glyphs": {"a": "K"}}])
def test_a_piece_does_not_hide_its_points_name(fields):
    html = Picture(Strip("XO.", fields=fields)).html()
    assert all(html.count(f">{name}</text>") == 1 for name in "abc")
    assert html.rindex('<circle r="38"') < html.index(">a</text>")


def test_the_last_move_is_not_marked_in_the_colour_of_a_side():
    assert svg.MOVED in svg.move_tints(("Red", "Blue"))
    assert svg.MOVED not in svg.move_tints(("Green", "Yellow"))


def test_a_better_move_with_no_cell_for_its_marker_is_named(capsys):
    draw(morris.Morris(), notes={"d1-a1": "*", "d1-g1": "*"})
    assert capsys.readouterr().out.endswith("\nBetter: d1-a1, d1-g1\n")


def test_a_pit_is_one_click():
    registry = Registry.load([ROOT / "plugins/examples/kalah.py"])
    picture = Picture(Position.load("kalah", registry=registry).board)
    assert picture.clicks()["1"] == [(2, 1)]
    assert len(picture.path("1")) == 5
    assert picture.grid.target("4") is None  # though column 4 has a row whose label is empty
