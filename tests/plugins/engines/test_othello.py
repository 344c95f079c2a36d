"""The Othello engine, against the plain board, the plain search and published endgames."""

from functools import cache

import pytest

from plyground import Limit, Solution, analyse, solve
from plyground_plugins.engines.alphabeta.searcher import Root
from plyground_plugins.engines.othello.evaluation import DISC
from plyground_plugins.engines.othello.game import OTHELLO
from plyground_plugins.engines.othello.searcher import (
    MOVE_NAMES,
    OthelloSearcher,
    empties_of,
    position_of,
)
from plyground_plugins.games.othello import othello
from tests.plugins.engines.support import FFO_1, after, random_game, successors_in
from tests.support import run

# More of the French Othello Federation's endgame problems.
FFO_4 = "-XXXXXX-X-XXXOO-XOXXXOOXXXOXOOOX-OXOOXXX--OOOXXX--OOXX----XOXXO- X"
FFO_40 = "O--OOOOX-OOOOOOXOOXXOOOXOOXOOOXXOOOOOOXX---OOOOX----O--X-------- X"


@pytest.fixture(scope="module")
def searcher():
    return OthelloSearcher()


def endings(empties, games):
    boards = [board for seed in range(games) for board in random_game(othello(), seed)]
    return [board for board in boards if empties_of(board) == empties and not board.outcome()]


@cache
def plain_lead(board):
    """By minimax over the plain board, with nothing left out."""
    if not board.outcome():
        return max(-plain_lead(board.play(move)) for move in board.legal_moves())
    lead = board.mine.bit_count() - board.theirs.bit_count()
    if lead == 0:
        return 0
    return lead + empties_of(board) if lead > 0 else lead - empties_of(board)


def test_moves_are_those_of_the_plain_board():
    successors = successors_in(OTHELLO)
    boards = [board for seed in range(40) for board in random_game(othello(), seed)]
    assert any(board.legal_moves() == ["pass"] for board in boards)
    for board in boards:
        found = {MOVE_NAMES[move]: made for move, made in successors(position_of(board)).items()}
        assert found == {move: position_of(board.play(move)) for move in board.legal_moves()}


@pytest.mark.parametrize(
    ("fen", "moves", "lead"), [(FFO_1, {"g8"}, 18), (FFO_4, {"h8", "a5"}, 0), (FFO_40, {"a2"}, 38)]
)
def test_published_endgames(searcher, fen, moves, lead):
    found = searcher.search(Root(position_of(othello(fen)), 0), Limit(threads=2))
    assert found.proven
    assert found.score == DISC * lead
    assert MOVE_NAMES[found.pv[0]] in moves


def test_the_endgame_gives_the_lead_and_the_move_of_plain_minimax(searcher):
    for board in endings(1, 5) + endings(2, 10) + endings(4, 20) + endings(7, 15):
        found = searcher.search(Root(position_of(board), 0), Limit())
        assert found.score == DISC * plain_lead(board)
        assert found.score == -DISC * plain_lead(board.play(MOVE_NAMES[found.pv[0]]))


def test_it_leaps_to_the_end_only_if_the_depth_allows(searcher):
    board = othello(FFO_1)
    assert empties_of(board) == 14
    short = searcher.analyse(board, Limit(depth=13))
    assert short.depth == 13
    assert short.value == "unknown"
    assert searcher.analyse(board, Limit(depth=14)).value == "win"


def test_solve_agrees_with_the_plain_search_and_gives_no_distance_that_it_does_not_know():
    for board in endings(8, 6):
        assert solve(board) == Solution(analyse(board, depth=18).value)
    for board in endings(5, 4):
        assert solve(board) == analyse(board, depth=12).solution


def test_solve_names_the_best_moves_when_only_they_have_distances():
    board = next(board for board in endings(7, 10) if plain_lead(board) > 0)
    told = run("solve", "--board", "othello", "--fen", board.view()["fen"]).stdout
    winning = [move for move in board.legal_moves() if plain_lead(board.play(move)) < 0]
    assert f"Best: {', '.join(winning)}\n" in told


def test_an_early_wipeout_is_proven(searcher):
    board = after(othello(), ["d3", "c3", "b3", "d2", "e1", "d6", "d7", "e3"])
    assert board.play("f4").outcome().winner == 0
    assert solve(board).value == "win"
    found = searcher.analyse(board, Limit())
    assert found.moves == ("f4",)
    assert found.value == "win"
    assert found.out_of_time  # its table could have led it to another winning move


def test_out_of_time_it_names_a_move_and_proves_nothing(searcher):
    for seconds in (0, 0.01):
        found = searcher.analyse(othello(), Limit(seconds=seconds))
        assert found.moves[0] in othello().legal_moves()
        assert found.value == "unknown"
        assert found.out_of_time
        assert abs(found.score) < 0.5
    assert solve(othello(), limit=Limit(seconds=0.01)) == Solution("unknown")


def test_a_side_with_few_discs_sees_that_it_can_be_wiped_out(searcher):
    board = after("othello", ["d3", "c5", "e6", "f3", "c4", "c6", "e3", "c3"])
    lost = board.play("d6").play("e7")
    assert analyse(lost, depth=4).value == "loss"  # by the plain search
    assert searcher.analyse(lost, Limit(nodes=200_000)).score < -0.9
    assert searcher.analyse(board, Limit(nodes=200_000)).moves != ("d6",)
