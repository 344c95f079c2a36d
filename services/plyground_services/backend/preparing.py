"""How a worker puts off what is slow to start, so that it is done off a call's clock."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from plyground import Board, Engine, Registry


class Unprepared(Exception):
    """A job cannot be done until `prepare` has been called. It names any `engines` that starts."""

    def __init__(self, prepare: Callable[[], Any], engines: str = "") -> None:
        super().__init__()
        self.prepare = prepare
        self.engines = engines


class DeferringRegistry(Registry):
    """While it `is_deferring`, it only notes that a player has asked for a board's engines."""

    is_deferring = False
    was_asked_for_engines = False

    def prepare_solvers(self, board: Board) -> None:
        if self.is_deferring:
            self.was_asked_for_engines = True
        else:
            super().prepare_solvers(board)


class Engines:
    """The engines and solvers of one worker."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._entries = {entry.name: entry for entry in (*registry.solvers, *registry.engines)}
        self._started: set[str] = set()
        self._just_started: list[str] = []
        """If one of these is still not ready, it has failed, and the job goes on without it."""

    def require(self, board: Board) -> None:
        """Get them ready for a board, or raise `Unprepared` if that may be slow."""
        accepting = []
        slow = []
        for name, entry in self._entries.items():
            with suppress(Exception):  # a broken engine is reported when it is used
                engine: Engine = entry.target
                if engine.accepts(board):
                    accepting.append(name)
                    if not (name in self._started and engine.is_ready(board)):
                        slow.append(name)
        just_started, self._just_started = self._just_started, []
        if slow and not set(slow) <= set(just_started):
            raise Unprepared(partial(self._start, slow, board), f"the engine {', '.join(slow)}")
        if set(accepting) - set(just_started):
            self._registry.prepare_solvers(board)

    def _start(self, names: list[str], board: Board) -> None:
        self._registry.prepare_solvers(board)
        self._started.update(names)
        self._just_started = names
