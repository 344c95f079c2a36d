"""Letting one command at a time write a tournament."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from plyground.errors import SpecError, StoreError
from plyground.storage.places import create_private


@contextlib.contextmanager
def sole_writer(path: Path | None) -> Iterator[None]:
    """Hold a lock on an empty file beside the store. The system frees it if this process dies."""
    if path is None:
        yield
        return
    lock = Path(f"{path.resolve()}-lock")
    try:
        held = None
        while held is None:
            held = _take(lock, path)
    except (OSError, sqlite3.Error) as error:
        if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
            raise SpecError(
                f"another command is writing {path}; wait for it, or choose another file"
            ) from None
        raise StoreError(
            f"cannot write beside {path}; check the path and its permissions ({error})"
        ) from error
    with contextlib.closing(held):
        try:
            yield
        finally:
            with contextlib.suppress(OSError):  # Windows cannot delete a file that is open
                lock.unlink()


def _take(lock: Path, store: Path) -> sqlite3.Connection | None:
    """The lock; or None if its last holder deleted the file while we were opening it."""
    if not lock.is_symlink():
        create_private(lock)
    with contextlib.ExitStack() as stack, contextlib.suppress(FileNotFoundError):
        before = lock.lstat()
        if before.st_size or lock.is_symlink() or lock.is_dir():
            raise StoreError(
                f"{lock} is in the way: Plyground did not make it, and needs that name while it "
                f"writes {store}; choose another name for the store"
            )
        # SQLite's locks work on every system, and between the threads of one process too.
        held = stack.enter_context(contextlib.closing(sqlite3.connect(lock, timeout=0)))
        held.execute("PRAGMA journal_mode = OFF")
        held.execute("BEGIN EXCLUSIVE")
        if lock.lstat().st_ino == before.st_ino:
            stack.pop_all()
            return held
    return None
