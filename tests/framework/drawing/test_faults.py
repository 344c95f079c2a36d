"""Diagrams that are wrong: what their authors are told, and how the game goes on."""

import logging
import math
from dataclasses import replace

import pytest

from plyground import Diagram, move_names
from plyground.core.board import side_name
from plyground.drawing.faults import diagram_faults
from plyground.drawing.picture import Picture, key_to_sides
from plyground.terminal import draw
from tests.samples.plugins import hexgame
from tests.samples.plugins.shapes import EMPTY_BOARDS

ROWS = Diagram(rows=["X.", ".."])
POINTS = Diagram(points={"left": (0, 0), "right": (1, 0)})
FATAL = [
    ("rows", "must return a Diagram or None, not 'rows'"),
    (Diagram(), "has no cells"),
    (replace(ROWS, rows=[["X"]]), "rows must be a list of strings"),
    (replace(ROWS, rows=["." * 200] * 200), "40,000 cells"),
    (replace(ROWS, row_labels=range(2)), "row_labels must be a list of strings"),
    (replace(ROWS, shape="hexagon"), "did you mean 'hexagons'?"),
    (replace(ROWS, edges={"botom": 0}), "did you mean 'bottom'?"),
    (replace(ROWS, edges={"top": "Red"}), "top edge must be side 0's or 1's, not 'Red'"),
    (replace(ROWS, sides=["Black"]), "sides must be two names"),
    (replace(ROWS, caption=3), "caption must be a string"),
    (replace(ROWS, counts={(0, 0): 0.5}), "whole numbers"),
    (replace(ROWS, targets={"1": [0, 1]}), "targets must give cells"),
    (replace(ROWS, paths={"1": 3}), "paths must give cells"),
    (replace(ROWS, pieces={"a": "X"}), "pieces but no points"),
    (replace(ROWS, regions=[[(0, 0), (0, 1)]]), "must be (cells, mark)"),
    (replace(ROWS, regions=[([(0, 2)], "X")]), "no cell (0, 2), which is in its regions"),
    (replace(POINTS, rows=[".."]), "both rows and points"),
    (replace(POINTS, shape="hexagons"), "points and a shape"),
    (replace(POINTS, pieces={"rigth": "X"}), "no point 'rigth', which is in its pieces; did you"),
    (replace(POINTS, pieces={"left": "White"}), "one character"),
    (replace(POINTS, lines=[["left", "up"]]), "no point 'up', which is in its lines"),
    (replace(POINTS, lines=["left", "right"]), "must list two cells or more, not 'left'"),
    (Diagram(points={"a": (0, math.nan)}), "'a' must be at (x, y), not (0, nan)"),
    (Diagram(points={"a": (0, 10**400)}), "'a' must be at (x, y)"),
    (Diagram(points={1: (0, 0)}), "named by strings, not 1"),
    (Diagram(points={"a": (1, 2), "b": (1.0, 2.0)}), "'a' and 'b' are in the same place"),
    (Diagram(points={"a": (0, 0), "b": (1e-9, 0), "c": (1, 1)}), "'a' and 'b' are too close"),
    (Diagram(points={str(x): (x, 0) for x in range(1001)}), "1,001 points"),
]


def broken_after_a_move(diagram):
    class Broken(hexgame.Hex):
        def play(self, move):
            return Broken(**vars(super().play(move)))

        def diagram(self):
            return diagram() if any(self.stones) else super().diagram()

    return Broken(2)


@pytest.mark.parametrize("kind", EMPTY_BOARDS)
def test_a_sound_diagram_has_no_faults(kind):
    assert diagram_faults(EMPTY_BOARDS[kind]) == []


@pytest.mark.parametrize(("diagram", "told"), FATAL, ids=[told for _, told in FATAL])
def test_nonsense_is_named_and_the_board_is_text(diagram, told, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("plyground"), "propagate", True)
    (fault,) = diagram_faults(diagram)
    assert told in fault
    assert str(broken_after_a_move(lambda: diagram).play("a1")) == "X.\n.."
    assert fault in caplog.text


def test_slips_are_all_listed_and_the_board_is_still_drawn():
    diagram = replace(ROWS, shaded=[(5, 5)], paths={"b1": [(0, -1)]}, ground="red")
    ground, shaded, path = diagram_faults(diagram)
    assert "no ground 'red'" in ground
    assert "no cell (5, 5), which is in its shaded" in shaded
    assert "no cell (0, -1), which is in its paths" in path
    assert Picture(broken_after_a_move(lambda: diagram)).after("a1").html().startswith("<svg")


def test_a_diagram_that_raises_is_logged_once_and_is_text_everywhere(caplog, capsys, monkeypatch):
    monkeypatch.setattr(logging.getLogger("plyground"), "propagate", True)
    start = broken_after_a_move(lambda: 1 / 0)
    board = start.play("a1")
    draw(board, before=start, notes={"b1": "W1"})
    assert capsys.readouterr().out.split() == ["X.", "..", "b1:W1"]
    picture = Picture(start).after("a1")
    assert picture.html() == "<pre>X.\n..</pre>"
    assert picture.clicks() == {"b1": [], "a2": [], "b2": []}
    assert picture.buttons() == []
    assert side_name(board, 1) == key_to_sides(board)[1].name == "O"
    assert list(move_names(board, ["b1", "a2"])) == ["b1", "a2"]

    (record,) = caplog.records
    assert "Traceback" in record.message
    assert "ZeroDivisionError" in record.message
