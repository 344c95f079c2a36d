"""Reviewing games, and finding where they were lost."""

import pytest

from plyground import Choice, Limit, Position, Registry, analyse, play_game, review_game, solve
from plyground.reviews.review import Review
from plyground.reviews.turning_point import TurningPoint, turning_point
from tests.support import ROOT, library

OPERA_GAME = """
    1. e4 e5 2. Nf3 d6 3. d4 Bg4 4. dxe5 Bxf3 5. Qxf3 dxe5 6. Bc4 Nf6 7. Qb3 Qe7 8. Nc3 c6
    9. Bg5 b5 10. Nxb5 cxb5 11. Bxb5+ Nbd7 12. O-O-O Rd8 13. Rxd7 Rxd7 14. Rd1 Qe6
    15. Bxd7+ Nxd7 16. Qb8+ Nxb8 17. Rd8#
"""


def review_of(board, moves, registry=None, **limit):
    registry = registry or Registry.load()
    end = Position.load(board, moves, registry=registry)
    return Review(end.spec, end.moves, registry, Limit(**limit))


def test_it_marks_the_move_that_lost_and_the_win_that_was_missed():
    review = review_game(Position.load("tictactoe", "1 2 5 9 3 7 8"))
    assert [each.value for each in review[:5]] == ["draw", "loss", "win", "loss", "draw"]
    assert {each.ply: each.cost for each in review if each.verdict} == {1: 1.0, 4: 1.0}
    assert review[1].comment == "Blunder: 5 was better."
    assert review[4].better in ("4", "7")


@pytest.mark.parametrize(
    ("moves", "ply", "best_defence"),
    [("6 5 5 6 5 7 6 7 5 5 7 3 4 5 7", 13, "7"), ("4 4 4 4 4 4 3 3 5 3 6", 7, "2")],
)
def test_a_lost_side_is_shown_its_best_defence(moves, ply, best_defence):
    library("numba")
    reviewed = review_game(Position.load("connect4", moves))[ply]
    assert reviewed.better == best_defence
    assert reviewed.cost == 0
    assert reviewed.comment == f"Lost anyway, but {best_defence} holds out longer."


def test_every_defence_that_it_offers_really_holds_out_longer():
    offered = 0
    for seed in range(8):
        game = play_game("random", "random", seed=seed)
        for each in review_game(game):
            before = Position.replay(game.board, game.moves[: each.ply]).board
            found = analyse(before, depth=9, each_move=True)
            if found.value == "loss":
                assert (each.better is None) == (each.move in found.moves)
                assert each.better in (None, *found.moves)
                offered += each.better is not None
    assert offered


def test_with_no_evaluation_it_judges_by_random_games():
    registry = Registry.load([ROOT / "tests/samples/plugins/hexgame.py"])
    # On 5x5 the centre is known to win, and the acute corner to lose.
    (centre,) = Review("hex:size=5", ["c3"], registry).all_moves()
    (corner,) = Review("hex:size=5", ["a1"], registry).all_moves()
    assert centre.judged
    assert centre.verdict == ""
    assert corner.verdict in ("mistake", "blunder")
    assert corner.better in ("c3", "b4", "d2")


def test_too_few_random_games_judge_nothing():
    registry = Registry.load([ROOT / "tests/samples/plugins/hexgame.py"])
    review = Review("hex:size=9", ["a1", "e5"], registry, Limit(nodes=200)).all_moves()
    assert [each.comment for each in review] == ["This move cannot be judged."] * 2


@pytest.mark.slow
def test_in_the_opera_game_blacks_errors_are_found_and_the_sacrifice_is_not_one():
    library("chess")
    library("numba")
    review = review_of("chess", OPERA_GAME).all_moves()
    assert review[17].name == "b5"
    assert {"Nf6", "b5"} <= {each.name for each in review[1::2] if each.verdict}
    assert not [each for each in review[::2] if each.verdict]
    assert (review[18].name, review[18].comment) == ("Nxb5", "")


@pytest.mark.slow
def test_the_plain_search_marks_a_trap_that_it_fell_into_too_and_spares_the_sacrifice():
    library("chess")
    plain_search = Registry.load(without=["chess_engine"])
    review = review_of("chess", OPERA_GAME, plain_search).all_moves()
    comments = {f"{each.number} {each.name}": each.comment for each in review}
    assert comments["15... Nxd7"] == "Mistake: Qxd7 was better."
    assert comments["10. Nxb5"] == ""


@pytest.mark.parametrize(
    ("regained_each_ply", "comment"),
    [(0.1, "This move cannot be judged."), (0.05, "Mistake: g7 was better.")],
)
def test_a_move_that_looked_bad_is_spared_only_if_it_wins_all_back(regained_each_ply, comment):
    moves = ("h8", "a1", "h10", "a3", "h12", "a5", "h14")

    def judge(turn):
        plies = len(turn.history)
        if turn.history[:1] != ("h8",):
            return Choice("o15" if plies else "g7", {"score": 0.0})
        score = -0.4 + regained_each_ply * (plies - 1)
        return Choice((*moves, "a7")[plies], {"score": score if turn.side == 0 else -score})

    review = review_game(Position.replay("gomoku", moves), engine=judge)
    assert [each.comment for each in review] == [comment] + [""] * 6


def test_chess_moves_are_numbered_as_its_players_do():
    library("chess")
    review = review_of("chess", "1. f3 e5 2. g4 Qh4#", seconds=0.02)
    assert [f"{each.number} {each.name}" for each in review.all_moves()] == [
        "1. f3",
        "1... e5",
        "2. g4",
        "2... Qh4#",
    ]
    assert "when you played 2. g4;" in turning_point(review, 0).sentence(review, "you")


def test_it_gives_the_same_marks_whatever_was_searched_before():
    game = play_game("random", "random", board="othello", seed=1)
    opening = Position.replay(game.board, game.moves[:12])
    first = review_game(opening, seconds=0.01)
    registry = Registry.load()
    registry.prepare_solvers(opening.board)
    analyse(opening.board, seconds=0.1, registry=registry)
    assert review_game(opening, seconds=0.01) == first


def test_what_its_clock_does_not_reach_is_not_judged():
    review = review_of("tictactoe", "1 2 5 9 4 6 7", clock=0)
    assert not any(each.judged for each in review.all_moves())
    assert turning_point(review, 1) == TurningPoint("unjudged")


@pytest.mark.parametrize(
    ("moves", "loser", "sentence"),
    [
        ("1 2 5 9 4 6 7", 1, "The game was lost at move 2, when Bo played 2; 5 would have held."),
        ("5", 1, "It was not lost yet: 1 or 3 or 7 or 9 would have held."),
        ("1 2 5", 1, "The game was lost at move 2, when Bo played 2; 5 would have held."),
    ],
)
def test_the_turning_point_in_a_sentence(moves, loser, sentence):
    review = review_of("tictactoe", moves)
    assert turning_point(review, loser).sentence(review, "Bo") == sentence


def test_moves_of_the_opening_are_not_blamed():
    moves = Position.load("tictactoe", "1 2 5 9 4 6 7").moves
    review = Review("tictactoe", moves, Registry.load(), opening_plies=2)
    assert turning_point(review, 1) == TurningPoint("lost_from_start")


@pytest.mark.parametrize("seed", range(4))
def test_on_a_small_board_with_no_evaluation_every_verdict_is_a_true_one(seed):
    registry = Registry.load([ROOT / "tests/samples/plugins/hexgame.py"])
    game = play_game("random", "random", board="hex:size=3", seed=seed, registry=registry)
    review = Review(game.board, game.moves, registry, Limit(nodes=2000))
    for each in review.all_moves():
        if each.verdict:
            values = solve(review.boards[each.ply], registry=registry, each_move=True).moves
            assert values[each.move].value == "loss"
            assert values[each.better].value == "win"


def test_a_move_of_which_nothing_is_known_is_not_called_better():
    library("pyspiel")
    moves = "c4 b3 a4 d3 b2 a3 c3 b1 d1 c1 d2"  # lost before a4, so a4 is no blunder
    review = review_game(Position.load("openspiel:game=hex,board_size=4", moves))
    assert review[2].verdict == ""
