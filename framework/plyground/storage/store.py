"""The store: games in one SQLite file, for scores and for tournaments alike."""

import json
import sqlite3
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from plyground.core.record import BoardOrigin, GameRecord
from plyground.errors import StoreError
from plyground.files.places import create_private, keep_private, scores_file
from plyground.storage.migrations import APPLICATION_ID, MIGRATIONS
from plyground.storage.rows import Fixture, from_row, numbers_a_round, origin_columns, to_row

_BUSY_SECONDS = 30
_HEADER_BYTES = 100
_SIDE_FILES = {
    "-journal": (b"\xd9\xd5\x05\xf9\x20\xa1\x63\xd7", bytes(8)),
    "-wal": (b"\x37\x7f\x06",),
}
"""The files that SQLite keeps beside a database, and how they begin. It deletes any others."""
_PROBLEMS = {
    sqlite3.SQLITE_FULL: "cannot grow, as the disk is full; free some space",
    sqlite3.SQLITE_IOERR: "cannot be read or written; is the disk full?",
    sqlite3.SQLITE_READONLY: "is read-only; make it and its folder writable",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened; check the path and its permissions",
    sqlite3.SQLITE_BUSY: "is locked by another program; close that program",
}


def now() -> str:
    """Return the time, as a store writes it."""
    return datetime.now(UTC).isoformat(timespec="seconds")


class Store:
    """An open store. With no path, it lasts only while it is open.

    To `write` creates the file, or brings it up to today's format. To read changes nothing: a
    missing file is an empty store, and one of an older format is migrated in a copy.
    """

    def __init__(self, path: Path | None, *, write: bool = False) -> None:
        self.path = path
        self._is_writing = False
        with self.explained():
            if path and not write and not path.exists():
                path = None
            if path:
                _refuse_other_files(path)
            if path and write:
                _prepare_to_write(path)
            self._db = _connect(path)
            try:
                version = self._checked_version()
                if path and write:
                    keep_private(path)  # and SQLite gives the journal the same permissions
                if version < len(MIGRATIONS):
                    if not write:
                        self.move_to_a_copy()
                    self._migrate()
            except BaseException:
                self._db.close()
                raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._db.close()

    def add(self, games: Iterable[GameRecord]) -> None:
        """Store games that belong to no tournament, all or none."""
        self._insert([to_row(game) for game in games])

    def add_fixtures(
        self,
        games: Iterable[tuple[Fixture, GameRecord]],
        versions: Mapping[int, int],
        *,
        numbered: bool = False,
        origin: BoardOrigin,
    ) -> None:
        """Store a tournament's games, all or none. `versions` are the entrants', by id.

        If `numbered`, there is only one pairing, and its games' ids follow their numbers. The
        board's `origin` replaces a worker's, which may have had a copy of the plugin.
        """
        rows = []
        for (one, two, number), game in games:
            row = to_row(game) | origin_columns(origin) | {"one": one, "two": two, "round": number}
            if numbered:
                row["id"] = number + 1
            rows.append(row | {"one_version": versions[one], "two_version": versions[two]})
        self._insert(rows)

    def games(self, source: str, *values: object) -> Generator[tuple[int, GameRecord], None, None]:
        """Yield the ids and games of a query's FROM clause, such as `games WHERE id = ?`."""
        with self.explained():
            for row in self.rows(f"SELECT * FROM {source}", *values):
                yield row["id"], from_row(row, self._games_a_round)

    @cached_property
    def _games_a_round(self) -> int:
        """In a tournament with no rounds, each pair of games counts as one, as in fastchess."""
        tournament = self.setting("tournament")
        if not (tournament and tournament["schedule"].get("rounds")):
            return 2
        return numbers_a_round(tournament["flags"]["games"])

    def rows(self, query: str, *values: object) -> Iterator[sqlite3.Row]:
        """Yield the rows of a query, as they are read."""
        with self.explained():
            yield from self._db.execute(query, values)

    def setting(self, name: str) -> Any:
        """Return the JSON value that was stored under this name, or None."""
        with self.explained():
            row = self._db.execute("SELECT json FROM settings WHERE name = ?", (name,)).fetchone()
            return json.loads(row["json"]) if row else None

    def set(self, name: str, value: object) -> None:
        """Store a JSON value under this name."""
        with self.transaction() as db:
            db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    def reset(self) -> None:
        """Delete every game."""
        with self.transaction() as db:
            for table in ("games", "totals", "kept_games", "links", "bot_names"):
                db.execute(f"DELETE FROM {table}")

    def move_to_a_copy(self) -> None:
        """Go on in a private copy. SQLite makes a writer wait for all who read the file itself."""
        with self.explained(), closing(self._db) as original:
            self._db = _connect(None)
            original.backup(self._db)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Within this, every read sees the store as the first did."""
        with self.explained(), self._db:
            self._db.execute("BEGIN")
            yield

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Within this, writes happen all or not at all. An inner one is part of the outer."""
        if self._is_writing:
            yield self._db
            return
        with self.explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            self._is_writing = True
            try:
                yield self._db
            finally:
                self._is_writing = False

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Within this, a failure to read or write is a `StoreError` that names the way out."""
        try:
            yield
        except OSError as error:
            raise StoreError(f"cannot use {self.path}: {error.strerror}") from error
        except (sqlite3.Error, json.JSONDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF  # the other bits only add detail
            problem = _PROBLEMS.get(code) or _why_unreadable(self.path)
            raise StoreError(f"{self.path} {problem} ({error})") from error

    def _insert(self, rows: Sequence[Mapping[str, object]]) -> None:
        if not rows:
            return
        placeholders = ", ".join("?" for _ in rows[0])
        with self.transaction() as db:
            db.executemany(
                f"INSERT INTO games (finished_at, {', '.join(rows[0])})"
                f" VALUES ('{now()}', {placeholders}) ON CONFLICT DO NOTHING",
                [tuple(row.values()) for row in rows],
            )

    def _version(self) -> int:
        """Return the store's format, which is 0 for an empty file."""
        version, application, tables = self._db.execute(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        is_empty = not (version or application or tables)
        if application != APPLICATION_ID and not is_empty:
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
            [(page_size,)] = self._db.execute("PRAGMA page_size")
            if version and self.path and self.path.stat().st_size % page_size:
                raise sqlite3.DatabaseError("its end is missing")
        return version

    def _migrate(self) -> None:
        with self.transaction() as db:
            # The version is read again, as another process may have migrated it while we waited.
            for migration in MIGRATIONS[self._version() :]:
                for step in migration:
                    if isinstance(step, str):
                        db.execute(step)
                    else:
                        step(db)
            db.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def _connect(path: Path | None) -> sqlite3.Connection:
    # SQLite keeps a database with no name in memory, until it grows large.
    name = path.absolute() if path else ""
    db = sqlite3.connect(name, timeout=_BUSY_SECONDS, isolation_level=None)
    db.row_factory = sqlite3.Row
    db.create_function("opening_of", 2, lambda moves, plies: " ".join(moves.split()[:plies]))
    return db


def _refuse_other_files(path: Path) -> None:
    """Refuse the files of a user's that SQLite would overwrite or delete without a word."""
    # It takes a file that is too short to have a header for an empty database.
    if path.exists() and (not path.is_file() or 0 < path.stat().st_size < _HEADER_BYTES):
        raise StoreError(f"{path} {_why_unreadable(path)}")
    for ending, beginnings in _SIDE_FILES.items():
        beside = Path(f"{path.resolve()}{ending}")
        header = _header_of(beside)
        if header and not header.startswith(beginnings):
            raise StoreError(
                f"{beside} is in the way: Plyground did not make it, and needs that name to "
                f"use {path}; choose another name for the store"
            )


def _prepare_to_write(path: Path) -> None:
    # This is checked by hand, since SQLite lets the superuser write regardless.
    if path.exists() and not path.stat().st_mode & 0o222:
        raise StoreError(f"{path} is read-only; make it writable, or use another file")
    create_private(path)


def _why_unreadable(path: Path | None) -> str:
    """Only a file that is surely a store is called damaged, and is to be moved away."""
    if path is None or path == scores_file() or _has_our_id(path):
        return "is damaged; move it away to start afresh"
    return "is not a Plyground store, such as a tournament's file; use another file"


def _has_our_id(path: Path) -> bool:
    return _header_of(path)[68:72] == APPLICATION_ID.to_bytes(4)  # where SQLite keeps it


def _header_of(path: Path) -> bytes:
    """Return the first bytes of a plain file, and none of anything else."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as opened:
                return opened.read(_HEADER_BYTES)
    return b""
