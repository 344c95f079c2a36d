"""A folder's files as one value, to copy them into a bot's own folder and out of a build's."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

Files: TypeAlias = Mapping[str, tuple[bool, bytes]]
"""For each path from the folder: whether that file is executable, and its content."""

MAX_READ_BYTES = 256 << 20


def write_folder(files: Files, folder: Path) -> None:
    """Make the files below `folder`."""
    for name, (executable, content) in files.items():
        file = folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        file.chmod(0o755 if executable else 0o644)


def read_folder(folder: Path) -> Files:
    """Read the files below a folder, as far as `MAX_READ_BYTES`. Links out of it are left out."""
    files = {}
    bytes_left = MAX_READ_BYTES
    real_folder = folder.resolve()
    for parent, _, names in os.walk(folder):
        for name in names:
            file = Path(parent, name)
            with contextlib.suppress(OSError, RuntimeError):  # the second is for a loop of links
                is_its_own = file.is_file() and file.resolve().is_relative_to(real_folder)
                if is_its_own and file.stat().st_size <= bytes_left:
                    content = file.read_bytes()
                    files[file.relative_to(folder).as_posix()] = os.access(file, os.X_OK), content
                    bytes_left -= len(content)
    return files
