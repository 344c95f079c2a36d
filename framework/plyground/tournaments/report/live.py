"""Following a store that another process is writing, for a page that shows it live.

SQLite makes a writer wait for every reader, and a tournament stops if it waits too long. So the
store itself is never opened: its bytes are copied, and the copy is read.
"""

import json
import shutil
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
_TRIES_TO_COPY = 10
_HEADER_BYTES = 100  # SQLite counts its commits there


class Follower:
    """The handler of a `Worker`, since it runs the board's rules. Its copies go in `scratch`."""

    def __init__(self, file: str, scratch: str, registry_recipe: Any) -> None:
        self._file = Path(file)
        self._scratch = Path(scratch)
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
        with _copy_of(self._file, self._registry, self._scratch) as store:
            if store:
                self._unsent = Report(standings_in(store, self._registry), store, is_live=True)
                self._stamp = stamp


def has_begun(file: Path, registry: Registry) -> bool:
    """Whether a file holds a tournament yet. Raise `StoreError` if it holds anything else."""
    with _copy_of(file, registry) as store:
        return store is not None


@contextmanager
def _copy_of(file: Path, registry: Registry, scratch: Path | None = None) -> Iterator[Store | None]:
    """Open a copy of a tournament's store. It is None if there is none to be had just now."""
    if not is_store(file):
        raise _no_tournament(file)
    with tempfile.TemporaryDirectory(prefix="plyground-", dir=scratch) as folder:
        copy = Path(folder, "copy.db")
        if not any(_copy(file, copy) for _ in range(_TRIES_TO_COPY)):
            yield None
            return
        try:
            with Store(copy) as store:
                if tournament := read_tournament(store):
                    stored_format(tournament, registry)
                elif any(queries.game_counts(store)):
                    raise _no_tournament(file)
                yield store if tournament else None
        except StoreError as error:
            raise StoreError(str(error).replace(str(copy), str(file))) from None


def _copy(file: Path, copy: Path) -> bool:
    """Copy a store, and say whether it stayed the same meanwhile.

    The journal of an unfinished write comes too, so that SQLite undoes that write in the copy.
    """
    stamp = _stamp_of(file)
    if stamp is None:
        return False
    journal = Path(f"{copy}-journal")
    journal.unlink(missing_ok=True)
    try:
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{file.resolve()}-journal", journal)
        shutil.copyfile(file, copy)
    except OSError as error:
        raise StoreError(f"cannot copy {file} to read it: {error.strerror}") from error
    return _stamp_of(file) == stamp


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
