"""The player that needs no evaluation."""

import gc
import math
import time
from typing import TYPE_CHECKING

from plyground import Choice, Move, Playout, RegisterPlayer, Registry, Spec, Turn, hookimpl

if TYPE_CHECKING:
    from plyground_plugins.players.mcts.tree import Node, Tree

_DEFAULT_SECONDS = 1.0
_USABLE_SHARE = 0.96  # of the time; the rest is for answering
_MAX_REPORTED_MOVES = 30
_VALUES = {1.0: "win", 0.5: "draw", 0.0: "loss"}  # by the mover's points


class Mcts:
    """Monte Carlo tree search: tries many random games, and so needs no knowledge of the game.

    Limit it by simulations or seconds. With no limit it thinks for one second.
    """

    def __init__(
        self, simulations: int | None = None, seconds: float | None = None, *, registry: Registry
    ) -> None:
        for name, value in (("simulations", simulations), ("seconds", seconds)):
            if value is not None and value <= 0:
                raise ValueError(f"{name} must be more than 0, not {value}")
        if simulations is None and seconds is None:
            seconds = _DEFAULT_SECONDS
        self._simulations = simulations
        self._seconds = seconds or math.inf
        self._registry = registry
        self._last_tree: Tree | None = None
        self._last_history: tuple[Move, ...] = ()

    def __call__(self, turn: Turn) -> Choice:
        seconds = self._seconds
        if turn.limit.seconds is not None:
            seconds = min(seconds, turn.limit.seconds)
        deadline = time.perf_counter() + _USABLE_SHARE * seconds
        was_collecting = gc.isenabled()
        gc.disable()  # the tree has no cycles, and one pass over it can outlast a quick move
        try:
            return self._search(turn, deadline)
        finally:
            if was_collecting:
                gc.enable()

    def _search(self, turn: Turn, deadline: float) -> Choice:
        tree = self._tree_for(turn)
        reused = tree.root.visits
        tree.expand_root()
        wanted = min(self._simulations or math.inf, turn.limit.nodes or math.inf)
        if len(turn.board.legal_moves()) == 1:
            wanted = 1  # only to have something to report

        done = 0
        out_of_time = False
        slowest_lately = 0.0  # no simulation starts that might end after the deadline
        while tree.root.result is None and done < wanted:
            began = time.perf_counter()
            if began + slowest_lately > deadline or turn.limit.is_stopped:
                out_of_time = True
                break
            tree.simulate(turn.rng)
            done += 1
            slowest_lately = max(0.9 * slowest_lately, time.perf_counter() - began)

        info = {"simulations": done, "reused": reused, **_report(tree.root)}
        if out_of_time:
            info["out_of_time"] = True
        return Choice(tree.root.best_edge().move, info)

    def _tree_for(self, turn: Turn) -> "Tree":
        """The last move's tree if it reaches this far, and otherwise a new one."""
        # Every process loads this module, and most never search.
        from plyground_plugins.players.mcts.tree import PlainPlayout, Tree

        tree = self._last_tree
        moves_since = turn.history[len(self._last_history) :]
        if tree is None or not tree.advance(turn.board, moves_since):
            playout = self._registered_playout(turn) or PlainPlayout(turn.board)
            tree = Tree(turn.board, playout, turn.rng)
        # With `simulations` no tree is kept, so that a move depends on its turn alone.
        if self._simulations is None:
            self._last_tree = tree
            self._last_history = turn.history
        return tree

    def _registered_playout(self, turn: Turn) -> Playout | None:
        name = Spec.name_of(turn.board_spec)
        return self._registry.boards[name].playout if name in self._registry.boards else None


def _report(root: "Node") -> dict[str, object]:
    """What `play --explain` shows of the tree."""
    best = root.best_edge()
    expected_points = root.proven_points(best)
    if expected_points is None:
        expected_points = (best.points + 0.5) / (best.visits + 1)  # as if it also had one draw
    most_visited = sorted(root.edges, key=lambda edge: -edge.visits)[:_MAX_REPORTED_MOVES]
    report: dict[str, object] = {
        "score": round(2 * expected_points - 1, 3),
        "line": root.principal_variation(),
        "visits": {edge.move: edge.visits for edge in most_visited},
    }
    if root.result is not None:
        value = _VALUES[expected_points]
        report["value"] = value
        report["plies"] = None if value == "draw" else root.plies
    return report


def _why_effort_varies(simulations: int | None, seconds: float | None) -> str:
    if simulations is None or seconds is not None:
        return (
            "it plays by the clock; give it simulations and no seconds, as in mcts:simulations=500"
        )
    return ""


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register("mcts", Mcts, title="Monte Carlo", order=50, fixed_effort=_why_effort_varies)
