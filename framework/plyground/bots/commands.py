"""A command that is a player, as in `program:run=java Ada`: whether it can run, and its files."""

import contextlib
import os
import shutil
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from plyground.bots.bundle import Bundle
from plyground.bots.scan import files_in, is_someone_elses, needed_by
from plyground.errors import SpecError
from plyground.isolation.environment import inherited, system_path


def check_runnable(program: str) -> None:
    """Raise `SpecError` unless this is something that can be run from here."""
    if shutil.which(program) or shutil.which(program, path=inherited()["PATH"]):
        return
    if not Path(program).is_file():
        raise SpecError(f"there is no program {program}; check its path, or install it")
    if os.access(program, os.X_OK):
        advice = f"write ./{program}"
    else:
        advice = f"if it is a program, run: chmod +x {program}. For a script, name its command,"
        advice += " as in 'program:run=node bot.js'"
    raise SpecError(f"{program} cannot be run; {advice}. A folder with a bot.toml can build one")


def command_bundle(argv: Sequence[str], others: Collection[Path] | None) -> Bundle:
    """Read the files that a command's words name. `others` is as in `Bundle.gather`."""
    program = Path(argv[0])
    files: list[Path] = []
    if program.name != argv[0]:  # a bare name is looked for on the PATH
        with contextlib.suppress(OSError):
            files += _file_with_its_imports(program, others)
    for word in argv[1:]:
        with contextlib.suppress(OSError):  # the word is no path, as it is too long for one
            files += _named_by_argument(word, others)
    return Bundle.of("", "", {_name_in_bundle(file): file for file in files})


def words_in_a_copy(argv: Sequence[str]) -> dict[str, str]:
    """For each word that names a file outside the working folder, give its place in a copy."""
    places = {}
    for word in argv:
        path = Path(word)
        if _is_outside(path) and os.path.isfile(path) and not _is_installed(path):  # noqa: PTH113
            places[word] = _name_in_bundle(path)
    return places


def _named_by_argument(word: str, others: Collection[Path] | None) -> Iterable[Path]:
    """An argument can name a file, a folder below the working folder, or a Java class."""
    path = Path(word)
    if path.is_file():
        return _file_with_its_imports(path, others)
    if path.is_dir() and not _is_outside(path) and path != Path():
        return files_in(path)
    if word.isidentifier():
        return [*Path().glob(f"{word}.class"), *Path().glob(f"{word}$*.class")]
    return []


def _file_with_its_imports(path: Path, others: Collection[Path] | None) -> list[Path]:
    def is_excluded(file: Path) -> bool:
        return others is not None and (file.resolve() in others or is_someone_elses(file))

    if not path.is_file() or _is_installed(path):
        return []
    if path.suffix == ".py":
        return needed_by(path, is_excluded)
    return [path]


def _is_installed(path: Path) -> bool:
    """Whether a sandbox and a cluster's machines have it already."""
    return str(path.parent) in system_path()


def _is_outside(path: Path) -> bool:
    return path.is_absolute() or ".." in path.parts


def _name_in_bundle(file: Path) -> str:
    """Files from outside the working folder go below `outside`, and so stay beside each other."""
    if _is_outside(file):
        return Path("outside", *file.resolve().parts[1:]).as_posix()
    return file.as_posix()
