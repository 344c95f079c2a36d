"""The public way to get a model to play with."""

import os
from pathlib import Path

from plyground.models.finding import Found, latest_model
from plyground.models.saved import read_model
from plyground.registry.registry import Registry, installed


def load_model(
    board: str, file: str | os.PathLike[str] | None = None, *, registry: Registry | None = None
) -> Found:
    """The `model` in a file, and its `path`. `SpecError` says why it cannot play this board spec.

    With no `file`, it is the one that was last trained for the board, or else one that the board's
    plugin ships. Loading the same model again is quick.
    """
    registry = registry or installed()
    if file is None:
        return latest_model(board, registry)
    path = Path(file).expanduser()
    return Found(read_model(path, board, registry).latest, path)
