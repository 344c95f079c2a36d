"""What decides a bot's games besides its own files, and how to tell that it has changed.

Each dependency has a name, which is stored with its fingerprint:

    module:scipy       a package that it imported, or lacked
    extra:numba        a package that Plyground's own code used for it, of whatever version
    file:/abs/path     a file that it read, or looked for; or a folder that it listed
    variable:NAME      an environment variable that its own code read
    program:cc         a program that builds or runs it
    player:NAME        the registered player that it is
    player-data:JSON   the `files` of that player, where JSON is its spec and the board's
    board:NAME         the rules
    board-data:NAME    the other files of the plugin that has those rules, but for its models

Two more kinds of name have no fingerprint:

    wrote:/abs/path    a file that it wrote
    copy:path          a file that it looked for while it ran in a copy of its own, as on a cluster
"""

import hashlib
import json
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from plyground.bots import installed
from plyground.bots.bundle import ABSENT, file_digest
from plyground.bots.scan import is_ignored
from plyground.bots.watching import MAX_NAMES, OUR_PACKAGES
from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.isolation.launch import Launch
from plyground.registry.catalog import Catalog
from plyground.registry.loader import imports_in
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource
from plyground.seats.host import files_of
from plyground.seats.program import ProgramSource
from plyground.seats.registered import RegisteredSource

_IDENTIFIER = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,79}")
_STORE_FILE = re.compile(r"(\.db|-lock|-journal)$")
_PROGRAM = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.+-]{0,79}")
_MAX_SCANNED_BYTES = 1 << 20
_NOT_FOUND = {
    "module": re.compile(r"No module named '(\w+)"),
    "program": re.compile(
        r"(?<![\w/.+-])([\w.+-]++)[`']?: (?:(?:command )?not found|No such file)"
    ),
}
_KINDS_IN_WORDS = {
    "module": "the package",
    "extra": "the package",
    "variable": "the variable",
    "program": "the program",
    "player": "the player",
    "player-data": "the data files of",
    "board": "the rules of",
    "board-data": "the data files of",
}


class Fingerprints(dict[str, str]):
    """The fingerprints of things on this machine, by their names. Each is worked out only once."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def __missing__(self, name: str) -> str:
        self[name] = fingerprint(name, self._registry)
        return self[name]

    def of_all(self, names: Iterable[str]) -> dict[str, str]:
        """Each of these names with its fingerprint."""
        return {name: self[name] for name in names}


def fingerprint(name: str, registry: Registry) -> str:
    """How the thing of that name stands on this machine. It holds no path, and runs no bot."""
    kind, _, subject = name.partition(":")
    match kind:
        case "module" if subject in registry.modules.names():
            return "a plugin's"  # whose code is among the tournament's settings
        case "module":
            return installed.module_fingerprint(subject)
        case "extra":
            return "present" if installed.find_module(subject) else ABSENT
        case "file" if os.path.isdir(subject):  # noqa: PTH112 - which, unlike Path's, never raises
            return _folder_digest(Path(subject))
        case "file":
            return file_digest(Path(subject))
        case "variable":
            return _digest(os.environ[subject]) if subject in os.environ else ABSENT
        case "program":
            found = shutil.which(subject, path=Launch().variables()["PATH"])
            return file_digest(Path(found)) if found else ABSENT
        case "player":
            return _revision_and_code(registry.players, subject, registry)
        case "player-data":
            return _player_data(subject, registry)
        case "board":
            return _revision_and_code(registry.boards, subject, registry)
        case "board-data":
            return _board_data(subject, registry)
    return ABSENT


def described(name: str) -> str:
    """A dependency's name in words."""
    kind, _, subject = name.partition(":")
    if kind == "player-data":
        subject = json.loads(subject)[0]
    if kind in _KINDS_IN_WORDS:
        return f"{_KINDS_IN_WORDS[kind]} {subject}"
    return subject


def subjects(names: Iterable[str], kind: str) -> set[str]:
    """What follows the colon, in those of the names that are of this kind."""
    return {name.partition(":")[2] for name in names if name.startswith(f"{kind}:")}


def _folder_digest(folder: Path) -> str:
    """It goes by the names in the folder, less litter and the stores of tournaments run there."""
    try:
        names = [path.name for path in folder.iterdir() if not is_ignored(path)]
    except OSError:
        return "unreadable"
    return _digest("/".join(sorted(name for name in names if not _STORE_FILE.search(name))))


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


def _revision_and_code(catalog: Catalog, name: str, registry: Registry) -> str:
    if name not in catalog:
        return ABSENT
    entry = catalog[name]
    if entry.is_bundled:
        return f"revision {entry.revision}"
    files = installed.plugin_files(entry, registry)
    code = {name: file for name, file in files.items() if installed.is_python(name)}
    return f"revision {entry.revision}, files {installed.files_digest(code)}"


def _player_data(subject: str, registry: Registry) -> str:
    """It goes by the files' contents, since each machine finds them in a place of its own."""
    player, board = json.loads(subject)
    try:
        files = files_of(player, board, registry)
    except SpecError:
        return ABSENT
    return " ".join(map(file_digest, files)) or ABSENT


def _board_data(board: str, registry: Registry) -> str:
    if board not in registry.boards or registry.boards[board].is_bundled:
        return ABSENT
    entry = registry.boards[board]
    models = installed.model_files(entry.origin, registry)
    data = {
        name: file
        for name, file in installed.plugin_files(entry, registry).items()
        if not installed.is_python(name) and file.resolve() not in models
    }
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
    imported: set[str] = set()
    for file in files.values():
        if file.suffix == ".py" and file.parent == main.parent:
            imported.update(_imports(file.read_bytes()))
    imported.discard("typer")  # which only the plugin's commands use
    return names | _as_packages(imported - _module_names(files))


def of_player(source: PlayerSource, board: str = "") -> set[str]:
    """Those of a player's dependencies, on that board, that can be told without running it."""
    if isinstance(source, RegisteredSource):
        names = {f"player:{Spec.parse(source.spec).name}"}
        if source.has_files:
            names.add(f"player-data:{json.dumps([source.spec, board])}")
        return names
    files = source.bundle.files if source.bundle else {}
    if not isinstance(source, ProgramSource):
        return _packages_used_by([source.bundle.name], files) if source.bundle else set()

    names = set()
    for command in filter(None, [source.manifest.build, source.manifest.run]):
        if command[0] not in files and _PROGRAM.fullmatch(command[0]):
            names.add(f"program:{command[0]}")
        words = [PurePosixPath(source.copies.get(word, word)).as_posix() for word in command]
        names |= _packages_used_by(words, files)
    return names


def _packages_used_by(scripts: Iterable[str], files: Mapping[str, bytes]) -> set[str]:
    """What these scripts import, themselves or through a bot's other `files`.

    Only the files that they lead to are read, so that a training script adds nothing.
    """
    files_of_module: dict[str, list[str]] = {}
    for name in files:
        for module in _module_names([name]):
            files_of_module.setdefault(module, []).append(name)

    imported: set[str] = set()
    waiting = {name for name in scripts if name in files and name.lower().endswith(".py")}
    while waiting:
        for module in set(_imports(files[waiting.pop()])) - imported:
            imported.add(module)
            waiting.update(files_of_module.get(module, ()))
    return _as_packages(imported - files_of_module.keys())


def _imports(code: bytes) -> Iterator[str]:
    """What a file imports. It is never parsed, as a syntax tree can take 100 times its size."""
    return imports_in(code[:_MAX_SCANNED_BYTES].decode(errors="replace"))


def _module_names(files: Iterable[str]) -> set[str]:
    """The names under which these files, or their folders, might be imported."""
    paths = [PurePosixPath(name) for name in files if name.lower().endswith(".py")]
    return {part for path in paths for part in path.with_suffix("").parts}


def _as_packages(modules: Iterable[str]) -> set[str]:
    others = {name for name in modules if _is_package(name)} - sys.stdlib_module_names
    return {f"module:{name}" for name in sorted(others)[:MAX_NAMES]}


def _is_package(name: str) -> bool:
    return bool(_IDENTIFIER.fullmatch(name)) and name not in OUR_PACKAGES


def believed(source: PlayerSource, told: Collection[str], *, sandboxed: bool = False) -> set[str]:
    """Of what a player's process has said that it used, the names that may be looked up and stored.

    A submission, or any `sandboxed` bot, can say anything, so only its packages count: its files
    are all in its bundle. A bundled player counts by its revision, and by the extras that it found.
    """

    def valid(kind: str, is_valid: Callable[[str], object]) -> list[str]:
        return sorted(filter(is_valid, subjects(told, kind)))[:MAX_NAMES]

    names = {f"extra:{name}" for name in valid("extra", _is_package)}
    if isinstance(source, RegisteredSource) and source.is_bundled:
        return names
    names |= {f"module:{name}" for name in valid("module", _is_package)}
    if source.is_submission or sandboxed:
        return names
    names |= {f"variable:{name}" for name in valid("variable", _IDENTIFIER.fullmatch)}
    names |= {f"wrote:{path}" for path in valid("wrote", _is_path) if not _in_a_copy(path)}
    for path in valid("file", _is_path):
        in_copy = _in_a_copy(path)
        names.add(f"copy:{in_copy['place'] or ''}" if in_copy else f"file:{path}")
    return names


def _is_path(text: str) -> bool:
    """Whether it is a whole path, with no character that a store cannot hold."""
    return Path(text).is_absolute() and not re.search("[\0\ud800-\udfff]", text)


def _in_a_copy(path: str) -> re.Match[str] | None:
    """Match a path that is in a copy of a bot's files. Its `place` is the path from there."""
    temporary = re.escape(Path(tempfile.gettempdir()).resolve().as_posix())
    copy = rf"{temporary}(?:/plyground-\w{{8}})+"
    return re.fullmatch(rf"{copy}(?:/(?P<place>.*))?", Path(path).as_posix())


def lacked_in(output: str) -> set[str]:
    """The packages and programs that a failed program's output says it could not find."""
    names = set()
    for kind, pattern in _NOT_FOUND.items():
        for subject in pattern.findall(output)[:10]:
            if _PROGRAM.fullmatch(subject):
                names.add(f"{kind}:{subject}")
    return names
