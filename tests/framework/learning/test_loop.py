"""Whole runs of training in one thread, on a clock that counts work, so that no load matters."""

from concurrent.futures import Future
from contextlib import nullcontext
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

from plyground import Adviser, Limit, Registry, load_board
from plyground.learning import background, deadline, loop, run, tasks, train
from plyground.learning.matches import Match
from plyground.models.format import Totals
from plyground.models.saved import read_model
from plyground.tournaments.workers.local import InThisProcess
from tests.framework.models.support import PASSED, new_model, plugin, same_weights, save
from tests.support import missing, write

pytestmark = pytest.mark.slow

WON, LOST, SPLIT = (1.0, 1.0), (0.0, 0.0), (1.0, 0.0)
# The best move is always 3. Self-play soon shows that, and a short search does not.
SCORES = """
from dataclasses import dataclass
from plyground import Board, Outcome, hookimpl

@dataclass(frozen=True)
class Scores(Board):
    ply: int = 0
    lead: int = 0

    def to_move(self):
        return self.ply % 2

    def legal_moves(self):
        return [] if self.outcome() else ["0", "1", "2", "3"]

    def play(self, move):
        return Scores(self.ply + 1, self.lead + (-1) ** self.ply * int(move))

    def outcome(self):
        if self.ply < 16:
            return None
        return Outcome(int(self.lead < 0) if self.lead else None, "points")

@hookimpl
def register_boards(register):
    register("scores", lambda: Scores())
"""


class Clock:
    now = 0.0

    def monotonic(self):
        return self.now


class Worker(InThisProcess):
    """A lot takes a millisecond for each position. The pairs that are `stuck` never come back."""

    def __init__(self, clock, registry, stuck):
        super().__init__(registry)
        self.clock, self.stuck = clock, stuck

    def submit(self, task):
        if task.func is tasks.play_pair and task.args[2] in self.stuck:
            return Future()
        future = super().submit(task)
        if task.func is tasks.play_lot and (played := future.result().played):
            self.clock.now += len(played.examples.values) / 1000
        return future


@pytest.fixture
def trained(monkeypatch):
    if not find_spec("jax"):
        missing("jax")
    clock = Clock()
    monkeypatch.setattr(deadline, "time", clock)
    monkeypatch.setattr(loop, "_MOST_PAIRS", 20)
    monkeypatch.setattr(tasks, "_MOST_EVALUATION_PAIRS", 2)

    def at_once(function, *arguments):
        future = Future()
        future.set_result(function(*arguments))
        return future

    no_thread = SimpleNamespace(submit=at_once, shutdown=lambda: None)
    monkeypatch.setattr(background, "ThreadPoolExecutor", lambda _: no_thread)

    def trained(board, registry, seconds=3, stuck=(), seed=3, **keywords):
        def tick(status):
            clock.now += 0.1 if stuck else 0.01

        worker = Worker(clock, registry, stuck)
        monkeypatch.setattr(run, "workers_at", lambda *_, **__: nullcontext(worker))
        minutes = seconds / 60
        return train(
            board, minutes=minutes, seed=seed, on_progress=tick, registry=registry, **keywords
        )

    return trained


def fix_the_results(monkeypatch, against_computer, against_approved=None):
    def play_pair(match, *_):
        return against_approved if match.opponent else against_computer

    monkeypatch.setattr(Match, "play_pair", play_pair)


def test_a_seed_may_be_negative_as_in_every_other_command(trained):
    assert trained("pairs", plugin(), seed=-1).totals.positions


def test_a_run_earns_an_approval_and_computer_plays_it(trained, monkeypatch):
    play_pair = Match.play_pair

    def at_a_fixed_effort(match, *arguments):
        match = replace(match, model_limit=Limit(nodes=16), opponent_limit=Limit(nodes=16))
        return play_pair(match, *arguments)

    monkeypatch.setattr(Match, "play_pair", at_a_fixed_effort)
    registry = Registry.load([write("scores.py", SCORES)])
    training = trained("scores", registry, seconds=8, chart="c.svg")

    printed = training.to_json()
    assert printed["last_match"]["passed"] and printed["used_by_computer"]
    assert len(printed["progress"]) > 1
    assert all(each.keys() == {"seconds", "opponent", "score"} for each in printed["progress"])
    assert Path("c.svg").read_text().count("<circle") == len(printed["progress"])
    computer = Adviser("scores", registry=registry)
    found = computer.analyse(load_board("scores", registry=registry), Limit(nodes=1000))
    assert found.model == training.file.name


@pytest.mark.parametrize("against_approved", [LOST, SPLIT])
def test_approved_weights_give_way_only_to_their_equals(trained, monkeypatch, against_approved):
    registry = plugin()
    first = new_model("pairs", registry).after_match(PASSED)
    file = save("m.npz", first, registry)
    fix_the_results(monkeypatch, WON, against_approved)
    training = trained("pairs", registry, out=file)

    saved = read_model(file, "pairs", registry)
    assert saved.last_match.is_passed and not same_weights(saved.latest, first.latest)
    kept = first if against_approved is LOST else saved
    assert same_weights(saved.approved.model, kept.latest)
    assert ("less than half the points" in training.verdict) == (against_approved is LOST)


def test_a_pair_that_never_comes_back_counts_against_the_model(trained, monkeypatch):
    fix_the_results(monkeypatch, WON)
    registry = plugin()
    save("m.npz", new_model("pairs", registry), registry)
    match = trained("pairs", registry, stuck=[3], out="m.npz").last_match
    assert match.pairs == [WON, WON, WON, (None, None)] and not match.is_clear_win


@pytest.mark.parametrize(("earlier", "share"), [(0, 0.07), (600, 0.5)])
def test_a_short_run_after_long_training_has_a_long_match(trained, monkeypatch, earlier, share):
    fix_the_results(monkeypatch, WON)
    registry = plugin()
    first = new_model("pairs", registry)
    save("m.npz", replace(first, totals=Totals(10, 100, earlier)), registry)
    stages = []
    monkeypatch.setattr(loop, "Status", lambda *fields: stages.append(fields[:2]))
    trained("pairs", registry, seconds=24, out="m.npz")
    began = next(seconds for stage, seconds in stages if stage == "last match")
    assert began == pytest.approx(24 * (1 - share), abs=2)


def test_it_says_when_no_game_ended(trained, monkeypatch, caplog):
    from plyground.learning.coach import Coach

    fix_the_results(monkeypatch, LOST)
    monkeypatch.setattr(Coach, "games", property(lambda _: 0, lambda *_: None), raising=False)
    registry = plugin()
    first = new_model("pairs", registry)
    trained("pairs", registry, out=save("m.npz", first, registry))
    assert "no game of self-play ended" in caplog.text
    assert read_model(Path("m.npz"), "pairs", registry).totals.positions > first.totals.positions
