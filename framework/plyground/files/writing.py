"""Writing a file whole, and never over one of the user's own."""

import contextlib
import os
import secrets
import stat
import zlib
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import BinaryIO

from plyground.errors import PlygroundError, SpecError
from plyground.files.ledger import is_ours, remember

SQLITE_MARK = b"SQLite format 3"


@contextlib.contextmanager
def writing(path: Path | None = None) -> Iterator[None]:
    """Turn a failure of the system into a message that names the file."""
    try:
        yield
    except OSError as error:
        raise PlygroundError(f"cannot write {path or error.filename}: {error.strerror}") from error


@contextlib.contextmanager
def written(
    path: Path, *, force: bool = False, private: bool = False, ledger: Path | None = None
) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete, if `check_output` allows it.

    A link is followed, and stays a link. A `private` file is for its owner alone from its first
    byte. A stream, such as /dev/stdout or a pipe, is written to as it is.
    """
    check_output(path, force=force, ledger=ledger)
    with writing(path):
        if is_stream(path):
            with _open_stream(path) as out:
                yield out
            return

        target = path.resolve()
        draft = target.with_name(_draft_name(target, secrets.token_hex(8)))
        mode = 0o666
        if private:
            mode = 0o600
        elif target.exists():
            mode = stat.S_IMODE(target.stat().st_mode)
        try:
            with open(draft, "xb", opener=partial(os.open, mode=mode)) as out:
                if target.exists():
                    draft.chmod(mode)  # the umask may have taken some of it away
                yield out
            # The user may have saved something there while we wrote.
            check_output(path, force=force, ledger=ledger)
            # The ledger comes first, so a kill between the two steps leaves a file that is ours.
            remember(draft, ledger)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)


def remove_drafts(path: Path) -> None:
    """Delete what killed writers of this file have left. Only its sole writer may call this."""
    target = path.resolve()
    with contextlib.suppress(OSError):
        for draft in target.parent.glob(_draft_name(target, "*")):
            draft.unlink()


def check_output(
    path: Path, *, force: bool = False, ledger: Path | None = None, inputs: Iterable[Path] = ()
) -> None:
    """Refuse a path at which an output would destroy something, or cannot be written.

    A file may be replaced if it is ours or empty, or with `force`. A store, Python code and the
    command's `inputs` never may.
    """
    with writing(path):
        if any(is_same_file(path, each) for each in inputs):
            raise SpecError(f"that would replace {path}, which is being read; choose another name")
        if is_stream(path):
            return
        if not path.resolve().parent.is_dir():
            raise PlygroundError(f"cannot write {path}: there is no such folder; make it first")
        if not path.exists():
            return
        if not path.is_file():
            raise PlygroundError(f"cannot write {path}: it is a folder or a device; name a file")
        if path.suffix == ".py" or _is_database(path):
            raise SpecError(f"{path} holds games or code; choose another name")
        if force or path.stat().st_size == 0 or is_ours(path, ledger):
            return
        raise SpecError(
            f"{path} exists, and Plyground has no record of writing it as it is now;"
            " choose another name, or add --force to replace it"
        )


def is_same_file(one: Path, other: Path) -> bool:
    """Whether two paths lead to one file, or would once it is written."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def is_store(path: Path) -> bool:
    """Whether `Store` is the one to open this file, or to say what is wrong with it."""
    try:
        if not path.is_file() or path.stat().st_size == 0:
            return True
        return path.suffix.lower() == ".db" or _is_database(path)
    except OSError:
        return True


def _draft_name(target: Path, token: str) -> str:
    """The target's own name may be as long as a name can be, so a checksum stands for it."""
    return f".{zlib.crc32(os.fsencode(target.name)):08x}-{token}.plyground.tmp"


def _is_database(path: Path) -> bool:
    with path.open("rb") as opened:
        return opened.read(len(SQLITE_MARK)) == SQLITE_MARK


def is_stream(path: Path) -> bool:
    """Whether this is a device, a pipe or our own output, which cannot be replaced."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return False
    return stat.S_ISCHR(mode) or stat.S_ISFIFO(mode) or _standard_descriptor(path) is not None


def _open_stream(path: Path) -> BinaryIO:
    descriptor = _standard_descriptor(path)
    if descriptor is None:
        return path.open("wb")
    # Opening it by name would empty the file of a shell's `>>`.
    return os.fdopen(os.dup(descriptor), "wb")


def _standard_descriptor(path: Path) -> int | None:
    """1 or 2, if the path leads where our standard output or error goes."""
    for descriptor in (1, 2):
        with contextlib.suppress(OSError):  # it is closed
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None
