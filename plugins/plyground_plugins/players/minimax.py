"""The player that searches, and its levels: how far each looks, and how often it has a lapse."""

from collections import OrderedDict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal, TypeVar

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
    is_safe,
    other,
    winning_moves,
)

_Bound = TypeVar("_Bound", int, float)

_MAX_THREADS = 64
_DEFAULT_SECONDS = 1.0
_LEAST_SECONDS = 0.02  # with less, one pause of the machine leaves no search at all

_MAX_PROOFS = 6000  # enough for all of tic-tac-toe
_proofs: OrderedDict[Hashable, Analysis] = OrderedDict()
"""What any game in this process has proven. A match meets the same positions again and again."""


@dataclass(frozen=True)
class Level:
    """One way to play. Most of its moves come from a search, and the others are lapses."""

    description: str
    limit: Limit
    """With no depth or nodes here, it searches by the clock."""
    time_share: float = 1.0
    """The share of a move's time that it uses, if it searches by the clock."""
    lapse_rate: float = 0.0
    lapse_limit: Limit | None = None
    """A lapse is a search with this limit or, if there is none, a `_hasty_move`."""


_LEVEL_6 = Limit(depth=4, nodes=4000)
LEVELS = {
    1: Level("A beginner", Limit(depth=1), lapse_rate=0.74),
    2: Level("A beginner", Limit(depth=1), lapse_rate=0.46),
    3: Level("Careless at times", Limit(depth=2, nodes=1500), lapse_rate=0.3),
    4: Level("Careless at times", Limit(depth=2, nodes=1500), lapse_rate=0.11),
    5: Level("Careless at times", Limit(depth=3, nodes=2500), lapse_rate=0.045),
    6: Level("Looks a few moves ahead", _LEVEL_6),
    7: Level("Strong, with lapses", Limit(), 0.03, lapse_rate=0.55, lapse_limit=_LEVEL_6),
    8: Level("Strong, with lapses", Limit(), 0.05, lapse_rate=0.28, lapse_limit=_LEVEL_6),
    9: Level("Expert", Limit(), 0.2, lapse_rate=0.1, lapse_limit=_LEVEL_6),
    10: Level("Expert", Limit()),
}
_OVERLOOK_FACTOR = 0.25  # times the lapse rate: the chance that a hasty move ignores a threat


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
                move = _hasty_move(turn.board, level, turn.rng)
                return Choice(move, {"depth": 0, "line": [move]})
            limit = level.lapse_limit
        if limit.has_fixed_effort or turn.limit.has_fixed_effort:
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
        seconds = self._seconds
        if not limit.has_fixed_effort:  # only the turn has a depth or nodes
            seconds = (seconds or _DEFAULT_SECONDS) * self._level.time_share
        elif self._has_level:
            seconds = None  # its few nodes are limit enough, so only the turn can cut it short
        return analyse(
            turn.board,
            depth=_tighter(limit.depth, turn.limit.depth),
            nodes=_tighter(limit.nodes, turn.limit.nodes),
            seconds=_tighter(seconds, turn.limit.seconds),
            stop=turn.limit.stop,
        )

    def _search_by_the_clock(self, turn: Turn) -> Analysis:
        key = type(turn.board), turn.board_spec, turn.board.key()
        if proof := _proofs.get(key):
            return proof
        allowed = self._seconds or _DEFAULT_SECONDS
        if turn.limit.seconds is not None:
            allowed = min(allowed, turn.limit.seconds)
        found = analyse(
            turn.board,
            seconds=max(allowed * self._level.time_share, min(allowed, _LEAST_SECONDS)),
            registry=self._registry,
            threads=max(self._threads, turn.limit.threads),
            stop=turn.limit.stop,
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


def _tighter(*bounds: _Bound | None) -> _Bound | None:
    return min((bound for bound in bounds if bound is not None), default=None)


def _hasty_move(board: Board, level: Level, rng: Random) -> Move:
    """A beginner's move: it takes a win, and otherwise plays what looks natural, with no plan.

    It nearly always sees a threat to win at once. On a large board it stays near the action.
    """
    if wins := winning_moves(board):
        return rng.choice(wins)
    legal = board.legal_moves()
    natural = board.promising_moves() or legal
    shuffled = rng.sample(natural, len(natural))
    if rng.random() < _OVERLOOK_FACTOR * level.lapse_rate:
        # A board that sees a threat offers only the block. So take a move that would be natural
        # once the block had been made.
        planned = [move for move in board.play(shuffled[0]).promising_moves() if move in legal]
        return rng.choice(planned or shuffled)
    for move in shuffled:
        if is_safe(board, move):
            return move
    return shuffled[0]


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
        title="Minimax",
        order=10,
        revision=2,
        levels={number: level.description for number, level in LEVELS.items()},
        fixed_effort=_why_effort_varies,
    )
