"""The player that plays by a trained model."""

import math
from pathlib import Path
from typing import TYPE_CHECKING

import plyground
from plyground import Choice, RegisterPlayer, Registry, SpecError, Turn, Unavailable, hookimpl
from plyground_plugins.players.searching import require_positive, tree_explanation, tree_limit

if TYPE_CHECKING:
    from plyground import TrainedSearch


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
        self._search: TrainedSearch | None = None

    def __call__(self, turn: Turn) -> Choice:
        self._search = self._search or self._search_for(turn.board_spec)
        limit = tree_limit(turn, self._simulations, self._seconds)
        found = self._search.analyse(turn.board, limit, rng=turn.rng)
        return Choice(found.moves[0], tree_explanation(found))

    def _search_for(self, board: str) -> "TrainedSearch":
        """`_files` has loaded the model already, off the clock."""
        try:
            return plyground.trained_search(board, self._file, registry=self._registry)
        except SpecError as error:  # as when an opening sets up another board, which is no loss
            raise Unavailable(str(error), retry_after=math.inf) from None


def _files(board: str, registry: Registry, model: str | None, **limits: object) -> list[Path]:
    return [plyground.trained_search(board, model, registry=registry).file]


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
