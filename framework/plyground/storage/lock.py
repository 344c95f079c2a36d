"""Letting one command at a time write a tournament."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from plyground.errors import SpecError, StoreError
from plyground.files.places import create_private


@contextmanager
def sole_writer(path: Path | None) -> Iterator[None]:
    """Hold a lock on an empty file beside the store. The system frees it if this process dies.

    The file stays afterwards. If it were deleted, two writers could each lock a different one.
    """
    if path is None:
        yield
        return
    file = Path(f"{path.resolve()}-lock")
    lock = filelock.FileLock(file, mode=0o600)
    try:
        if file.is_symlink() or file.is_dir() or (file.exists() and file.stat().st_size):
            raise StoreError(
                f"{file} is in the way: Plyground did not make it, and needs that name while it "
                f"writes {path}; choose another name for the store"
            )
        create_private(file)
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise SpecError(
            f"another command is writing {path}; wait for it, or choose another file"
        ) from None
    except OSError as error:
        raise StoreError(
            f"cannot write beside {path}; check the path and its permissions ({error})"
        ) from error
    try:
        yield
    finally:
        lock.release()
