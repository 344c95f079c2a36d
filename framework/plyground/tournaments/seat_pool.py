"""The seats that a worker keeps warm from one batch of games to the next."""

import os
import re
import secrets
import shutil
import threading
from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from plyground.bots.bundle import Bundle
from plyground.core.record import GameRecord
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit
from plyground.errors import MachineError
from plyground.isolation.launch import new_scratch
from plyground.isolation.pausing import PauseGroup
from plyground.matches.openings import Openings
from plyground.matches.referee import Listener, PlayedMove, RefereedGame
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats import dependencies
from plyground.seats.base import PlayerSource, Seat
from plyground.seats.blame import Role
from plyground.seats.child import ChildSeat
from plyground.seats.remote import RemoteSeat
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.pairing import SEATS
from plyground.tournaments.plan import TournamentConfig

_IDLE_SECONDS = 2.0  # a cluster's workers outlive the tournament, and its bots should not


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """What all the games of one run have in common. `run` tells one run from another."""

    run: str
    board: str
    seed: int
    openings: Openings
    settings: MatchSettings
    plugins: tuple[Bundle, ...]
    ponder: bool
    whole_pairs: bool

    @classmethod
    def of(cls, config: TournamentConfig) -> Self:
        """Those of a new run."""
        assert config.seed is not None
        # Every batch carries these, so the lines of a book that no game reaches are left behind.
        book = config.openings.book[: (config.games + 1) // 2]
        return cls(
            run=secrets.token_hex(8),
            board=config.board,
            seed=config.seed,
            openings=replace(config.openings, book=book),
            settings=config.settings,
            plugins=config.plugins,
            ponder=config.ponder,
            whole_pairs=config.whole_pairs,
        )


class SeatPool:
    """Up to `SEATS` running entrants. For one thread at a time: get one with `borrow`."""

    def __init__(self, conditions: Conditions) -> None:
        self.conditions = conditions
        self._seats: OrderedDict[int, Seat] = OrderedDict()
        self.group = PauseGroup()
        self.regulars: Collection[int] = ()
        self.entrants: dict[int, Entrant] = {}
        """Those that have played here and are still seated."""
        self._told: dict[int, tuple[PlayerSource, set[str]]] = {}
        """By entrant: its source, and the dependencies that its processes have named."""
        self._fingerprints: dict[str, str] = {}
        self._copies: dict[str, str] = {}
        self.registry = Registry.load(map(self._place, conditions.plugins))
        self._plugins_in_place = [p for p in conditions.plugins if p.is_here()]
        self.start = Position.load(conditions.board, registry=self.registry)

    def seat_for_play(self, number: int, entrant: Entrant) -> Seat:
        """An entrant's seat, with its player started. One not tried before may fail for good."""
        seat = self.seat(number, entrant)
        if not (
            seat.failure or number in self.entrants or (entrant.tried and seat.kind == "remote")
        ):
            failure = self.try_seat(seat)
            seat.failure = seat.failure or (None if entrant.tried else failure)
        self.entrants[number] = entrant
        return seat

    def try_seat(self, seat: Seat) -> Forfeit | None:
        """Why it cannot start a game, if it cannot."""
        try:
            seat.start(self.start)
        except Forfeit as forfeit:
            return forfeit
        finally:
            seat.finish()
        return None

    def forget_play(self, number: int) -> None:
        """End an entrant's process, and with it whatever it remembers."""
        self._seats.pop(number).close()
        self.entrants.pop(number, None)

    def forget_all(self) -> None:
        """End every entrant's process."""
        for number in list(self._seats):
            self.forget_play(number)

    def dependencies(self, numbers: Iterable[int]) -> dict[int, dict[str, str]]:
        """What these entrants have used or lacked here, each with its fingerprint."""
        found = {}
        for number in self._told.keys() & set(numbers):
            source, told = self._told[number]
            sandboxed = source.is_sandboxed(self.conditions.settings)
            names = dependencies.believed(source, told, sandboxed=sandboxed)
            found[number] = {name: self._fingerprint(name) for name in names}
        return found

    def _fingerprint(self, name: str) -> str:
        if name not in self._fingerprints:
            self._fingerprints[name] = dependencies.fingerprint(name, self.registry)
        return self._fingerprints[name]

    def seat(self, number: int, entrant: Entrant, *, patient: bool = True) -> Seat:
        """An entrant's seat. To make room, the longest idle goes, `regulars` last.

        If `patient`, a first connection is tried for as long as a move would be.
        """
        seats = self._seats
        if number not in seats:
            if len(seats) >= SEATS or (len(seats) > 2 and _memory_is_short()):
                self.forget_play(min(seats, key=self.regulars.__contains__))
            settings = self.conditions.settings
            seats[number] = seat = entrant.source.open(self.start.spec, self.registry, settings)
            _, seat.dependencies = self._told.setdefault(number, (entrant.source, set()))
            # A registered player that refuses its options is a mistake of the caller's.
            if seat.role is Role.NAMED and seat.kind == "file":
                seat.role = Role.ENTRANT
            if isinstance(seat, ChildSeat):
                seat.before_launch = self._check_plugins
                seat.group = None if self.conditions.ponder else self.group
            if isinstance(seat, RemoteSeat) and patient:
                seat.patience = settings.move_time + settings.grace
        seats.move_to_end(number)
        seats[number].failure = entrant.failure or seats[number].failure
        return seats[number]

    def listeners(self, seats: Sequence[Seat]) -> list[Listener]:
        """What a match between these needs."""
        return [] if all(isinstance(seat, ChildSeat) for seat in seats) else [_Pauser(self.group)]

    def with_original_paths(self, game: GameRecord) -> GameRecord:
        """The game, its fault naming the original plugins and not this worker's copies."""
        fault = game.fault
        for copy, original in self._copies.items() if fault else ():
            texts = {k: v.replace(copy, original) for k, v in vars(fault).items() if type(v) is str}
            fault = fault and replace(fault, **texts)  # type: ignore[arg-type]
        return game if fault is game.fault else replace(game, fault=fault)

    def close(self) -> None:
        """End every entrant's process, and delete the plugins' copies."""
        self.forget_all()
        for folder in self._copies:
            shutil.rmtree(folder, ignore_errors=True)

    def _check_plugins(self) -> None:
        for plugin in self._plugins_in_place:
            if not plugin.is_here():
                raise MachineError(f"{plugin.path} has changed; undo that, and run this again")

    def _place(self, plugin: Bundle) -> str:
        if plugin.is_here():
            return plugin.path
        folder = new_scratch()
        self._copies[str(folder) + os.sep] = plugin.path.removesuffix(plugin.name)
        return str(plugin.unpack(folder))


@dataclass
class _Pauser(Listener):
    """Pauses the bots while a player that is no child of ours, such as a service, thinks."""

    group: PauseGroup

    def started(self, game: RefereedGame) -> None:
        self.group.pause_all()

    def moved(self, game: RefereedGame, move: PlayedMove) -> None:
        self.group.pause_all()


def _memory_is_short() -> bool:
    """Whether under a fifth of it is free, where the system says."""
    try:
        sizes = dict(re.findall(r"(Mem\w+):\s*(\d+)", Path("/proc/meminfo").read_text()))
        return 5 * int(sizes["MemAvailable"]) < int(sizes["MemTotal"])
    except (OSError, KeyError):
        return False


_lock = threading.Lock()
_idle: dict[SeatPool, threading.Timer] = {}


@contextmanager
def borrow(conditions: Conditions) -> Iterator[SeatPool]:
    """An idle pool of this run, or a new one. Left idle, it closes itself."""
    with _lock:
        pool = next((each for each in _idle if each.conditions.run == conditions.run), None)
        if pool:
            _idle.pop(pool).cancel()
        else:
            pool = SeatPool(conditions)
    try:
        yield pool
    finally:
        pool.group.pause_all()
        with _lock:
            _idle[pool] = timer = threading.Timer(_IDLE_SECONDS, _retire, [pool])
            timer.daemon = True
            timer.start()


def close_run(run: str) -> None:
    """Close this process's idle pools of a run that is over."""
    for pool in list(_idle):
        if pool.conditions.run == run:
            _retire(pool)


def _retire(pool: SeatPool) -> None:
    with _lock:
        if timer := _idle.pop(pool, None):
            timer.cancel()
            pool.close()
