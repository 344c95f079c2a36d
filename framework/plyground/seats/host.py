"""A player's life in its own process, whether that is the referee's or a child."""

import logging
import math
import pkgutil
import reprlib
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

from plyground.core.awaiting import awaited
from plyground.core.board import Board
from plyground.core.limit import is_on_the_clock
from plyground.core.moves import Side
from plyground.core.record import GameRecord
from plyground.core.spec import Spec
from plyground.core.turn import Player, Turn
from plyground.errors import SpecError, Unavailable
from plyground.registry.registry import Registry
from plyground.seats.reuse import reused_players


class PlayerFactory(Protocol):
    """Gives the player for a game, and takes it back afterwards."""

    @property
    def code(self) -> object:
        """What the player's author wrote: a `choose_move`, a registered factory or a function."""

    @property
    def is_file(self) -> bool:
        """Whether it runs a bot file."""

    @property
    def builds_once(self) -> bool:
        """Whether it gives one player for every game, and does not close it in between."""

    def __call__(self) -> Player: ...

    def release(self, player: Any) -> None:
        """Take back a player whose game is over."""


@dataclass(frozen=True)
class CodeFactory:
    """The factory of a player whose code has been imported already."""

    make: Callable[[], Player]
    code: object
    is_file = False
    builds_once = False

    def __call__(self) -> Player:
        return self.make()

    def release(self, player: Any) -> None:
        if hasattr(player, "close"):
            awaited(player.close())


@dataclass(frozen=True)
class ReusingFactory(CodeFactory):
    """The factory of a player that is registered with `reuse`."""

    spec: str
    builds_once = True

    def __call__(self) -> Player:
        return reused_players.take((self.code, self.spec), self.make)

    def release(self, player: Any) -> None:
        reused_players.give_back((self.code, self.spec))


def files_of(player: str, board: str, registry: Registry) -> Sequence[Path]:
    """The files that decide a registered player's moves on a board, which it may refuse."""
    spec = Spec.parse(player)
    entry = registry.players[spec.name]
    if not (entry.files and board):
        return ()
    return entry.files(board, registry, **entry.values(spec.options))


def _read_files(player: str, board: str, registry: Registry) -> None:
    """They were good when its seat was opened. To have lost them since is not to lose a game."""
    try:
        files_of(player, board, registry)
    except SpecError as error:
        raise Unavailable(str(error), retry_after=math.inf) from None


@lru_cache(maxsize=128)
def registered_factory(player: str, registry: Registry, board: str = "") -> CodeFactory:
    """The factory for a registered player's spec. Bad options raise `SpecError`.

    Given the spec of a `board`, it has the player read its files before each game.
    """
    spec = Spec.parse(player)
    entry = registry.players[spec.name]
    values = entry.values(spec.options)

    def make() -> Player:
        if entry.files:
            _read_files(player, board, registry)
        built: Player = awaited(entry.build(values, registry))
        if not callable(built):
            raise SpecError(
                f"the factory of {entry.name} returned {reprlib.repr(built)}; it must return the "
                "player, which is a function of the turn or an object with `__call__`"
            )
        return built

    if entry.reuse:
        return ReusingFactory(make, entry.target, entry.canonical(values))
    return CodeFactory(make, entry.target)


class PlayerHost:
    """Builds a player, prepares it, asks it for moves, tells it the result, and closes it.

    A `wrapper` is the `module:name` of a function. Before any of the player's code runs, it is
    called with the factory and the set `findings`. It returns a function to use as the factory
    instead, and whatever it adds to the set reaches the seat's `findings`.
    """

    def __init__(self, factory: PlayerFactory, wrapper: str = "") -> None:
        self.player: Any = None
        """The player of the game in progress."""
        self.findings: set[str] = set()
        self._factory = factory
        self._make: Callable[[], Player] = factory
        if wrapper:
            self._make = pkgutil.resolve_name(wrapper)(factory, self.findings)

    @property
    def wants_result(self) -> bool:
        """Whether the player of the game in progress listens for its result."""
        return hasattr(self.player, "on_game_end")

    def load(self) -> None:
        """Before any game, build a player that is built only once."""
        if self._factory.builds_once:
            self._factory.release(self._build())

    def start(self, board: Board) -> None:
        """Begin a game."""
        self.player = self._build()
        try:
            if hasattr(self.player, "prepare"):
                awaited(self.player.prepare(board))
        except KeyError as error:
            _check_for_missing_variable(error)
            raise

    def ask(self, turn: Turn) -> object:
        """Return the player's reply. Meanwhile, no search of its will stop to start an engine."""
        token = is_on_the_clock.set(True)
        try:
            return awaited(self.player(turn))
        except KeyError as error:
            _check_for_missing_variable(error)
            raise
        finally:
            is_on_the_clock.reset(token)

    def finish(self, record: GameRecord | None = None, side: Side = 0) -> None:
        """End the game in progress, if there is one. With no `record`, it had no result."""
        player = self.player
        if player is None:
            return
        self.player = None
        try:
            if record and hasattr(player, "on_game_end"):
                awaited(player.on_game_end(record, side))
        finally:
            self._factory.release(player)

    def _build(self) -> Player:
        try:
            return self._make()
        except KeyError as error:
            _check_for_missing_variable(error)
            raise
        except SpecError as error:  # a bot file's own exception is the cause of this one
            if isinstance(error.__cause__, Unavailable):
                raise error.__cause__ from None
            if isinstance(error.__cause__, KeyError):
                _check_for_missing_variable(error.__cause__)
            raise


class HostAmongRegistries(PlayerHost):
    """A host in the caller's process, where the run's registry may not be the only one."""

    def __init__(self, factory: PlayerFactory, wrapper: str, registry: Registry) -> None:
        super().__init__(factory, wrapper)
        self._registry = registry

    def load(self) -> None:
        with self._registry.as_the_runs():
            super().load()

    def start(self, board: Board) -> None:
        with self._registry.as_the_runs():
            super().start(board)

    def ask(self, turn: Turn) -> object:
        with self._registry.as_the_runs():
            return super().ask(turn)

    def finish(self, record: GameRecord | None = None, side: Side = 0) -> None:
        with self._registry.as_the_runs():
            super().finish(record, side)


def _check_for_missing_variable(error: KeyError) -> None:
    """A key that the user forgot to set is no fault of the player's, and no wait will bring it."""
    *_, (last_frame, _line) = traceback.walk_tb(error.__traceback__)
    if last_frame.f_code.co_qualname == "_Environ.__getitem__":
        message = f"it needs the environment variable {error.args[0]}, which it was not given"
        raise Unavailable(message, retry_after=math.inf) from error


def show_logs() -> None:
    """Send to standard error what players log at INFO or above, unless they have a handler."""
    logging.getLogger().setLevel(logging.INFO)
    if logging.lastResort:
        logging.lastResort.setLevel(logging.INFO)
