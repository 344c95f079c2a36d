"""Writing students' files into the scratch folder, within their limits."""

import errno
import itertools
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from plyground.errors import MachineError, SpecError
from plyground.submissions.archive import CHUNK_BYTES, Member
from plyground.submissions.limits import MAX_PATH_BYTES, Allowance
from plyground.submissions.reader import Reader
from plyground.submissions.submission import Unusable, composed
from plyground.text import quoted

MAX_DOWNLOAD_BYTES = 1 << 30
MAX_DOWNLOAD_FILES = 100_000


class StudentFolder:
    """A folder that is being filled. Whatever goes wrong, or over a limit, raises `Unusable`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.allowance = Allowance()
        self.shared_size = 0
        """How much of the allowance was used by what was in the scratch folder already."""
        self.shared_files = 0

    def unpack(self, members: Iterable[Member], into: Path, depth: int = 0) -> None:
        """Write a zip's members below `into`, without the first `depth` parts of their paths."""
        links = []
        for member in members:
            member.check(depth)
            target = into.joinpath(*member.parts[depth:])
            with self._adding(target, "/".join(member.parts[depth:])):
                if member.is_folder:
                    target.mkdir(exist_ok=True)
                elif member.is_link:
                    links.append((member, target))
                else:
                    self._write(target, member.chunks(), member.is_executable)
        for member, target in links:
            self._copy_linked(member, target, into)

    def _copy_linked(self, link: Member, target: Path, home: Path) -> None:
        """No link is ever made. One to a file below `home` becomes a copy, and others go."""
        text = next(link.chunks(), b"")[:MAX_PATH_BYTES].decode(errors="replace")
        source = Path(os.path.normpath(target.parent / composed(text)))
        if source.is_relative_to(home) and os.path.isfile(source):  # noqa: PTH113 - never raises
            self.copy(source, target.relative_to(self.path))

    def copy(self, source: Path, name: Path) -> None:
        """Copy a file to the relative path `name`."""
        target = self.path / name
        with self._adding(target, name.as_posix()):
            if source.is_relative_to(self.path.parent):
                size = source.stat().st_size
                self.shared_size += size
                self.shared_files += 1
                with suppress(OSError):  # not every file system has hard links
                    target.hardlink_to(source)
                    self.allowance.add_bytes(size)
                    return
            with source.open("rb") as stream:
                chunks = iter(lambda: stream.read(CHUNK_BYTES), b"")
                self._write(target, chunks, bool(source.stat().st_mode & 0o100))

    @contextmanager
    def replacing(self, file: Path) -> Iterator[None]:
        """Around the unpacking of one of its own zips, whose contents count in its place."""
        self.allowance.size -= file.stat().st_size
        yield
        file.unlink()

    @contextmanager
    def _adding(self, target: Path, name: str) -> Iterator[None]:
        try:
            new_folders = itertools.takewhile(lambda path: not path.exists(), target.parents)
            self.allowance.add_files(1 + len(list(new_folders)))
            target.parent.mkdir(parents=True, exist_ok=True)
            yield
        except (FileExistsError, NotADirectoryError, IsADirectoryError) as error:
            raise Unusable(clash(name)) from error
        except UnicodeError as error:
            raise Unusable(f"{quoted(name)} cannot be a file's name here; rename it") from error
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise MachineError(
                    "there is no room to unpack the submissions; free some, or set TMPDIR"
                ) from error
            raise Unusable(f"{quoted(name)} cannot be unpacked: {error.strerror}") from error

    def _write(self, target: Path, chunks: Iterable[bytes], executable: bool) -> None:
        with target.open("xb") as stream:
            for chunk in chunks:
                self.allowance.add_bytes(len(chunk))
                stream.write(chunk)
        if executable:
            target.chmod(0o755)


def clash(name: str) -> str:
    """The problem of two things in one place."""
    return f"{quoted(name)} clashes with another file or folder of the same name; rename one"


class Scratch:
    """What one search works with: a scratch folder, the download's allowance, and a `reader`."""

    def __init__(self, root: Path, reader: Reader) -> None:
        self.reader = reader
        self._root = root
        self._size = 0
        self._files = 0
        self._numbers = itertools.count(1)

    def holds(self, path: Path) -> bool:
        return path.is_relative_to(self._root)

    def new_folder(self) -> Path:
        names = (self._root / str(number) for number in self._numbers)
        folder = next(path for path in names if not os.path.lexists(path))
        try:
            folder.mkdir()
        except OSError as error:
            raise MachineError(f"cannot unpack in {self._root}: {error.strerror}") from error
        return folder

    @contextmanager
    def student_folder(self) -> Iterator[StudentFolder]:
        """A new folder to fill. If that fails it is removed, and costs the classmates nothing."""
        folder = StudentFolder(self.new_folder())
        try:
            yield folder
        except Unusable:
            shutil.rmtree(folder.path, ignore_errors=True)
            raise
        self._size += folder.allowance.size - folder.shared_size
        self._files += folder.allowance.files - folder.shared_files
        if self._size > MAX_DOWNLOAD_BYTES or self._files > MAX_DOWNLOAD_FILES:
            raise SpecError(
                f"the submissions together are over {MAX_DOWNLOAD_BYTES >> 30} GB or "
                f"{MAX_DOWNLOAD_FILES:,} files unpacked; unzip them yourself, and give the folder"
            )
