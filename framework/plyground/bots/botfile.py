"""Loading a bot file: Python that defines `choose_move(turn)`, or that an adapter recognises."""

import inspect
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from plyground.bots.script import Script
from plyground.core.awaiting import awaited
from plyground.core.board import Board
from plyground.core.moves import Side
from plyground.core.randomness import seeded
from plyground.core.record import GameRecord
from plyground.core.turn import Player, Turn, as_forfeit
from plyground.errors import SpecError
from plyground.registry.catalog import Entry
from plyground.registry.loader import existing_file, source_of
from plyground.registry.options import options_by_default, signature_of
from plyground.registry.registry import Registry, installed

_FUNCTIONS_LISTED = 5
_PLAINLY_OURS = re.compile(r"^(async )?def choose_move\(\s*turn\b", re.MULTILINE)


class ScriptPlayer:
    """A bot file's player. It lets the bot import the files beside it while it runs.

    A bot file's own `prepare` and `close` are never called, as bots use those names for their own
    ends. It has `on_game_end` only if the file has, since its seat otherwise spares the call.
    """

    def __init__(self, script: Script, player: Player, *, is_adapted: bool = False) -> None:
        self._is_adapted = is_adapted
        self._script = script
        self.choose_move = player
        if is_adapted:
            listener = getattr(player, "on_game_end", None)
        else:
            listener = vars(script.module).get("on_game_end")
        if callable(listener):
            self.on_game_end = partial(self._call, listener)

    def prepare(self, board: Board) -> None:
        """Tell an adapter's player that a game begins."""
        if self._is_adapted and hasattr(self.choose_move, "prepare"):
            self.choose_move.prepare(board)

    def __call__(self, turn: Turn) -> Any:
        return self._call(self.choose_move, turn)

    def _call(self, function: Callable[..., object], *arguments: object) -> Any:
        with self._script:
            try:
                return awaited(function(*arguments))
            except (OSError, ModuleNotFoundError) as error:
                advice = self._script.advice(error)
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

    def __call__(self, turn: Turn) -> Any:
        with seeded(turn.seed):
            return self._player(turn)

    def on_game_end(self, record: GameRecord, side: Side) -> None:
        """Tell it a game's result, if it listens."""
        if hasattr(self._player, "on_game_end"):
            with seeded(record.seed):
                self._player.on_game_end(record, side)


class BotFileFactory:
    """Runs a bot file in this process when it is first called, and returns its player."""

    is_file = True
    builds_once = True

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
            self._player = self._load()
        return self._player

    def release(self, player: object) -> None:
        """Do nothing, as a bot file is closed by its own `atexit` handlers."""

    def set_options(self, options: Mapping[str, str]) -> None:
        """Change the options of a file that has been run."""
        if not (self._player and callable(self.code)):
            raise SpecError(f"{self._path} is a {self.adapter} bot, which takes no options")
        self._player.choose_move = self._with_options(self.code, options)

    def _load(self) -> ScriptPlayer:
        adapter, advice = self._adapter_for(existing_file(self._path))
        script = Script(self._path, self._pip_names, owns_process=self._owns_process)
        if adapter and hasattr(adapter.target, "hosted_folder"):
            script.stand_in_for(adapter.target.hosted_folder)
        script.run()
        code = vars(script.module).get("choose_move")
        if callable(code) and (not adapter or _takes_a_turn(code, {})):
            self.code = code
            return ScriptPlayer(script, self._with_options(code, self._options))
        if advice and not adapter:
            raise SpecError(f"{self._path} has no choose_move, and {advice}")
        if not adapter:
            raise SpecError(
                f"{self._path} has no choose_move{_functions_in(script)}; "
                "add `def choose_move(turn):`"
            )
        if self._options:
            raise SpecError(f"{self._path} is a {adapter.name} bot, which takes no options")
        self.adapter = adapter.name
        return ScriptPlayer(script, adapter.target(script), is_adapted=True)

    def _adapter_for(self, file: Path) -> tuple[Entry | None, str]:
        """Return the adapter that recognises a file, or else the advice of one that nearly does."""
        with suppress(OSError):  # which running it explains
            if _PLAINLY_OURS.search(source_of(file)):
                return None, ""
        # Few bots need this, and importing it would slow the start of every bot's process.
        from plyground.bots.outline import outline_of

        registry = self._registry or installed()
        outline = outline_of(file, registry.bot_adapters)
        return registry.adapters[outline.adapter] if outline.adapter else None, outline.advice

    def _pip_names(self) -> dict[str, str]:
        names: dict[str, str] = {}
        for adapter in (self._registry or installed()).bot_adapters().values():
            names |= getattr(adapter, "pip_names", {})
        return names

    def _with_options(self, function: Callable[..., Any], options: Mapping[str, str]) -> Player:
        values: dict[str, object] = {}
        if options:
            declared = options_by_default(function)
            entry = Entry(name=self._path, origin=self._path, target=function, options=declared)
            every_value = entry.values(options)
            values = {name: every_value[name] for name in options}
        if not _takes_a_turn(function, values):
            raise SpecError(
                f"{self._path}, line {function.__code__.co_firstlineno}: "
                "choose_move must take one argument, the turn; give any others defaults"
            )
        return partial(function, **values) if values else function


def _takes_a_turn(function: object, values: Mapping[str, object]) -> bool:
    """Whether a function takes a turn and these options. Any object is assumed to."""
    if inspect.isfunction(function):
        try:
            signature_of(function).bind("turn", **values)
        except TypeError:
            return False
    return True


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
