"""What decides a bot's games besides its own files, and how to tell that it has changed.

Each dependency has a name, which is stored with its fingerprint:

    module:scipy       a package that it imported, or lacked
    extra:numba        a package that Plyground's own code used for it, of whatever version
    file:/abs/path     a file that it read, or looked for; or a folder that it listed
    variable:NAME      an environment variable that its own code read
    program:cc         a program that builds or runs it
    player:NAME        the registered player that it is
    board:NAME         the rules
    board-data:NAME    the other files of the plugin that has those rules

Two more kinds of name are told, and have no fingerprint. `wrote:/abs/path` is a file that it wrote.
`copy:path` is one that it looked for while it ran in a copy of its files, as on a cluster.
"""

import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path, PurePosixPath

from plyground.bots import installed
from plyground.bots.bundle import ABSENT, file_digest
from plyground.bots.scan import is_ignored
from plyground.bots.watching import MAX_NAMES, OUR_PACKAGES
from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.isolation.launch import Launch
from plyground.registry.catalog import Catalog, Entry
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource
from plyground.seats.program import ProgramSource
from plyground.seats.sources import RegisteredPlayer

_MODULE = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,79}")
_STORE_FILE = re.compile(r"(\.db|-lock|-journal)$")
_PROGRAM = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]{0,79}")
# A student's file is never parsed here, as a syntax tree can take a hundred times its size.
_IMPORT = re.compile(
    rb"^(?:\xef\xbb\xbf)?[ \t]*+"
    rb"(?:from[ \t]++(\w++)[\w.]*+[ \t]++import\b|import[ \t]++([\w., \t]++))",
    re.MULTILINE,
)
_MAX_SCANNED_BYTES = 1 << 20
_LACKED = {
    "module": re.compile(r"No module named '(\w+)"),
    "program": re.compile(
        r"(?<![\w/.+-])([\w.+-]++)[`']?: (?:(?:command )?not found|No such file)"
    ),
}


def fingerprint(name: str, registry: Registry) -> str:
    """How the thing of that name stands on this machine. It holds no path, and runs no code."""
    kind, _, subject = name.partition(":")
    match kind:
        case "module":
            return installed.module_fingerprint(subject)
        case "extra":
            return "present" if installed.find_module(subject) else ABSENT
        case "file":
            return _listing(Path(subject)) if os.path.isdir(subject) else file_digest(Path(subject))  # noqa: PTH112
        case "variable":
            return _digest(os.environ[subject]) if subject in os.environ else ABSENT
        case "program":
            found = shutil.which(subject, path=Launch().variables()["PATH"])
            return file_digest(Path(found)) if found else ABSENT
        case "player":
            return _revision_and_code(_entry(registry.players, subject), registry)
        case "board":
            return _revision_and_code(_entry(registry.boards, subject), registry)
        case "board-data":
            return _data(_entry(registry.boards, subject), registry)
    return ABSENT


def _listing(folder: Path) -> str:
    """The names in a folder, less litter and the stores of the tournaments that are run there."""
    try:
        names = [path.name for path in folder.iterdir() if not is_ignored(path)]
    except OSError:
        return "unreadable"
    return _digest("/".join(sorted(name for name in names if not _STORE_FILE.search(name))))


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _entry(catalog: Catalog, name: str) -> Entry | None:
    try:
        return catalog[name]
    except SpecError:
        return None


def _revision_and_code(entry: Entry | None, registry: Registry) -> str:
    if entry is None:
        return ABSENT
    if entry.is_bundled:
        return f"revision {entry.revision}"
    files = installed.plugin_files(entry, registry)
    code = {name: file for name, file in files.items() if installed.is_python(name)}
    return f"revision {entry.revision}, files {installed.files_digest(code)}"


def _data(entry: Entry | None, registry: Registry) -> str:
    if entry is None or entry.is_bundled:
        return ABSENT
    files = installed.plugin_files(entry, registry)
    data = {name: file for name, file in files.items() if not installed.is_python(name)}
    return f"files {installed.files_digest(data)}"


def of_board(board: str, registry: Registry) -> set[str]:
    """What makes the rules of a board spec, with any library that they come from."""
    entry = registry.boards[Spec.parse(board).name]
    names = {f"board:{entry.name}"}
    if not entry.is_bundled:
        names.add(f"board-data:{entry.name}")
    main = installed.defining_file(entry)
    if main is None:
        return names
    if entry.is_bundled:
        files = {file.name: file for file in main.parent.glob("*.py")}
    else:
        files = installed.plugin_files(entry, registry)
    beside = [
        file for file in files.values() if file.suffix == ".py" and file.parent == main.parent
    ]
    imported = {module for file in beside for module in _imports(file.read_bytes())}
    imported.discard("typer")  # which only the plugin's commands use
    return names | _as_packages(imported - _module_names(files))


def known_in_advance(source: PlayerSource, board: str, registry: Registry) -> set[str]:
    """The dependencies that can be told without running a player."""
    return of_board(board, registry) | of_player(source)


def of_player(source: PlayerSource) -> set[str]:
    """As `known_in_advance`, but for the board's."""
    if isinstance(source, RegisteredPlayer):
        return {f"player:{Spec.parse(source.spec).name}"}
    files = source.bundle.files if source.bundle else {}
    names: set[str] = set()
    scripts = [source.bundle.name] if source.bundle else []
    if isinstance(source, ProgramSource):
        commands = [each for each in (source.manifest.build, source.manifest.run) if each]
        programs = [command[0] for command in commands if command[0] not in files]
        names = {f"program:{program}" for program in programs if _PROGRAM.fullmatch(program)}
        words = [source.copies.get(word, word) for command in commands for word in command]
        scripts = [PurePosixPath(word).as_posix() for word in words]

    # Only the files that it leads to are read, so that a training script adds nothing.
    reached = [name for name in scripts if name in files and name.lower().endswith(".py")]
    by_module: dict[str, list[str]] = {}
    for name in files:
        for module in _module_names([name]):
            by_module.setdefault(module, []).append(name)
    imported: set[str] = set()
    seen = set(reached)
    while reached:
        for module in set(_imports(files[reached.pop()])) - imported:
            imported.add(module)
            reached += [name for name in by_module.get(module, ()) if name not in seen]
            seen.update(reached)
    return names | _as_packages(imported - by_module.keys())


def _imports(code: bytes) -> Iterator[str]:
    """The top-level modules that the lines of a file import."""
    for found in _IMPORT.finditer(code[:_MAX_SCANNED_BYTES]):
        for words in (found[1] or found[2]).decode().split(","):
            yield words.strip().partition(" ")[0].partition(".")[0]


def _module_names(files: Iterable[str]) -> set[str]:
    """The names under which these files, or their folders, might be imported."""
    paths = [PurePosixPath(name) for name in files if name.lower().endswith(".py")]
    return {part for path in paths for part in path.with_suffix("").parts}


def _as_packages(modules: Iterable[str]) -> set[str]:
    others = {name for name in modules if _is_package(name)} - sys.stdlib_module_names
    return {f"module:{name}" for name in sorted(others)[:MAX_NAMES]}


def _is_package(name: str) -> bool:
    return bool(_MODULE.fullmatch(name)) and name not in OUR_PACKAGES


def believed(source: PlayerSource, told: Collection[str], *, sandboxed: bool = False) -> set[str]:
    """Of what a player's process has said, the names that may be looked up and stored.

    A submission, or any `sandboxed` bot, can say anything, so only its packages count: its files
    are all in its bundle. A bundled player counts by its revision, and by the extras that it found.
    """
    names = {f"extra:{name}" for name in _subjects(told, "extra", _is_package)}
    if isinstance(source, RegisteredPlayer) and source.is_bundled:
        return names
    names |= {f"module:{name}" for name in _subjects(told, "module", _is_package)}
    if source.is_submission or sandboxed:
        return names
    names |= {f"variable:{name}" for name in _subjects(told, "variable", _is_variable)}
    for kind in ("file", "wrote"):
        for path in _subjects(told, kind, _is_path):
            in_copy = _place_in_a_copy(path)
            if in_copy is None:
                names.add(f"{kind}:{path}")
            elif kind == "file":
                names.add(f"copy:{in_copy}")
    return names


def _subjects(told: Iterable[str], kind: str, is_sound: Callable[[str], bool]) -> list[str]:
    subjects = [name.partition(":")[2] for name in told if name.startswith(f"{kind}:")]
    return sorted(filter(is_sound, subjects))[:MAX_NAMES]


def _is_variable(name: str) -> bool:
    return bool(_MODULE.fullmatch(name))


def _is_path(text: str) -> bool:
    """Whether it is a whole path, with no character that a store cannot hold."""
    return Path(text).is_absolute() and not re.search("[\0\ud800-\udfff]", text)


def _place_in_a_copy(path: str) -> str | None:
    """A path from the top of the copy of a bot's files that it is in; None if it is in none."""
    temporary = re.escape(Path(tempfile.gettempdir()).resolve().as_posix())
    found = re.fullmatch(rf"{temporary}(?:/plyground-\w{{8}})+(/.*)?", Path(path).as_posix())
    return (found[1] or "").removeprefix("/") if found else None


def lacked_in(output: str) -> set[str]:
    """The packages and programs that a failed program's output says it could not find."""
    return {
        f"{kind}:{subject}"
        for kind, pattern in _LACKED.items()
        for subject in pattern.findall(output)[:10]
        if _PROGRAM.fullmatch(subject)
    }


def described(name: str) -> str:
    """A dependency's name in words."""
    kind, _, subject = name.partition(":")
    return {
        "module": f"the package {subject}",
        "extra": f"the package {subject}",
        "variable": f"the variable {subject}",
        "program": f"the program {subject}",
        "player": f"the player {subject}",
        "board": f"the rules of {subject}",
        "board-data": f"the data files of {subject}",
    }.get(kind, subject)
