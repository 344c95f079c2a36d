"""The searching player."""

import math
from collections import OrderedDict
from collections.abc import Hashable

from plyground import Analysis, Board, Choice, RegisterPlayer, Registry, Turn, analyse, hookimpl

_REMEMBERED = 6000  # positions: all of tic-tac-toe
_solved: OrderedDict[Hashable, Analysis] = OrderedDict()


class Minimax:
    """Searches for the quickest win or the slowest loss. Perfect wherever it can see the end.

    Limit it by depth (plies), nodes or seconds. With no limit it plays its best in one second.
    """

    def __init__(
        self,
        depth: int | None = None,
        nodes: int | None = None,
        seconds: float | None = None,
        *,
        registry: Registry,
    ) -> None:
        for name, value in (("depth", depth), ("nodes", nodes), ("seconds", seconds)):
            if value is not None and value <= 0:
                raise ValueError(f"{name} must be more than 0, not {value}")
        self._depth, self._nodes, self._registry = depth, nodes, registry
        self._by_clock = depth is None and nodes is None
        self._seconds = seconds or (1.0 if self._by_clock else math.inf)

    def prepare(self, board: Board) -> None:
        """Let a solver compile before the clock starts."""
        if self._by_clock:
            self._registry.prepare_solvers(board)

    def __call__(self, turn: Turn) -> Choice:
        found = self._analyse(turn)
        moves = found.moves
        move = moves[0] if len(moves) == 1 else turn.rng.choice(moves)
        info: dict[str, object] = {
            "depth": found.depth,
            "nodes": found.nodes,
            "score": round(found.score, 3),
            "line": list(found.lines[move]),
        }
        if found.value != "unknown":
            info |= {"value": found.value, "plies": found.plies}
        if found.out_of_time:
            info["out_of_time"] = True
        return Choice(move, info)

    def _analyse(self, turn: Turn) -> Analysis:
        # A remembered proof could change a depth- or node-limited move, so those never use one.
        key = type(turn.board), turn.board_spec, turn.board.key()
        if self._by_clock and (known := _solved.get(key)):
            return known
        clock = math.inf if turn.limit.seconds is None else turn.limit.seconds
        found = analyse(
            turn.board,
            depth=self._depth,
            nodes=self._nodes,
            seconds=min(self._seconds, clock),
            registry=self._registry,
        )
        if self._by_clock and found.value != "unknown" and not found.out_of_time:
            _solved[key] = found
            if len(_solved) > _REMEMBERED:
                _solved.popitem(last=False)
        return found


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register("minimax", Minimax)
