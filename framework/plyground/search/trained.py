"""The search by a model in a file.

Most boards have no model, and numpy is slow to import, so what needs it is imported on first use.
"""

import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from plyground.core.analysis import Analysis
from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.moves import Move
from plyground.models.finding import latest_model
from plyground.registry.registry import Registry, installed

if TYPE_CHECKING:
    from plyground.models.model import Model


class TrainedSearch:
    """A tree search that a trained model guides. Get one with `trained_search`."""

    def __init__(self, model: "Model", file: Path) -> None:
        from plyground.search.guided.search import GuidedSearch

        self.file = file
        self._search = GuidedSearch(model)

    def analyse(
        self,
        board: Board,
        limit: Limit,
        *,
        rng: Random | None = None,
        moves: Collection[Move] = (),
        each_move: bool = False,
    ) -> Analysis:
        """As `MonteCarlo.analyse`, so the limit's `nodes` count simulations."""
        found = self._search.analyse(board, limit, rng=rng, moves=moves, each_move=each_move)
        return replace(found, model=self.file.name)


def trained_search(
    spec: str, file: str | os.PathLike[str] | None = None, *, registry: Registry | None = None
) -> TrainedSearch:
    """The search by the model in a file. `SpecError` says why that cannot play the board `spec`.

    With no `file`, it is the user's own model for the board, or else one that its plugin ships.
    Loading the same model again is quick.
    """
    from plyground.models.saved import read_model

    registry = registry or installed()
    if file is None:
        return TrainedSearch(*latest_model(spec, registry))
    path = Path(file).expanduser()
    return TrainedSearch(read_model(path, spec, registry).latest, path)
