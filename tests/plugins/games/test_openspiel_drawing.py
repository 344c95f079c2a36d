"""Diagrams are made from a state's text, so they are checked against its observation tensor."""

import random
import re

import pytest

from plyground import IllegalMoveError, Position, load_board
from plyground.drawing.faults import diagram_faults
from plyground.drawing.picture import Picture
from plyground_plugins.games.openspiel import games
from plyground_plugins.games.openspiel.diagrams import LAYOUTS
from tests.support import library

# For each game: what each plane of player 0's tensor holds, and whether its rows start at the
# bottom of the diagram. A king is a lower-case letter.
PLANES = {
    "amazons": (".OX#", False),
    "breakthrough": ("XO.", False),
    "checkers": ("XxOo.", False),
    "clobber": ("XO.", False),
    "connect_four": ("XO.", True),
    "go": ("XO.", True),
    "gomoku": ("XO", False),
    "havannah": ("XO.", True),
    "hex": ("OOOO.XXXX", False),
    "lines_of_action": ("XO.", True),
    "mnk": (".OX", False),
    "othello": (".XO", False),
    "tic_tac_toe": (".OX", False),
    "y": ("XO.", False),
}
BOARDS = [
    *("amazons,board_size=6", "amazons"),
    *("breakthrough,rows=3,columns=2", "breakthrough,rows=9,columns=20", "breakthrough"),
    *("checkers", "checkers,rows=7,columns=7", "checkers,rows=18,columns=18"),
    *("clobber", "clobber,rows=11,columns=2", "clobber,rows=2,columns=20"),
    *("connect_four", "connect_four,rows=1,columns=12", "connect_four,rows=11,columns=1"),
    *("go,board_size=2", "go,board_size=5", "go,board_size=10", "go,handicap=5"),
    *("gomoku,size=2", "gomoku,size=20", "gomoku,size=6,wrap=true,anti=true"),
    *("havannah,board_size=2,swap=true", "havannah,board_size=4", "havannah,board_size=10"),
    *("hex,board_size=2,swap=true", "hex,num_rows=3,num_cols=12", "hex,num_rows=19,num_cols=2"),
    *("mnk,m=1,n=1,k=1", "mnk,m=12,n=2", "mnk,m=3,n=11"),
    *("y,board_size=2", "y,board_size=5", "y"),
    *("lines_of_action", "othello", "tic_tac_toe"),
]


@pytest.fixture(autouse=True)
def pyspiel():
    return library("pyspiel")


def board_after(options, moves=""):
    return Position.load(f"openspiel:game={options}", moves).board


def observed(board, height, width):
    planes, upwards = PLANES[board.game]
    if "handicap" in dict(board.parameters):  # White moves first, and so is side 0
        planes = "OX."
    tensor = board.state().observation_tensor(0)
    found = {}
    if board.game == "gomoku":  # it has no plane for the empty points
        found = {(row, column): "." for row in range(height) for column in range(width)}
    for plane, mark in enumerate(planes):
        for index in range(height * width):
            if tensor[plane * height * width + index]:
                row, column = divmod(index, width)
                found[height - 1 - row if upwards else row, column] = mark
    return found


def drawn(diagram):
    return {
        (row, column): mark.lower() if (row, column) in diagram.glyphs else mark
        for row, marks in enumerate(diagram.rows)
        for column, mark in enumerate(marks)
        if mark != " "
    }


def label(diagram, cell):
    row, column = cell
    return diagram.column_labels[column] + (diagram.row_labels[row] if diagram.row_labels else "")


def test_every_layout_is_tried():
    assert {options.partition(",")[0] for options in BOARDS} == set(LAYOUTS)


@pytest.mark.parametrize("options", BOARDS)
def test_pieces_and_moves_are_where_openspiel_has_them(options):
    board, rng = board_after(options), random.Random(1)
    diagram = board.diagram()
    size = len(diagram.rows), len(diagram.rows[0])
    before = observed(board, *size)
    for _ in range(min(120, 8000 // len(before))):
        assert drawn(diagram) == before
        if board.outcome():
            break
        assert len(set(diagram.move_names.values())) == len(board.legal_moves())
        move = rng.choice(board.legal_moves())
        name, mover = diagram.move_names[move], "XO"[board.to_move()]
        assert board.parse_move(name.upper()) == move
        board = board.play(move)
        after = observed(board, *size)
        changed = {cell for cell in after if after[cell] != before[cell]}
        if name == "pass":
            assert not changed
        elif name != "swap":
            path = diagram.paths.get(move) or [diagram.targets[move]]
            assert set(path) <= changed
            assert re.findall(r"[a-w]?\d+", name) == [label(diagram, cell) for cell in path]
            if board.game != "amazons":
                assert after[path[-1]].upper() == mover
        diagram, before = board.diagram(), after
    assert diagram_faults(diagram) == []


@pytest.mark.parametrize(
    "options", ["hex,num_rows=3,num_cols=5", "y,board_size=6", "havannah,board_size=3"]
)
def test_a_winning_chain_is_joined_in_the_picture(options):
    """So the rows lean the right way, and the edges of Hex have the right sides."""
    steps = (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)
    for seed in range(15):
        board, rng = board_after(options), random.Random(seed)
        while not board.outcome():
            move = rng.choice(board.legal_moves())
            chain = [board.diagram().targets[move]]
            board = board.play(move)
        diagram, winner = board.diagram(), board.outcome().winner
        if winner is None:
            continue
        cells = drawn(diagram)
        for row, column in chain:
            near = [(row + down, column + right) for down, right in steps]
            chain += [
                each for each in near if cells.get(each) == "XO"[winner] and each not in chain
            ]
        rows, columns = ({cell[axis] for cell in chain} for axis in (0, 1))
        if board.game == "hex":
            reached = {
                "top": 0 in rows,
                "bottom": 2 in rows,
                "left": 0 in columns,
                "right": 4 in columns,
            }
            assert [reached[edge] for edge, side in diagram.edges.items() if side == winner] == [
                True
            ] * 2
        elif board.game == "y":
            assert 0 in rows
            assert 0 in columns
            assert 5 in map(sum, chain)
        else:  # a bridge or a fork, or else a ring of at least six
            room = [sum((r + down, c + right) in cells for down, right in steps) for r, c in chain]
            assert room.count(3) >= 2 or room.count(4) >= 3 or len(chain) >= 6


def test_swaps():
    board = board_after("hex,board_size=3,swap=true", "c1")
    assert Picture(board).clicks()["swap"] == []
    assert board.play("swap").diagram().rows == ["...", "...", "O.."]
    board = board_after("havannah,board_size=2,swap=true", "a1")
    assert "Black may swap" in board.diagram().caption
    assert Picture(board).clicks()["a1"] == [(2, 0)]
    assert board.play(board.parse_move("swap")).diagram().rows == [" ..", "...", "O. "]


def test_sides_have_their_true_names():
    assert board_after("go").diagram().sides == ("Black", "White")
    assert board_after("go,handicap=2").diagram().sides == ("White", "Black")
    assert board_after("checkers").diagram().sides == ("White", "Black")


def test_moves_are_read_as_people_write_them():
    position = Position.load("openspiel:game=breakthrough,rows=4,columns=3", "a4-a3 B1B2 a3xb2")
    assert position.moves == ("a4a3", "b1b2", "a3b2*")
    assert Position.load("openspiel:game=connect_four", "1 7").moves == ("x0", "o6")
    assert Position.load("openspiel:game=mnk", ["c1", "1,2"]).moves == ("x_0_2", "o_1_2")
    with pytest.raises(IllegalMoveError, match="choose from a1, b1, a2, b2, pass"):
        board_after("go,board_size=2").parse_move("c3")


def test_the_view_keeps_openspiels_own_text():
    assert board_after("hex,board_size=2", "b1").view()["text"] == ". x\n . ."


def test_the_other_games_have_tidy_text():
    debris = re.compile(r"[?\x1b;]|State|[Pp]layer|history|PLAYING|number:|Board size")
    for options in [*sorted(set(games.playable()) - set(LAYOUTS)), "gomoku,size=3,dims=4"]:
        board, rng = load_board(f"openspiel:game={options}"), random.Random(1)
        for _ in range(60):
            text = str(board)
            assert board.diagram() is None
            assert text.isascii(), text
            assert not debris.search(text), text
            if board.outcome():
                break
            board = board.play(rng.choice(board.legal_moves()))


def test_text_shows_what_the_moves_name():
    assert "5  .  .  .  .  .  .  .  .\n4  .  .  .  .  P" in str(board_after("chess", "e4"))
    assert str(board_after("shogi", "7g7f 3c3d 8h2b+")).endswith("In hand: B")
    assert "X     4  4  0  5  5  5\npit   1  2  3" in str(board_after("mancala", ["3"]))
    assert "Layer 1\n 0 . X\n 1 . ." in str(board_after("gomoku,size=2,dims=3", ["1_0_1"]))
