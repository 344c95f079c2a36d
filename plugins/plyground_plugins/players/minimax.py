"""The player that searches."""

import math
from collections import OrderedDict
from collections.abc import Hashable, Sequence
from typing import Literal

from plyground import (
    Analysis,
    Board,
    Choice,
    Limit,
    Move,
    RegisterPlayer,
    Registry,
    Turn,
    analyse,
    has_won,
    hookimpl,
    other,
)
from plyground_plugins.players.levels import LEVELS, Level, hasty_move

_MAX_THREADS = 64
_DEFAULT_SECONDS = 1.0
_LEAST_SECONDS = 0.02  # with less, one pause of the machine leaves no search at all

_MAX_PROOFS = 6000  # enough for all of tic-tac-toe
_proofs: OrderedDict[Hashable, Analysis] = OrderedDict()
"""What any game in this process has proven. A match meets the same positions again and again."""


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
        self._level = _level_for(depth, nodes, level)
        self._has_level = level is not None
        self._seconds = seconds
        self._threads = threads
        self._registry = registry

    def prepare(self, board: Board) -> None:
        """Let an engine or a solver compile before the clock starts."""
        if not self._level.limit.has_fixed_effort:
            self._registry.prepare_solvers(board)

    def __call__(self, turn: Turn) -> Choice:
        level = self._level
        limit = level.limit
        if level.lapse_rate and turn.rng.random() < level.lapse_rate:
            if level.lapse_limit is None:
                return Choice(hasty_move(turn.board, level, turn.rng), {"depth": 0})
            limit = level.lapse_limit
        if limit.has_fixed_effort:
            found = self._search_with_fixed_effort(turn, limit)
        else:
            found = self._search_by_the_clock(turn)

        moves: Sequence[Move] = found.moves
        if found.value == "loss" and found.plies == 2:
            moves = _most_stubborn(turn.board, moves)
        move = moves[0] if len(moves) == 1 else turn.rng.choice(moves)  # seeding the rng is slow
        return Choice(move, _info(found, move))

    def _search_with_fixed_effort(self, turn: Turn, limit: Limit) -> Analysis:
        """This uses no remembered proof, as that would make the move depend on earlier games."""
        # A level's few nodes are limit enough, so only the turn's own time can cut it short.
        own_seconds = None if self._has_level else self._seconds
        seconds = _within_turn(own_seconds or math.inf, turn)
        return analyse(
            turn.board,
            depth=limit.depth,
            nodes=limit.nodes,
            seconds=None if seconds == math.inf else seconds,
        )

    def _search_by_the_clock(self, turn: Turn) -> Analysis:
        key = type(turn.board), turn.board_spec, turn.board.key()
        if proof := _proofs.get(key):
            return proof
        allowed = _within_turn(self._seconds or _DEFAULT_SECONDS, turn)
        found = analyse(
            turn.board,
            seconds=max(allowed * self._level.time_share, min(allowed, _LEAST_SECONDS)),
            registry=self._registry,
            threads=max(self._threads, turn.limit.threads),
        )
        if found.is_proven and not found.out_of_time:
            _proofs[key] = found
            if len(_proofs) > _MAX_PROOFS:
                _proofs.popitem(last=False)
        return found


def _level_for(depth: int | None, nodes: int | None, level: int | None) -> Level:
    if level:
        return LEVELS[level]
    if depth or nodes:
        return Level("", Limit(depth=depth, nodes=nodes))
    return LEVELS[10]


def _within_turn(seconds: float, turn: Turn) -> float:
    if turn.limit.seconds is None:
        return seconds
    return min(seconds, turn.limit.seconds)


def _most_stubborn(board: Board, moves: Sequence[Move]) -> list[Move]:
    """Of some moves that all allow a win in one, those that leave the fewest ways to win.

    Their values are equal, but a move that stops no threat looks like a blunder.
    """
    opponent = other(board.to_move())
    boards_after = {move: board.play(move) for move in moves}

    # A large board has no time for every reply to every move, so three moves show the threats.
    step = max(1, len(moves) // 3)
    threats: set[Move] = set()
    for move in moves[::step]:
        after = boards_after[move]
        threats.update(r for r in after.legal_moves() if has_won(opponent, after.play(r)))

    threats_left = {}
    for move, after in boards_after.items():
        playable = threats.intersection(after.legal_moves())
        threats_left[move] = sum(has_won(opponent, after.play(reply)) for reply in playable)
    fewest = min(threats_left.values())
    return [move for move in moves if threats_left[move] == fewest]


def _info(found: Analysis, move: Move) -> dict[str, object]:
    """What `play --explain` shows."""
    info: dict[str, object] = {
        "depth": found.depth,
        "nodes": found.nodes,
        "score": round(found.score, 3),
        "line": list(found.lines[move]),
    }
    if found.is_proven:
        info["value"] = found.value
        info["plies"] = found.plies
    if found.out_of_time:
        info["out_of_time"] = True
    return info


def _why_effort_varies(
    depth: int | None, nodes: int | None, seconds: float | None, level: int | None, threads: int
) -> str:
    if seconds is not None or not _level_for(depth, nodes, level).limit.has_fixed_effort:
        highest = max(number for number, each in LEVELS.items() if each.limit.has_fixed_effort)
        return (
            f"it plays by the clock; give it a depth, nodes or a level up to {highest}, "
            "and no seconds, as in minimax:depth=4"
        )
    if threads > 1:
        return "several threads never search the same way twice; leave out threads"
    return ""


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register(
        "minimax",
        Minimax,
        title="Computer",
        order=10,
        revision=2,
        levels={number: level.description for number, level in LEVELS.items()},
        fixed_effort=_why_effort_varies,
    )
