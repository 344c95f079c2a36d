"""Reading a zip that anybody may have made, as if it were a folder. A tar is first made a zip.

A file is unpacked only when it is asked for, and into a new folder of its own. So no path in a
zip is ever followed, and a student who is over a limit costs no disk.
"""

import errno
import io
import re
import stat
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from plyground.errors import MachineError, SpecError
from plyground.files.zips import BOUNDED_METHODS, DAMAGE, IndexTooLarge, is_encrypted, read_index
from plyground.submissions import tars
from plyground.submissions.entries import MAX_PATH_BYTES, NEVER_NEEDED, TRIM, Allowance, FileEntry
from plyground.submissions.names import composed
from plyground.submissions.submission import Unusable
from plyground.text import decoded, quoted

MAX_DOWNLOAD_BYTES = 1 << 30
MAX_DOWNLOAD_FILES = 100_000
MAX_DOWNLOAD_INDEX_BYTES = 32 << 20
MAX_STUDENT_INDEX_BYTES = 4 << 20

_CHUNK_BYTES = 1 << 18
_UTF8_FLAG = 0x800
_LEADS_OUTSIDE = re.compile(r"\.\.$|[A-Za-z]:")


class Scratch:
    """The folder that one download is unpacked into. It keeps to the download's own limits."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._bytes = 0
        self._files = 0

    def write(self, name: str, chunks: Iterator[bytes]) -> Path:
        """Write a file of this name in a new folder, and return its path."""
        self._files += 1
        try:
            file = Path(tempfile.mkdtemp(dir=self.folder), name)
            with file.open("xb") as stream:
                for chunk in chunks:
                    self._bytes += stream.write(chunk)
        except UnicodeError as error:
            raise Unusable(f"{quoted(name)} cannot be a file's name here; rename it") from error
        except OSError as error:
            if error.errno in (errno.EINVAL, errno.EILSEQ, errno.ENAMETOOLONG):
                raise Unusable(f"{quoted(name)} cannot be unpacked: {error.strerror}") from error
            raise MachineError(
                f"cannot unpack the submissions: {error.strerror}; free some room, or set TMPDIR"
            ) from error
        if self._bytes > MAX_DOWNLOAD_BYTES or self._files > MAX_DOWNLOAD_FILES:
            raise SpecError(
                f"the submissions together are over {MAX_DOWNLOAD_BYTES >> 30} GB or "
                f"{MAX_DOWNLOAD_FILES:,} files unpacked; unzip them yourself, and give the folder"
            )
        return file


class _Member:
    """One line of an open zip's index."""

    def __init__(self, info: zipfile.ZipInfo, archive: zipfile.ZipFile, scratch: Scratch) -> None:
        self.info = info
        self._archive = archive
        self._scratch = scratch
        name = info.filename
        if not info.flag_bits & _UTF8_FLAG:  # macOS and others write UTF-8 without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        self.name = composed(name).replace("\\", "/")  # PowerShell writes backslashes
        self.parts = tuple(part for part in self.name.split("/") if part not in ("", "."))
        self.is_folder = self.name.endswith("/")
        self.unix_mode = info.external_attr >> 16

    def is_file_at(self, depth: int) -> bool:
        return len(self.parts) == depth and not self.is_folder

    def leads_outside(self, depth: int) -> bool:
        """Whether its path leaves the folder that its first `depth` parts name."""
        if len(self.parts) == depth:
            return False
        return self.name.startswith("/") or bool(_LEADS_OUTSIDE.match(self.parts[depth]))

    def chunks(self) -> Iterator[bytes]:
        """Yield its contents. zipfile gives no more bytes than the index says it has."""
        try:
            with self._archive.open(self.info) as stream:
                while chunk := stream.read(_CHUNK_BYTES):
                    yield chunk
        except DAMAGE as error:
            problem = f"{quoted(self.name)} is damaged in the zip; make the zip again"
            raise Unusable(problem) from error

    @cached_property
    def unpacked(self) -> Path:
        file = self._scratch.write(self.parts[-1], self.chunks())
        if self.unix_mode & stat.S_IXUSR:
            file.chmod(0o755)
        return file


class ZipEntry(FileEntry):
    """An entry in an open zip, whose path there has `depth` parts.

    A file has one member. A folder has all those that are below it.
    """

    def __init__(self, name: str, origin: str, members: list[_Member], depth: int) -> None:
        is_file = len(members) == 1 and members[0].is_file_at(depth)
        is_link = is_file and stat.S_ISLNK(members[0].unix_mode)
        super().__init__(name, origin, is_folder=not is_file, is_link=is_link)
        self._members = members
        self._depth = depth

    def is_encrypted(self) -> bool:
        """Whether it has files, and every one of them needs a password."""
        files = [member for member in self._members if not member.is_folder]
        return bool(files) and all(is_encrypted(member.info) for member in files)

    def paths_outside(self) -> list[str]:
        return [member.name for member in self._members if member.leads_outside(self._depth)]

    def children(self) -> Iterator[FileEntry]:
        depth = self._depth
        folders: dict[str, list[_Member]] = {}
        for member in self._members:
            if len(member.parts) == depth or member.leads_outside(depth):
                continue
            name = member.parts[depth]
            if member.is_file_at(depth + 1):
                yield ZipEntry(name, f"{self.origin}/{name}", [member], depth + 1)
            else:
                folders.setdefault(name, []).append(member)
        for name, members in folders.items():
            yield ZipEntry(name, f"{self.origin}/{name}", members, depth + 1)

    def check(self) -> None:
        outside = self.paths_outside()
        if outside:
            raise Unusable(
                f"the archive has a path that leads outside its folder, {quoted(outside[0])}; "
                "pack the files again from inside their folder"
            )
        if self.is_folder:
            return
        [member] = self._members
        if is_encrypted(member.info):
            raise Unusable(
                f"{quoted(member.name)} is encrypted; zip the files again with no password"
            )
        if member.info.compress_type not in BOUNDED_METHODS:
            raise Unusable(
                f"{quoted(member.name)} is compressed in an unusual way; "
                "zip the files again with the usual method, Deflate"
            )

    def size(self) -> int:
        return self._members[0].info.file_size

    def link_target(self) -> str:
        content = next(self._members[0].chunks(), b"")
        return composed(decoded(content[:MAX_PATH_BYTES]))

    def on_disk(self) -> Path:
        Allowance().add(self.size())  # a zip in a zip is opened before its owner is known
        return self._members[0].unpacked


@contextmanager
def open_zip(
    file: FileEntry,
    scratch: Scratch,
    max_index_bytes: int = MAX_STUDENT_INDEX_BYTES,
    *,
    only: Callable[[str], bool] | None = None,
) -> Iterator[ZipEntry]:
    """Open a zip as a folder. With `only`, it has just the files whose names pass that test."""
    file.check()
    kind = "zip" if file.name.lower().endswith(".zip") else "tar"
    with ExitStack() as stack:
        try:
            stream = stack.enter_context(file.on_disk().open("rb"))
            archive = stack.enter_context(_as_zip(stream, max_index_bytes))
        except IndexTooLarge:
            raise Unusable(f"the zip lists far too many files; {TRIM}") from None
        except PermissionError as error:
            raise Unusable(f"{quoted(file.name)} cannot be read: {error.strerror}") from error
        except (*DAMAGE, tarfile.TarError) as error:
            problem = f"{quoted(file.name)} is damaged or is not a {kind}; make the {kind} again"
            raise Unusable(problem) from error
        members = [_Member(info, archive, scratch) for info in archive.infolist()]
        members = [each for each in members if each.parts and NEVER_NEEDED.isdisjoint(each.parts)]
        if only:
            members = [each for each in members if only(each.name)]
        yield ZipEntry(file.stem, file.origin, members, 0)


def _as_zip(stream: io.BufferedReader, max_index_bytes: int) -> zipfile.ZipFile:
    if not tars.is_tar(stream):
        return read_index(stream, max_index_bytes)
    # A student's archives share this limit, as they do that on their indexes.
    share = min(1, max_index_bytes / MAX_STUDENT_INDEX_BYTES)
    return zipfile.ZipFile(tars.as_zip(stream, int(share * tars.MAX_TAR_BYTES)))
