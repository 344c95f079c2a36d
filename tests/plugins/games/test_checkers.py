import random
import re
from collections import Counter

import pytest

from plyground import IllegalMoveError, Position, SpecError, load_board
from plyground.testing import check_board
from tests.samples.reference import perft
from tests.support import public_data


def setup(fen, moves=""):
    return Position.load(f"checkers:fen={fen}", moves).board


@pytest.mark.parametrize(
    ("depth", "count"),
    [
        *enumerate([7, 49, 302, 1469, 7361, 36768, 179740], 1),
        pytest.param(8, 845931, marks=pytest.mark.slow),
    ],
)
def test_perft_matches_oeis_a133046(depth, count):
    assert perft(load_board("checkers"), depth) == count


@pytest.mark.parametrize(
    ("fen", "moves"),
    [
        ("B:W26 27:B22", ["22x31"]),  # crowning ends the move
        ("B:W6 15:B1 4", ["1x10x19"]),
        ("B:W6%2C7%2C14%2C15:B2", ["2x9x18", "2x11x18"]),
        ("B:W6 7 14 15:BK2", ["2x9x18x11x2", "2x11x18x9x2"]),  # back to where it began
        ("W:W14:B18 1", ["14-9", "14-10"]),  # men do not take backwards
    ],
)
def test_legal_moves(fen, moves):
    assert list(setup(fen).legal_moves()) == moves


def test_a_king_that_jumps_in_a_circle_is_still_there():
    assert setup("B:W6 7 14 15 32:BK2", "2x9x18x11x2").view()["fen"] == "W:W32:BK2"


def test_a_side_with_no_move_has_lost():
    assert setup("B:W32:B28").outcome().winner == 1


def test_a_short_capture_is_taken_only_when_it_is_clear():
    assert setup("B:W6 15:B1 4").parse_move(" 1 X 19") == "1x10x19"
    with pytest.raises(IllegalMoveError, match="2x9x18 or 2x11x18"):
        setup("B:W6 7 14 15:B2").parse_move("2x18")
    with pytest.raises(IllegalMoveError, match="must capture"):
        setup("B:W6 15:B1 4").parse_move("4-8")


def test_the_third_repetition_is_a_draw():
    shuffle = "1-5 32-28 5-1 28-32 "
    assert setup("B:WK32:BK1", shuffle + "1-5 32-28 5-1").outcome() is None
    assert setup("B:WK32:BK1", shuffle * 2).outcome().reason == "repetition"
    assert setup("B:WK32:BK1", shuffle).key() != setup("B:WK32:BK1").key()


def test_forty_quiet_moves_each_are_a_draw():
    rng, board, seen = random.Random(1), setup("B:WK32:BK1"), Counter()
    for _ in range(80):
        assert board.outcome() is None
        seen[board.view()["fen"]] += 1
        quiet = [after for after in map(board.play, board.legal_moves()) if after.is_quiet()]
        board = rng.choice([after for after in quiet if seen[after.view()["fen"]] < 2])
    assert board.outcome().reason == "forty_moves"


def test_play_on_turns_the_draws_off_and_leaves_the_usual_spec_alone():
    position = Position.load("checkers:fen=B:WK32:BK1,play_on=yes", "1-5 32-28 5-1 28-32 " * 25)
    assert position.spec == "checkers:fen=B:WK32:BK1,play_on=true"
    assert position.board.outcome() is None
    assert Position.load("checkers:play_on=false").spec == "checkers:fen=B:W21-32:B1-12"


@pytest.mark.parametrize("fen", ["B:W:B9", "W:W:B9.", "W:B9:W."])
def test_a_side_with_no_pieces_has_lost_whoever_is_to_move(fen):
    assert setup(fen).outcome().winner == 0
    assert setup(fen).legal_moves() == []


@pytest.mark.parametrize("fen", ["B:W21", "X:W21:B1", "B:W33:B1", "B:W5:B5", "B:W1:B9", "B:W:B"])
def test_bad_fens_are_refused(fen):
    with pytest.raises(SpecError, match="fen"):
        setup(fen)


def replayed(name):
    """Each game's first refused move as (game, ply), and how many games there were."""
    text = (public_data("checkers") / name).read_text(encoding="latin-1")
    games, refused = text.split("[Event ")[1:], []
    for number, game in enumerate(games, 1):
        body = re.sub(r"^.*\]|\{[^}]*\}|1/2-1/2|\b(1-0|0-1)\b", "", game, flags=re.MULTILINE)
        board = load_board("checkers")
        for ply, move in enumerate(re.findall(r"\d+(?:[x-]\d+)+", body), 1):
            if board.outcome() and board.outcome().winner is None:
                board = load_board(f"checkers:fen={board.view()['fen'].replace(',', ' ')}")
            try:
                board = board.play(board.parse_move(move))
            except IllegalMoveError:
                refused.append((number, ply))
                break
    return len(games), refused


def test_real_games_replay_but_for_the_one_known_bad_move():
    assert replayed("OCA_2.0_excerpt.pdn") == (43, [])
    assert replayed("tinsley.pdn") == (724, [(541, 123)])


def test_contract():
    check_board("checkers", games=4)
