import pytest

from plyground import SpecError
from plyground.positions.file import openings_in
from plyground.positions.position_lines import LineReader
from tests.support import library, public_data, run, strict_json, write


@pytest.mark.parametrize(
    ("board", "line", "moves", "warns"),
    [
        *(
            ("connect4", line, "4 4 3", False)
            for line in (
                *("4 4 3", "4, 4, 3", "4;4;3", "4\t4\t3", '"4","4","3"', "d1 d2 c1 # a comment"),
                *("443 5", "443, 5", "4,4,3 5", '"4 4 3",5', "[4, 4, 3],5", "4 4 3;18", "4 4, 3 *"),
                *("1. 4 {a, #1} 4 2. 3 1-0", "443 5 1200 0.1", "443#5"),
            )
        ),
        *(("connect4", line, "4", False) for line in ("4 18", "4 -1", "4 0", "4 win", '"4" 4')),
        *(("connect4", line, "4", True) for line in ("4 4", "4;4", "4 4 1200")),
        ("connect4", "44 44 44 35", "4 4", True),
        ("connect4", "4 4 3,5", "4 4 3", True),
        ("tictactoe", "b2 1", "5 1", True),
        ("gomoku", "h8 i9", "h8 i9", False),
        ("gomoku", "h8i9 0.5", "h8 i9", False),
        ("checkers", "11-15 23-18x", "11-15", True),
        ("bonus", "2,2,1", "2 2 pass 1", False),
    ],
)
def test_which_fields_are_moves(board, line, moves, warns, registry):
    position, _, doubt = LineReader(board, registry).read(line)
    assert (position.moves, bool(doubt)) == (tuple(moves.split()), warns)


@pytest.mark.parametrize(
    ("board", "line", "clue"),
    [
        ("connect4", "4 4 9", "move 3"),
        ("connect4", "3 0 3", "count from 1"),
        ("connect4", "4 4 3 12", "moves or other fields"),
        ("connect4", "1 -1" + " 0" * 40, "42 cells"),
        ("tictactoe", "[1,2],[3,3]", "two moves, or a square"),
        ("gomoku", "h8 h8", "taken"),
        ("othello", "-" * 63 + " X", "64 squares"),
        ("checkers", "W:W18:B9,K99", "K99"),
        ("checkers", '[Event "x"]', "no moves"),
    ],
)
def test_a_list_with_a_bad_move_is_not_cut_short(board, line, clue, registry):
    with pytest.raises(SpecError, match=clue):
        LineReader(board, registry).read(line)


def test_fen_lines(registry):
    checkers, fen = LineReader("checkers", registry), "W:W18,K27:B9,K14"
    for line in (f'[FEN "{fen}."]', f"{fen};3", f"{fen} 1", f'"{fen}",3', f'"[FEN ""{fen}""]",3'):
        assert checkers.read(line).position.board.view()["fen"] == fen
    assert checkers.read("W:W:B9").position.board.outcome()

    library("chess")
    chess, fen = LineReader("chess", registry), "6k1/5ppp/8/8/8/8/8/R3K3 w - - 7 9"
    for line in (fen, f"{fen},3", f"{fen} 0.35", f"{fen} # mate"):
        assert chess.read(line).position.board.view()["fen"] == fen
    for line in (f"position fen {fen} moves a1a8", f"{fen} 9. Ra8#", f'[FEN "{fen}"] Ra8# 1-0'):
        assert chess.read(line).position.moves == ("a1a8",)


def test_pons_lines_raise_no_doubt(registry):
    reader = LineReader("connect4", registry)
    for line in public_data("connect4/Test_L1_R1").read_text().splitlines():
        position, _, doubt = reader.read(line)
        assert ("".join(position.moves), doubt) == (line.split()[0], "")


def test_openings_are_whole_lines(registry):
    file = write("book", '1. h8 i9 *\nh8i9 # two\n["h8", "i9"]\n"h8";"i9"\n')
    assert openings_in(file, "gomoku", registry) == [("h8", "i9")] * 4


def test_the_command_says_what_it_read():
    done = run("solve", "--file", "-", "--json", input="1 2 4\n1 2\n")
    assert [strict_json(line)["from"] for line in done.stdout.splitlines()] == [list("124"), ["1"]]
    assert done.stderr.startswith("Warning: line 2: read '1' as the position")
    told = run("solve", "--board", "checkers", "--fen", '[FEN "W:W18:B14."]').stdout
    assert told.startswith("White to move: a win in 1 ply")
