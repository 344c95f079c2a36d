"""The seats that a worker keeps running from one batch of games to the next."""

import os
import re
import secrets
import shutil
import threading
from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from plyground.bots.bundle import Bundle
from plyground.core.record import Fault
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit
from plyground.errors import MachineError, NoResult
from plyground.isolation.launch import new_scratch
from plyground.isolation.pausing import PauseGroup
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource, Seat, SeatOptions
from plyground.text import command_line
from plyground.tournaments.dependencies import Fingerprints, believed
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.formats.schedule import Terms

MOST_RUNNING = 32
"""How many entrants a worker keeps running."""
_IDLE_SECONDS = 10.0


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """What all the games of one run have in common. Every task carries this to its worker."""

    run: str = field(default_factory=lambda: secrets.token_hex(8))
    """What tells this run from any other on the same worker."""
    board: str
    seed: int
    terms: Terms = field(default_factory=Terms)
    settings: MatchSettings = field(default_factory=MatchSettings)
    plugins: tuple[Bundle, ...]
    plugins_left_out: tuple[str, ...]
    ponder: bool = False
    whole_pairings: bool = False
    """Whether each pairing plays all its games in one batch, and in new processes."""
    is_on_a_cluster: bool


class SeatPool:
    """The seats of up to `MOST_RUNNING` entrants, by their ids. Get one with `borrow`."""

    def __init__(self, conditions: Conditions) -> None:
        self.conditions = conditions
        self.pause_group = PauseGroup()
        self.entrants: dict[int, Entrant] = {}
        """Those that have played here and still have their seats."""
        self.failure: NoResult | None = None
        """Why a game here had no result. That ends the run, so no other game is begun."""
        self.failures_to_finish: dict[int, Forfeit] = {}
        """How entrants have failed after a game here, as in `on_game_end`."""
        self._seats: OrderedDict[int, Seat] = OrderedDict()
        """The one that has been idle longest comes first."""
        self._sources: dict[int, PlayerSource] = {}
        self._used: dict[int, set[str]] = {}
        """The dependencies that each entrant's processes have named."""
        self._plugins_in_place = [plugin for plugin in conditions.plugins if plugin.is_here()]
        self._plugin_copies: dict[str, str] = {}
        """For each folder with a copy of a plugin, the folder of the original."""
        files = map(self._plugin_file, conditions.plugins)
        self.registry = Registry.load_only(files, without=conditions.plugins_left_out)
        with self.registry.as_the_runs():
            self.start = Position.replay(conditions.board, conditions.terms.opening)
        self._fingerprints = Fingerprints(self.registry)

    def seat(
        self, entrant_id: int, entrant: Entrant, *, keep: Collection[int] = (), patient: bool = True
    ) -> Seat:
        """An entrant's seat. To make room, the longest idle is closed, but those to `keep` last.

        If `patient`, a first connection to a service is tried for as long as a move would be.
        """
        if entrant_id not in self._seats:
            running = len(self._seats)
            if running >= MOST_RUNNING or (running > 2 and _memory_is_short()):
                unwanted = [each for each in self._seats if each not in keep]
                self._close_seat(next(iter(unwanted or self._seats)))
            self._seats[entrant_id] = self._open_seat(entrant_id, entrant.source, patient)
        self._seats.move_to_end(entrant_id)
        seat = self._seats[entrant_id]
        if entrant.failure:
            seat.failure = entrant.failure
        return seat

    def ready_seat(self, entrant_id: int, entrant: Entrant, keep: Collection[int]) -> Seat:
        """An entrant's seat, with its player started, so that no game waits for that."""
        seat = self.seat(entrant_id, entrant, keep=keep)
        is_known_service = entrant.tried and seat.kind == "remote"
        if not (seat.failure or entrant_id in self.entrants or is_known_service):
            failure = self.try_seat(seat)
            # One that started when it was tried gets a new chance in each game.
            if failure and not entrant.tried:
                seat.failure = failure
        self.entrants[entrant_id] = entrant
        return seat

    def try_seat(self, seat: Seat) -> Forfeit | None:
        """Why a seat's player cannot start a game, if it cannot."""
        try:
            seat.start(self.start)
        except Forfeit as forfeit:
            return forfeit
        finally:
            seat.finish()
        return None

    def dependencies(self, entrant_ids: Iterable[int]) -> dict[int, dict[str, str]]:
        """What these entrants have used or lacked here, each with its fingerprint."""
        found = {}
        for entrant_id in self._sources.keys() & entrant_ids:
            source = self._sources[entrant_id]
            sandboxed = source.is_sandboxed(self.conditions.settings)
            # The plugins have travelled whole, so what is read of their copies cannot differ.
            copies = tuple(f"file:{folder}" for folder in self._plugin_copies)
            told = [name for name in self._used[entrant_id] if not name.startswith(copies)]
            names = believed(source, told, sandboxed=sandboxed)
            found[entrant_id] = self._fingerprints.of_all(names)
        return found

    def files_written(self) -> dict[int, dict[str, str]]:
        """Of every entrant's `dependencies`, those that say that it wrote a file."""
        return {
            entrant_id: {name: used[name] for name in used if name.startswith("wrote:")}
            for entrant_id, used in self.dependencies(self._sources).items()
        }

    def with_original_paths(self, fault: Fault) -> Fault:
        """The fault, naming the original plugins and not this worker's copies."""
        for copy, original in self._plugin_copies.items():
            fault = replace(
                fault,
                message=fault.message.replace(copy, original),
                traceback=fault.traceback.replace(copy, original),
                output=fault.output.replace(copy, original),
            )
        for copy, plugin in zip(self.registry.files, self.conditions.plugins, strict=True):
            command = fault.reproduce.replace(command_line([copy]), command_line([plugin.path]))
            fault = replace(fault, reproduce=command)
        return fault

    def close_seats(self) -> None:
        """End every entrant's process, and with it whatever it remembers."""
        for entrant_id in list(self._seats):
            self._close_seat(entrant_id)

    def close(self) -> None:
        """End every entrant's process, and delete the plugins' copies."""
        self.close_seats()
        for folder in self._plugin_copies:
            shutil.rmtree(folder, ignore_errors=True)

    def _open_seat(self, entrant_id: int, source: PlayerSource, patient: bool) -> Seat:
        settings = self.conditions.settings
        self._sources.setdefault(entrant_id, source)
        options = SeatOptions(
            is_entrant=True,
            warns=False,
            pause_group=None if self.conditions.ponder else self.pause_group,
            before_launch=self._check_plugins,
            dependencies=self._used.setdefault(entrant_id, set()),
            connect_seconds=settings.move_time + settings.grace if patient else 0.0,
        )
        return source.open(self.start.spec, self.registry, settings, options)

    def _close_seat(self, entrant_id: int) -> None:
        self._seats.pop(entrant_id).close()
        self.entrants.pop(entrant_id, None)

    def _plugin_file(self, plugin: Bundle) -> str:
        """The plugin's own file if this machine has it unchanged, and otherwise a copy."""
        if plugin in self._plugins_in_place:
            return plugin.path
        folder = new_scratch()
        self._plugin_copies[f"{folder}{os.sep}"] = plugin.path.removesuffix(plugin.name)
        return str(plugin.unpack(folder))

    def _check_plugins(self) -> None:
        """A bot's new process loads the plugins again, so they must not have been edited."""
        for plugin in self._plugins_in_place:
            if not plugin.is_here():
                raise MachineError(f"{plugin.path} has changed; undo that, and run this again")


def _memory_is_short() -> bool:
    """Whether under a fifth of it is free, where the system says."""
    try:
        sizes = dict(re.findall(r"(Mem\w+):\s*(\d+)", Path("/proc/meminfo").read_text()))
        return 5 * int(sizes["MemAvailable"]) < int(sizes["MemTotal"])
    except (OSError, KeyError):
        return False


_lock = threading.Condition()
_busy: set[SeatPool] = set()
_idle: dict[SeatPool, threading.Timer] = {}
"""This process's pools that no task is using, each with the timer that may close it."""


@contextmanager
def borrow(conditions: Conditions) -> Iterator[SeatPool]:
    """An idle pool of this run, or a new one.

    A cluster's worker outlives a command that is killed, so there an idle pool closes itself.
    """
    with _lock:
        pool = _take_idle(conditions.run) or SeatPool(conditions)
        _busy.add(pool)
    try:
        with pool.registry.as_the_runs():
            yield pool
    finally:
        timer = threading.Timer(_IDLE_SECONDS, _close_if_idle, [pool])
        timer.daemon = True
        with _lock:
            _busy.remove(pool)
            _idle[pool] = timer
            _lock.notify_all()
            pool.pause_group.pause_all()
            if conditions.is_on_a_cluster:
                timer.start()


def close_run(run: str) -> list[dict[int, dict[str, str]]]:
    """Close this process's pools of a run that is over, once its other threads have left them.

    This returns the `files_written` of each, as a bot may save what it has learnt as it ends.
    """
    written = []
    with _lock:
        _lock.wait_for(lambda: all(pool.conditions.run != run for pool in _busy))
        while pool := _take_idle(run):
            pool.close()
            written.append(pool.files_written())
    return written


def _take_idle(run: str) -> SeatPool | None:
    for pool in _idle:
        if pool.conditions.run == run:
            _idle.pop(pool).cancel()
            return pool
    return None


def _close_if_idle(pool: SeatPool) -> None:
    with _lock:
        if pool in _idle:
            _idle.pop(pool).cancel()
            pool.close()
