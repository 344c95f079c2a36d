"""Self-play, the replay buffer and the learner, against the rules and the solver."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pytest

from plyground import Board, Limit, Outcome, Position, other, solve
from plyground.encoding.derived import DerivedEncoding
from plyground.encoding.deriving import derive_scheme
from plyground.encoding.sample import sample_games
from plyground.encoding.symmetries import symmetries_of
from plyground.learning import selfplay
from plyground.learning.features import choose_features
from plyground.learning.replay import ReplayBuffer
from plyground.learning.selfplay import Examples, Lot
from plyground.models.model import Model
from plyground.models.network import Design, Network
from plyground.search.guided.search import GuidedSearch
from tests.support import library


@dataclass(frozen=True)
class Twice(Board):
    """The sides move in the order 0 0 1 1 0 0. Side 1 wins, whatever is played."""

    ply: int = 0

    def to_move(self):
        return self.ply // 2 % 2

    def legal_moves(self):
        return [] if self.outcome() else ["a", "b"]

    def play(self, move):
        return Twice(self.ply + 1)

    def outcome(self):
        return Outcome(1) if self.ply == 6 else None


@dataclass(frozen=True)
class Endless(Board):
    side: int = 0

    def to_move(self):
        return self.side

    def legal_moves(self):
        return ["wait", "rest"]

    def play(self, move):
        return replace(self, side=other(self.side))

    def outcome(self):
        return None


@cache
def prepared(start):
    """A model with small random weights, and the game's symmetries."""
    games = sample_games(start)[:60]
    encoding = DerivedEncoding(derive_scheme(games, only_what_it_shows=True))
    features = choose_features(encoding, games)
    design = Design(channels=4, blocks=1, summary=2, hidden=8)
    rng = np.random.default_rng(1)
    shapes = design.shapes(features)
    weights = {name: rng.normal(0, 0.1, shapes[name]).astype(np.float32) for name in shapes}
    return Model(features, design, weights), symmetries_of(encoding, games)


def examples_of(start, games=4, seconds=600, **fields):
    lot = Lot(model=prepared(start)[0], games=games, seconds=seconds, seed=1, **fields)
    return lot.play(start).examples


def test_a_target_changes_sign_with_the_mover_and_not_the_ply():
    examples = examples_of(Twice())
    assert set(examples.batch.sides) == {0, 1}
    assert (np.sign(examples.values) == 2 * examples.batch.sides - 1).all()


@pytest.mark.parametrize("playout_share", [0.0, 0.5])
def test_a_seed_gives_the_same_examples_with_policies_over_the_legal_moves(playout_share):
    start = Position.load("tictactoe").board
    one, two = (examples_of(start, playout_share=playout_share) for _ in range(2))
    assert np.array_equal(one.policies, two.policies)
    assert np.allclose(one.policies.sum(axis=1), 1, atol=0.002)
    empty_cells = 9 - one.batch.observations.sum(axis=1)
    assert not one.policies[np.arange(one.policies.shape[1]) >= empty_cells[:, None]].any()
    assert (np.abs(one.values) <= 1).all()


def test_a_game_that_never_ends_is_cut_short_by_plies_or_by_time(monkeypatch):
    monkeypatch.setattr(selfplay, "_MAX_PLIES", 30)
    assert len(examples_of(Endless(), games=1).values) == 30
    assert len(examples_of(Endless(), games=3, seconds=0, playout_share=0.5).values) == 3


@pytest.mark.parametrize(
    ("spec", "images"),
    [
        ("hex:size=3", [("a2 a1", "b1"), ("c2 c3", "b3")]),
        ("connect4", [("1 2", "3"), ("7 6", "5")]),
    ],
)
def test_the_buffer_turns_a_policy_with_its_board(spec, images):
    model, symmetries = prepared(Position.load(spec).board)

    def example(moves, best):
        board = Position.load(spec, moves).board
        legal = board.legal_moves()
        policy = np.array([[move == best for move in legal]], dtype=np.float32)
        return Examples(model.features.batch([board], [legal]), policy, np.ones(1, np.float32))

    def essence(examples):
        batch = examples.batch
        best = batch.outputs[np.arange(len(batch.sides)), examples.policies.argmax(axis=1)]
        return {(*seen, *outputs) for seen, outputs in zip(batch.observations, best, strict=True)}

    buffer = ReplayBuffer(model.features, symmetries, seed=1)
    buffer.add(example(*images[0]))
    [drawn] = buffer.batches(1, 64)
    assert essence(drawn) == set().union(*(essence(example(*image)) for image in images))


def test_the_buffer_forgets_the_oldest():
    start = Position.load("tictactoe").board
    model, symmetries = prepared(start)
    examples = examples_of(start, games=40)
    buffer = ReplayBuffer(model.features, symmetries, seed=1)
    for age in range(200, 0, -1):
        buffer.add(examples._replace(values=np.full_like(examples.values, age)))
    [drawn] = buffer.batches(1, 2000)
    assert drawn.values.min() == 1
    assert 20 < drawn.values.max() < 100


@pytest.mark.slow
@pytest.mark.parametrize("start", [Position.load("connect4").board, Twice()])
def test_the_network_is_the_same_on_numpy_and_on_jax(start):
    jax = library("jax")
    from plyground.learning.learner import _convolve

    model, _ = prepared(start)
    inputs = model.features.inputs(examples_of(start).batch)
    ours = Network(model.design, model.weights).guess(inputs)
    theirs = Network(model.design, model.weights, jax.numpy, _convolve).guess(inputs)
    assert np.allclose(ours.logits, theirs.logits, atol=1e-4)
    assert np.allclose(ours.values, theirs.values, atol=1e-4)


@pytest.mark.slow
def test_self_play_learns_hex_on_three_by_three():
    library("jax")
    from plyground.learning.coach import Coach
    from plyground.learning.learner import new_model

    start = Position.load("hex:size=3").board
    model, symmetries = prepared(start)
    coach = Coach(new_model(model.features, seed=1), symmetries, seed=1)
    for lots_left in range(80, 0, -1):
        coach.take(replace(coach.next_lot(600), games=64).play(start))
        while coach.can_learn:
            coach.learn(lots_left / 80)

    openings = [start.play(move) for move in start.legal_moves()]
    _, values = coach.model.judge(openings, [board.legal_moves() for board in openings])
    is_won = [solve(board).value == "win" for board in openings]
    assert [value > 0 for value in values] == is_won
    for board in (board for board, wins in zip(openings, is_won, strict=True) if wins):
        [move] = GuidedSearch(coach.model).analyse(board, Limit(nodes=1)).moves
        assert solve(board.play(move)).value == "loss"


@pytest.mark.slow
def test_lots_shrink_until_a_slow_game_is_played_to_its_end():
    library("jax")
    from plyground.learning.coach import Coach

    start = Position.load("tictactoe").board
    coach = Coach(*prepared(start), seed=1)
    seconds_a_game = 20
    lot = coach.next_lot(600)
    cut_short = replace(lot, seconds=0).play(start)
    for _ in range(4):
        coach.take(cut_short._replace(seconds_a_game=min(seconds_a_game, lot.seconds / lot.games)))
        lot = coach.next_lot(600)
    assert coach.games == 0 < coach.positions
    assert lot.games * seconds_a_game <= lot.seconds
