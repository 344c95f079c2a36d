"""Runs a compiled iterative deepening search under a `Limit`.

Several threads search by Lazy SMP: all work on the same position, and they help one another only
through the transposition table.
"""

import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from plyground import Analysis, Limit, Move, SpecError
from plyground_plugins.engines.jit.compiling import address_of, inlined, record
from plyground_plugins.engines.jit.intrinsics import finish_writes
from plyground_plugins.engines.jit.table import WIN, State, Table
from plyground_plugins.engines.jit.threads import run_threads, usable_threads

MAX_PLY = 120
"""No search goes further from its root than this."""
CHECK_NODES = 256
"""The nodes between two looks at the clock."""

LONGEST_PV = 32
"""The most moves that a report of a finished depth has."""

_REPORT = np.dtype(
    [
        ("depth", np.int64),
        ("score", np.int64),
        ("nodes", np.int64),
        ("pv_length", np.int64),
        ("pv", np.uint64, LONGEST_PV),
    ]
)
SEARCH_FIELDS: list[Any] = [
    # The question.
    ("table", np.int64),  # an address
    ("table_mask", np.uint64),
    ("age", np.int64),
    ("has_new_table", np.bool_),  # this thread's last search had another table, or an emptied one
    ("thread", np.int64),  # 0 in the main thread, and from 1 in the helpers
    ("deadline", np.int64),  # on `time.perf_counter_ns`
    ("max_nodes", np.int64),
    ("max_depth", np.int64),
    ("result_only", np.bool_),  # stop as soon as the winner is proven
    ("is_watched", np.bool_),  # add a report after each depth
    # The work.
    ("next_check", np.int64),  # the node count at which to look at the limits again
    ("stopped", np.bool_),  # time or nodes have run out
    # The answer.
    ("nodes", np.int64),
    ("score", np.int64),
    ("depth", np.int64),
    ("proven", np.bool_),  # the sign of the score is certain
    ("pv", np.uint64, MAX_PLY + 1),  # the principal variation: the play that is expected
    ("report_count", np.int64),
    ("reports", _REPORT, MAX_PLY),  # only ever added to, so another thread can read them meanwhile
]
"""The fields that the state of every such search has."""

_UNLIMITED = 2**62  # nodes, or nanoseconds
_BRIEF_SECONDS = 0.2  # Ctrl-C can wait this long, so a briefer search runs on the calling thread
_BRIEF_NODES = 200_000
_HELPER_SECONDS = 0.005  # a briefer search is over before helpers could be of use
_ANSWER_SECONDS = 0.0001  # to turn the result into an analysis
_SUREST_GUESS = 0.99

Weights: TypeAlias = Mapping[str, Any]
"""The arrays of an evaluation, by name."""


def read_weights(path: Path) -> Weights:
    """What training saved."""
    with np.load(path) as saved:
        return dict(saved)


def expected_result(score: Any, scale: float, draw_margin: float = 0) -> Any:
    """From -1 for a loss to 1 for a win. It takes an array of scores too.

    In a game that is often drawn, a lead counts for little until it passes the margin.
    """
    if draw_margin:
        score = score - draw_margin * np.tanh(score / draw_margin)
    return np.tanh(score / scale)


class SearchResult(NamedTuple):
    """The answer in a state's `SEARCH_FIELDS`. The principal variation has at least one move."""

    pv: list[int]
    score: int
    depth: int
    nodes: int
    proven: bool
    stopped: bool
    out_of_time: bool = False
    """Another run may differ. Even the move of a proof depends on what was left in the table."""

    @property
    def mate_distance(self) -> int:
        """The plies to the end, if the score is a win or a loss."""
        return WIN - abs(self.score)

    def to_analysis(
        self, line: tuple[Move, ...], scale: float, plies: int | None, draw_margin: float = 0
    ) -> Analysis:
        """The analysis, given the principal variation by name and a proof's plies to the end.

        A score that is no proof becomes its `expected_result`.
        """
        found: dict[str, Any] = {
            "lines": {line[0]: line},
            "depth": self.depth,
            "nodes": self.nodes,
            "out_of_time": self.out_of_time,
        }
        if not self.proven:
            guess = float(expected_result(self.score, scale, draw_margin))
            return Analysis(score=max(-_SUREST_GUESS, min(_SUREST_GUESS, guess)), **found)
        if self.score == 0:
            return Analysis.proven("draw", **found)
        return Analysis.proven("win" if self.score > 0 else "loss", plies, **found)


class _ThreadStates(threading.local):
    """Each calling thread's states, kept because making one costs more than a small search."""

    def __init__(self) -> None:
        self.states: list[State] = []


class _Watcher:
    """Passes on the main thread's reports, each of them once."""

    def __init__(
        self, states: list[State], on_depth: Callable[[SearchResult], None] | None
    ) -> None:
        self._main, *self._helpers = states
        self._on_depth = on_depth
        self._passed_on = 0

    def pass_on(self) -> None:
        while self._on_depth and self._passed_on < self._main["report_count"]:
            report = self._main["reports"][self._passed_on]
            self._passed_on += 1
            result = SearchResult(
                pv=report["pv"][: report["pv_length"]].tolist(),
                score=int(report["score"]),
                depth=int(report["depth"]),
                nodes=int(report["nodes"] + sum(state["nodes"] for state in self._helpers)),
                proven=False,
                stopped=False,
            )
            self._on_depth(result)


class Searcher:
    """A compiled search with its table. It is slow to make, cheap to call, and thread-safe.

    `think` searches the state at an address, and gives the length of its principal variation.
    A state has this `layout`, and starts with these `fields`.
    """

    def __init__(
        self,
        think: Callable[[int], int],
        layout: np.dtype[np.void],
        table_bits: int,
        **fields: object,
    ) -> None:
        self._think = think
        self._layout = layout
        self._fields = fields
        self._usual_bits = table_bits
        self._table = Table(table_bits)
        self._local = _ThreadStates()

    def new_table(self, megabytes: int) -> None:
        """As `Engine.new_table`."""
        self._table = Table(0)  # so that the old one and the new are never in memory at once
        try:
            self._table = Table.within(megabytes)
        except MemoryError:
            self._table = Table(self._usual_bits)
            raise SpecError(
                f"there is no room for a table of {megabytes} MB; ask for less"
            ) from None

    def run(
        self,
        set_root: Callable[[State], None],
        limit: Limit,
        table: Table | None,
        on_depth: Callable[[SearchResult], None] | None = None,
    ) -> SearchResult:
        """The best that any thread finds. `set_root` writes the position into a thread's state.

        With no `table` it uses its own, or an empty one if the limit has a fixed effort.
        `on_depth` is given what the search reports as it deepens.
        """
        deadline = limit.deadline() - _ANSWER_SECONDS
        states = self._states(_thread_count(limit))
        table = table or self._table_for(limit)  # this name keeps a new table's memory alive
        table.start_search(states)
        for state in states:
            state["deadline"] = min(deadline * 1e9, _UNLIMITED)
            state["max_nodes"] = min(limit.nodes or _UNLIMITED, _UNLIMITED)
            state["max_depth"] = min(limit.depth or MAX_PLY, MAX_PLY)
            state["result_only"] = limit.exact
            state["is_watched"] = on_depth is not None and state is states[0]
            state["report_count"] = state["nodes"] = 0
            set_root(state)

        watcher = _Watcher(states, on_depth)
        if len(states) == 1 and _is_brief(limit):
            results = [self._search(states[0])]
        else:
            results = run_threads(self._search, states, deadline, limit.stop, watcher.pass_on)
        watcher.pass_on()
        best = max(results, key=lambda result: (not result.stopped, result.depth))
        was_cut_short = time.perf_counter() >= deadline or limit.is_stopped
        return best._replace(
            nodes=sum(result.nodes for result in results),
            out_of_time=was_cut_short or not limit.has_fixed_effort,
        )

    def _states(self, count: int) -> list[State]:
        states = self._local.states
        while len(states) < count:
            states.append(record(self._layout, thread=len(states), **self._fields))
        return states[:count]

    def _table_for(self, limit: Limit) -> Table:
        if not limit.has_fixed_effort:
            return self._table
        if limit.nodes is None:
            return Table(self._usual_bits)
        return Table(min(self._usual_bits, limit.nodes.bit_length()))

    def _search(self, state: State) -> SearchResult:
        pv_length = self._think(address_of(state))
        return SearchResult(
            pv=state["pv"][:pv_length].tolist(),
            score=int(state["score"]),
            depth=int(state["depth"]),
            nodes=int(state["nodes"]),
            proven=bool(state["proven"]),
            stopped=bool(state["stopped"]),
        )


@inlined
def add_report(state: State, pv_length: int) -> None:
    """Tell the thread that watches of the state's answer so far."""
    report = state.reports[state.report_count]
    report.depth = state.depth
    report.score = state.score
    report.nodes = state.nodes
    report.pv_length = pv_length
    for ply in range(pv_length):
        report.pv[ply] = state.pv[ply]
    finish_writes()
    state.report_count += 1


@inlined
def index_of_highest(ranks: Any, count: int) -> int:
    """The next move to try. Most nodes need only a move or two, so a full sort would be wasted."""
    index = 0
    highest = ranks[0]
    for other in range(1, count):
        if ranks[other] > highest:
            index = other
            highest = ranks[other]
    return index


def _thread_count(limit: Limit) -> int:
    if limit.threads == 1 or limit.has_fixed_effort:
        return 1
    if limit.seconds is not None and limit.seconds < _HELPER_SECONDS:
        return 1
    return usable_threads(limit.threads)


def _is_brief(limit: Limit) -> bool:
    if limit.stop is not None:  # only a waiting thread can watch it
        return False
    if limit.seconds is not None and limit.seconds < _BRIEF_SECONDS:
        return True
    return limit.nodes is not None and limit.nodes <= _BRIEF_NODES
