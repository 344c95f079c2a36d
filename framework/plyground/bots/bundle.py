"""Bundles: a bot's files as they were at one moment, to fingerprint, copy and send to workers."""

import hashlib
import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from pathlib import Path, PurePosixPath
from typing import Self

from plyground.bots.outline import Outline, outline_of
from plyground.bots.scan import (
    files_in,
    is_ignored,
    is_ignored_by_programs,
    is_someone_elses,
    needed_by,
)
from plyground.errors import SpecError
from plyground.files.inputs import reading
from plyground.isolation.folders import Files, write_folder

ABSENT = "absent"
"""The fingerprint of what is not there."""
MAX_BYTES = 64 << 20
"""The most that a bundle holds in all. The rest stays on disk, and reaches no other machine."""
MAX_SANDBOXED_BYTES = 256 << 20


@dataclass(frozen=True)
class Bundle:
    """A bot's files. Each is known by its path from the bundle's folder, with forward slashes."""

    path: str
    """The main file's path, as messages show it."""
    name: str
    """Which of `files` is the main file."""
    files: Mapping[str, bytes]
    executable: frozenset[str] = frozenset()
    originals: Mapping[str, str] = field(default_factory=dict)
    """Where each file was read from. A bot runs in place only if all its files are listed here.

    So a bundle that must run in a copy keeps just the entries of its `large` files.
    """

    @classmethod
    def gather(
        cls,
        path: str,
        *,
        folder: Path | None = None,
        others: Collection[Path] | None = None,
        keep_all: bool = False,
        read: Callable[[Path], Outline] = outline_of,
    ) -> Self:
        """Read a file with all of its own `folder`, or else with what it imports or names.

        `others` is None for a bot that is not sandboxed. Otherwise it has the other entrants'
        paths, if any, and the bundle leaves out those, other bots, and links out of its folder.
        With `keep_all`, a folder keeps the hidden files and libraries that a program may need.
        `read` tells what a Python file imports and names.
        """
        main = Path(path)
        root = folder or main.parent

        def is_excluded(file: Path) -> bool:
            if others is None or file == main:
                return False
            if _is_outside_or_among(file, root, others):
                return True
            return folder is None and is_someone_elses(file)

        with reading():
            if folder:
                found = list(files_in(folder, is_ignored_by_programs if keep_all else is_ignored))
            else:
                found = needed_by(main, is_excluded, read)
            kept = [file for file in found if not is_excluded(file)]
        named = {file.relative_to(root).as_posix(): file for file in kept}
        return cls.of(path, main.relative_to(root).as_posix(), named)

    @classmethod
    def of_plugin(cls, file: str, *, rules_only: bool = False) -> Self:
        """Read a plugin, and all beside it that it imports or names, but for a folder of bots.

        With `rules_only`, that is what its game needs, which a student may see. A bot is then
        among the files only if the plugin cannot be imported without it.
        """
        beside = {path.name: path for path in Path(file).parent.iterdir()}

        def is_withheld(name: str) -> bool:
            path = beside.get(name)
            return path is not None and (rules_only or path.is_dir()) and is_someone_elses(path)

        def read(source: Path) -> Outline:
            outline = outline_of(source, rules_only=rules_only)
            modules = outline.modules
            if rules_only:
                modules = [
                    name
                    for name in modules
                    if name in outline.modules_at_the_top
                    or not (is_withheld(name) or is_withheld(f"{name}.py"))
                ]
            named = list(filterfalse(is_withheld, outline.named))
            return replace(outline, modules=modules, named=named)

        return cls.gather(file, read=read)

    @classmethod
    def of(cls, path: str, name: str, named: Mapping[str, Path]) -> Self:
        """Read these files. If they are too large, the smallest are the ones that are kept."""
        with reading():
            sizes = {key: file.stat().st_size for key, file in named.items()}
            kept = set()
            total = 0
            for key in sorted(sizes, key=lambda key: sizes[key]):
                total += sizes[key]
                if total <= MAX_BYTES:
                    kept.add(key)
            files = {key: file.read_bytes() for key, file in named.items() if key in kept}
        executable = frozenset(key for key, file in named.items() if os.access(file, os.X_OK))
        return cls(path, name, files, executable, {key: str(file) for key, file in named.items()})

    @property
    def large(self) -> list[str]:
        """The files that stayed on disk, as they did not fit in `MAX_BYTES`."""
        return [name for name in self.originals if name not in self.files]

    def without(self, real_paths: Collection[Path]) -> Self:
        """Return a bundle that lacks these files."""
        originals = {name: Path(file) for name, file in self.originals.items()}
        kept = {name: file for name, file in originals.items() if file.resolve() not in real_paths}
        return self if len(kept) == len(originals) else self.of(self.path, self.name, kept)

    def detached(self) -> Self:
        """Return a bundle that is always copied, and that names its files from their own folder."""
        large = {name: str(Path(self.originals[name]).absolute()) for name in self.large}
        return replace(self, path=self.name, originals=large)

    def able_to_run(self, program: str) -> Self:
        """Return a bundle in which this file may be run. Zips from Windows lose that permission."""
        name = PurePosixPath(program).as_posix()
        if name not in self.files or name in self.executable:
            return self
        return self.with_files({**self._held(), name: (True, self.files[name])})

    def with_files(self, files: Files) -> Self:
        """Return a bundle that holds these. They are not its originals, so it runs in a copy."""
        executable = {name for name, (is_executable, _) in files.items() if is_executable}
        return replace(
            self,
            files={name: content for name, (_, content) in files.items()},
            executable=frozenset(executable | self.executable.intersection(self.large)),
            originals={name: self.originals[name] for name in self.large},
        )

    def digests(self) -> dict[str, str]:
        """Return a fingerprint of each file."""
        digests = {name: hashlib.sha256(data).hexdigest()[:16] for name, data in self.files.items()}
        return digests | {name: file_digest(file) for name, file in self._large_here().items()}

    def is_here(self) -> bool:
        """Whether this machine has the original files, unchanged."""
        try:
            return all(
                Path(self.originals[name]).read_bytes() == data for name, data in self.files.items()
            )
        except (OSError, KeyError):
            return False

    def unpack(self, folder: Path) -> Path:
        """Write a copy into `folder`, and return its main file. Large files are linked to."""
        write_folder(self._held(), folder)
        for name, original in self._large_here().items():
            link = folder / name
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(original.absolute())
        return folder / self.name

    def contents(self) -> Files:
        """Return all its files, the large ones too, for a sandbox."""
        large = self._large_here()
        size = sum(map(len, self.files.values())) + sum(f.stat().st_size for f in large.values())
        if size > MAX_SANDBOXED_BYTES:
            raise SpecError(
                f"the files of {self.path} are over the {MAX_SANDBOXED_BYTES >> 20} MB that a "
                "sandbox takes; trim them"
            )
        read = {name: (name in self.executable, file.read_bytes()) for name, file in large.items()}
        return {**self._held(), **read}

    def _held(self) -> Files:
        return {name: (name in self.executable, data) for name, data in self.files.items()}

    def _large_here(self) -> dict[str, Path]:
        """Return those of the large files that this machine has."""
        large = {name: Path(self.originals[name]) for name in self.large}
        return {name: file for name, file in large.items() if os.access(file, os.F_OK)}


def file_digest(file: Path) -> str:
    """Return a file's fingerprint. A huge file's is its size and date, which are quick to read."""
    try:
        if not file.is_file():
            return "no plain file" if file.exists() else ABSENT
        status = file.stat()
        if status.st_size > MAX_SANDBOXED_BYTES:
            return f"{status.st_size} bytes at {status.st_mtime_ns}"
        with file.open("rb") as opened:
            return hashlib.file_digest(opened, "sha256").hexdigest()[:16]
    except (OSError, ValueError):
        return "unreadable"


def _is_outside_or_among(file: Path, root: Path, others: Collection[Path]) -> bool:
    """Whether a file is really outside `root`, or is in one of the `others` that are inside it."""
    real = file.resolve()
    inside = root.resolve()
    if not real.is_relative_to(inside):
        return True
    return any(each in others for each in (real, *real.parents) if inside in each.parents)
