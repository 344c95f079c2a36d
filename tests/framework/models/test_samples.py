"""Models of format 1 must open whole, and play as they did, in every later release.

`tictactoe.npz` is from

    plyground train --board tictactoe --minutes 0.5 --workers 1 --seed 1 --out tictactoe.npz

No model can beat the untrained player at that game, so `pairs.npz` has the rest of the format. It
is `new_model("pairs", plugin())` after the match `PASSED`, and then with the weights of seed 1 and
twice the totals after the match `FAILED`, written by `packed`. Its weights are random.

The others have a tiny `Design` and random weights. They are for each bundled board, and for those
in `boards.py`, which between them have every source and kind of fact. `judged.json` has what each
said of the boards before and after the last of some moves: the value, and the start of the policy
for the sorted moves. If one of these tests fails, users' models have broken too. So mend the code,
and never make a sample again.
"""

import json
from pathlib import Path
from typing import get_args

import pytest

from plyground import Position, Registry, Spec
from plyground.encoding.names import Kind, Source
from plyground.models.format import Approval, Archive, LastMatch, Progress, Totals
from plyground.models.saved import read_model
from tests.framework.models.support import FAILED, PASSED
from tests.support import library

SAMPLES = Path(__file__).parents[2] / "samples" / "models"
JUDGED = json.loads((SAMPLES / "judged.json").read_text())
LIBRARIES = {"chess": "chess", "openspiel": "pyspiel"}


@pytest.fixture
def registry():
    return Registry.load([SAMPLES / "boards.py"])


@pytest.fixture(scope="module")
def tictactoe():
    return read_model(SAMPLES / "tictactoe.npz", "tictactoe", Registry.load())


def judged(model, board):
    """The likeliest move, its probability and the board's value."""
    moves = board.legal_moves()
    (policy,), (value,) = model.judge([board], [moves])
    return moves[policy.argmax()], policy.max(), value


def test_it_keeps_the_record_of_its_training(tictactoe):
    totals = tictactoe.totals
    assert (totals.games, totals.positions, totals.seconds) == (5384, 30898, 29.9)
    assert totals.progress[0] == Progress(4.8, "untrained computer at 500 nodes", 0.208)
    assert tictactoe.last_match == LastMatch("untrained computer", 88, 43.5 / 88, is_passed=False)
    assert tictactoe.approved is None


@pytest.mark.parametrize(
    ("moves", "expected"),
    [
        ("", ("5", 0.304, 0.006)),
        ("1 5 2", ("3", 0.945, 0.003)),  # the only move that holds the draw
        ("1 4 2 5", ("3", 0.881, 0.828)),  # a win at once, as is the next
        ("1 2 5 3", ("9", 0.490, 0.998)),
    ],
)
def test_it_plays_as_it_did(tictactoe, moves, expected):
    board = Position.load("tictactoe", moves).board
    assert judged(tictactoe.latest, board) == pytest.approx(expected, abs=0.001)


def test_a_plugins_model_keeps_both_its_latest_and_its_approved_weights(registry):
    saved = read_model(SAMPLES / "pairs.npz", "pairs", registry)
    assert (saved.totals, saved.last_match) == (Totals(20, 200, 3.0), FAILED)
    assert saved.approved.approval == Approval(PASSED, positions=100)

    board = Position.load("pairs", ["2"], registry=registry).board
    assert judged(saved.approved.model, board) == pytest.approx(("0", 0.221, 0.253), abs=0.001)
    assert judged(saved.latest, board) == pytest.approx(("3", 0.218, -0.030), abs=0.001)


@pytest.mark.parametrize("name", JUDGED)
def test_each_kind_of_board_is_judged_as_it_was(name, registry):
    spec, moves = JUDGED[name]["spec"], JUDGED[name]["moves"]
    if needed := LIBRARIES.get(Spec.name_of(spec)):
        library(needed)
    model = read_model(SAMPLES / f"{name}.npz", spec, registry).latest
    for played, expected in zip([moves[:-1], moves], JUDGED[name]["judged"], strict=True):
        board = Position.replay(spec, played, registry=registry).board
        (policy,), (value,) = model.judge([board], [sorted(board.legal_moves())])
        assert value == pytest.approx(expected["value"], abs=1e-4)
        assert policy[:8].tolist() == pytest.approx(expected["policy"], abs=1e-4)


def test_the_samples_have_every_bundled_board_and_every_source_and_kind_of_fact():
    headers = [Archive(path).header for path in SAMPLES.glob("*.npz")]
    fields = [field for header in headers if header.scheme for field in header.scheme.fields]
    assert {field.source for field in fields} == set(get_args(Source))
    assert {field.kind for field in fields} == set(get_args(Kind))
    bundled = {entry.name for entry in Registry.load().boards if entry.is_bundled}
    assert bundled <= {Spec.name_of(header.board.spec) for header in headers}
