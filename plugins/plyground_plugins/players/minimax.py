"""The searching player."""

import math
from collections import OrderedDict
from collections.abc import Hashable
from typing import Literal

from plyground import Analysis, Board, Choice, RegisterPlayer, Registry, Turn, analyse, hookimpl
from plyground_plugins.games.in_a_row.board import InARow
from plyground_plugins.players.levels import LEVELS, Effort, Level, hasty_move
from plyground_plugins.players.resisting import most_stubborn

_MAX_THREADS = 64
_LEAST_SECONDS = 0.02  # with less, one pause of the machine leaves no search at all
_REMEMBERED = 6000  # positions: all of tic-tac-toe
_solved: OrderedDict[Hashable, Analysis] = OrderedDict()


class Minimax:
    """Searches for the quickest win or the slowest loss. Perfect wherever it can see the end.

    Limit it by depth (plies), nodes or seconds. With no limit it plays its best in one second.
    Or choose a level, from 1 for a beginner to 10 for its best. Engines can use several threads.
    """

    def __init__(
        self,
        depth: int | None = None,
        nodes: int | None = None,
        seconds: float | None = None,
        level: Literal[1, 2, 3, 4, 5, 6, 7, 8, 9, 10] | None = None,
        threads: int = 1,
        *,
        registry: Registry,
    ) -> None:
        for name, value in (("depth", depth), ("nodes", nodes), ("seconds", seconds)):
            if value is not None and value <= 0:
                raise ValueError(f"{name} must be more than 0, not {value}")
        if not 1 <= threads <= _MAX_THREADS:
            raise ValueError(f"threads must be from 1 to {_MAX_THREADS}, not {threads}")
        if level and (depth or nodes):
            raise ValueError("a level sets its own depth and nodes; give one or the other")
        self._level = LEVELS[level] if level else Level(Effort(depth, nodes), 0.0)
        self._has_level = level is not None
        self._seconds, self._threads, self._registry = seconds, threads, registry

    def prepare(self, board: Board) -> None:
        """Let an engine or a solver compile before the clock starts."""
        if self._level.usual.by_clock:
            self._registry.prepare_solvers(board)

    def __call__(self, turn: Turn) -> Choice:
        level, effort = self._level, self._level.usual
        if level.lapses and turn.rng.random() < level.lapses:
            if level.lapse is None:
                return Choice(hasty_move(turn.board, level, turn.rng), {"depth": 0})
            effort = level.lapse
        found = self._analyse(turn, effort)
        moves = found.moves
        move = moves[0] if len(moves) == 1 else turn.rng.choice(moves)
        # At tic-tac-toe, and under a depth or nodes, people's tests rely on the seed breaking ties.
        hopeless = found.plies == 2 and found.value == "loss"
        is_free = self._has_level or (effort.by_clock and not _is_tictactoe(turn.board))
        if hopeless and is_free:
            stubborn = most_stubborn(turn.board, moves)
            move = move if move in stubborn else turn.rng.choice(stubborn)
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

    def _analyse(self, turn: Turn, effort: Effort) -> Analysis:
        # A remembered proof could change a depth- or node-limited move, so those never use one.
        key = type(turn.board), turn.board_spec, turn.board.key()
        if effort.by_clock and (known := _solved.get(key)):
            return known
        clock = math.inf if turn.limit.seconds is None else turn.limit.seconds
        seconds = self._seconds or (1.0 if effort.by_clock else math.inf)
        if self._has_level and not effort.by_clock:
            seconds = math.inf  # its few nodes are limit enough, on any machine
        seconds = min(seconds, clock)
        found = analyse(
            turn.board,
            depth=effort.depth,
            nodes=effort.nodes,
            seconds=max(seconds * effort.share, min(seconds, _LEAST_SECONDS)),
            registry=self._registry,
            threads=max(self._threads, turn.limit.threads),
        )
        if effort.by_clock and found.value != "unknown" and not found.out_of_time:
            _solved[key] = found
            if len(_solved) > _REMEMBERED:
                _solved.popitem(last=False)
        return found


def _is_tictactoe(board: Board) -> bool:
    return isinstance(board, InARow) and board.rules.notation == "squares"


def _why_effort_varies(
    depth: int | None, nodes: int | None, seconds: float | None, level: int | None, threads: int
) -> str:
    effort = LEVELS[level].usual if level else Effort(depth, nodes)
    if effort.by_clock or seconds is not None:
        highest = max(number for number, each in LEVELS.items() if not each.usual.by_clock)
        return (
            f"it plays by the clock; give it a depth, nodes or a level up to {highest}, "
            "and no seconds, as in minimax:depth=4"
        )
    if threads > 1:
        return "several threads never search the same way twice; leave out threads"
    return ""


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register("minimax", Minimax, fixed_effort=_why_effort_varies)
