import random

import pytest

from plyground import Outcome, Position, load_board
from tests.support import library

# The last move captures, and so brings back an earlier position.
REPEATED = "pass b2 b3 a2 c2 b1 a3 c3 b3"
THERE_AND_BACK = "Nf3 Nf6 Ng1 Ng8 " * 2
# Sam Loyd's stalemate in ten moves.
LOYD = "e3 a5 Qh5 Ra6 Qxa5 h5 h4 Rah6 Qxc7 f6 Qxd7+ Kf7 Qxb7 Qd3 Qxb8 Qh7 Qxc8 Kg6 Qe6"


@pytest.fixture(autouse=True)
def pyspiel():
    return library("pyspiel")


@pytest.mark.parametrize(
    ("options", "moves", "winner", "reason"),
    [
        ("go,board_size=3", REPEATED, None, "repetition"),
        (f"go,board_size=3,max_game_length={len(REPEATED.split())}", REPEATED, None, "repetition"),
        ("go,board_size=3", "b2 pass pass", 0, "more_points_after_two_passes"),
        ("go,board_size=3,komi=9", "b2 pass pass", None, "equal_points_after_two_passes"),
        ("go,board_size=3,max_game_length=2", "a1 c3", 1, "more_points_at_the_move_limit"),
        ("go,komi=0,max_game_length=2", "a1 c3", None, "equal_points_at_the_move_limit"),
        ("cursor_go,board_size=3", "Pass Pass", 1, "more_points_after_two_passes"),
        ("chess", "f3 e5 g4 Qh4#", 1, "checkmate"),
        ("chess", THERE_AND_BACK, None, "repetition"),
        ("chess", LOYD, None, "stalemate"),
        ("antichess", THERE_AND_BACK, None, "repetition"),
        ("crazyhouse", "f3 e5 g4 Qh4#", 1, "checkmate"),
        ("crazyhouse,king_of_hill=true", "e3 a6 Ke2 a5 Kd3 a4 Kd4", 0, "king_of_the_hill"),
        ("shogi", "2h3h 8b7b 3h2h 7b8b " * 3, None, "repetition"),
        ("breakthrough,rows=3,columns=2", "a3a2 b1b2 a2b1", 0, "reached_the_far_row"),
        ("lines_of_action,max_game_length=2", "b1-b3 a2-c2", None, "move_limit"),
        ("gomoku,size=2,connect=2,anti=true", "a1 a2 b1", 1, "opponent_made_a_line"),
        ("mnk,m=2,n=1,k=2", "a1 b1", None, "full_board"),
        ("nim,pile_sizes=1", "pile_1_take_1", 1, "opponent_took_the_last_object"),
        ("nim,pile_sizes=1,is_misere=no", "pile_1_take_1", 0, "took_the_last_object"),
    ],
)
def test_a_known_game_ends_with_its_reason(options, moves, winner, reason):
    board = Position.load(f"openspiel:game={options}", moves.split()).board
    assert board.outcome() == Outcome(winner, reason)


def random_ending(options, seed):
    board, rng = load_board(f"openspiel:game={options}"), random.Random(seed)
    while moves := board.legal_moves():
        board = board.play(rng.choice(moves))
    return board


def test_breakthrough_is_won_by_capture_only_if_a_side_has_no_piece():
    seen = set()
    for seed in range(40):
        board = random_ending("breakthrough,rows=5,columns=2", seed)
        marks = set("".join(board.diagram().rows))
        seen.add((board.outcome().reason, len(marks) == 2))
    assert ("captured_every_piece", True) in seen
    assert ("captured_every_piece", False) not in seen


@pytest.mark.parametrize(("seed", "reason"), [(13, "insufficient_material"), (1, "fifty_moves")])
def test_python_chess_agrees_on_a_draw(seed, reason):
    board = random_ending("chess", seed)
    theirs = library("chess").Board(board.view()["text"])
    assert board.outcome() == Outcome(None, reason)
    assert getattr(theirs, f"is_{reason}")()


def test_hive_runs_out_of_room_on_a_small_board():
    assert "out_of_room" in random_ending("hive,board_size=2", 0).outcome().reason
