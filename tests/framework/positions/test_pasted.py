import json
import random
from dataclasses import dataclass, replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from plyground import Board, IllegalMoveError, Outcome, Position, SpecError, play_game, play_match
from plyground.positions.pasted import read_moves
from tests.support import library

OPENING = "11-15 23-19 8-11 22-17"


@pytest.mark.parametrize(
    ("board", "written", "moves"),
    [
        *(
            ("connect4", written, "4 4 3")
            for written in (
                *("d1 d2 c1", "D1D2C1", "[4, 4, 3]", "(4,4,3)", "{4, 4, 3}", "['4', '4', '3']"),
                *('"443"', "4;4;3", "1. 4 4 2. 3", "1.4 2.4 3.3 *", "1. d1! d2? 2. c1 1-0"),
                *(["443"], [4, 4, 3], ["d1", "d2", "c1"], ["1.", "4", "4", "2.", "3"]),
            )
        ),
        *(
            ("checkers", written, OPENING)
            for written in (
                "1. 11-15 23-19 2. 8-11 22-17 *",
                "1.11-15 23-19; 2.8-11 22-17 2-0",
                "1 11-15 23-19 2 8-11 22-17 ½-½",
                '[Event "a, b"]\n1. 11-15! {x} (1. 9-14 (9-13) {)}) 1... 23-19 $2 2. 8-11(?) 22-17',
                "1. 11-15 ; the best\n1. ... 23-19 += 2. 8-11 22-17",
                '["11 15", "23 19", "8 11", "22 17"]',
                ["11-15", "{two", "words}", "23-19", "8-11 22-17", "1/2-1/2"],
            )
        ),
        ("checkers:fen=W:W18:B1", "31... 18-15 32. 1-5", "18-15 1-5"),
        ("gomoku", "h8i9j10", "h8 i9 j10"),
        ("gomoku", ["H1H10H11"], "h1 h10 h11"),
        ("tictactoe", "12", "1 2"),
        ("tictactoe", ["12"], "2"),
        ("tictactoe", "[]", ""),
        ("othello", "D3C3B3B2F5A3A1C1E3", "d3 c3 b3 b2 f5 a3 a1 c1 pass e3"),
        ("othello", "d3c3b3b2f5a3a1c1--e3", "d3 c3 b3 b2 f5 a3 a1 c1 pass e3"),
        ("othello", "d3c3b3b2f5a3a1c1", "d3 c3 b3 b2 f5 a3 a1 c1"),
        ("bonus", [2, 2, 1], "2 2 pass 1"),
    ],
)
def test_moves_as_they_are_pasted(board, written, moves, registry):
    assert Position.load(board, written, registry=registry).moves == tuple(moves.split())


@pytest.mark.parametrize(
    ("board", "written", "clue"),
    [
        ("connect4", "3 3 0", "move 3.*count from 1.*from 0, add 1"),
        ("connect4", "d1 d3", "lands on d2"),
        ("connect4", "d", "d is 4"),
        ("connect4", "4 4 3.", "no full stop"),
        ("connect4", "1. 2. 3.", "not the next move number"),
        ("connect4", "4 (4) 3", "moves or a variation"),
        ("connect4", "4 ? 3", "move 2"),
        ("connect4", "4 * 4", "follows the result"),
        ("connect4", "[4, 4", "closing ]"),
        ("connect4", "{4} {4}", "no move"),
        ("connect4", ["4", "12"], "move 2 .'12'"),
        ("connect4", ["4", ""], "no move was given"),
        ("connect4", "0" * 38 + "1200", "42 cells"),
        ("connect4", "b," * 42 + "win", "42 cells"),
        ("tictactoe", "XO./.X./..O", "9 cells"),
        ("tictactoe", "11", "1 is taken"),
        ("tictactoe", "(1,2)", "two moves, or a square"),
        ("tictactoe", "[[1, 2], [3, 3]]", "two moves, or a square"),
        *(("gomoku", text, "from 0.*from 1.*h8") for text in ("7,7", "1,1", "[[7,7]]", ["7,7"])),
        ("gomoku", "hh", "SGF"),
        ("gomoku", "h8i9h8", "move 3 .'h8'.*taken"),
        ("gomoku", "5. h8 i9", "from the start"),
        ("gomoku", "1. h8 i9 3. j10", "not the next move number"),
        ("gomoku", "h8 {i9 j10", "closing }"),
        ("checkers", '[FEN "B:W21:B9"] 1. 9-13', "give it with `fen`"),
        *(("checkers", mark * 20_000, "move 1") for mark in ("[", "' ", "{}", "[a ", "1", "1...")),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_could_be_misread_is_refused(board, written, clue):
    with pytest.raises(IllegalMoveError, match=clue):
        Position.load(board, written)


def test_chess_agrees_with_python_chess():
    chess, rng = library("chess"), random.Random(1)
    board = chess.Board()
    while len(board.move_stack) < 80 and not board.is_game_over():
        board.push(rng.choice(list(board.legal_moves)))
    text = chess.Board().variation_san(board.move_stack)
    assert Position.load("chess", f"{text} *").moves == tuple(m.uci() for m in board.move_stack)
    run_together = ("e2e4", "e7e5", "g1f3", "g8f6", "f3g1", "f6g8")
    assert Position.load("chess", "".join(run_together)).moves == run_together
    assert Position.load("chess", "1. e4 e5 (Nf3)").moves == ("e2e4", "e7e5")
    for text in ("e4e5", "1. e4 e5 2. 0-0"):
        with pytest.raises(IllegalMoveError, match="not legal"):
            Position.load("chess", text)


@dataclass(frozen=True)
class Words(Board):
    """Each word can be played once."""

    left: tuple[str, ...]

    def to_move(self):
        return len(self.left) % 2

    def legal_moves(self):
        return self.left

    def play(self, move):
        return replace(self, left=tuple(word for word in self.left if word != move))

    def outcome(self):
        return None if self.left else Outcome(None)


ODD = ["1.", "2...", "1.e4", "*", "1-0", "[", "]", "[4]", "(a)", "{", "a!", "$1", ";", '"', "h8i9"]


@given(st.permutations([*ODD, "a", "e4", "4", "h8", "i9"]), st.integers(1, 20))
def test_a_legal_move_is_never_a_mark(words, plies):
    moves = words[:plies]
    for written in (moves, " ".join(moves), ",".join(moves)):
        assert read_moves(Words(tuple(words)), written).moves == moves


@pytest.mark.parametrize("move", ODD)
def test_nor_is_a_move_that_has_stopped_being_legal(move):
    board = Words((move, "up", "down"))
    assert read_moves(board, json.dumps([move, "up"])).moves == [move, "up"]
    with pytest.raises(IllegalMoveError, match="move 3"):
        read_moves(board, f"{move} up {move}")


def test_one_move_as_a_prompt_reads_it():
    position = Position.load("connect4", "44")
    assert {position.parse_move(text) for text in ("3", "c1", "2. 3", "3!", '"3"', "[3]")} == {"3"}
    for text in ("33", "3 3", "2.", "*", ""):
        with pytest.raises(IllegalMoveError):
            position.parse_move(text)


@pytest.mark.parametrize(
    "fen", ['[FEN "W:W18,K27:B9,K14."]', ' "W:W18, K27:B9, K14"\n', "FEN: W:W18,K27:B9,K14"]
)
def test_a_fen_as_pasted(fen):
    game = play_game("random", "random", board="checkers", fen=fen, opening="1. 27-23", seed=1)
    assert Position.load(game.board, game.moves[:1]).board.view()["fen"] == "B:W18,K23:B9,K14"


@pytest.mark.parametrize(
    ("board", "fen", "clue"),
    [
        ("connect4", "W:W18:B9", "set `board` to one of checkers"),
        ("checkers:fen=W:W18:B1", "W:W18:B9", "both give the start"),
        ("checkers", '[FEN "W:W18:B9"] 1. 18-15', "moves follow"),
        ("checkers", "", "1 to 1,000 characters"),
    ],
)
def test_a_fen_that_cannot_be_used(board, fen, clue):
    with pytest.raises(SpecError, match=clue):
        play_match("random", "random", board=board, fen=fen)
