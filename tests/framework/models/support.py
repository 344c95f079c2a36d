"""A small plugin, and models of it that have random weights."""

import io
import json
import zipfile
from functools import cache
from pathlib import Path

import numpy as np

from plyground import Registry, load_board
from plyground.encoding.choosing import encoding_of
from plyground.encoding.sample import sample_games
from plyground.learning.features import choose_features
from plyground.models.fingerprint import identify
from plyground.models.format import LastMatch, Totals
from plyground.models.identity import entry_of
from plyground.models.model import Model
from plyground.models.network import Design
from plyground.models.saved import SavedModel
from plyground.models.saving import open_for_training, write_model
from tests.support import write

PASSED = LastMatch("computer", 20, 0.8, is_passed=True)
FAILED = LastMatch("computer", 20, 0.3, is_passed=False)
HEADER = "plyground-model.json"

PAIRS = """
from dataclasses import dataclass
from plyground import Board, Encoding, Outcome, hookimpl

@dataclass(frozen=True)
class Pairs(Board):
    cells: str

    def to_move(self):
        return (len(self.cells) - self.cells.count(".")) % 2

    def legal_moves(self):
        return [] if self.outcome() else [str(n) for n, c in enumerate(self.cells) if c == "."]

    def play(self, move):
        n = int(move)
        return Pairs(self.cells[:n] + "XO"[self.to_move()] + self.cells[n + 1 :])

    def outcome(self):
        for side, pair in enumerate(["XX", "OO"]):  # two in a row
            if pair in self.cells:
                return Outcome(side, "pair")
        return None if "." in self.cells else Outcome(None, "full")

    def view(self):
        return {"rows": [self.cells]}

class Own(Encoding):
    move_count = 6

    def observe(self, board):
        return [".XO".index(cell) / 2 for cell in board.cells]

    def move_numbers(self, board, moves):
        return [int(move) for move in moves]

def pairs(size: int = 6, fen: str = ""):
    return Pairs(fen or "." * size)

@hookimpl
def register_boards(register):
    register("pairs", pairs)
"""


def plugin(*edits, folder="game"):
    """A registry with the plugin, in which each (old, new) text has been replaced."""
    source = PAIRS
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    return Registry.load([write(Path(folder, "pairs.py").absolute(), source)])


def registered(keywords):
    """The edit that gives `register` more keywords."""
    return ", pairs)", f", pairs, {keywords})"


def with_weights(model, seed):
    """Its weights lose nothing as float16."""
    rng = np.random.default_rng(seed)
    shapes = model.design.shapes(model.features)
    weights = {
        name: rng.integers(-64, 64, shape) / np.float32(256) for name, shape in shapes.items()
    }
    return Model(model.features, model.design, {k: v.astype("f4") for k, v in weights.items()})


@cache
def new_model(spec, registry, positions=100):
    games = sample_games(load_board(spec, registry=registry))[:60]
    encoding = encoding_of(entry_of(spec, registry), games, is_for_a_model=True)
    model = Model(choose_features(encoding, games), Design(channels=4, hidden=8), {})
    identity = identify(spec, registry, games, encoding)
    return SavedModel(identity, with_weights(model, 0), Totals(10, positions, 1.5))


def save(path, saved, registry):
    with open_for_training(Path(path), saved.identity.spec, registry):
        write_model(Path(path), saved)
    return Path(path)


def same_weights(one, other):
    names = one.weights.keys() | other.weights.keys()
    return all(np.array_equal(one.weights[name], other.weights[name]) for name in names)


def as_npy(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


def rewrite(path, name, change):
    """Change one member of a file: the header in place, or an array by a new one or its bytes."""
    with zipfile.ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    if name == HEADER:
        header = json.loads(members[name])
        change(header)
        members[name] = json.dumps(header)
    else:
        new = change(np.load(io.BytesIO(members.pop(name))))
        if new is not None:
            members[name] = new if isinstance(new, bytes) else as_npy(new)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for each, content in members.items():
            archive.writestr(each, content)
