"""Text files that are read a line at a time. They may be plain, or packed as .gz or .zip."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from plyground.errors import SpecError
from plyground.files.inputs import CTRL_Z, check_size, read_whole, reading
from plyground.text import decoded, listing, quoted

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

PACKED_SUFFIXES = (".gz", ".zip")
MAX_UNPACKED_BYTES = 256 << 20
MAX_UNPACKED_LINES = 10_000_000
MAX_LINE_CHARS = 4_000_000

_BLOCK_SIZE = 1 << 16
_MAX_ZIP_INDEX_BYTES = 4 << 20
_QUESTION = "is it damaged, or packed and not named .gz or .zip?"


class TextFile:
    """A file that can be read again and again.

    A packed one is read through at once, so that it is refused before any of it has been used.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self.is_packed = is_packed(path)
        with reading(path):
            # A pipe or a device can be read only once, and may have no end.
            self._content = None if path.is_file() else read_whole(path)
            self.size = path.stat().st_size if self._content is None else len(self._content)
        if self.is_packed:
            self.check_size()

    def check_size(
        self, most_bytes: int = MAX_UNPACKED_BYTES, most_lines: int = MAX_UNPACKED_LINES
    ) -> None:
        """Refuse a text that is over either limit, without reading much more than that."""
        name = f"the text in {self.path}" if self.is_packed else str(self.path)
        size = 0
        line_feeds = 0
        returns = 0
        with self._opened() as stream:
            while block := stream.read(_BLOCK_SIZE):
                size += len(block)
                line_feeds += block.count(b"\n")
                returns += block.count(b"\r")
                check_size(name, size, most_bytes)
                if max(line_feeds, returns) > most_lines:
                    raise SpecError(
                        f"{name} has over {most_lines:,} lines, which is the limit; split it up"
                    )

    def lines(self) -> Iterator[str]:
        """Its lines, one at a time."""
        with self._opened() as stream:
            yield from lines_in(stream, str(self.path))

    def blocks(self) -> Iterator[str]:
        """Many whole lines at a time. Bytes that are not UTF-8 are left as surrogates."""
        number = 1
        with self._opened() as stream, _as_text(stream, str(self.path)) as text:
            while block := text.read(_BLOCK_SIZE):
                start_of_last = block.rfind("\n") + 1
                block += text.readline(MAX_LINE_CHARS + 1)
                if "\0" in block or len(block) - start_of_last > MAX_LINE_CHARS:
                    for offset, line in enumerate(block.split("\n")):
                        _check_line(f"{line}\n", str(self.path), number + offset)
                number += block.count("\n")
                yield block

    @contextmanager
    def _opened(self) -> Iterator[io.BufferedReader]:
        with reading(self.path), ExitStack() as stack:
            if self._content is None:
                stream = stack.enter_context(self.path.open("rb"))
            else:
                stream = as_stream(self._content)
            if self.is_packed:
                stream = stack.enter_context(_unpacked(stream, self.path))
            yield stream


def is_packed(path: Path) -> bool:
    """Whether its name ends in .gz or .zip."""
    return path.suffix.lower() in PACKED_SUFFIXES


def suffix_of(path: Path) -> str:
    """The suffix that tells a file's format, such as `pgn`. If it is packed, that of its text."""
    name = path.stem if is_packed(path) else path.name
    if path.suffix.lower() == ".zip":
        with reading(path):
            if path.is_file():
                with path.open("rb") as stream, _unpacked(stream, path) as text:
                    name = text.name
    return PurePath(name).suffix[1:].lower()


def lines_in(stream: io.BufferedReader, name: str) -> Iterator[str]:
    """The lines of a stream as they arrive. `name` is what messages call it.

    Each line is decoded by itself, since archives are often joined from files of many encodings.
    """
    with _as_text(stream, name) as text:
        number = 0
        while line := text.readline(MAX_LINE_CHARS + 1):
            number += 1
            _check_line(line, name, number)
            if not line.isascii():
                line = decoded(line.encode(errors="surrogateescape"))
            yield line.strip(CTRL_Z)


def as_stream(content: bytes) -> io.BufferedReader:
    """Bytes that are already in memory, as a stream for `lines_in`."""
    return io.BufferedReader(io.BytesIO(content))


def _check_line(line: str, name: str, number: int) -> None:
    if "\0" in line:
        raise SpecError(f"{name}, line {number} is not text; {_QUESTION}")
    if len(line) > MAX_LINE_CHARS:
        raise SpecError(f"{name}, line {number} is over {MAX_LINE_CHARS:,} characters; {_QUESTION}")


@contextmanager
def _as_text(stream: io.BufferedReader, name: str) -> Iterator[io.TextIOWrapper]:
    encoding = "utf-8"
    if not (start := stream.peek(4)[:4]).isascii():
        from bs4.dammit import EncodingDetector  # slow to import, and most files are ASCII

        # A line's end is two bytes in UTF-16, so the byte order mark is needed to find the lines.
        encoding = EncodingDetector(start).sniffed_encoding or encoding
    try:
        with io.TextIOWrapper(stream, encoding, errors="surrogateescape") as text:
            yield text
    except UnicodeError:
        problem = "starts as UTF-16 text, but does not stay so"
        raise SpecError(f"{name} {problem}; {_QUESTION}") from None


@contextmanager
def _unpacked(stream: io.BufferedReader, path: Path) -> Iterator[io.BufferedReader]:
    """Give the text in a packed file. Whatever is wrong with the file raises a `SpecError`."""
    # These are slow to import, and most files are plain.
    import gzip

    from plyground.files import zips

    try:
        if path.suffix.lower() == ".gz":
            with gzip.GzipFile(fileobj=stream) as text:
                yield io.BufferedReader(text)
        else:
            with (
                zips.read_index(stream, _MAX_ZIP_INDEX_BYTES) as archive,
                archive.open(_only_file(archive, path)) as member,
            ):
                yield io.BufferedReader(member)  # type: ignore[arg-type]
    except SpecError:
        raise
    except zips.IndexTooLarge:
        raise SpecError(f"{path} has a great many files; unpack it, and give one") from None
    except zips.DAMAGE:
        raise SpecError(
            f"{path} cannot be unpacked: it is cut short, damaged or no {path.suffix} file; "
            f"fetch it again, or if it is plain text, take {path.suffix} off its name"
        ) from None


def _only_file(archive: "ZipFile", path: Path) -> "ZipInfo":
    from plyground.files.zips import BOUNDED_METHODS, is_encrypted  # as above

    files = [each for each in archive.infolist() if not each.is_dir()]
    # macOS adds hidden files to the zips that it makes.
    files = [each for each in files if not PurePath(each.filename).name.startswith(".")]
    if not files:
        raise SpecError(f"{path} has no file in it; is it the right one?")
    if len(files) > 1:
        names = listing([quoted(each.filename) for each in files], 5)
        raise SpecError(f"{path} has {len(files):,} files ({names}); unpack it, and give one")
    [file] = files
    if is_encrypted(file) or file.compress_type not in BOUNDED_METHODS:
        raise SpecError(
            f"{path} has a password, or is packed in an unusual way; unpack it, and give its file"
        )
    return file
