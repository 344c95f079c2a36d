"""What a worker loads before the server is ready, and what comes of a player that does not load."""

import math
from collections.abc import Collection
from pathlib import Path
from typing import Any

from plyground import Forfeit, PlygroundError, SpecError, Unavailable
from plyground.isolation import ChildError, Killed
from plyground.seats.blame import Cause, Retries
from plyground.seats.resolving import on_disk, split_label
from plyground.text import without_secrets
from plyground_services.backend.config import STARTUP_SECONDS
from plyground_services.backend.games import Games
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.pool import Job, Pool
from plyground_services.backend.slot import Slot
from plyground_services.backend.status import account_of


class Loader:
    """Has each player built and prepared once on each of its boards, and then closed.

    That fills whatever it keeps for its process, and starts the engines that it asks for. `named`
    is what the operator gave to `--player`. A plugin's file that they gave names its players too.
    """

    def __init__(
        self, pool: Pool, games: Games, limits: RequestLimits, named: Collection[str]
    ) -> None:
        self._pool = pool
        self._games = games
        self._limits = limits
        self._named = {split_label(text)[0] or text for text in named}
        self._retries = Retries()
        for bot in limits.bots:
            if not on_disk(bot, limits.registry):
                raise SpecError(
                    f"there is no file {bot}; check the path, which is taken from {Path.cwd()}"
                )
        names = [name for name in limits.players if self._should_load(name)]
        # Other people's come first, so that a missing model is reported before engines compile.
        self._names = sorted(names, key=lambda name: limits.is_bundled(limits.players[name]))
        has_only_bots = all(limits.players[name] in limits.bots for name in names)
        self._boards = {} if has_only_bots else dict(limits.boards)

    async def load(self, slot: Slot) -> None:
        """Load every player in this slot's worker. Raise if the server should not start."""
        for board in list(self._boards):
            await self._load_board(slot, board)
        for name in list(self._names):
            try:
                await self._load_player(slot, name)
            except (PlygroundError, Forfeit, ChildError) as error:
                if isinstance(error, Killed) and self._retries.allows(Cause.KILLED):
                    return  # its replacement starts again
                if isinstance(error, Unavailable) and error.retry_after < math.inf:
                    self._pool.note(str(error))  # what it depends on may come back
                else:
                    self._give_up(name, error)

    def _should_load(self, name: str) -> bool:
        limits = self._limits
        spec = limits.players[name]
        if spec in limits.bots:
            return True
        entry = limits.entry_of(spec)
        if entry.needs_options and spec == entry.name:  # each request gives them
            return False
        is_usual = limits.config.loads_all and entry.in_menus
        return is_usual or self._is_named(name)

    async def _load_board(self, slot: Slot, board: str) -> None:
        """Do this apart, so that no player is blamed for a board that ends its worker."""
        job = Job("load_board", STARTUP_SECONDS, (board,), slot=slot, is_own=True)
        try:
            await self._pool.run_once(job)
        except (Forfeit, ChildError) as error:
            self._boards.pop(board, None)
            self._pool.note(f"the board {board} could not be loaded: {account_of(error)}")

    async def _load_player(self, slot: Slot, name: str) -> None:
        """A player fails to load if it fails on a board that it names, or else on every board."""
        limits = self._limits
        spec = limits.players[name]
        if spec in limits.bots:
            await self._load_on(slot, name, "")
            return
        own_boards = limits.entry_of(spec).boards
        failures: list[Exception] = []
        has_started = False
        for board, entry in list(self._boards.items()):
            if name not in self._names:  # it has failed in another worker
                return
            if own_boards and board not in own_boards:
                continue
            try:
                reply = await self._load_on(slot, name, board)
            except Unavailable:
                raise
            except (PlygroundError, Forfeit) as failure:
                if own_boards:
                    raise
                failures.append(failure)
                continue
            if "refusal" in reply and not entry.options:
                failures.append(SpecError(reply["refusal"]))
            elif reply:  # a board that it refuses may suit it with other options
                has_started = True
            if "has_started" in reply:
                self._games.note_started(spec, board)
                self._games.note_started(spec, entry.canonical(entry.listed_values({})))
        if failures and not has_started:
            raise failures[0]

    async def _load_on(self, slot: Slot, name: str, board: str) -> dict[str, Any]:
        spec = self._limits.players[name]
        self._pool.announce(f"loading the player {name}")
        loads = "" if self._limits.is_bundled(spec) else f"{name} on {board}"
        job = Job("load", STARTUP_SECONDS, (spec, board), slot=slot, loads=loads, is_own=True)
        reply, _seconds = await self._pool.run_once(job)
        return dict(reply)

    def _give_up(self, name: str, error: Exception) -> None:
        if name not in self._names:  # it has failed in another worker
            return
        problem = without_secrets(f"{name} could not be loaded: {account_of(error)}")
        is_operators_mistake = name in self._named and isinstance(error, SpecError)
        is_bundled = self._limits.is_bundled(self._limits.players[name])
        # One that has loaded before may do so again. Else a bundled one fails only by its board.
        if self._pool.has_loaded or (is_bundled and not is_operators_mistake):
            self._pool.note(problem)
            if isinstance(error, ChildError):  # or it might end each new worker in turn
                self._names.remove(name)
            return
        if self._is_named(name):
            kind = SpecError if isinstance(error, SpecError) else PlygroundError
            raise kind(problem) from None
        self._names.remove(name)
        self._limits.withdraw(name)
        self._pool.announce(f"not served: {problem}")

    def _is_named(self, name: str) -> bool:
        limits = self._limits
        if name in self._named:
            return True
        return limits.entry_of(limits.players[name]).origin in limits.registry.files
