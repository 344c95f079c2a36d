"""Bundles: a bot's files as they were at one moment, to fingerprint, copy and send to workers."""

import contextlib
import hashlib
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Self

from plyground.bots.scan import files_in, is_ignored, is_someone_elses, needed_by
from plyground.errors import SpecError

ABSENT = "absent"
"""The fingerprint of what is not there."""
MAX_BYTES = 64 << 20
"""Files past this many bytes stay on disk, and so cannot reach another machine."""
MAX_SANDBOXED_BYTES = 256 << 20


@dataclass(frozen=True)
class Bundle:
    """Files are known by their path from the bundle's folder, with forward slashes."""

    path: str
    """The main file, as people know it."""
    name: str
    """The last part of `path`, which a machine with other separators could not work out."""
    files: Mapping[str, bytes]
    executable: frozenset[str] = frozenset()
    originals: Mapping[str, str] = field(default_factory=dict)
    """Where each file was read from, large ones included. Empty if they are no longer there."""

    @classmethod
    def gather(
        cls,
        path: str,
        *,
        folder: Path | None = None,
        others: Collection[Path] | None = None,
        keep_all: bool = False,
    ) -> Self:
        """A file with all of its own `folder`, or else with what it imports or names beside it.

        Given `others`, which are other entrants' files and folders, the bundle is for a sandbox:
        it leaves out those, other bots, and links that lead out of its folder. With `keep_all`,
        a folder keeps the hidden files and libraries that a program may need.
        """
        main, root = Path(path), folder or Path(path).parent
        inside = root.resolve()

        def excluded(file: Path) -> bool:
            if others is None:
                return False
            real = file.resolve()
            if not real.is_relative_to(inside):
                return True
            below = (each for each in (real, *real.parents) if inside in each.parents)
            return any(each in others for each in below) or (not folder and is_someone_elses(file))

        try:
            if folder:
                found = list(files_in(folder, is_history if keep_all else is_ignored))
            else:
                found = needed_by(main, excluded)
        except OSError as error:
            raise SpecError(f"cannot read {error.filename}: {error.strerror}") from error
        named = {f.relative_to(root).as_posix(): f for f in found if f == main or not excluded(f)}
        return cls.of(path, main.relative_to(root).as_posix(), named)

    @classmethod
    def of(cls, path: str, name: str, named: Mapping[str, Path]) -> Self:
        """Read these files. If they are too large, the smallest are the ones that are kept."""
        try:
            sizes = {key: file.stat().st_size for key, file in named.items()}
            kept, room = set(), MAX_BYTES
            for key in sorted(sizes, key=sizes.__getitem__):
                if (room := room - sizes[key]) >= 0:
                    kept.add(key)
            files = {key: file.read_bytes() for key, file in named.items() if key in kept}
        except OSError as error:
            raise SpecError(f"cannot read {error.filename}: {error.strerror}") from error
        executable = frozenset(key for key, file in named.items() if os.access(file, os.X_OK))
        return cls(path, name, files, executable, {key: str(file) for key, file in named.items()})

    @property
    def large(self) -> list[str]:
        """The files that stayed on disk."""
        return [name for name in self.originals if name not in self.files]

    def detached(self) -> Self:
        """The same files, always to be copied, and known by their paths from their own folder."""
        large = {name: str(Path(self.originals[name]).absolute()) for name in self.large}
        return replace(self, path=self.name, originals=large)

    def able_to_run(self, program: str) -> Self:
        """The same, with permission to run this file if it is here. Zips from Windows lose that."""
        name = PurePosixPath(program).as_posix()
        if name not in self.files or name in self.executable:
            return self
        large = {name: self.originals[name] for name in self.large}
        return replace(self, executable=self.executable | {name}, originals=large)

    def digests(self) -> dict[str, str]:
        """A fingerprint of each file."""
        digests = {name: hashlib.sha256(data).hexdigest()[:16] for name, data in self.files.items()}
        return digests | {
            name: file_digest(Path(self.originals[name])) for name in self._sizes(self.large)
        }

    def is_here(self) -> bool:
        """Whether this machine has the original files, unchanged."""
        try:
            return all(
                Path(self.originals[n]).read_bytes() == data for n, data in self.files.items()
            )
        except (OSError, KeyError):
            return False

    def unpack(self, folder: Path) -> Path:
        """Write a copy into `folder`, and return its main file."""
        for name in (*self.files, *self._sizes(self.large)):
            file = folder / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if name in self.files:
                file.write_bytes(self.files[name])
                file.chmod(0o755 if name in self.executable else 0o644)
            else:
                file.symlink_to(Path(self.originals[name]).absolute())
        return folder / self.name

    def contents(self) -> dict[str, tuple[bool, bytes]]:
        """Whether each file is executable, and its content, for a sandbox."""
        large = self._sizes(self.large)
        if sum(large.values()) + sum(map(len, self.files.values())) > MAX_SANDBOXED_BYTES:
            raise SpecError(
                f"the files of {self.path} are over the {MAX_SANDBOXED_BYTES >> 20} MB that a "
                "sandbox takes; trim them"
            )
        files = {**self.files, **{name: Path(self.originals[name]).read_bytes() for name in large}}
        return {name: (name in self.executable, data) for name, data in files.items()}

    def _sizes(self, names: Iterable[str]) -> dict[str, int]:
        """Of those originals that this machine has."""
        sizes = {}
        for name in names:
            with contextlib.suppress(OSError):
                sizes[name] = Path(self.originals[name]).stat().st_size
        return sizes


def file_digest(file: Path) -> str:
    """A huge file is known by its size and date, as reading it would hold up every run."""
    try:
        if not file.is_file():
            return "no plain file" if file.exists() else ABSENT
        facts = file.stat()
        if facts.st_size > MAX_SANDBOXED_BYTES:
            return f"{facts.st_size} bytes at {facts.st_mtime_ns}"
        with file.open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").hexdigest()[:16]
    except (OSError, ValueError):
        return "unreadable"


def is_history(path: Path) -> bool:
    """Whether even a program, which may need hidden files and libraries, can do without this."""
    return path.name in (".git", "__MACOSX", "__pycache__") or path.suffix == ".log"
