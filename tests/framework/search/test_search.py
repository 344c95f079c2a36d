import random
import threading
from dataclasses import dataclass

import pytest

from plyground import (
    Board,
    BoardError,
    Limit,
    Outcome,
    Position,
    Registry,
    Solution,
    SpecError,
    analyse,
    load_board,
    solve,
)
from plyground.search import alphabeta
from tests.samples import reference
from tests.samples.strangers import Bonus, Maze, Strip
from tests.support import ROOT, public_data

NO_SOLVERS = Registry()


def exact(board):
    """A board's value and plies, as the reference solver gives them."""
    solution = solve(board)
    return solution.value, solution.plies


def live(root):
    return [board for board in reference.reachable(root) if not board.outcome()]


def test_values_and_best_moves_where_sides_pass_and_move_twice():
    roots = [Bonus(23), Strip(), *(Maze(seed) for seed in range(60))]
    for board in (board for root in roots for board in live(root)):
        assert exact(board) == reference.solution(board)
        assert set(analyse(board, depth=50).moves) == reference.best_moves(board)


@pytest.mark.parametrize("spec", ["tictactoe", "tictactoe:misere=true"])
def test_every_position_is_solved_as_the_reference_does(spec):
    for board in reference.reachable(load_board(spec)):
        assert exact(board) == reference.solution(board)


def test_games_that_can_go_round_for_ever():
    values = set()
    for seed in range(80):
        root = Maze(seed, loops=True)
        assert exact(root) == reference.solution_with_loops(root)
        values.add(solve(root).value)
    assert values == {"win", "draw", "loss"}


def test_a_game_longer_than_the_search_is_deep():
    for board in reversed(live(Bonus(700))):  # from the end, to keep the reference shallow
        reference.score(board)
    assert exact(Bonus(700)) == reference.solution(Bonus(700))


def test_a_depth_limit_backs_up_evaluate():
    def plain(board, depth):
        if outcome := board.outcome():
            return 0 if outcome.winner is None else 9 if outcome.winner == board.to_move() else -9
        if depth == 0:
            return board.evaluate()
        return max(value_of(board, move, depth) for move in board.legal_moves())

    def value_of(board, move, depth):
        after = board.play(move)
        return plain(after, depth - 1) * (1 if after.to_move() == board.to_move() else -1)

    for moves in ("", "44", "4435", "1727"):
        board = Position.load("connect4", moves).board
        assert analyse(board, depth=3).score == pytest.approx(plain(board, 3), abs=1e-5)


@pytest.mark.parametrize(
    ("spec", "depth", "nodes"),
    [("tictactoe", 9, 4217), ("connect4", 8, 14373), ("gomoku", 5, 707), ("checkers", 6, 3818)],
)
def test_node_counts_pin_the_search(spec, depth, nodes):
    assert analyse(load_board(spec), depth=depth).nodes == nodes


def test_a_node_limit_is_kept():
    assert analyse(load_board("checkers"), nodes=500).nodes == 500


@pytest.mark.parametrize("limits", [{"seconds": 0}, {"nodes": 1}, {"depth": 1}, {"seconds": 0.1}])
def test_a_win_in_one_and_the_only_block_survive_any_limit(limits):
    four = "o15 a1 n14 a3 m13 a5 l12"
    assert analyse(Position.load("gomoku", four).board, **limits).moves == ("k11",)
    assert analyse(Position.load("gomoku", f"{four} a7").board, **limits).moves == ("k11",)
    assert analyse(Strip("O.....XX"), **limits).moves == ("s5",)


def test_an_exchange_is_followed_past_the_horizon():
    # Black's only move takes a man, and White then takes it back.
    board = load_board("checkers:fen=B:W14 21 22 26:B10 3 4 8")
    assert -board.play("10x17").evaluate() > 0.1
    assert abs(analyse(board, depth=1).score) < 0.05


def test_a_lost_side_takes_the_repetition():
    spec, shuffle = "checkers:fen=B:WK32:BK1 K2 K3", "1-5 32-28 5-1 28-32 1-5 32-28 5-1"
    found = analyse(Position.load(spec, shuffle).board, depth=4)
    assert found.moves == ("28-32",)
    assert found.score == 0


def test_a_tiny_table_changes_no_value(monkeypatch):
    monkeypatch.setattr(alphabeta, "TABLE_SIZE", 40)
    search = alphabeta.Search(Limit(exact=True))
    assert search.value(Position.load("tictactoe", "1 2").board, 9).solution == Solution("win", 5)
    assert len(search.table) <= 40 < search.nodes


def test_out_of_time_is_unknown():
    found = solve(load_board("gomoku"), limit=Limit(seconds=0.05), each_move=True)
    assert {found.value, *(each.value for each in found.moves.values())} == {"unknown"}


def test_the_generic_search_scores_pons_endgames():
    for line in (public_data("connect4") / "Test_L3_R1").read_text().splitlines()[:150]:
        moves, score = line.split()
        found = solve(Position.load("connect4", moves).board, registry=NO_SOLVERS)
        stones = (len(moves) + (found.plies or 0) + 1) // 2
        assert {"win": 22 - stones, "loss": stones - 22, "draw": 0}[found.value] == int(score)


def test_a_solver_and_the_generic_search_choose_the_same_moves():
    rng = random.Random(3)
    registry = Registry.load()
    registry.prepare_solvers(load_board("connect4:width=5,height=4"))
    compared = 0
    while compared < 15:
        board = load_board("connect4:width=5,height=4")
        for _ in range(9):
            board = board.play(rng.choice(board.legal_moves())) if board.legal_moves() else board
        if board.legal_moves():
            fast = analyse(board, seconds=600, registry=registry)
            plain = analyse(board, seconds=600, registry=NO_SOLVERS)
            assert fast.moves == plain.moves
            assert fast.solution == plain.solution
            compared += 1


def test_every_move_gets_the_reference_value_and_distance():
    for board in sorted(live(load_board("tictactoe")), key=repr)[::40]:
        found = analyse(board, depth=9, each_move=True)
        sign = -1 if board.to_move() else 1
        assert list(found.each_move) == list(board.legal_moves())
        for move, each in found.each_move.items():
            known = sign * reference.score(board.play(move))
            if known == 0:
                assert each.solution == Solution("draw")
            else:
                assert each.solution == Solution("win" if known > 0 else "loss", 1001 - abs(known))
        assert found.moves == analyse(board, depth=9).moves


@pytest.mark.parametrize("spec", ["checkers", "othello"])
def test_unproven_scores_are_those_of_plain_minimax(spec):
    def minimax(board, depth):
        if depth <= 0 and board.is_quiet():
            return board.evaluate()
        return max(-minimax(board.play(move), depth - 1) for move in board.legal_moves())

    board = load_board(spec)
    board = board.play(board.legal_moves()[1])
    found = analyse(board, depth=3, each_move=True)
    expected = {move: -minimax(board.play(move), 2) for move in board.legal_moves()}
    assert {m: each.score for m, each in found.each_move.items()} == pytest.approx(
        expected, abs=1e-5
    )
    assert found.value == "unknown"


def test_with_no_time_every_move_still_has_a_score():
    found = analyse(load_board("mnk:width=9,height=9,k=8"), seconds=0, each_move=True)
    assert len(found.each_move) == 81
    assert found.out_of_time
    assert found.moves


@pytest.mark.parametrize("each_move", [False, True])
def test_the_only_block_is_the_only_best_move_with_no_evaluation(each_move):
    registry = Registry.load([ROOT / "tests/samples/plugins/hexgame.py"])
    board = Position.load("hex:size=3", "b3 c3 c2", registry=registry).board
    assert analyse(board, depth=1, each_move=each_move).moves == ("c1",)


@dataclass(frozen=True)
class Endless(Board):
    """A game too large to solve, which sets `stop` once a search is three plies into it."""

    stop: threading.Event
    moves: str = ""

    def to_move(self):
        return len(self.moves) % 2

    def legal_moves(self):
        return list("ab")

    def play(self, move):
        if len(self.moves) == 3:
            self.stop.set()
        return Endless(self.stop, self.moves + move)

    def outcome(self):
        return None


def test_a_search_with_no_other_limit_ends_when_it_is_stopped():
    stop = threading.Event()
    assert solve(Endless(stop), limit=Limit(stop=stop)) == Solution("unknown")
    assert stop.is_set()


@pytest.mark.parametrize(
    "bound", [{"seconds": -1}, {"clock": float("nan")}, {"depth": 0}, {"nodes": 0}, {"threads": 0}]
)
def test_an_impossible_limit_is_refused(bound):
    with pytest.raises(SpecError):
        Limit(**bound)


@dataclass(frozen=True)
class Misleading(Board):
    """Its hint offers side 1 only the move that loses."""

    moves: str = ""

    def to_move(self):
        return len(self.moves) % 2

    def legal_moves(self):
        return [] if self.outcome() else list("abcdefgh")

    def play(self, move):
        return Misleading(self.moves + move)

    def outcome(self):
        return Outcome(0 if self.moves[1] != "h" else None) if len(self.moves) == 3 else None

    def promising_moves(self):
        return ["a"]


def test_a_hint_that_leaves_out_the_defence_proves_no_false_win():
    assert analyse(Misleading(), depth=3).value != "win"
    assert solve(Misleading()).value == "draw"


def test_a_board_that_raises_is_blamed():
    with pytest.raises(BoardError, match="TypeError"):
        solve(Maze(rooms="many"))
