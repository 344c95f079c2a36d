"""The player that needs no evaluation."""

from typing import TYPE_CHECKING

import plyground
from plyground import Analysis, Choice, Limit, RegisterPlayer, Registry, Turn, hookimpl
from plyground_plugins.players.searching import (
    DEFAULT_SECONDS,
    how_it_ended,
    require_positive,
    tighter,
)

if TYPE_CHECKING:
    from plyground import MonteCarlo

_MAX_REPORTED_MOVES = 30


class Mcts:
    """Monte Carlo tree search: tries many random games, and so needs no knowledge of the game.

    Limit it by simulations or seconds. With no limit it thinks for one second.
    """

    def __init__(
        self, simulations: int | None = None, seconds: float | None = None, *, registry: Registry
    ) -> None:
        require_positive(simulations=simulations, seconds=seconds)
        if simulations is None and seconds is None:
            seconds = DEFAULT_SECONDS
        self._simulations = simulations
        self._seconds = seconds
        self._registry = registry
        # Every process loads this module, and most never search. So the search is imported here.
        self._new_search = plyground.MonteCarlo
        self._search: MonteCarlo | None = None

    def __call__(self, turn: Turn) -> Choice:
        self._search = self._search or self._new_search(turn.board_spec, registry=self._registry)
        limit = Limit(
            seconds=tighter(self._seconds, turn.limit.seconds),
            nodes=tighter(self._simulations, turn.limit.nodes),
            stop=turn.limit.stop,
        )
        found = self._search.analyse(turn.board, limit, rng=turn.rng)
        return Choice(found.moves[0], _info(found))


def _info(found: Analysis) -> dict[str, object]:
    """What `play --explain` shows of the tree."""
    visits = {move: each.nodes for move, each in found.each_move.items()}
    most_visited = sorted(visits, key=lambda move: (-visits[move], move not in found.lines))
    info: dict[str, object] = {
        "simulations": found.nodes,
        "reused": max(0, sum(visits.values()) - found.nodes),
        "score": round(found.score, 3),
        "line": list(found.lines[found.moves[0]]),
        "visits": {move: visits[move] for move in most_visited[:_MAX_REPORTED_MOVES]},
    }
    return info | how_it_ended(found)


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
