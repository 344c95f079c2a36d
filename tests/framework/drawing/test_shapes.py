"""Hexagons, crossings, points, edges and regions, in text and in pictures."""

import math
import re
from dataclasses import replace
from itertools import combinations
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from plyground import Diagram
from plyground.drawing import svg
from plyground.drawing.colour import paint
from plyground.drawing.grid import Grid
from plyground.drawing.picture import Picture
from plyground.drawing.text import Look, as_text
from plyground.terminal import draw
from tests.samples.plugins import hexgame, morris
from tests.samples.plugins.shapes import EMPTY_BOARDS, Placing

RED, BLUE = "#cf3b2a", "#1f6fc0"
CELLS = {
    "rhombus": 25,
    "hexagon": 19,
    "triangle": 15,
    "go": 49,
    "bridges": 36,
    "nine": 81,
    "alquerque": 25,
    "star": 10,
    "ring": 9,
}
each_shape = pytest.mark.parametrize("kind", CELLS)


def still(diagram):
    return Picture(SimpleNamespace(diagram=lambda: diagram, legal_moves=list))


def after(kind, plies):
    board = Placing(kind)
    for _ in range(plies):
        board = board.play(board.legal_moves()[0])
    return board


def places_with(picture, markup, better=()):
    return {(shape.x, shape.y) for shape in picture.shapes(better) if markup in shape.markup}


@each_shape
@pytest.mark.parametrize("turned", [False, True])
def test_each_real_cell_is_a_button_inside_the_picture_and_clear_of_the_others(kind, turned):
    picture = Picture(after(kind, 3), turned=turned)
    buttons = picture.buttons()
    assert len({button.id for button in buttons}) == len(buttons) == CELLS[kind]
    centres = [(button.x, button.y) for button in buttons]
    assert min(math.dist(*pair) for pair in combinations(centres, 2)) == pytest.approx(100, abs=1.5)

    view = ElementTree.fromstring(picture.html()).get("viewBox")
    left, top, width, height = map(int, view.split())
    xs, ys = zip(*centres, strict=True)
    margins = min(xs) - left, min(ys) - top, left + width - max(xs), top + height - max(ys)
    assert all(50 <= margin <= 150 for margin in margins)


@each_shape
def test_a_turned_board_has_the_same_cells_on_the_far_side_of_its_centre(kind):
    upright, turned = (Picture(Placing(kind), turned=way).buttons() for way in (False, True))
    assert [each.id for each in upright] == [each.id for each in reversed(turned)]
    pairs = zip(upright, reversed(turned), strict=True)
    assert len({(one.x + other.x, one.y + other.y) for one, other in pairs}) == 1


@each_shape
def test_the_last_move_a_better_one_and_the_winning_cells_are_marked(kind):
    before = after(kind, 7)
    played, better = before.legal_moves()[:2]
    place = {each.label.split()[0].strip(","): each[1:3] for each in Picture(before).buttons()}
    picture = Picture(before).after(played)
    moved, _ = svg.move_tints(picture.grid.colour_names)
    assert places_with(picture, moved) == {place[played]}
    assert places_with(picture, svg.SUGGESTED, [better]) == {place[better]}
    won = picture.after(better)
    assert places_with(won, svg.WINNING) == {place[name] for name in before.stones[:5:2]}
    assert str(won.board).count("[X") == 3


@each_shape
@pytest.mark.parametrize("width", [80, 40])
def test_text_is_ascii_fits_and_loses_no_piece(kind, width):
    grid = Grid(replace(after(kind, 5).diagram(), regions=(), edges={}))
    text = as_text(grid, Look(width=width))
    assert text.isascii()
    assert max(map(len, text.splitlines())) <= width
    assert (text.count("X"), text.count("O")) == (3, 2)


@pytest.mark.parametrize("kind", ["rhombus", "triangle", "go", "bridges", "alquerque", "ring"])
def test_colour_gives_each_side_its_discs(kind):
    lines = paint(Grid(after(kind, 3).diagram()), Look(box_drawing=True))
    styles = [style for line in lines for text, style in line for _ in range(text.count("●"))]
    assert sorted(map(styles.count, set(styles))) == [1, 2]
    on_ground = [line for line in lines if "on color" in line[0][1]]
    assert len({sum(len(text) for text, _ in line) for line in on_ground}) == 1


@each_shape
def test_a_note_goes_on_the_cell_that_its_move_names(kind, capsys):
    board = Placing(kind)
    move = board.legal_moves()[-1]
    draw(board, notes={move: "W3", "pass": "L2"})
    *drawing, listed = capsys.readouterr().out.splitlines()
    assert "\n".join(drawing).count("W3") == 1
    assert listed == "pass:L2"


def test_hexagons_touch_six_others():
    places = Grid(EMPTY_BOARDS["rhombus"]).places
    near = {cell for cell, place in places.items() if 0 < math.dist(place, places[2, 2]) < 110}
    assert near == {(1, 2), (1, 3), (2, 1), (2, 3), (3, 1), (3, 2)}


def test_hexagons_in_text_slope_and_say_whose_edges_are_whose():
    diagram = replace(EMPTY_BOARDS["rhombus"], rows=["X..", ".O.", "..."])
    assert as_text(Grid(diagram)).splitlines() == [
        "    ------------",
        "1  \\ X   .   . \\",
        "  2  \\ .   O   . \\",
        "    3  \\ .   .   . \\",
        "        ------------",
        "             a   b   c",
        "Red (X) has the top and bottom edges.",
        "Blue (O) has the left and right edges.",
    ]


@pytest.mark.parametrize("shape", ["squares", "hexagons", "crossings"])
@pytest.mark.parametrize("turned", [False, True])
def test_an_edge_has_its_sides_colour_and_turns_with_the_board(shape, turned):
    diagram = Diagram(rows=["..."] * 3, shape=shape, edges={"top": 1})
    picture = Picture(SimpleNamespace(diagram=lambda: diagram), turned=turned)
    (path,) = re.findall(f'd="([^"]*)" fill="none" stroke="{BLUE}"', picture.html())
    ys = [int(y) for y in re.findall(r",(-?\d+)", path)]
    assert min(ys) > 174 if turned else max(ys) < 0
    assert RED not in picture.html()
    assert picture.grid.spoken((0, 1)).endswith(f"on O's {'bottom' if turned else 'top'} edge")


def test_points_in_text_have_their_lines_and_names():
    points = {"a": (0, 0), "b": (0.5, 0), "c": (0, 0.5), "d": (0.5, 0.5)}
    diagram = Diagram(points=points, pieces={"b": "X"}, lines=[["c", "a", "b"], ["a", "d"]])
    assert as_text(Grid(diagram)).splitlines() == [
        "   a-----X:b",
        "   |  \\",
        "   c      d",
    ]
    assert as_text(Grid(diagram), Look(width=4)).split() == ["a", "X:b", "c", "d"]


@pytest.mark.parametrize("kind", ["alquerque", "star", "ring"])
def test_every_point_is_named_in_text(kind):
    names = re.findall(r"[a-z]+\d?", str(after(kind, 4)))
    assert sorted(names) == sorted(EMPTY_BOARDS[kind].points)


def test_points_may_be_named_by_the_margins():
    points = {"a2": (0, 0), "b2": (1, 0), "a1": (0, 1)}
    diagram = Diagram(points=points, pieces={"a1": "O"}, column_labels="ab", row_labels="21")
    assert as_text(Grid(diagram)).splitlines() == ["2  .    .", "", "1  O", "   a    b"]


def test_a_marked_region_keeps_its_small_pieces():
    board = Placing("nine", ("a1", "b2"))
    assert str(board).splitlines()[:3] == [
        "  +--- X ---+---------+--- O ---+",
        "1 | X  .  . | .  .  . | .  .  . |",
        "2 | .  O  . | .  .  . | .  .  . |",
    ]
    picture = Picture(board)
    assert places_with(picture, 'r="38"') == {(0, 0), (100, 100)}
    assert places_with(picture, f'stroke="{RED}"') == {(100, 100)}
    assert places_with(picture, f'stroke="{BLUE}"') == {(700, 100)}


def test_a_screen_reader_is_told_of_edges_and_regions():
    rhombus = Picture(Placing("rhombus", ("a1",)))
    assert rhombus.buttons()[0].label == "a1 Red, on Red's top edge, on Blue's left edge"
    assert rhombus.grid.description() == (
        "A board of 25 hexagons. Red has the top and bottom edges. "
        "Blue has the left and right edges. Red: at a1."
    )
    nine = Picture(Placing("nine"))
    assert nine.grid.spoken((1, 7)) == "h2, in region 3, marked O"
    assert "Marked X: a1 to c3." in nine.grid.description()


def test_unused_cells_and_typed_lines_are_no_buttons():
    assert len(Picture(hexgame.Hex(7)).buttons()) == 49
    picture = Picture(morris.Morris())
    assert len(picture.buttons()) == 24
    assert "Others" not in picture.grid.description()


def test_a_piece_does_not_run_into_its_label():
    board = hexgame.Hex(2).play("a1").play("b1").play("a2")
    assert re.findall(r"\w+", str(board))[:4] == ["X", "O", "X", "b2"]
    grid = Grid(Diagram(rows=["XO"], cell_labels={(0, 0): "a1", (0, 1): "b1"}))
    assert as_text(grid, Look(moves=["a1-b10"])).split() == ["X:a1", "|", "O"]


def test_a_dot_does_not_cover_a_label():
    picture = still(Diagram(rows=[".."], cell_labels={(0, 0): "a"}, dotted=[(0, 0), (0, 1)]))
    assert places_with(picture, svg.RING) == {(0, 0)}
    assert places_with(picture, svg.DOT) == {(100, 0)}
    assert [button.has_text for button in picture.buttons()] == [True, False]


def test_the_names_of_points_and_the_marks_of_regions_are_escaped():
    bad = '"><script>&'
    diagram = Diagram(points={bad: (0, 0), "b": (1, 1)}, regions=[([bad, "b"], "<")])
    picture = ElementTree.fromstring(still(diagram).html())
    assert {bad, "<"} <= {each.text for each in picture.iter()}
