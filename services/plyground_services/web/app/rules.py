"""Running boards' rules in child processes, so that a slow or broken board holds up no other page.

A thread would not do, since Python runs one at a time. The bundled boards are quick, and share a
process. Each of a plugin's boards has its own.
"""

import asyncio
import pkgutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Concatenate, ParamSpec

from plyground import BoardError, Registry, Spec
from plyground.errors import blaming_board
from plyground.isolation import ChildError, Killed, Launch, Worker
from plyground_services.backend.status import account_of

_Arguments = ParamSpec("_Arguments")

_MAX_SECONDS = 600.0  # to open a game is to play all of its moves
_MAX_GLANCE_SECONDS = 10.0
_MAX_ANSWER_BYTES = 32 << 20


class Rules:
    """Calls `function(registry, *arguments)` in a board's process, one call at a time.

    The function is at the top level of its module, where it may keep a cache. Its arguments and
    its result travel as JSON. If it fails in any way but a `PlygroundError`, the board is blamed.
    """

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._bundled = _RulesProcess(registry)
        self._for_glances = _RulesProcess(registry)
        self._of_plugins: dict[str, _RulesProcess] = {}

    async def run(
        self,
        board: str,
        function: Callable[Concatenate[Registry, _Arguments], Any],
        *arguments: _Arguments.args,
        **keywords: _Arguments.kwargs,
    ) -> Any:
        """Return the result of a call that concerns the board with this spec."""
        name = Spec.name_of(board)
        process = self._bundled
        if self._is_a_plugins(name):
            if name not in self._of_plugins:
                self._of_plugins[name] = _RulesProcess(self._registry)
            process = self._of_plugins[name]
        return await process.call(function, arguments, keywords, _MAX_SECONDS)

    async def glance(self, board: str, function: Callable[[Registry, str], Any]) -> Any:
        """As `run`, for a brief look at a board that nobody may play, which earns it no process."""
        process = self._for_glances if self._is_a_plugins(Spec.name_of(board)) else self._bundled
        return await process.call(function, [board], {}, _MAX_GLANCE_SECONDS)

    def close(self) -> None:
        """End the processes."""
        for process in (self._bundled, self._for_glances, *self._of_plugins.values()):
            process.close()

    def _is_a_plugins(self, name: str) -> bool:
        return name in self._registry.boards and not self._registry.boards[name].is_bundled


class _RulesProcess:
    """It starts at its first call, and again if it has died. One thread waits for its answers."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._thread = ThreadPoolExecutor(1)
        self._worker: Worker | None = None
        self._is_closed = False

    async def call(
        self, function: Callable[..., Any], arguments: object, keywords: object, seconds: float
    ) -> Any:
        request = (f"{function.__module__}:{function.__name__}", arguments, keywords)
        return await asyncio.wrap_future(self._thread.submit(self._call, request, seconds))

    def close(self) -> None:
        self._is_closed = True
        self._thread.shutdown(cancel_futures=True)
        if self._worker:
            self._worker.close()

    def _call(self, request: tuple[object, ...], seconds: float) -> Any:
        try:
            with suppress(Killed):  # that is no fault of the board's, so it is asked once more
                return self._call_once(request, seconds)
            return self._call_once(request, seconds)
        except ChildError as error:
            raise BoardError(f"the board failed: {account_of(error)}") from None

    def _call_once(self, request: tuple[object, ...], seconds: float) -> Any:
        if not (self._worker and self._worker.alive):
            launch = Launch(max_line=_MAX_ANSWER_BYTES)
            self._worker = Worker(f"{__name__}:Handler", self._registry.recipe, launch=launch)
        return self._worker.call(
            "run", *request, timeout=seconds, wanted=lambda: not self._is_closed
        )


class Handler:
    """The object in the child process."""

    def __init__(self, registry_recipe: Any) -> None:
        self._registry = Registry.from_recipe(registry_recipe)

    def run(self, function: str, arguments: list[Any], keywords: dict[str, Any]) -> Any:
        """Call the function that is named as `module:name`."""
        with blaming_board():
            return pkgutil.resolve_name(function)(self._registry, *arguments, **keywords)
