"""Loading a bot file: Python that defines `choose_move(turn)`, or that an adapter recognises."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from plyground.bots.script import Script
from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.core.randomness import seeded
from plyground.core.turn import Choice, Player, Turn, as_forfeit
from plyground.errors import SpecError
from plyground.registry.catalog import Entry
from plyground.registry.options import options_by_default, signature_of
from plyground.registry.registry import Registry, installed

_FUNCTIONS_LISTED = 5


class ScriptPlayer:
    """A bot file's player. It lets the bot import the files beside it while it moves."""

    def __init__(self, script: Script, player: Player, *, is_adapted: bool = False) -> None:
        self._is_adapted = is_adapted
        self._script = script
        self._player = player

    def prepare(self, board: Board) -> None:
        """Tell an adapter's player that a game begins. A `choose_move` is not told."""
        if self._is_adapted and hasattr(self._player, "prepare"):
            self._player.prepare(board)

    def __call__(self, turn: Turn) -> Move | Choice:
        with self._script:
            try:
                return self._player(turn)
            except OSError as error:
                advice = self._script.missing_file_advice(error)
                if not advice:
                    raise
                forfeit = as_forfeit(error)
                forfeit.message += advice
                raise forfeit from error


class SeededPlayer:
    """A bot file's player outside any seat. It seeds the global generators, as a seat would."""

    def __init__(self, name: str, player: ScriptPlayer) -> None:
        self.__name__ = name
        self.prepare = player.prepare
        self._player = player

    def __call__(self, turn: Turn) -> Move | Choice:
        with seeded(turn.seed):
            return self._player(turn)


class BotFileFactory:
    """Runs a bot file in this process when it is first called, and returns its player."""

    is_file = True

    def __init__(
        self,
        path: str,
        options: Mapping[str, str],
        registry: Registry | None,
        *,
        owns_process: bool = False,
    ) -> None:
        self.code: object = None
        """The file's `choose_move`, once it has been run."""
        self.adapter = ""
        """The name of the adapter that plays it instead, if it has no `choose_move`."""
        self._path = path
        self._options = options
        self._registry = registry
        self._owns_process = owns_process
        self._player: ScriptPlayer | None = None

    def __call__(self) -> ScriptPlayer:
        """Raise `SpecError` if the file does not load, or has no player."""
        if not self._player:
            script = Script(self._path, owns_process=self._owns_process)
            script.run()
            self.code = vars(script.module).get("choose_move")
            if callable(self.code):
                self._player = ScriptPlayer(script, self._with_options(self.code))
            else:
                self._player = self._adapted(script)
        return self._player

    def _with_options(self, function: Callable[..., Any]) -> Player:
        values: dict[str, object] = {}
        if self._options:
            declared = options_by_default(function)
            entry = Entry(name=self._path, origin=self._path, target=function, options=declared)
            every_value = entry.values(self._options)
            values = {name: every_value[name] for name in self._options}
        self._check_signature(function, values)
        return partial(function, **values) if values else function

    def _check_signature(self, function: object, values: Mapping[str, object]) -> None:
        if not inspect.isfunction(function):
            return
        where = f"{self._path}, line {function.__code__.co_firstlineno}"
        if inspect.iscoroutinefunction(function):
            raise SpecError(f"{where}: choose_move must be a plain def, not an async def")
        try:
            signature_of(function).bind("turn", **values)
        except TypeError:
            raise SpecError(
                f"{where}: choose_move must take one argument, the turn; give any others defaults"
            ) from None

    def _adapted(self, script: Script) -> ScriptPlayer:
        # Few bots need this, and importing it would slow the start of every bot's process.
        from plyground.bots.scan import adapter_of

        adapter = adapter_of(script.file, self._registry or installed())
        if not adapter:
            raise SpecError(
                f"{self._path} has no choose_move{_functions_in(script)}; "
                "add `def choose_move(turn):`"
            )
        if self._options:
            raise SpecError(f"{self._path} is a {adapter.name} bot, which takes no options")
        self.adapter = adapter.name
        return ScriptPlayer(script, adapter.target(script), is_adapted=True)


def _functions_in(script: Script) -> str:
    """List the file's first functions, since one of them is probably a misnamed `choose_move`."""
    functions = [
        f"{name} on line {value.__code__.co_firstlineno}"
        for name, value in vars(script.module).items()
        if inspect.isfunction(value) and value.__module__ == script.module.__name__
    ]
    if not functions:
        return ""
    return f" (it has {', '.join(functions[:_FUNCTIONS_LISTED])})"
