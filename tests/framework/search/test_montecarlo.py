import itertools
import time
from dataclasses import dataclass, replace
from random import Random

import pytest

from plyground import Adviser, Board, Limit, MonteCarlo, Outcome, Position, Registry, other, solve
from plyground.search.montecarlo.playouts import PlacementPlayout, Twins, is_placement
from tests.support import ROOT


@pytest.fixture(scope="module")
def strangers():
    return Registry.load(sorted((ROOT / "tests/samples/plugins").glob("*.py")))


@dataclass(frozen=True)
class Cards(Board):
    """Take cards until 3 are left; whoever has the 1 wins. With `spoils`, the 1 takes the 2 too."""

    spoils: bool
    is_strict: bool = True
    left: frozenset = frozenset("12345678")
    holder: int | None = None
    side: int = 0

    def to_move(self):
        return self.side

    def legal_moves(self):
        return [] if self.outcome() else sorted(self.left)

    def play(self, move):
        if self.is_strict and move not in self.left:
            raise ValueError("that card has gone")
        taken = {"1", "2"} if move == "1" and self.spoils else {move}
        holder = self.side if move == "1" else self.holder
        return replace(self, left=self.left - taken, holder=holder, side=other(self.side))

    def outcome(self):
        return Outcome(self.holder) if len(self.left) <= 3 else None


@pytest.mark.parametrize(
    ("board", "expected"),
    [
        ("hex", True),
        ("tictactoe", True),
        ("ultimate", False),
        ("morris", False),
        ("othello", False),
    ],
)
def test_a_placement_game_is_told_from_others(board, expected, strangers):
    assert is_placement(Position.load(board, registry=strangers).board, Random(1)) == expected


@pytest.mark.parametrize("is_strict", [True, False])
def test_a_game_that_only_seemed_to_be_of_placement_gets_legal_playouts(is_strict):
    start = Cards(spoils=True, is_strict=is_strict)
    playout = PlacementPlayout(start)
    rng = Random(1)
    for _ in range(20):
        playout.run(start, rng, ([], []))
    for _ in range(50):
        played = [], []
        points = playout.run(start, rng, played)
        board = replace(start, is_strict=True)
        while not board.outcome():
            board = board.play(played[board.to_move()].pop(0))
        assert played == ([], [])
        assert points == {0: 1, 1: 0, None: 0.5}[board.outcome().winner]


def test_moves_are_twins_only_while_they_win_together():
    twins = Twins()
    twins.learn("abc", "ab")
    assert twins.reply_to == {}
    twins.learn("abd", "ab")
    assert twins.reply_to == {"a": "b", "b": "a"}
    twins.learn("ab", "a")
    assert twins.reply_to == {"b": "a"}


def test_playouts_learn_to_save_a_bridge(strangers):
    # Red's b2 and c3 are joined by either of c2 and b3.
    board = Position.load("hex:size=4", "b2 a1 c3 d4", registry=strangers).board
    playout = PlacementPlayout(board)
    rng = Random(1)
    lost_both = []
    for _ in range(1500):
        played = [], []
        playout.run(board, rng, played)
        lost_both.append({"c2", "b3"} <= set(played[1]))
    assert sum(lost_both[-500:]) < 25  # by chance it would be about 80


def test_one_simulation_is_enough_to_find_the_only_block(strangers):
    board = Position.load("hex:size=3", "b3 c3 c2", registry=strangers).board
    search = MonteCarlo("hex", registry=strangers)
    for seed in range(5):
        assert search.analyse(board, Limit(nodes=1), rng=Random(seed)).moves == ("c1",)


@pytest.mark.parametrize("limit", [Limit(seconds=0), Limit(nodes=1)])
def test_it_takes_a_win_that_the_board_did_not_think_promising(limit):
    class Misled(Cards):
        def promising_moves(self):
            return ["2"]

    board = Misled(spoils=False, left=frozenset("1234"))
    found = MonteCarlo().analyse(board, limit)
    assert found.moves == ("1",)
    assert found.value == "win"


def test_a_long_game_on_a_slow_board_is_cut_short_in_time(monkeypatch):
    now = itertools.count()
    clock = [0.0]

    class Endless(Cards):
        def play(self, move):
            clock[0] = 0.002 * next(now)
            return replace(self, side=other(self.side))

    monkeypatch.setattr(time, "perf_counter", lambda: clock[0])
    Adviser().analyse(Endless(spoils=False, left=frozenset("1234")), Limit(seconds=0.2))
    assert 0.1 < clock[0] <= 0.2


def test_a_hint_scores_every_move_and_repeats(strangers):
    board = Position.load("hex", "a1", registry=strangers).board
    adviser = Adviser("hex", registry=strangers)
    found = adviser.analyse(board, Limit(nodes=2000), each_move=True)
    assert list(found.each_move) == board.legal_moves()
    assert max(found.each_move, key=lambda move: found.each_move[move].rank) == found.moves[0]
    assert found.each_move["d4"].score > found.each_move["g7"].score
    assert adviser.analyse(board, Limit(nodes=2000), each_move=True) == found


@pytest.mark.parametrize("nodes", [20, 300, 5000])
def test_all_that_it_calls_proven_is_true(nodes, strangers):
    adviser = Adviser("hex", registry=strangers)
    rng = Random(nodes)
    proofs = 0
    for _ in range(4):
        board = Position.load("hex:size=3", registry=strangers).board
        while not board.outcome():
            truth = solve(board, registry=strangers, each_move=True)
            found = adviser.analyse(board, Limit(nodes=nodes), each_move=True)
            assert found.value in ("unknown", truth.value)
            for move, each in found.each_move.items():
                assert each.value in ("unknown", truth.moves[move].value)
                assert each.plies is None or each.plies >= truth.moves[move].plies
                proofs += each.is_proven
            board = board.play(rng.choice(board.legal_moves()))
    assert proofs


def test_an_evaluation_that_says_nothing_is_not_relied_on(strangers):
    class Undecided(Cards):
        def evaluate(self):
            return 0.0

    assert not Adviser().can_evaluate(Undecided(spoils=False))
    assert Adviser().can_evaluate(Position.load("ultimate", registry=strangers).board)
