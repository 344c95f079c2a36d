"""The player that searches, and its levels: how far each looks, and how often it has a lapse."""

from collections import OrderedDict
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Literal

from plyground import (
    Analysis,
    Board,
    Choice,
    Limit,
    RegisterPlayer,
    Registry,
    Turn,
    analyse,
    hookimpl,
)
from plyground_plugins.players.searching import (
    DEFAULT_SECONDS,
    chosen,
    explanation,
    hasty_choice,
    require_positive,
    seconds_for,
    tighter,
)

_MAX_THREADS = 64
_LEAST_SECONDS = 0.02  # with less, one pause of the machine leaves no search at all
_MOST_SHARES = 3  # of a game clock, that one move may take
_MOST_OF_A_CLOCK = 0.3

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
    """A lapse is a search with this limit or, if there is none, a `hasty_choice`."""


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
        require_positive(depth=depth, nodes=nodes, seconds=seconds)
        if not 1 <= threads <= _MAX_THREADS:
            raise ValueError(f"threads must be from 1 to {_MAX_THREADS}, not {threads}")
        if level and (depth or nodes):
            raise ValueError("a level sets its own depth and nodes; give one or the other")
        self._level = _level_for(depth, nodes, level)
        self._has_level = level is not None
        self._seconds = seconds
        if seconds is None and self._level.time_share < 1:  # more time would raise the level
            self._seconds = DEFAULT_SECONDS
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
                return hasty_choice(turn, _OVERLOOK_FACTOR * level.lapse_rate)
            limit = level.lapse_limit
        if limit.has_fixed_effort or (turn.limit.has_fixed_effort and not turn.limit.binding):
            found = self._search_with_fixed_effort(turn, limit)
        else:
            found = self._search_by_the_clock(turn)

        move = chosen(found, turn)
        info = explanation(found, move)
        cannot_guess = type(turn.board).evaluate is Board.evaluate
        if cannot_guess and found.score == 0 and not found.is_proven:
            del info["score"]  # it has no opinion, which must not pass for a level game
        return Choice(move, info)

    def _search_with_fixed_effort(self, turn: Turn, limit: Limit) -> Analysis:
        """This uses no remembered proof, as that would make the move depend on earlier games."""
        seconds = self._seconds
        if not limit.has_fixed_effort:  # only the turn has a depth or nodes
            seconds = (seconds or DEFAULT_SECONDS) * self._level.time_share
        elif self._has_level:
            seconds = None  # its few nodes are limit enough, so only the turn can cut it short
        limit = Limit(
            depth=tighter(limit.depth, turn.limit.depth),
            nodes=tighter(limit.nodes, turn.limit.nodes),
            seconds=tighter(seconds, turn.limit.seconds),
            stop=turn.limit.stop,
            on_depth=turn.limit.on_depth,
        )
        return analyse(turn.board, limit=limit)

    def _search_by_the_clock(self, turn: Turn) -> Analysis:
        key = type(turn.board), turn.board_spec, turn.board.key()
        shares_proofs = not turn.limit.binding  # or else another program asks for a new search
        if shares_proofs and (proof := _proofs.get(key)):
            return proof
        seconds = seconds_for(turn, self._seconds)
        if seconds is not None:
            seconds = max(seconds * self._level.time_share, min(seconds, _LEAST_SECONDS))
        limit = replace(
            turn.limit,
            seconds=seconds,
            spare=self._spare_seconds(turn, seconds),
            threads=max(self._threads, turn.limit.threads),
        )
        found = analyse(turn.board, limit=limit, registry=self._registry)
        if shares_proofs and found.is_proven and not found.out_of_time:
            _proofs[key] = found
            if len(_proofs) > _MAX_PROOFS:
                _proofs.popitem(last=False)
        return found

    def _spare_seconds(self, turn: Turn, seconds: float | None) -> float:
        """Under a game clock, a move in doubt may take longer, within the player's own limit."""
        if seconds is None or turn.limit.clock is None:
            return 0.0
        most = min(_MOST_SHARES * seconds, _MOST_OF_A_CLOCK * turn.limit.clock)
        if self._seconds or not turn.limit.binding:
            most = min(most, self._seconds or DEFAULT_SECONDS)
        return max(0.0, most - seconds)


def _level_for(depth: int | None, nodes: int | None, level: int | None) -> Level:
    if level:
        return LEVELS[level]
    if depth or nodes:
        return Level("", Limit(depth=depth, nodes=nodes))
    return LEVELS[10]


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
