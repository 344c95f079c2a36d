"""The ledger: the digests of the files that Plyground has written.

It knows contents and not names. So a file that is moved is still ours, and one that is edited is
the user's. A ledger that is lost or unusable makes every file the user's, which is the safe side.
"""

import hashlib
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from plyground.files.places import data_folder

MAX_ENTRIES = 50_000


def ledger_file(ledger: Path | None = None) -> Path:
    """A ledger is a small SQLite file, which several commands may share."""
    return ledger or data_folder() / "written.db"


def remember(file: Path, ledger: Path | None = None) -> None:
    """Note what a file holds, and forget the oldest entries beyond `MAX_ENTRIES`."""
    ledger = ledger_file(ledger)
    entry = (file.stat().st_size, _digest(file))
    with suppress(OSError, sqlite3.Error):
        ledger.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(FileExistsError):
            ledger.touch(mode=0o600, exist_ok=False)
        with closing(_connect(ledger)) as db, db:
            db.execute("PRAGMA synchronous = OFF")  # a class is hundreds of files
            db.execute("BEGIN IMMEDIATE")
            db.execute("CREATE TABLE IF NOT EXISTS files (size, digest, UNIQUE (size, digest))")
            newest = db.execute("REPLACE INTO files VALUES (?, ?)", entry).lastrowid
            db.execute("DELETE FROM files WHERE rowid <= ? - ?", (newest, MAX_ENTRIES))


def is_ours(file: Path, ledger: Path | None = None) -> bool:
    """Whether Plyground wrote this file, and nobody has changed it since."""
    try:
        if not file.is_file():
            return False
        with closing(_connect(ledger_file(ledger))) as db:
            query = "SELECT digest FROM files WHERE size = ?"
            digests = [digest for (digest,) in db.execute(query, (file.stat().st_size,))]
        # The size rules out most files, so a huge one is not read.
        return bool(digests) and _digest(file) in digests
    except (OSError, sqlite3.Error):
        return False


def _connect(ledger: Path) -> sqlite3.Connection:
    address = f"{ledger.absolute().as_uri()}?mode=rw"
    return sqlite3.connect(address, uri=True, timeout=10, isolation_level=None)


def _digest(file: Path) -> bytes:
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").digest()
