import copy
import random
from collections import Counter
from functools import cache

import pytest

from plyground import IllegalMoveError, Position, SpecError, load_board, solve
from plyground.testing import check_board
from tests.samples.reference import reachable
from tests.support import public_data


def at(spec, moves):
    return Position.load(spec, moves).board


def test_tictactoe_counts_match_oeis_a061526_and_a061221():
    @cache
    def endings(board):
        if outcome := board.outcome():
            return Counter([outcome.winner])
        return sum((endings(board.play(move)) for move in board.legal_moves()), Counter())

    positions = reachable(load_board("tictactoe"))
    assert endings(load_board("tictactoe")) == {0: 131_184, 1: 77_904, None: 46_080}
    assert len(positions) == 5478
    assert sum(bool(board.outcome()) for board in positions) == 958


def test_finished_boards_are_those_of_the_uci_endgame_set():
    theirs = {}
    for line in (public_data("tictactoe") / "tic-tac-toe.data").read_text().split():
        *squares, label = line.split(",")
        theirs["".join(squares).upper().replace("B", ".")] = label == "positive"
    finished = [board for board in reachable(load_board("tictactoe")) if board.outcome()]
    assert {"".join(b.view()["rows"]): b.outcome().winner == 0 for b in finished} == theirs


@pytest.mark.slow
def test_connect4_positions_by_ply_match_oeis_a212693():
    layer, counts = {load_board("connect4")}, []
    for _ in range(8):
        layer = {board.play(move) for board in layer for move in board.legal_moves()}
        counts.append(len(layer))
    assert counts == [7, 49, 238, 1120, 4263, 16422, 54859, 184275]


@pytest.mark.parametrize(
    ("spec", "moves", "winner"),
    [
        ("tictactoe", "1 2 4 3 6 5 8 9 7", 0),
        ("tictactoe", "5 1 9 3 2 8 4 6 7", None),
        ("tictactoe:misere=true", "1 4 2 5 3", 1),
        ("connect4", "76655454414", 0),
        ("connect4", "6611772", "live"),
        ("gomoku", "a1 o1 b1 o3 c1 o5 e1 o7 f1 o9 d1", 0),  # six in a row counts
        ("gomoku", "a14 o1 a15 o3 b1 o5 b2 o7 b3", "live"),
    ],
)
def test_recorded_games(spec, moves, winner):
    outcome = at(spec, moves).outcome()
    assert (outcome.winner if outcome else "live") == winner


def test_wins_agree_with_a_scan_of_the_rows_on_any_shape():
    def has_line(rows, k):
        cells = {(r, c): mark for r, row in enumerate(rows) for c, mark in enumerate(row)}
        return any(
            mark != "." and all(cells.get((r + i * y, c + i * x)) == mark for i in range(k))
            for (r, c), mark in cells.items()
            for y, x in ((0, 1), (1, 0), (1, 1), (1, -1))
        )

    rng = random.Random(1)
    for _ in range(150):
        width, height = rng.randint(1, 9), rng.randint(1, 9)
        k = rng.randint(1, max(width, height))
        board = load_board(f"mnk:width={width},height={height},k={k}")
        while board.legal_moves():
            assert not has_line(board.view()["rows"], k)
            assert -1 <= board.evaluate() <= 1
            board = board.play(rng.choice(board.promising_moves()))
        assert has_line(board.view()["rows"], k) == (board.outcome().winner is not None)


@pytest.mark.parametrize(
    ("spec", "value"),
    [
        ("mnk:width=4,height=3,k=3", "win"),
        ("mnk:width=4,height=4,k=3", "win"),
        ("tictactoe", "draw"),
    ],
)
def test_published_values(spec, value):
    assert solve(load_board(spec)).value == value


def test_only_the_centre_opens_misere_safely():
    found = solve(load_board("tictactoe:misere=true"), each_move=True)
    assert found.value == "draw"
    assert [move for move, each in found.moves.items() if each.value != "loss"] == ["5"]


@pytest.mark.parametrize(
    ("spec", "text", "move"),
    [
        *(
            ("tictactoe", text, "5")
            for text in ("5", " 5 ", "2 2", "2,2", "2 , 2", "22", "b2", " B 2")
        ),
        ("tictactoe", "1 1", "1"),
        ("tictactoe", "1 3", "3"),
        ("tictactoe", "a1", "7"),
        ("gomoku", " H 8", "h8"),
        ("gomoku", "15o", "o15"),
        ("connect4:width=12", " 11 ", "11"),
    ],
)
def test_moves_as_people_type_them(spec, text, move):
    assert load_board(spec).parse_move(text) == move


@pytest.mark.parametrize(
    ("spec", "moves", "text", "reason"),
    [
        *(
            ("tictactoe", "", text, "not on the board")
            for text in ("0", "-1", "10", "foo", "d1", "4 4")
        ),
        ("tictactoe", "", "", "no move"),
        ("tictactoe", "5", "b2", "5 is taken"),
        ("connect4", "111111", "1", "1 is full"),
        ("connect4", "", "8", "1 to 7"),
        ("gomoku", "", "p1", "a1 to o15"),
    ],
)
def test_refused_moves_say_why(spec, moves, text, reason):
    with pytest.raises(IllegalMoveError, match=reason):
        at(spec, moves).parse_move(text)
    with pytest.raises(IllegalMoveError, match=reason):
        at(spec, moves).play(text)


@pytest.mark.parametrize("spec", ["mnk:width=27", "mnk:k=5", "mnk:k=0", "connect4:height=17"])
def test_sizes_have_limits(spec):
    with pytest.raises(SpecError, match="must be from"):
        load_board(spec)


def test_views_put_the_top_row_first():
    assert at("connect4:width=4,height=4", "112").view()["rows"] == ["....", "....", "O...", "XX.."]
    assert at("mnk:width=3,height=2,k=2", "a1 c2").view()["rows"] == ["..O", "X.."]


def test_games_with_other_rules_share_no_keys_and_copies_are_equal():
    assert load_board("tictactoe").key() != load_board("tictactoe:misere=true").key()
    assert copy.deepcopy(at("gomoku", "h8")) == at("gomoku", "h8")


@pytest.mark.parametrize(
    "spec", ["tictactoe", "tictactoe:misere=true", "connect4", "gomoku", "mnk:width=26,height=2"]
)
def test_contract(spec):
    check_board(spec, games=3)
