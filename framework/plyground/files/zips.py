"""Opening a zip that anybody may have made, without letting it fill the memory."""

import io
import math
import struct
import zipfile
import zlib

DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)
"""What reading a bad zip or gzip can raise. A `SpecError` is a `ValueError` too."""

BOUNDED_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
"""zipfile expands the others, bzip2 and LZMA, in memory with no bound on their size."""

_ENCRYPTED_FLAG = 0x1


class IndexTooLarge(Exception):
    """A zip's index is its list of members, which takes about ten times its size in memory."""


class _BoundedReader(io.BufferedReader):
    """zipfile reads an index in one piece, however long it claims to be."""

    max_bytes: float

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > self.max_bytes:
            raise IndexTooLarge
        return super().read(size)


def read_index(stream: io.BufferedReader, max_bytes: int) -> zipfile.ZipFile:
    """Return the zip that is in a stream. Raises `IndexTooLarge`, or one of `DAMAGE`."""
    reader = _BoundedReader(stream)
    reader.max_bytes = max_bytes
    archive = zipfile.ZipFile(reader)
    reader.max_bytes = math.inf  # from here on, it reads only what our caller asks for
    return archive


def is_encrypted(member: zipfile.ZipInfo) -> bool:
    """Whether a member needs a password."""
    return bool(member.flag_bits & _ENCRYPTED_FLAG)
