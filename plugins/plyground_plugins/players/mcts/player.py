"""The player that needs no evaluation."""

import gc
import math
import time
from typing import TYPE_CHECKING

from plyground import Choice, Move, RegisterPlayer, Turn, hookimpl

if TYPE_CHECKING:
    from plyground_plugins.players.mcts.tree import Tree

_USABLE = 0.96  # of the time
_REPORTED = 30  # moves whose visits are given


class Mcts:
    """Monte Carlo tree search: tries many random games, and so needs no knowledge of the game.

    Limit it by simulations or seconds. With no limit it thinks for one second.
    """

    def __init__(self, simulations: int | None = None, seconds: float | None = None) -> None:
        for name, value in (("simulations", simulations), ("seconds", seconds)):
            if value is not None and value <= 0:
                raise ValueError(f"{name} must be more than 0, not {value}")
        self._simulations = simulations or math.inf
        self._seconds = seconds or (math.inf if simulations else 1.0)
        self._tree: Tree | None = None
        self._history: tuple[Move, ...] = ()

    def __call__(self, turn: Turn) -> Choice:
        clock = math.inf if turn.limit.seconds is None else turn.limit.seconds
        deadline = time.perf_counter() + _USABLE * min(self._seconds, clock)
        collecting = gc.isenabled()
        gc.disable()  # the tree has no cycles, and one pass over it can outlast a quick move
        try:
            return self._search(turn, deadline)
        finally:
            if collecting:
                gc.enable()

    def _search(self, turn: Turn, deadline: float) -> Choice:
        tree = self._tree_for(turn)
        root, reused, done, longest = tree.root, tree.root.visits, 0, 0.0
        tree.open_root()
        forced, out_of_time = len(turn.board.legal_moves()) == 1, False
        while root.result is None and done < self._simulations and not (forced and done):
            began = time.perf_counter()
            if out_of_time := began + longest > deadline:
                break
            tree.simulate(turn.rng)
            done, longest = done + 1, max(0.9 * longest, time.perf_counter() - began)

        best, visited = root.best(), sorted(root.edges, key=lambda edge: -edge.visits)
        worth = root.worth(best)
        mean = (best.points + 0.5) / (best.visits + 1) if worth is None else worth
        info: dict[str, object] = {
            "simulations": done,
            "reused": reused,
            "score": round(2 * mean - 1, 3),
            "line": list(root.line()),
            "visits": {edge.move: edge.visits for edge in visited[:_REPORTED]},
        }
        if root.result is not None:
            value = "win" if mean == 1 else "loss" if mean == 0 else "draw"
            info |= {"value": value, "plies": None if value == "draw" else root.plies}
        if out_of_time:
            info["out_of_time"] = True
        return Choice(best.move, info)

    def _tree_for(self, turn: Turn) -> "Tree":
        """The last move's tree if it reaches this far, and if the clock is the only limit.

        With `simulations`, a move depends on its turn alone, so it is the same in any process.
        """
        from plyground_plugins.players.mcts.tree import Tree

        tree, earlier = self._tree, self._history
        if not (tree and tree.advance(turn.board, turn.history[len(earlier) :])):
            tree = Tree(turn.board, turn.rng)
        self._tree, self._history = tree if self._simulations == math.inf else None, turn.history
        return tree


def _why_effort_varies(simulations: int | None, seconds: float | None) -> str:
    if simulations is None or seconds is not None:
        return (
            "it plays by the clock; give it simulations and no seconds, as in mcts:simulations=500"
        )
    return ""


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register("mcts", Mcts, fallback=True, fixed_effort=_why_effort_varies)
