"""Reading a zip that anybody may have made."""

import io
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from plyground.submissions.limits import NEVER_NEEDED, TRIM, check_name
from plyground.submissions.submission import Unusable, composed
from plyground.text import quoted

CHUNK_BYTES = 1 << 18
MAX_INDEX_BYTES = 32 << 20
"""For a download's list of members, which takes about ten times that in memory."""
MAX_STUDENT_INDEX_BYTES = 4 << 20

_ENCRYPTED, _UTF8 = 0x1, 0x800  # bits of a member's flags
_DRIVE = re.compile(r"[A-Za-z]:")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    NotImplementedError,
    OSError,
    OverflowError,
    ValueError,
)


@dataclass(frozen=True)
class Member:
    """A file or a folder in an open zip. `parts` are safe to use only after `check`."""

    archive: zipfile.ZipFile
    info: zipfile.ZipInfo
    name: str
    parts: tuple[str, ...]

    @property
    def is_folder(self) -> bool:
        return self.name.endswith("/")

    @property
    def is_executable(self) -> bool:
        return bool(self.info.external_attr >> 16 & stat.S_IXUSR)

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.info.external_attr >> 16)

    @property
    def is_encrypted(self) -> bool:
        return bool(self.info.flag_bits & _ENCRYPTED)

    def starts_outside(self, depth: int) -> bool:
        """Whether its path has left the zip's folder by the part at index `depth`."""
        return self.name.startswith("/") or any(
            part == ".." or _DRIVE.match(part) for part in self.parts[: depth + 1]
        )

    def check(self, depth: int = 0) -> None:
        """Raise `Unusable` unless this can be read, and written without its first `depth` parts."""
        name = quoted(self.name)
        if self.starts_outside(len(self.parts)):
            raise Unusable(
                f"the zip has a path that leads outside its folder, {name}; "
                "zip the files again from inside their folder"
            )
        check_name(self.parts[depth:])
        if self.is_encrypted:
            raise Unusable(f"{name} is encrypted; zip the files again with no password")
        # zipfile expands bzip2 and LZMA in memory with no bound, before we can count a byte.
        if self.info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unusable(
                f"{name} is compressed in an unusual way; "
                "zip the files again with the usual method, Deflate"
            )

    def chunks(self) -> Iterator[bytes]:
        """Its contents, a bounded piece at a time."""
        try:
            with self.archive.open(self.info) as stream:
                while chunk := stream.read(CHUNK_BYTES):
                    yield chunk
        except _DAMAGE as error:
            raise Unusable(
                f"{quoted(self.name)} is damaged in the zip; make the zip again"
            ) from error


class _BoundedReader(io.BufferedReader):
    """zipfile reads a zip's list of members in one piece, however long that claims to be."""

    def __init__(self, file: Path, max_bytes: int) -> None:
        super().__init__(io.FileIO(file))
        self.max_bytes = max_bytes

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > self.max_bytes:
            raise Unusable(f"the zip lists far too many files; {TRIM}")
        return super().read(size)


@contextmanager
def members_of(
    file: Path, max_index_bytes: int = MAX_STUDENT_INDEX_BYTES
) -> Iterator[list[Member]]:
    """A zip's members, without those that no bot needs. They can be read inside the block."""
    name = quoted(file.name)
    with ExitStack() as stack:
        try:
            stream = stack.enter_context(_BoundedReader(file, max_index_bytes))
        except OSError as error:
            raise Unusable(f"{name} cannot be read: {error.strerror}") from error
        try:
            archive = stack.enter_context(zipfile.ZipFile(stream))
        except _DAMAGE as error:
            raise Unusable(f"{name} is damaged or is not a zip; make the zip again") from error
        stream.max_bytes = MAX_INDEX_BYTES  # from here on, it reads only chunks
        members = (_member(archive, info) for info in archive.infolist())
        yield [each for each in members if each.parts and NEVER_NEEDED.isdisjoint(each.parts)]


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> Member:
    name = info.filename
    if not info.flag_bits & _UTF8:  # macOS and others write UTF-8 without saying so
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    name = composed(name).replace("\\", "/")  # PowerShell separates folders with backslashes
    parts = tuple(part for part in name.split("/") if part not in ("", "."))
    return Member(archive, info, name, parts)


def top_level(
    members: list[Member], wrapper: tuple[str, ...]
) -> dict[tuple[str, bool], list[Member]]:
    """The members inside `wrapper`, by the name that they have there and whether it is a folder."""
    depth = len(wrapper)
    tops: dict[tuple[str, bool], list[Member]] = {}
    for member in members:
        rest = member.parts[depth:]
        if rest and member.parts[:depth] == wrapper and not member.starts_outside(depth):
            tops.setdefault((rest[0], member.is_folder or len(rest) > 1), []).append(member)
    return tops
