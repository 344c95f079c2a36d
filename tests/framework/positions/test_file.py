import pytest

from plyground import SpecError
from plyground.archives.books import read_book
from plyground.positions.file import PositionReader
from tests.support import library, public_data, run, strict_json, write


def moves_on(line, board, registry):
    return " ".join(PositionReader(board, registry).read(line).position.moves)


@pytest.mark.parametrize(
    "line",
    [
        *("4 4 3", "4, 4, 3", "4;4;3", "4\t4\t3", '"4","4","3"', "d1 d2 c1 # a comment"),
        *("443 5", "443, 5", "4,4,3 5", '"4 4 3",5', "[4, 4, 3],5", "4 4 3;18", "4 4, 3 *"),
        *("1. 4 {a, #1} 4 2. 3 1-0", "443 5 1200 0.1", "443#5", "4 4 3;12", "443,18", "443,,"),
    ],
)
def test_three_moves_and_perhaps_other_fields(line, registry):
    assert moves_on(line, "connect4", registry) == "4 4 3"


@pytest.mark.parametrize(
    ("board", "line", "moves"),
    [
        *(("connect4", line, "4") for line in ("4 18", "4 12", "4 -1", "4 0", "4 win", '"4" 4')),
        ("connect4", "4 -1 1200 0.1", "4"),
        ("connect4", "4, 4", "4 4"),
        ("connect4", "1.4 4", "4 4"),
        ("gomoku", "h8 i9", "h8 i9"),
        ("gomoku", "h8i9 0.5", "h8 i9"),
        ("checkers", "1.11-15 23-19; 2.8-11", "11-15 23-19 8-11"),
        ("bonus", "2,2,1", "2 2 pass 1"),
    ],
)
def test_which_fields_are_moves(board, line, moves, registry):
    assert moves_on(line, board, registry) == moves


@pytest.mark.parametrize(
    ("board", "line", "shorter"),
    [
        ("connect4", "4 4", "4"),
        ("connect4", "4;4", "4"),
        ("connect4", "44 44 44 35", "44"),
        ("connect4", "4 4 3,5", "4 4 3"),
        ("connect4", "4455,3", "4455"),
        ("connect4", "4 4 3 12", "4 4 3"),
        ("tictactoe", "b2 1", "b2"),
        ("checkers", "W:W18:B9 1", "W:W18:B9"),
    ],
)
def test_a_line_with_two_readings_is_refused_with_both(board, line, shorter, registry):
    with pytest.raises(SpecError, match=f"could be '{shorter}' or '{line}'.*quotes"):
        moves_on(line, board, registry)
    assert PositionReader(board, registry).read(f'"{line}"').position


@pytest.mark.parametrize(
    ("board", "line", "clue"),
    [
        ("connect4", "4 4 9", "move 3"),
        ("connect4", "3 0 3", "count from 1"),
        ("connect4", "4 4 5 18", "move 5"),
        ("connect4", "4 4 1200", "move 5.*quote its moves"),
        ("connect4", "4 43 3 9", "move 5"),
        ("checkers", "11-15 23-18x", "move 2"),
        ("connect4", "1 -1" + " 0" * 40, "42 cells"),
        ("tictactoe", "[1,2],[3,3]", "two moves, or a square"),
        ("gomoku", "h8 h8", "taken"),
        ("gomoku", "h8 18 i9", "move 2"),
        ("gomoku", '"h8" "i9" "j10";2-0', "move 4"),
        ("othello", "-" * 63 + " X", "64 squares"),
        ("checkers", "W:W18:B9,K99", "K99"),
        ("checkers", '[Event "x"]', "no moves"),
    ],
)
def test_a_list_with_a_bad_move_is_not_cut_short(board, line, clue, registry):
    with pytest.raises(SpecError, match=clue):
        PositionReader(board, registry).read(line)


def test_fen_lines(registry):
    checkers = PositionReader("checkers", registry)
    fen = "W:W18,K27:B9,K14"
    for line in (f'[FEN "{fen}."]', f"{fen};3", f"{fen} -1", f'"{fen}",3', f'"[FEN ""{fen}""]",3'):
        assert checkers.read(line).position.board.view()["fen"] == fen
    assert checkers.read("W:W:B9").position.board.outcome()

    library("chess")
    chess = PositionReader("chess", registry)
    fen = "6k1/5ppp/8/8/8/8/8/R3K3 w - - 7 9"
    for line in (fen, f"{fen},3", f"{fen} 0.35", f"{fen} # mate"):
        assert chess.read(line).position.board.view()["fen"] == fen
    for line in (f"position fen {fen} moves a1a8", f"{fen} 9. Ra8#", f'[FEN "{fen}"] Ra8# 1-0'):
        assert chess.read(line).position.moves == ("a1a8",)


def test_pons_lines_have_one_reading(registry):
    for line in public_data("connect4/Test_L1_R1").read_text().splitlines():
        assert moves_on(line, "connect4", registry) == " ".join(line.split()[0])


def test_openings_are_whole_lines(registry):
    file = write("book", '1. 4 4 *\n44 # two\n["4", "4"]\n"4";"4"\n4 4\n')
    book = read_book(file, "connect4", None, registry)
    assert [book.opening(pair, seed=1).moves for pair in range(5)] == [("4", "4")] * 5


def test_the_command_says_what_it_read_and_what_it_could_not():
    done = run("solve", "--file", "-", "--json", input="1 2 4\n1 2\n", code=2)
    assert [strict_json(line)["from"] for line in done.stdout.splitlines()] == [["1", "2", "4"]]
    assert done.stderr.startswith("Error: line 2: the position could be '1' or '1 2'")
    told = run("solve", "--board", "checkers", "--fen", '[FEN "W:W18:B14."]').stdout
    assert told.startswith("White to move: a win in 1 ply")
