"""Reading a tar, gzipped or not, by making a zip of it. So one set of checks serves both.

A tar has no index, and must be unpacked to be listed. It is held to one student's limits as that
is done, and a file that is too large is refused from its header.
"""

import gzip
import io
import stat
import tarfile
import zipfile
from collections.abc import Iterator
from typing import BinaryIO

from plyground.submissions.entries import MAX_STUDENT_FILES, NEVER_NEEDED, TRIM, Allowance
from plyground.submissions.submission import Unusable
from plyground.text import quoted

MAX_TAR_BYTES = 256 << 20
"""This and the limit on members count even what is left out, such as `.git`."""
MAX_TAR_MEMBERS = 4 * MAX_STUDENT_FILES

_GZIP_MARK = b"\x1f\x8b"
_TAR_MARK, _TAR_MARK_OFFSET = b"ustar", 257
_MAX_HEADER_BYTES = 16 << 10  # tarfile reads a long name in one piece, and is slow to parse it


def is_tar(stream: io.BufferedReader) -> bool:
    """Go by the content, as downloads and browsers change a file's ending."""
    start = stream.peek()
    if start.startswith(b"PK\x03\x04"):
        return False
    return start.startswith(_GZIP_MARK) or start.startswith(_TAR_MARK, _TAR_MARK_OFFSET)


def as_zip(stream: io.BufferedReader, max_bytes: int) -> io.BytesIO:
    """Return a zip of the same files and links. Raises `Unusable` if it is over a limit."""
    is_gzipped = stream.peek().startswith(_GZIP_MARK)
    unpacked = _Bounded(gzip.GzipFile(fileobj=stream) if is_gzipped else stream, max_bytes)
    found: dict[str, tuple[int, bytes]] = {}  # of two with one name, the later counts
    allowance = Allowance()
    with tarfile.TarFile(fileobj=unpacked, errors="replace") as tar:  # type: ignore[arg-type]
        for member in _needed_members(tar):
            if member.isreg():
                allowance.add(member.size)
                found[member.name] = member.mode & 0o777, unpacked.content(member.size)
            elif member.issym():
                allowance.add(len(member.linkname))
                found[member.name] = stat.S_IFLNK, member.linkname.encode()
            elif member.islnk() and member.linkname in found:  # tar's way to repeat a file
                allowance.add(len(found[member.linkname][1]))
                found[member.name] = found[member.linkname]
    while unpacked.read(_MAX_HEADER_BYTES):  # gzip tests its checksum at the very end
        pass

    zipped = io.BytesIO()
    with zipfile.ZipFile(zipped, "w") as archive:
        for name, (mode, content) in found.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = mode << 16
            archive.writestr(info, content)
    return zipped


def _needed_members(tar: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
    for number, member in enumerate(tar):
        if number == MAX_TAR_MEMBERS:
            raise Unusable(f"there are over {MAX_TAR_MEMBERS:,} files; {TRIM}")
        if member.issparse():
            raise Unusable(f"{quoted(member.name)} is a sparse file; pack it without --sparse")
        if member.size < 0:
            raise tarfile.ReadError
        if NEVER_NEEDED.isdisjoint(member.name.split("/")):
            yield member


class _Bounded:
    """A tar's unpacked bytes. It refuses to go beyond `max_bytes`, before it unpacks them."""

    def __init__(self, stream: BinaryIO | gzip.GzipFile, max_bytes: int) -> None:
        self._stream = stream
        self._max_bytes = max_bytes
        self.tell = stream.tell

    def seek(self, position: int) -> int:
        self._check(position)
        return self._stream.seek(position)

    def read(self, size: int) -> bytes:
        """Read a header."""
        if not 0 <= size <= _MAX_HEADER_BYTES:
            raise tarfile.ReadError
        self._check(self.tell())
        return self._stream.read(size)

    def content(self, size: int) -> bytes:
        """Read the file that follows its header."""
        self._check(self.tell() + size)
        return self._stream.read(size)

    def _check(self, position: int) -> None:
        if position > self._max_bytes:
            raise Unusable(f"the tar is over {self._max_bytes >> 20} MB unpacked; {TRIM}")
