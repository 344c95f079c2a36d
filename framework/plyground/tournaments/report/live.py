"""Following a store that another process is writing, for a page that shows it live."""

import json
import stat
import time
from pathlib import Path
from typing import Any

from plyground.errors import StoreError
from plyground.files.writing import is_store
from plyground.registry.registry import Registry
from plyground.storage import queries
from plyground.storage.roster import read_tournament
from plyground.storage.store import Store
from plyground.tournaments.formats import stored_format
from plyground.tournaments.report.boards import Drawings
from plyground.tournaments.report.html import Report
from plyground.tournaments.tally import standings_in

_DRAWING_SECONDS = 0.5
_REST_FOR_A_SECOND_OF_WORK = 9
_HEADER_BYTES = 100  # SQLite counts its commits there


class Follower:
    """The handler of a `Worker`, since it runs the board's rules."""

    def __init__(self, file: str, registry_recipe: Any) -> None:
        self._file = Path(file)
        self._registry = Registry.from_recipe(registry_recipe)
        self._drawings = Drawings(self._registry, _DRAWING_SECONDS)
        self._stamp: object = None
        """That of the store when it was last read."""
        self._unsent: Report | None = None
        """The latest report, until all of it has been given out."""

    def look(self) -> tuple[str | None, float]:
        """The JSON of the report's `parts` if there is news, and the seconds to rest afterwards.

        While there are games to play, that rest leaves the run nine tenths of one processor.
        """
        began = time.process_time()
        self._read()
        news = None
        if report := self._unsent:
            parts = report.parts(self._registry, self._drawings)
            news = json.dumps(parts, separators=(",", ":"))
            if parts["isWhole"]:
                self._unsent = None
            if report.standings.games == report.standings.scheduled:
                return news, 0.0
        return news, (time.process_time() - began) * _REST_FOR_A_SECOND_OF_WORK

    def _read(self) -> None:
        stamp = _stamp_of(self._file)
        if stamp == self._stamp:
            return
        self._stamp = None  # so that it is read again, if this fails
        with _opened(self._file) as store:
            if _holds_a_tournament(store, self._file, self._registry):
                store.move_to_a_copy()  # as the report takes far longer than the copying
                self._unsent = Report(standings_in(store, self._registry), store, is_live=True)
                self._stamp = stamp


def has_begun(file: Path, registry: Registry) -> bool:
    """Whether a file holds a tournament yet. Raise `StoreError` if it holds anything else."""
    with _opened(file) as store:
        return _holds_a_tournament(store, file, registry)


def _opened(file: Path) -> Store:
    if file.is_dir() or not is_store(file):
        raise _no_tournament(file)
    return Store(file)


def _holds_a_tournament(store: Store, file: Path, registry: Registry) -> bool:
    with store.snapshot():
        if tournament := read_tournament(store):
            stored_format(tournament, registry)
        elif any(queries.game_counts(store)):
            raise _no_tournament(file)
    return tournament is not None


def _stamp_of(file: Path) -> object:
    """What changes whenever a store is written or replaced. It is None if there is no such file."""
    try:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise _no_tournament(file)
        with file.open("rb") as opened:
            return status.st_ino, status.st_size, status.st_mtime_ns, opened.read(_HEADER_BYTES)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise StoreError(f"cannot read {file}: {error.strerror}") from error


def _no_tournament(file: Path) -> StoreError:
    return StoreError(
        f"{file} is no tournament's store; give the file that --out named, "
        "or the games.db in a folder of grades"
    )
