"""Noting what each entrant's games depend on, as they are played.

A file that a bot writes itself is its memory. It is stored as `wrote:PATH`, and is compared with
how the bot left it. While games are being played, and after a run that was killed, nobody knows
how that is, so its fingerprint is `CHANGING`.
"""

import os
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial

from plyground.bots.bundle import ABSENT
from plyground.bots.watching import MAX_NAMES
from plyground.core.record import GameRecord
from plyground.errors import SpecError
from plyground.registry.registry import Registry
from plyground.seats import dependencies
from plyground.seats.program import ProgramSource
from plyground.storage.roster import StoredEntrant, write_dependencies
from plyground.storage.store import Store
from plyground.tournaments.entrants import Entrant
from plyground.tournaments.plan import is_code

CHANGING = "changing"


def written_in(names: Iterable[str]) -> set[str]:
    """The paths of the files that a bot has written, from the names of its dependencies."""
    return {name.removeprefix("wrote:") for name in names if name.startswith("wrote:")}


def paths_of(originals: Mapping[str, str]) -> dict[str, str]:
    """A bundle's files as a bot's process names them: with links to folders followed."""
    return {name: _real_folder(path) for name, path in originals.items()}


def _real_folder(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(os.path.realpath(folder), name)  # noqa: PTH118


class Recorder:
    """Keeps a store's dependencies up to date through one run. `entrants` are by id."""

    def __init__(
        self,
        store: Store,
        roster: Sequence[StoredEntrant],
        entrants: Mapping[int, Entrant],
        registry: Registry,
    ) -> None:
        self._store = store
        self._entrants = entrants
        self._registry = registry
        self._fingerprint = cache(partial(dependencies.fingerprint, registry=registry))
        self._stored = {each.id: dict(each.dependencies) for each in roster if each.id in entrants}
        self._ids = {entrant.label: number for number, entrant in entrants.items()}
        self._heard: dict[int, int] = {}
        self._outputs: set[tuple[int, str]] = set()
        self._began = self._next_look = time.monotonic()

    def begin(self) -> None:
        """The bots are about to run."""
        with self._store.transaction():
            for number, stored in self._stored.items():
                self._write(number, dict.fromkeys(_memory(stored), CHANGING))

    def note(self, told: Mapping[int, Mapping[str, str]], games: Iterable[GameRecord]) -> None:
        """Store what the bots have said in this run, and what these games show."""
        for number, fingerprints in told.items():
            if len(fingerprints) != self._heard.get(number):
                self._heard[number] = len(fingerprints)
                self._note_told(number, fingerprints)
        for game in games:
            if game.fault:
                self._note_fault(game, f"{game.fault.message}\n{game.fault.output}")
        # Reading a program's files is slow, so the pauses between looks double.
        if time.monotonic() >= self._next_look:
            self._look_at_programs()
            self._next_look = 2 * time.monotonic() - self._began

    def end(self, told: Mapping[int, Mapping[str, str]]) -> None:
        """The bots have stopped, so their memories are as they left them."""
        with self._store.transaction():
            self._next_look = 0
            self.note(told, ())
            for number, stored in self._stored.items():
                left = {n: dependencies.fingerprint(n, self._registry) for n in _memory(stored)}
                self._write(number, left)

    def _note_told(self, number: int, told: Mapping[str, str]) -> None:
        entrant, stored = self._entrants[number], self._stored[number]
        bundle = entrant.source.bundle
        in_bundle = set(paths_of(bundle.originals).values()) if bundle else set()
        new = {name: fingerprint for name, fingerprint in told.items() if name not in stored}
        memory = _memory(stored | new)
        # A file in the bundle is compared as a part of that, unless the bot writes it.
        new = {name: new[name] for name in new if name.removeprefix("file:") not in in_bundle}
        self._write(number, new | dict.fromkeys(memory, CHANGING))

    def _note_fault(self, game: GameRecord, output: str) -> None:
        """A program cannot be watched, but it may say what it lacked."""
        number = self._ids[game.name(1 if game.winner == 0 else 0)]
        is_program = isinstance(self._entrants[number].source, ProgramSource)
        if not is_program or (number, output) in self._outputs:
            return
        self._outputs.add((number, output))
        stored = self._stored[number]
        if len(stored) < MAX_NAMES:
            names = dependencies.lacked_in(output) - stored.keys()
            self._write(number, {n: ABSENT for n in names if self._fingerprint(n) == ABSENT})

    def _look_at_programs(self) -> None:
        """The data files that change while a named program runs among them are its memory."""
        for number, entrant in self._entrants.items():
            source = entrant.source
            if not isinstance(source, ProgramSource) or source.manifest.build:
                continue
            if source.is_submission or source.is_baseline or not source.bundle:
                continue
            with suppress(SpecError):  # a file came and went as it was read
                bundle = source.files()
                digests = bundle.digests()
                paths = paths_of({**source.bundle.originals, **bundle.originals})
                for name, path in paths.items():
                    if digests.get(name) != entrant.digests.get(name) and not is_code(
                        name, entrant
                    ):
                        self._write(number, {f"wrote:{path}": ABSENT, f"file:{path}": CHANGING})

    def _write(self, number: int, fingerprints: Mapping[str, str]) -> None:
        stored = self._stored[number]
        news = {name: value for name, value in fingerprints.items() if stored.get(name) != value}
        if news:
            write_dependencies(self._store, {number: news})
            stored.update(news)


def _memory(names: Mapping[str, str]) -> set[str]:
    """The names of the files that a bot both writes and reads."""
    return {f"file:{path}" for path in written_in(names)} & names.keys()
