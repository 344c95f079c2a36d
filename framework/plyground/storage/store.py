"""The store: finished games in one SQLite file, for scores and for tournaments alike."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from plyground.core.record import GameRecord
from plyground.errors import StoreError
from plyground.storage.migrations import APPLICATION_ID, MIGRATIONS
from plyground.storage.places import create_private, keep_private
from plyground.storage.places import data_folder as data_folder
from plyground.storage.places import scores_file as scores_file
from plyground.storage.rows import Fixture, Row, from_row, to_row

_BUSY_SECONDS = 30
_HEADER_BYTES = 100
_SIDE_FILES = {
    "-journal": (b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7", bytes(8)),
    "-wal": (b"\x37\x7f\x06",),
}
"""The files that SQLite keeps beside a database, and how they begin. It deletes any others."""


def now() -> str:
    """The time, as a store writes it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


class Store:
    """An open store. To read a missing one is to read an empty one; `write` creates it.

    With no path, it lasts only while it is open.
    """

    def __init__(self, path: Path | None, *, write: bool = False) -> None:
        self.path, self._writing = path, False
        with self.explained():
            exists = path and path.exists()
            if path and (exists or write):
                self._refuse_other_files(path)
            # Checked by hand since SQLite lets the superuser write regardless.
            if write and path and exists and not path.stat().st_mode & 0o222:
                raise StoreError(f"{path} is read-only; make it writable, or use another file")
            if write and path:
                create_private(path)
            self._db = self._connect(path.absolute() if path and (exists or write) else "")
            try:
                version = self._checked_version()
                if write and path:
                    keep_private(path)  # and SQLite gives the journal the same permissions
                if version < len(MIGRATIONS):
                    self._migrate(in_memory=not write)
            except BaseException:
                self._db.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._db.close()

    def add(self, games: Iterable[GameRecord]) -> None:
        """Store games of no tournament, all or none."""
        self._insert(Row._fields, map(to_row, games))

    def add_fixtures(
        self, games: Iterable[tuple[Fixture, GameRecord]], versions: Mapping[int, int]
    ) -> None:
        """Store a tournament's games, all or none. `versions` are the entrants', by id."""
        self._insert(
            (*Row._fields, *Fixture._fields, "one_version", "two_version"),
            ((*to_row(game), *at, versions[at.one], versions[at.two]) for at, game in games),
        )

    def annul(self, game_ids: Iterable[int]) -> None:
        """Stop counting these games of a tournament, so that they can be played again."""
        with self.transaction() as db:
            db.executemany("UPDATE games SET annulled = 1 WHERE id = ?", zip(game_ids))

    def games(self, source: str, *values: object) -> Iterator[tuple[int, GameRecord]]:
        """The ids and games of a query's FROM clause, such as `games WHERE id = ?`."""
        with self.explained():
            for row in self.rows(f"SELECT * FROM {source}", *values):
                yield row["id"], from_row(row)

    def rows(self, query: str, *values: object) -> Iterator[sqlite3.Row]:
        """The rows of a query, as they are read."""
        with self.explained():
            yield from self._db.execute(query, values)

    def setting(self, name: str) -> Any:
        """A stored JSON value, or None."""
        with self.explained():
            found = list(self.rows("SELECT json FROM settings WHERE name = ?", name))
            return json.loads(found[0]["json"]) if found else None

    def set(self, name: str, value: object) -> None:
        """Store a JSON value."""
        with self.transaction():
            self._db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def reset(self) -> None:
        """Delete every game."""
        with self.transaction():
            for table in ("games", "totals", "kept_games", "links", "bot_names"):
                self._db.execute(f"DELETE FROM {table}")

    def _insert(self, columns: Sequence[str], rows: Iterable[tuple[object, ...]]) -> None:
        statement = (
            f"INSERT INTO games (finished_at, {', '.join(columns)})"
            f" VALUES ('{now()}'{', ?' * len(columns)}) ON CONFLICT DO NOTHING"
        )
        with self.transaction():
            self._db.executemany(statement, rows)

    def _refuse_other_files(self, path: Path) -> None:
        """SQLite would take a file of one byte for an empty database, and write over it."""
        if path.exists() and (not path.is_file() or 0 < path.stat().st_size < _HEADER_BYTES):
            raise StoreError(self._unreadable())
        for ending, beginnings in _SIDE_FILES.items():
            beside = Path(f"{path.resolve()}{ending}")
            start = _start_of(beside)
            if start and not start.startswith(beginnings):
                raise StoreError(
                    f"{beside} is in the way: Plyground did not make it, and needs that name to "
                    f"use {path}; choose another name for the store"
                )

    def _unreadable(self) -> str:
        """Only a file that is surely a store is called damaged, and is to be moved away."""
        path = self.path
        is_ours = path is None or _start_of(path)[68:72] == APPLICATION_ID.to_bytes(4)
        if is_ours or path == scores_file():
            return f"{path} is damaged; move it away to start afresh"
        return f"{path} is not a Plyground store, such as a tournament's file; use another file"

    @staticmethod
    def _connect(path: Path | str) -> sqlite3.Connection:
        """SQLite keeps a database with no name in memory, until it grows large."""
        db = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None)
        db.row_factory = sqlite3.Row
        db.create_function("opening_of", 2, lambda moves, plies: " ".join(moves.split()[:plies]))
        return db

    def _version(self) -> int:
        version, application, tables = self._db.execute(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if application != APPLICATION_ID and (application or tables or version):
            raise StoreError(f"{self.path} is another program's database; use another file")
        if version > len(MIGRATIONS):
            raise StoreError(
                f"{self.path} is from a newer Plyground (format {version}, and this one reads up "
                f"to {len(MIGRATIONS)}); upgrade Plyground, or use another file"
            )
        return int(version)

    def _checked_version(self) -> int:
        with self.snapshot():
            version = self._version()
            # SQLite reads a last page that has been cut short as if it ended in zeros.
            [(page,)] = self._db.execute("PRAGMA page_size")
            if version and self.path and self.path.stat().st_size % page:
                raise sqlite3.DatabaseError("its end is missing")
        return version

    def _migrate(self, *, in_memory: bool) -> None:
        if in_memory:  # reading never changes a file
            on_disk, self._db = self._db, self._connect("")
            on_disk.backup(self._db)
            on_disk.close()
        with self.transaction():
            # Another process may have migrated it while we waited for the lock.
            for migration in MIGRATIONS[self._version() :]:
                for step in migration:
                    if isinstance(step, str):
                        self._db.execute(step)
                    else:
                        step(self._db)
            self._db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            self._db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Within this, every read sees the store as the first did."""
        with self.explained(), self._db:
            self._db.execute("BEGIN")
            yield

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Within this, writes happen all or not at all. An inner one is part of the outer."""
        if self._writing:
            yield self._db
            return
        with self.explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            self._writing = True
            try:
                yield self._db
            finally:
                self._writing = False

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Within this, a failure to read or write is a `StoreError`."""
        try:
            yield
        except OSError as error:
            raise StoreError(f"cannot use {self.path}: {error.strerror}") from error
        except (sqlite3.Error, json.JSONDecodeError) as error:
            problem = {
                sqlite3.SQLITE_FULL: "cannot grow, as the disk is full; free some space",
                sqlite3.SQLITE_IOERR: "cannot be read or written; is the disk full?",
                sqlite3.SQLITE_READONLY: "is read-only; make it and its folder writable",
                sqlite3.SQLITE_CANTOPEN: "cannot be opened; check the path and its permissions",
                sqlite3.SQLITE_BUSY: "is locked by another program; close that program",
            }.get(getattr(error, "sqlite_errorcode", 0) & 0xFF)
            message = f"{self.path} {problem}" if problem else self._unreadable()
            raise StoreError(f"{message} ({error})") from error


def _start_of(path: Path) -> bytes:
    """The first bytes of a plain file, and none of anything else."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as opened:
                return opened.read(_HEADER_BYTES)
    return b""
