"""Models with random weights, which need no training and tell each other apart by their moves."""

from functools import cache
from pathlib import Path

import numpy as np

from plyground import load_board
from plyground.encoding.choosing import encoding_of
from plyground.encoding.sample import sample_games
from plyground.learning.features import choose_features
from plyground.models.finding import default_place
from plyground.models.fingerprint import identify
from plyground.models.format import LastMatch, Totals
from plyground.models.model import Model
from plyground.models.network import Design
from plyground.models.saved import SavedModel
from plyground.models.saving import write_model
from plyground.registry.registry import installed

BOARD = "hex:size=5"


def random_model(file=None, *, seed=0, approved=True, board=BOARD, registry=None):
    """Write one, by default into the data folder, and return its path."""
    registry = registry or installed()
    features, identity = _features_and_identity(board, registry)
    rng = np.random.default_rng(seed)
    shapes = Design().shapes(features)
    weights = {name: rng.normal(0, shape[0] ** -0.5, shape) for name, shape in shapes.items()}
    saved = SavedModel(identity, Model(features, Design(), weights), Totals())
    path = Path(file) if file else default_place(board, registry)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_model(path, saved.after_match(LastMatch("computer", 20, 0.9, approved)))
    return path


@cache
def _features_and_identity(board, registry):
    games = sample_games(load_board(board, registry=registry))[:40]
    entry = registry.boards[board.partition(":")[0]]
    encoding = encoding_of(entry, games, is_for_a_model=True)
    return choose_features(encoding, games), identify(board, registry, games, encoding)
