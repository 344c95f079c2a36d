"""The player that plays by a trained model."""

import math
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import plyground
from plyground import Choice, RegisterPlayer, Registry, SpecError, Turn, Unavailable, hookimpl
from plyground_plugins.players.searching import require_positive, tree_explanation, tree_limit

if TYPE_CHECKING:
    from plyground import GuidedSearch


class Learned:
    """Searches with a model that `plyground train` has made.

    `model` is its file. Without one, it plays the model that was last trained for the board.
    Limit it by simulations or seconds. With no limit it thinks for one second.
    """

    def __init__(
        self,
        model: str | None = None,
        simulations: int | None = None,
        seconds: float | None = None,
        *,
        registry: Registry,
    ) -> None:
        require_positive(simulations=simulations, seconds=seconds)
        self._file = model
        self._simulations = simulations
        self._seconds = seconds
        self._registry = registry
        # Every process loads this module, and most never search. So the search is imported here.
        self._new_search = plyground.GuidedSearch
        self._search: GuidedSearch | None = None
        self._name = ""

    def __call__(self, turn: Turn) -> Choice:
        self._search = self._search or self._search_for(turn.board_spec)
        limit = tree_limit(turn, self._simulations, self._seconds)
        found = self._search.analyse(turn.board, limit, rng=turn.rng)
        return Choice(found.moves[0], tree_explanation(replace(found, model=self._name)))

    def _search_for(self, board: str) -> "GuidedSearch":
        """`_files` has loaded the model already, off the clock."""
        try:
            loaded = plyground.load_model(board, self._file, registry=self._registry)
        except SpecError as error:  # as when an opening sets up another board, which is no loss
            raise Unavailable(str(error), retry_after=math.inf) from None
        self._name = loaded.path.name
        return self._new_search(loaded.model)


def _files(board: str, registry: Registry, model: str | None, **limits: object) -> list[Path]:
    return [plyground.load_model(board, model, registry=registry).path]


def _why_effort_varies(model: str | None, simulations: int | None, seconds: float | None) -> str:
    example = "as in learned:model=mine.npz,simulations=200"
    if model is None:
        return f"it plays whichever model a machine has; name one, {example}"
    if simulations is None or seconds is not None:
        return f"it plays by the clock; give it simulations and no seconds, {example}"
    return ""


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register(
        "learned",
        Learned,
        title="Learned",
        in_menus=False,  # most boards have no model, and `computer` plays those that are good
        fixed_effort=_why_effort_varies,
        files=_files,
    )
