"""A folder's files as one value, to copy them into a bot's own folder and out of a build's."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

Files: TypeAlias = Mapping[str, tuple[bool, bytes]]
"""By path from the folder: whether it is executable, and its content."""

MAX_READ_BYTES = 256 << 20


def write_folder(files: Files, folder: Path) -> None:
    """Make the files below `folder`."""
    for name, (executable, content) in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        file.chmod(0o755 if executable else 0o644)


def read_folder(folder: Path) -> Files:
    """The files in a folder, as far as `MAX_READ_BYTES`. Links out of it are left out."""
    files: dict[str, tuple[bool, bytes]] = {}
    room, inside = MAX_READ_BYTES, folder.resolve()
    for parent, _, names in os.walk(folder):
        for file in (Path(parent, name) for name in names):
            with contextlib.suppress(OSError, RuntimeError):
                is_its_own = file.is_file() and file.resolve().is_relative_to(inside)
                if is_its_own and file.stat().st_size <= room:
                    content = file.read_bytes()
                    files[file.relative_to(folder).as_posix()] = os.access(file, os.X_OK), content
                    room -= len(content)
    return files
