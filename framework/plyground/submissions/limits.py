"""What one student may hand in. The same holds in a zip and in a folder."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path

from plyground.bots.bundle import MAX_BYTES
from plyground.submissions.submission import Unusable
from plyground.text import quoted

MAX_STUDENT_BYTES = MAX_BYTES  # so that all of a submission travels to a cluster
MAX_STUDENT_FILES = 5_000
MAX_FOLDER_DEPTH = 30
MAX_NAME_BYTES = 255
MAX_PATH_BYTES = 800

NEVER_NEEDED = frozenset({"__MACOSX", "__pycache__", ".DS_Store", ".git", ".venv", "venv"})
"""These are left out wherever they are, and do not count."""
TRIM = "leave out what the bot does not need"

_ODD = re.compile(
    r'[\x00-\x1f<>:"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)'
    if os.name == "nt"
    else r"[\x00-\x1f]",
    re.IGNORECASE,
)


class Allowance:
    """Counts one student's files. Going over a limit raises `Unusable`."""

    def __init__(self) -> None:
        self.size = 0
        self.files = 0
        """Folders count too."""

    def add_files(self, number: int) -> None:
        self.files += number
        if self.files > MAX_STUDENT_FILES:
            raise Unusable(f"there are over {MAX_STUDENT_FILES:,} files; {TRIM}")

    def add_bytes(self, size: int) -> None:
        self.size += size
        if self.size > MAX_STUDENT_BYTES:
            raise Unusable(f"the files are over {MAX_STUDENT_BYTES >> 20} MB unpacked; {TRIM}")

    def add_each(self, files: Collection[Path]) -> None:
        """Count files as they will be copied, and so a link as the file that it leads to."""
        self.add_files(len(files))
        for file in files:
            with suppress(OSError):  # which reading it will report
                self.add_bytes(file.stat().st_size)

    def add_path(self, path: Path, parts: tuple[str, ...]) -> None:
        """Count a file or a folder on disk, and stop at the first limit. `parts` are its name."""
        check_name(parts)
        self.add_files(1)
        try:
            if path.is_symlink() and path.is_dir():
                return
            if path.is_dir():
                with os.scandir(path) as inside:  # which, unlike iterdir, lists no more than we ask
                    for each in inside:
                        if each.name not in NEVER_NEEDED:
                            self.add_path(path / each.name, (*parts, each.name))
            else:
                self.add_bytes(path.lstat().st_size)
        except OSError as error:
            raise Unusable(f"{quoted('/'.join(parts))} cannot be read: {error.strerror}") from error


def check_name(parts: Sequence[str]) -> None:
    """Raise `Unusable` unless a file can have this path in a copy, on any worker."""
    name = "/".join(parts)
    is_odd = any(_ODD.search(part) or _bytes(part) > MAX_NAME_BYTES for part in parts)
    if is_odd or _bytes(name) > MAX_PATH_BYTES:
        raise Unusable(f"{quoted(name)} cannot be a file's name; give it a short, plain name")
    if len(parts) > MAX_FOLDER_DEPTH:
        raise Unusable(f"{quoted(name)} is over {MAX_FOLDER_DEPTH} folders deep; move it up")


def _bytes(name: str) -> int:
    return len(name.encode(errors="replace"))
