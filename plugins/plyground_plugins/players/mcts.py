"""The player that needs no evaluation."""

from typing import TYPE_CHECKING

import plyground
from plyground import Choice, RegisterPlayer, Registry, Turn, hookimpl
from plyground_plugins.players.searching import require_positive, tree_explanation, tree_limit

if TYPE_CHECKING:
    from plyground import MonteCarlo


class Mcts:
    """Monte Carlo tree search: tries many random games, and so needs no knowledge of the game.

    Limit it by simulations or seconds. With no limit it thinks for one second.
    """

    def __init__(
        self, simulations: int | None = None, seconds: float | None = None, *, registry: Registry
    ) -> None:
        require_positive(simulations=simulations, seconds=seconds)
        self._simulations = simulations
        self._seconds = seconds
        self._registry = registry
        # Every process loads this module, and most never search. So the search is imported here.
        self._new_search = plyground.MonteCarlo
        self._search: MonteCarlo | None = None

    def __call__(self, turn: Turn) -> Choice:
        self._search = self._search or self._new_search(turn.board_spec, registry=self._registry)
        limit = tree_limit(turn, self._simulations, self._seconds)
        found = self._search.analyse(turn.board, limit, rng=turn.rng)
        return Choice(found.moves[0], tree_explanation(found))


def _why_effort_varies(simulations: int | None, seconds: float | None) -> str:
    if simulations is None or seconds is not None:
        return (
            "it plays by the clock; give it simulations and no seconds, as in mcts:simulations=500"
        )
    return ""


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register(
        "mcts", Mcts, title="Monte Carlo", order=50, revision=2, fixed_effort=_why_effort_varies
    )
