"""Diagrams, as text and as pictures."""

import re
from dataclasses import astuple, dataclass, replace
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from plyground import Diagram, Position, Registry
from plyground.checks.contract.boards import _drawing
from plyground.core.diagram import Look, arrivals, as_text, lay_out, seen_by
from plyground.drawing import shapes
from plyground.drawing.painting import is_paintable, paint
from plyground.drawing.picture import game_shapes, move_picture, svg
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


def label(picture):
    return ElementTree.fromstring(picture).get("aria-label")


def test_text_shows_counts_and_captions_and_stays_ascii(kalah):
    assert str(kalah.play("4")).splitlines()[::2] == [
        "N    | 4 | 4 | 4 | 4 | 4 | 5 |",
        "   0 |   |   |   |   |   |   | 1",
        "S    | 4 | 4 | 4 | 0 | 5 | 5 |",
    ]
    lines = str(board("othello")).splitlines()
    assert (lines[3], lines[-1]) == ("4  .  .  +  O  X  .  .  .", "Black 2, White 2")


def test_the_kalah_example_keeps_the_contract(kalah):
    check_board(kalah, games=3)
    assert kalah.play("3").to_move() == 0  # the last seed fell into the store


def test_a_terminal_shows_both_armies_on_a_chequered_board(chess):
    def spans(row):
        return [span for span in paint(chess.diagram(), Look())[row][1:] if span[0].strip()]

    assert spans(0)[:2] == [("♜", "color(16) on color(180)"), ("♚", "color(16) on color(180)")]
    assert spans(7)[:2] == [("♜", "color(231) on color(137)"), ("♚", "color(231) on color(137)")]
    assert paint(chess.diagram(), Look(width=20)) is None
    assert not is_paintable(board("connect4").diagram())


def test_the_board_is_turned_round_for_the_other_side(chess):
    diagram = chess.diagram()
    turned = seen_by(diagram, 1)
    assert as_text(turned).splitlines()[::8] == [
        "1  R  .  .  K  .  .  .  R",
        "   h  g  f  e  d  c  b  a",
    ]
    assert turned.paths["e1g1"] == [(0, 3), (0, 1)]
    assert seen_by(diagram, 0) is diagram and svg(seen_by(turned, 0)) == svg(diagram)


def test_text_is_coloured_by_owner_and_only_marks_are_swapped():
    diagram = Diagram(rows=["KkX"], owners={(0, 0): 0, (0, 1): 1})

    def pieces(look):
        return [span for span in lay_out(diagram, look)[0] if span[1] != "dim"]

    assert pieces(Look()) == [("K", "bold red"), ("k", "bold cyan"), ("X", "bold red")]
    swapped = [("K", "bold cyan"), ("k", "bold red"), ("O", "bold cyan")]
    assert pieces(Look(swap_marks=True)) == swapped


def test_a_changed_count_is_an_arrival(kalah):
    changed = arrivals(kalah.diagram(), kalah.play("4").diagram())
    assert changed == [(2, 4), (2, 5), (2, 6), (1, 7), (0, 6)]


def test_checkers_keeps_its_text():
    diagram = board("checkers:fen=B:WK5:B1 K2").diagram()
    released = Diagram(rows=diagram.rows, cell_labels=diagram.cell_labels)
    assert as_text(diagram) == as_text(released)


def test_checkers_has_crowns_colours_a_path_and_captures():
    picture = move_picture(board("checkers:fen=B:W6 15 K29:BK1 4"), "1x10x19")
    assert cells_with(picture, "♛") == {(4, 5), (7, 0)}
    assert cells_with(picture, f'r="38" fill="{BLACK}"') == {(4, 5), (0, 7)}
    assert cells_with(picture, shapes.MOVED) == {(0, 1), (4, 5)}
    assert cells_with(picture, shapes.TAKEN) == {(1, 2), (3, 4)}
    assert 'points="100,0 300,200 ' in picture
    assert label(picture).endswith(
        "Black: at 4; ♛ at 19. White: ♛ at 29. The last move was 1x10x19."
    )


def test_each_chess_army_has_its_colour(chess):
    picture = svg(chess.diagram())
    kings = cells_with(picture, "♚")
    assert kings & cells_with(picture, f'fill="{WHITE}"') == {square("e1")}
    assert kings & cells_with(picture, f'fill="{BLACK}"') == {square("e8")}


@pytest.mark.parametrize(
    ("move", "crossed", "ringed"), [("e1g1", [], []), ("e5d6", ["d5"], []), ("c4d5", [], ["d5"])]
)
def test_only_the_opponents_pieces_are_shown_as_taken(chess, move, crossed, ringed):
    picture = move_picture(chess, move)
    assert cells_with(picture, shapes.TAKEN) == set(map(square, crossed))
    assert cells_with(picture, shapes.TAKEN_HERE) == set(map(square, ringed))


def test_kalah_shows_counts_in_pits_of_each_sides_colour(kalah):
    picture = move_picture(kalah, "4")
    assert cells_with(picture, ">5<") == {(2, 5), (2, 6), (0, 6)}
    assert cells_with(picture, RED) == {(1, 7), *((2, c) for c in range(1, 7))}
    assert cells_with(picture, BLUE) == {(1, 0), *((0, c) for c in range(1, 7))}
    assert not cells_with(picture, shapes.TAKEN_HERE)


def test_othello_shows_the_new_disc_the_flip_the_score_and_a_better_move():
    picture = move_picture(board("othello"), "f5", marked=["d3"])
    assert cells_with(picture, shapes.MOVED) == {(4, 5)}
    assert cells_with(picture, shapes.CHANGED) == {(4, 4)}
    assert cells_with(picture, shapes.SUGGESTED) == {(2, 3)}
    assert cells_with(picture, shapes.DOT) == {(3, 5), (5, 3), (5, 5)}
    assert ">Black 4, White 1<" in picture and ">Better: d3<" in picture


def test_with_no_move_the_board_itself_is_drawn():
    start = board("connect4", "4")
    assert move_picture(start) == start._repr_html_()
    assert cells_with(move_picture(start, marked=["4", "1"]), shapes.SUGGESTED) == {(4, 3), (5, 0)}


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

    picture = move_picture(Row(), "0", marked=["2"])
    assert cells_with(picture, shapes.MOVED) == {(0, 0)}
    assert cells_with(picture, shapes.SUGGESTED) == {(0, 2)}


def test_a_board_with_no_diagram_is_text():
    class Bare(Othello):
        def diagram(self):
            return None

        def __str__(self):
            return "<3 stones"

    assert move_picture(Bare(0, 0, 0), marked=["1"]) == "<pre>&lt;3 stones\nBetter: 1</pre>"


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
    tags = {each.tag.partition("}")[2] for each in ElementTree.fromstring(svg(diagram)).iter()}
    assert tags == {"svg", "g", "rect", "path", "circle", "text"}
    assert '"><script>&' in label(svg(diagram))


def test_a_game_in_pieces_is_the_same_drawing():
    start = board("checkers")
    _, last = game_shapes([start, start.play("11-15")], ["11-15"])
    whole = move_picture(start, "11-15")
    _, *placed = sorted(last)
    assert len(placed) == whole.count("<g transform")
    assert all(cell in cells_with(whole, markup) for _, cell, markup in placed)


@pytest.mark.parametrize(
    ("wrong", "told"),
    [
        ({}, None),
        ({"sides": ["Black"]}, "sides must be two names"),
        ({"owners": {(0, 0): 2}}, "owners must be 0 or 1, not 2"),
        ({"counts": {(8, 0): 1}}, "no cell (8, 0)"),
        ({"move_names": {"d3": "c4"}}, "which parse_move reads as 'c4'"),
        ({"paths": {"d3": [(0, -1)]}}, "no cell (0, -1)"),
        ({"paths": {"d4": [(3, 3)]}}, "'d4', which is not a legal move"),
        ({"caption": "½"}, "not ASCII"),
    ],
)
def test_the_check_names_what_is_wrong_with_a_diagram(wrong, told):
    class Faulty(Othello):
        def diagram(self):
            return replace(super().diagram(), **wrong)

    problem = _drawing(SimpleNamespace(board=Faulty(*astuple(board("othello"))), tried=["d3"]))
    assert told in problem if told else problem is None
