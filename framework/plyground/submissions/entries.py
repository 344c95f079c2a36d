"""Reading a student's files within their limits, which are the same on disk and in a zip."""

import os
import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from plyground.bots.bundle import MAX_BYTES
from plyground.bots.scan import ARCHIVE_ENDING, is_ignored
from plyground.submissions.names import composed
from plyground.submissions.submission import Files, Unusable
from plyground.text import quoted

MAX_STUDENT_BYTES = MAX_BYTES  # so that all of a submission can be sent to a cluster
MAX_STUDENT_FILES = 5_000
MAX_FOLDER_DEPTH = 30
MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 800

NEVER_NEEDED = frozenset({"__MACOSX", "__pycache__", ".DS_Store", ".git", ".venv", "venv"})
"""These are left out wherever they are, and do not count."""
TRIM = "leave out what the bot does not need"

if os.name == "nt":
    _BAD_NAME = re.compile(r'(?i)[\x00-\x1f<>:"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)')
else:
    _BAD_NAME = re.compile(r"[\x00-\x1f]")


def stem_of(name: str) -> str:
    """A file's name without its ending, which may be all of `.tar.gz`."""
    ending = ARCHIVE_ENDING.search(name, 1)
    return name[: ending.start()] if ending else PurePosixPath(name).stem


class FileEntry(ABC):
    """A file, a folder or a symbolic link. `origin` is where a person finds it."""

    def __init__(self, name: str, origin: str, *, is_folder: bool, is_link: bool) -> None:
        self.name = name
        self.stem = name if is_folder else stem_of(name)
        self.origin = origin
        self.is_folder = is_folder
        self.is_link = is_link

    @property
    def is_litter(self) -> bool:
        """Whether an editor, an archiver or the system left this behind."""
        return is_ignored(PurePosixPath(self.name))

    def paths_outside(self) -> list[str]:
        """Return the paths in a folder that lead out of it, as only a zip's can."""
        return []

    @abstractmethod
    def children(self) -> Iterator["FileEntry"]:
        """Yield what is in a folder, in no fixed order, without what no bot ever needs."""

    @abstractmethod
    def check(self) -> None:
        """Raise `Unusable` if this is of a kind that cannot be read."""

    @abstractmethod
    def size(self) -> int:
        """Return a file's size in bytes, without unpacking it."""

    @abstractmethod
    def link_target(self) -> str:
        """Return the path that a link leads to, from the link's own folder."""

    @abstractmethod
    def on_disk(self) -> Path:
        """Return where a file can be read, unpacking it if need be."""


class DiskEntry(FileEntry):
    """An entry on disk, which is read where it is. Only the user's own links are followed."""

    def __init__(self, path: Path, *, is_link: bool = False) -> None:
        is_folder = not is_link and path.is_dir()
        super().__init__(composed(path.name), str(path), is_folder=is_folder, is_link=is_link)
        self.path = path

    def children(self) -> Iterator[FileEntry]:
        try:
            with os.scandir(self.path) as inside:  # unlike iterdir, this lists no more than we take
                for each in inside:
                    is_device_or_pipe = not (each.is_symlink() or each.is_dir() or each.is_file())
                    if each.name not in NEVER_NEEDED and not is_device_or_pipe:
                        yield DiskEntry(self.path / each.name, is_link=each.is_symlink())
        except OSError as error:
            raise Unusable(f"{quoted(self.name)} cannot be read: {error.strerror}") from error

    def check(self) -> None:
        if not (self.is_folder or self.is_link or self.path.is_file()):
            raise Unusable(f"{quoted(self.name)} is not a regular file; hand in a .py file")

    def size(self) -> int:
        return self.path.stat().st_size

    def link_target(self) -> str:
        target = os.path.relpath(os.path.realpath(self.path), os.path.realpath(self.path.parent))
        return Path(target).as_posix()

    def on_disk(self) -> Path:
        return self.path


class Allowance:
    """What one student has used so far. Going over a limit raises `Unusable`."""

    def __init__(self) -> None:
        self._bytes = 0
        self._entries = 0

    def add(self, size: int) -> None:
        """Count one file or folder of this many bytes."""
        self._entries += 1
        self._bytes += size
        if self._entries > MAX_STUDENT_FILES:
            raise Unusable(f"there are over {MAX_STUDENT_FILES:,} files; {TRIM}")
        if self._bytes > MAX_STUDENT_BYTES:
            raise Unusable(f"the files are over {MAX_STUDENT_BYTES >> 20} MB unpacked; {TRIM}")

    def add_files(self, files: Iterable[Path]) -> None:
        for file in files:
            self.add(file.stat().st_size)


def read_files(parts: Mapping[str, FileEntry], allowance: Allowance | None = None) -> Files:
    """Return all the files in some entries, each of which is given the path that is its key.

    A folder with the key "" puts its files at the top.
    """
    found = list_files(parts, allowance)
    return {name: entry.on_disk() for name, entry in found.items()}


def list_files(
    parts: Mapping[str, FileEntry], allowance: Allowance | None = None
) -> dict[str, FileEntry]:
    """Check and list what `read_files` would read, and unpack nothing."""
    allowance = allowance or Allowance()
    found: dict[str, FileEntry] = {}
    try:
        for name, entry in parts.items():
            if entry.is_link:  # it could only lead to a classmate, or out of the class
                raise Unusable(f"{quoted(entry.name)} is a symbolic link; hand in the file itself")
            _walk(name, entry, found, allowance)
        return _with_links_followed(found, allowance)
    except OSError as error:
        raise Unusable(f"its files cannot be read: {error.strerror}") from error


def _walk(name: str, entry: FileEntry, found: dict[str, FileEntry], allowance: Allowance) -> None:
    _check_path(name)
    entry.check()
    if name in found:
        raise Unusable(
            f"{quoted(name)} clashes with another file or folder of the same name; rename one"
        )
    found[name] = entry
    allowance.add(0 if entry.is_folder or entry.is_link else entry.size())
    if entry.is_folder:
        for child in entry.children():
            _walk(posixpath.join(name, child.name), child, found, allowance)


def _with_links_followed(
    found: Mapping[str, FileEntry], allowance: Allowance
) -> dict[str, FileEntry]:
    """Return the files. A link to one of them becomes a copy of it, and any other is left out."""
    files = {name: each for name, each in found.items() if not (each.is_folder or each.is_link)}
    copies = {}
    for name, entry in found.items():
        if entry.is_link:
            target = posixpath.join(posixpath.dirname(name), entry.link_target())
            file = files.get(posixpath.normpath(target))
            if file:
                allowance.add(file.size())
                copies[name] = file
    return dict(sorted((files | copies).items()))


def _check_path(path: str) -> None:
    """Raise `Unusable` unless a file can have this path in a copy, on any worker."""
    parts = path.split("/")
    has_bad_part = any(_BAD_NAME.search(part) or _bytes(part) > MAX_NAME_BYTES for part in parts)
    if has_bad_part or _bytes(path) > MAX_PATH_BYTES or ".." in parts:
        raise Unusable(f"{quoted(path)} cannot be a file's name; give it a short, plain name")
    if len(parts) > MAX_FOLDER_DEPTH:
        raise Unusable(f"{quoted(path)} is over {MAX_FOLDER_DEPTH} folders deep; move it up")


def _bytes(name: str) -> int:
    return len(name.encode(errors="replace"))
