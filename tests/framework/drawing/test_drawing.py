"""Diagrams, as text and as pictures."""

import re
from dataclasses import astuple, dataclass, replace
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from plyground import Diagram, Position, Registry
from plyground.drawing import svg
from plyground.drawing.colour import is_paintable, paint
from plyground.drawing.grid import Grid
from plyground.drawing.picture import Picture
from plyground.drawing.text import Look, as_text, lay_out
from plyground.testing import check_board
from plyground_plugins.games.othello import Othello
from tests.support import ROOT, library

BLACK, WHITE, RED, BLUE = "#24211f", "#fdfcf8", "#cf3b2a", "#1f6fc0"


def board(spec, moves=""):
    return Position.load(spec, moves).board


@pytest.fixture
def kalah():
    return Position.load(
        "kalah", registry=Registry.load([ROOT / "plugins/examples/kalah.py"])
    ).board


@pytest.fixture
def chess():
    """White can castle, take a pawn, or take one in passing."""
    library("chess")
    return board("chess:fen=r3k2r/ppp2ppp/8/3pP3/2B5/8/PPP2PPP/R3K2R w KQkq d6")


def square(name):
    return 8 - int(name[1]), "abcdefgh".index(name[0])


def cells_with(picture, markup):
    """The cells where a shape that has this markup is placed."""
    placed = re.findall(r'<g transform="translate\((\d+) (\d+)\)">(.*?)</g>', picture)
    return {(int(y) // 100, int(x) // 100) for x, y, shape in placed if markup in shape}


def move_picture(before, move, better=()):
    return Picture(before).after(move).html(better)


def label(picture):
    return ElementTree.fromstring(picture).get("aria-label")


def test_text_shows_counts_and_captions_and_stays_ascii(kalah):
    assert str(kalah.play("4")).splitlines()[::2] == [
        "N    | 4 | 4 | 4 | 4 | 4 | 5 |",
        "   0 |   |   |   |   |   |   | 1",
        "S    | 4 | 4 | 4 | 0 | 5 | 5 |",
    ]
    lines = str(board("othello")).splitlines()
    assert lines[3] == "4  .  .  +  O  X  .  .  ."
    assert lines[-1] == "Black 2, White 2"


def test_the_kalah_example_keeps_the_contract(kalah):
    check_board(kalah, games=3)
    assert kalah.play("3").to_move() == 0  # the last seed fell into the store


def test_a_terminal_shows_both_armies_on_a_chequered_board(chess):
    def spans(row):
        return [span for span in paint(Grid(chess.diagram()), Look())[row][1:] if span[0].strip()]

    assert spans(0)[:2] == [("♜", "color(16) on color(180)"), ("♚", "color(16) on color(180)")]
    assert spans(7)[:2] == [("♜", "color(231) on color(137)"), ("♚", "color(231) on color(137)")]
    assert paint(Grid(chess.diagram()), Look(width=20)) is None
    assert not is_paintable(board("connect4").diagram())


def test_the_board_is_turned_round_for_the_other_side(chess):
    turned = Picture(chess, turned=True)
    assert as_text(turned.grid).splitlines()[::8] == [
        "1  R  .  .  K  .  .  .  R",
        "   h  g  f  e  d  c  b  a",
    ]
    assert [turned.grid.places[cell] for cell in turned.path("e1g1")] == [(300, 0), (100, 0)]


def test_text_is_coloured_by_owner_and_only_marks_are_swapped():
    diagram = Diagram(rows=["KkX"], owners={(0, 0): 0, (0, 1): 1})

    def pieces(look):
        return [span for span in lay_out(Grid(diagram), look)[0] if span[1] != "dim"]

    assert pieces(Look()) == [("K", "bold red"), ("k", "bold cyan"), ("X", "bold red")]
    swapped = [("K", "bold cyan"), ("k", "bold red"), ("O", "bold cyan")]
    assert pieces(Look(swap_marks=True)) == swapped


def test_a_changed_count_is_an_arrival(kalah):
    changed = Grid(kalah.play("4").diagram()).changed_since(Grid(kalah.diagram()))
    assert sorted(changed) == [(0, 6), (1, 7), (2, 4), (2, 5), (2, 6)]


@pytest.mark.parametrize(
    ("fields", "has_holes"),
    [
        ({}, False),
        ({"holes": True}, True),
        ({"ground": "blue"}, True),
        ({"ground": "blue", "holes": False}, False),
    ],
)
def test_a_board_of_any_colour_may_have_holes(fields, has_holes):
    assert Grid(Diagram(rows=["X."], **fields)).has_holes == has_holes


def test_checkers_has_crowns_colours_a_path_and_captures():
    picture = move_picture(board("checkers:fen=B:W6 15 K29:BK1 4"), "1x10x19")
    assert cells_with(picture, "♛") == {(4, 5), (7, 0)}
    assert cells_with(picture, f'r="38" fill="{BLACK}"') == {(4, 5), (0, 7)}
    assert cells_with(picture, svg.MOVED) == {(0, 1), (4, 5)}
    assert cells_with(picture, svg.TAKEN) == {(1, 2), (3, 4)}
    assert 'points="100,0 300,200 ' in picture
    assert label(picture).endswith(
        "Black: at 4; ♛ at 19. White: ♛ at 29. The last move was 1x10x19."
    )


def test_each_chess_army_has_its_colour(chess):
    picture = Picture(chess).html()
    kings = cells_with(picture, "♚")
    assert kings & cells_with(picture, f'fill="{WHITE}"') == {square("e1")}
    assert kings & cells_with(picture, f'fill="{BLACK}"') == {square("e8")}


@pytest.mark.parametrize(
    ("move", "crossed", "ringed"), [("e1g1", [], []), ("e5d6", ["d5"], []), ("c4d5", [], ["d5"])]
)
def test_only_the_opponents_pieces_are_shown_as_taken(chess, move, crossed, ringed):
    picture = move_picture(chess, move)
    assert cells_with(picture, svg.TAKEN) == set(map(square, crossed))
    assert cells_with(picture, svg.TAKEN_HERE) == set(map(square, ringed))


def test_kalah_shows_counts_in_pits_of_each_sides_colour(kalah):
    picture = move_picture(kalah, "4")
    assert cells_with(picture, ">5<") == {(2, 5), (2, 6), (0, 6)}
    assert cells_with(picture, RED) == {(1, 7), *((2, c) for c in range(1, 7))}
    assert cells_with(picture, BLUE) == {(1, 0), *((0, c) for c in range(1, 7))}
    assert not cells_with(picture, svg.TAKEN_HERE)


def test_othello_shows_the_new_disc_the_flip_the_score_and_a_better_move():
    picture = move_picture(board("othello"), "f5", better=["d3"])
    assert cells_with(picture, svg.MOVED) == {(4, 5)}
    assert cells_with(picture, svg.CHANGED) == {(4, 4)}
    assert cells_with(picture, svg.SUGGESTED) == {(2, 3)}
    assert cells_with(picture, svg.DOT) == {(3, 5), (5, 3), (5, 5)}
    assert ">Black 4, White 1<" in picture and ">Better: d3<" in picture


def test_with_no_move_the_board_itself_is_drawn():
    start = board("connect4", "4")
    assert cells_with(Picture(start).html(), svg.DROPPED) == set()
    assert cells_with(Picture(start).html(["4", "1"]), svg.SUGGESTED) == {(4, 3), (5, 0)}


def test_moves_are_found_on_a_diagram_that_gives_only_rows():
    @dataclass(frozen=True)
    class Row:
        rows: str = "..."

        def to_move(self):
            return 0

        def play(self, move):
            return Row("".join("X" if str(at) == move else "." for at in range(3)))

        def diagram(self):
            return Diagram(rows=[self.rows])

    picture = move_picture(Row(), "0", better=["2"])
    assert cells_with(picture, svg.MOVED) == {(0, 0)}
    assert cells_with(picture, svg.SUGGESTED) == {(0, 2)}


def test_a_board_with_no_diagram_is_text():
    class Bare(Othello):
        def diagram(self):
            return None

        def __str__(self):
            return "<3 stones"

    assert Picture(Bare(0, 0, 0)).html(["1"]) == "<pre>&lt;3 stones\nBetter: 1</pre>"


def test_all_text_is_escaped():
    bad = '"><script>&\x00'
    diagram = Diagram(
        rows=["<X."],
        column_labels=[bad],
        row_labels=[bad],
        cell_labels={(0, 2): bad},
        sides=(bad, bad),
        glyphs={(0, 1): bad},
        caption=bad,
    )
    picture = Picture(SimpleNamespace(diagram=lambda: diagram)).html()
    tags = {each.tag.partition("}")[2] for each in ElementTree.fromstring(picture).iter()}
    assert tags == {"svg", "g", "rect", "path", "circle", "text"}
    assert '"><script>&' in label(picture)


def test_a_game_in_pieces_is_the_same_drawing():
    start = board("checkers")
    last = Picture(start).after("11-15").shapes(brief=True)
    whole = move_picture(start, "11-15")
    _, *placed = sorted(last)
    assert len(placed) == whole.count("<g transform")
    for shape in placed:
        cell = shape.y // 100, shape.x // 100
        assert cell in cells_with(whole, shape.markup)


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        ({"sides": ["Black"]}, "sides must be two names"),
        ({"owners": {(0, 0): 2}}, "owners must be 0 or 1, not 2"),
        ({"counts": {(8, 0): 1}}, "no cell (8, 0)"),
        ({"move_names": dict.fromkeys(["d3", "f5", "e6"], "c4")}, "which parse_move reads as 'c4'"),
        ({"paths": {"d3": [(0, -1)]}}, "no cell (0, -1)"),
        ({"paths": {"d4": [(3, 3)]}}, "'d4', which is not a legal move"),
        ({"caption": "½"}, "not ASCII"),
    ],
)
def test_the_check_names_what_is_wrong_with_a_diagram(wrong, told):
    class Faulty(Othello):
        def diagram(self):
            return replace(super().diagram(), **wrong)

    with pytest.raises(AssertionError, match=re.escape(told)):
        check_board(Faulty(*astuple(board("othello"))), games=1)
