"""Noting what each entrant's games depend on, as they are played.

A file that a bot writes itself is its memory. It is stored as `wrote:PATH`, and is compared with
how the bot left it. While games are being played, and after a run that was killed, nobody knows
how that is, so its fingerprint is `CHANGING`.

Nothing can be seen inside a program. So whichever of its data files change while it is playing
are taken to be its memory.
"""

import time
from collections.abc import Collection, Mapping, Sequence

from plyground.bots.bundle import ABSENT
from plyground.bots.watching import MAX_NAMES
from plyground.core.record import GameRecord
from plyground.errors import SpecError
from plyground.registry.registry import Registry
from plyground.seats.program import ProgramSource
from plyground.storage.roster import StoredEntrant, write_dependencies
from plyground.storage.store import Store
from plyground.tournaments import dependencies
from plyground.tournaments.dependencies import Fingerprints
from plyground.tournaments.entrants import Entrant, real_path

CHANGING = "changing"


class DependencyRecorder:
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
        self._ids = {entrant.label: entrant_id for entrant_id, entrant in entrants.items()}
        self._stored = {each.id: dict(each.dependencies) for each in roster if each.id in entrants}
        self._reported: dict[int, set[str]] = {entrant_id: set() for entrant_id in entrants}
        self._began = self._next_look = time.monotonic()

    def begin(self) -> None:
        """Note that the bots are about to run."""
        with self._store.transaction():
            for entrant_id, stored in self._stored.items():
                self._write(entrant_id, dict.fromkeys(_memory(stored), CHANGING))

    def note_used(self, used: Mapping[int, Mapping[str, str]]) -> None:
        """Store what a worker reports that entrants have used or lacked, by their ids."""
        for entrant_id, fingerprints in used.items():
            if fingerprints.keys() <= self._reported[entrant_id]:
                continue
            self._reported[entrant_id].update(fingerprints)
            stored = self._stored[entrant_id]
            # Its own files are compared as a part of the entrant, unless it writes them.
            own = {f"file:{path}" for path in self._entrants[entrant_id].paths().values()}
            in_a_copy = {name for name in fingerprints if name.startswith("copy:")}  # soon gone
            new_names = fingerprints.keys() - stored.keys() - own - in_a_copy
            new = {name: fingerprints[name] for name in new_names}
            memory = _memory({*stored, *self._reported[entrant_id]})
            self._write(entrant_id, new | dict.fromkeys(memory, CHANGING))

    def note_games(self, games: Sequence[GameRecord]) -> None:
        """Store what these games show of the entrants that are programs."""
        for game in games:
            if game.fault:
                loser = game.name(1 if game.winner == 0 else 0)
                self._note_fault(self._ids[loser], f"{game.fault.message}\n{game.fault.output}")
        # Reading a program's files is slow, so the pauses between looks double.
        if time.monotonic() >= self._next_look:
            self._look_at_programs()
            now = time.monotonic()
            self._next_look = now + (now - self._began)

    def end(self) -> None:
        """Note that the bots have stopped, and so their memories are as they left them."""
        fingerprints = Fingerprints(self._registry)
        with self._store.transaction():
            self._look_at_programs()
            for entrant_id, stored in self._stored.items():
                self._write(entrant_id, fingerprints.of_all(_memory(stored)))

    def _note_fault(self, entrant_id: int, output: str) -> None:
        """A program that fails may say what it lacked."""
        if not isinstance(self._entrants[entrant_id].source, ProgramSource):
            return
        stored = self._stored[entrant_id]
        for name in dependencies.lacked_in(output) - stored.keys():
            if len(stored) < MAX_NAMES and dependencies.fingerprint(name, self._registry) == ABSENT:
                self._write(entrant_id, {name: ABSENT})

    def _look_at_programs(self) -> None:
        for entrant_id, entrant in self._entrants.items():
            for path in _rewritten_by_program(entrant):
                self._write(entrant_id, {f"wrote:{path}": ABSENT, f"file:{path}": CHANGING})

    def _write(self, entrant_id: int, fingerprints: Mapping[str, str]) -> None:
        stored = self._stored[entrant_id]
        new = {name: value for name, value in fingerprints.items() if stored.get(name) != value}
        if new:
            write_dependencies(self._store, entrant_id, new)
            stored.update(new)


def _memory(names: Collection[str]) -> set[str]:
    """Of these dependencies, the files that the bot both writes and reads."""
    written = {f"file:{path}" for path in dependencies.subjects(names, "wrote")}
    return written.intersection(names)


def _rewritten_by_program(entrant: Entrant) -> list[str]:
    """The paths of a program's data files that are no longer as they were when it was entered."""
    source = entrant.source
    if not isinstance(source, ProgramSource) or not source.bundle:
        return []
    if source.manifest.build or not entrant.is_users_own:
        return []  # it runs in a copy of its files
    try:
        bundle = source.files()
    except SpecError:  # a file came and went as it was read
        return []
    digests = bundle.digests()
    return [
        real_path(path)
        for name, path in {**entrant.originals, **bundle.originals}.items()
        if digests.get(name) != entrant.digests.get(name) and not entrant.is_code(name)
    ]
