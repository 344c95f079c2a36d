"""The checkers engine, against the plain board and the plain search."""

from dataclasses import replace

import pytest

from plyground import Limit, analyse
from plyground_plugins.engines.alphabeta.searcher import Root
from plyground_plugins.engines.checkers.game import CHECKERS
from plyground_plugins.engines.checkers.plugin import CheckersEngine
from plyground_plugins.engines.checkers.searcher import (
    CheckersSearcher,
    name_of,
    position_of,
    repetition_keys,
)
from plyground_plugins.engines.jit.table import DECISIVE, WIN, Table
from plyground_plugins.games.checkers import Checkers, checkers
from tests.plugins.engines.support import after, random_game, successors_in

# The king can go round either loop in either direction, and ends where it began.
LOOPS = "B:W6,7,14,15,16,22,23,24:BK2"
TO_THE_END = Limit(nodes=100_000_000)


@pytest.fixture(scope="module")
def searcher():
    return CheckersSearcher()


@pytest.fixture
def search(searcher):
    """A function that gives a search's best move and its score. Each side has its own table."""
    tables = [Table(20), Table(20)]

    def search(board, nodes):
        root = Root(position_of(board), board.side, repetition_keys(board))
        found = searcher.search(root, Limit(nodes=nodes), tables[board.side])
        return name_of(board, found.pv[0]), found.score

    return search


def idle(board, plies):
    """The board after that many quiet plies, none of which can be repeated."""
    return replace(board, past=tuple((n << 1, 0, n << 1) for n in range(1, plies + 1)))


def test_moves_are_those_of_the_plain_board():
    successors = successors_in(CHECKERS)
    boards = [board for seed in range(40) for board in random_game(checkers(), seed)]
    for board in [*boards, checkers(LOOPS), checkers("W:WK31:B9,10,11,17,18,19,26,27")]:
        if board.outcome() and board.outcome().winner is None:
            continue
        found = successors(position_of(board))
        assert set(found.values()) == {position_of(board.play(m)) for m in board.legal_moves()}
        for move, position in found.items():
            assert position_of(board.play(name_of(board, move))) == position


def test_a_capture_round_a_loop_has_its_name(searcher):
    board = checkers(LOOPS)
    assert searcher.analyse(board, Limit(seconds=0)).moves[0] in board.legal_moves()


@pytest.mark.parametrize(
    "fen",
    [
        "B:WK32:BK1,K2",  # two kings against one in a double corner
        "W:WK29,K30,K31:BK1,K5",  # three against two in one
        "B:WK1,K32:BK14,K15,K18",  # three against one in each
    ],
)
def test_won_endings_are_won_against_its_own_defence(search, fen):
    board = checkers(fen)
    winner = board.side
    while not board.outcome():
        move, _ = search(board, 150_000 if board.side == winner else 20_000)
        board = board.play(move)
    assert board.outcome().winner == winner


def test_a_win_once_proven_is_kept_with_very_little_search(search):
    board = checkers("B:WK32:BK14,K15")
    _, score = search(board, 2_000_000)
    assert 15 < WIN - score < 80
    while not board.outcome():
        if board.side == 0:
            move, score = search(board, 500)
            assert score > DECISIVE
        else:
            move, _ = search(board, 20_000)
        board = board.play(move)
    assert board.outcome().winner == 0


def test_a_loser_takes_a_third_repetition_but_does_not_count_on_a_second(searcher):
    round_trip = ["30-26", "1-5", "26-30"]
    second = after(checkers("W:WK18,K19,K20,K30:BK1"), round_trip)
    third = after(second, ["5-1", *round_trip])
    assert third.play("5-1").outcome().reason == "repetition"
    assert searcher.analyse(second, Limit(nodes=20_000)).score < -0.8
    found = searcher.analyse(third, Limit(nodes=20_000))
    assert found.moves == ("5-1",)
    assert found.score == 0


def test_a_winner_avoids_a_third_repetition_whatever_its_table_says(search):
    board = checkers("B:WK29:BK10,K11")
    best, _ = search(board, 10**6)
    seen = board.play(best).pieces
    others = idle(board, 5).past
    board = replace(board, past=(seen, *others[:3], seen, *others[3:]))
    assert board.play(best).outcome().reason == "repetition"
    move, score = search(board, 10**6)
    assert move != best
    assert score > 100


def test_forty_moves_end_the_game_unless_the_last_one_wins(searcher):
    board = checkers("B:WK29:BK10,K11")
    assert searcher.analyse(board, Limit()).value == "win"
    late = searcher.analyse(idle(board, 77), Limit())  # with that win in its table
    assert late.value == "unknown"
    assert late.score == 0

    blocking = idle(checkers("B:W29:BK21,K22"), 79)
    assert blocking.play("21-25").outcome().winner == 0
    found = searcher.analyse(blocking, Limit())
    assert found.moves == ("21-25",)
    assert found.value == "win"
    assert found.plies == 1


def test_playing_on_has_no_draws(searcher):
    round_trip = ["10-6", "29-25", "6-10", "25-29"]
    board = after(checkers("B:WK29:BK10,K11", play_on=True), round_trip * 30)
    assert searcher.analyse(board, TO_THE_END).value == "win"


def test_a_proof_holds_against_every_defence(searcher):
    proofs = 0
    for seed in range(30):
        board = replace(random_game(checkers(), seed)[-6], past=())
        plain = analyse(board, depth=5)
        if plain.plies:
            assert searcher.analyse(board, TO_THE_END).solution == plain.solution
            proofs += 1
    assert proofs >= 10


def test_other_rules_are_declined():
    class Giveaway(Checkers):
        pass

    assert not CheckersEngine().accepts(Giveaway(checkers().pieces, 0))
