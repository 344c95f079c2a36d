"""Which plugin a board comes from, and what to say when a run lacks it.

A recorded game's board is known by its name, and by whether it was Plyground's own or a plugin's.
Any plugin that offers the name will do, so a plugin may be moved, edited or made a package. The
recorded name of the plugin is only ever shown: nothing here loads it.
"""

import difflib
import os
import re
import shlex
from pathlib import Path

from plyground.core.record import BoardOrigin
from plyground.core.spec import NAME, Spec
from plyground.errors import SpecError, UnknownNameError
from plyground.frontend import setting
from plyground.registry.catalog import Entry
from plyground.registry.registry import Registry
from plyground.text import one_line, quoted

# A recorded name goes into a command to be typed only if it can be nothing but a name.
_TYPEABLE = {
    "file": r"\w[\w .()+-]{0,99}",
    "package": r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}",
}


def origin_of(entry: Entry, registry: Registry) -> BoardOrigin:
    """Where a registered board comes from."""
    if entry.is_bundled:
        return BoardOrigin("bundled")
    if entry.origin in registry.files:
        file = Path(entry.origin)
        return BoardOrigin("file", one_line(file.name), one_line(str(file.parent), 1000))
    return BoardOrigin("package", entry.origin.partition(" ")[0])


def board_entry(name: str, registry: Registry) -> Entry:
    """The board that a person has named. If there is none, the error says how to give a plugin."""
    try:
        return registry.boards[name]
    except UnknownNameError as error:
        if _file_named_after(name, Path()):
            raise UnknownNameError(_no_such_board(name, registry, Path())) from None
        raise UnknownNameError(f"{error}. For a plugin's board, {_loading('FILE.py')}") from None


def require_board(spec: str, origin: BoardOrigin, registry: Registry) -> None:
    """Raise `SpecError` unless this run has the board that a game was recorded on."""
    if Spec.name_of(spec) not in registry.boards:
        registry.retry_broken()
    if problem := board_problem(spec, origin, registry):
        raise SpecError(problem)


def board_problem(spec: str, origin: BoardOrigin, registry: Registry, folder: Path = Path()) -> str:
    """Say what this run lacks of a recorded board, and how to give it; or "" if it has the board.

    Any second line has the folder of `origin`. A plugin with no name is looked for in `folder`.
    """
    name = Spec.name_of(spec) or spec
    offered = [origin_of(entry, registry) for entry in registry.boards if entry.name == name]
    if origin.kind == "unknown":
        return "" if offered else _no_such_board(name, registry, folder)
    if offered and offered[0].is_plugin == origin.is_plugin:
        return ""
    if not origin.is_plugin:
        return f"the board {quoted(name)} was Plyground's own, {_why_not_ours(offered)}"

    board = f"the board {quoted(name)}"
    if offered:
        board += " was not Plyground's own: it"
    if not re.fullmatch(_TYPEABLE.get(origin.kind, "(?!)"), origin.name):
        return f"{board} came from a plugin that is not loaded; {how_to_give(name, folder)}"
    problem = f"{board} came from the plugin {origin.name}, {_why_not_loaded(origin, registry)}"
    if origin.folder and origin.folder != str(Path.cwd()):
        problem += f"\nThat file was in {one_line(origin.folder, 1000)}"
    return problem


def board_title(spec: str, origin: BoardOrigin, registry: Registry) -> str:
    """What people call a recorded board, with its plugin. One that this run lacks has its name."""
    is_here = not board_problem(spec, origin, registry)
    title = registry.boards.describe(spec).title if is_here else Spec.name_of(spec)
    return origin.added_to(title)


def how_to_give(board: str = "", folder: Path = Path()) -> str:
    """How to give a plugin whose name is not known. It may be in `folder`, named after `board`."""
    if file := _file_named_after(board, folder):
        return _loading(file)
    return f"{_loading('FILE.py')}, or install its package"


def _no_such_board(name: str, registry: Registry, folder: Path) -> str:
    advice = f"if it is a plugin's, {how_to_give(name, folder)}"
    near = difflib.get_close_matches(name[:60], [entry.name for entry in registry.boards], n=1)
    if near and not _file_named_after(name, folder):
        advice = f"did you mean '{near[0]}'? Or, {advice}"
    return f"there is no board {quoted(name)}; {advice}"


def _why_not_ours(offered: list[BoardOrigin]) -> str:
    if not offered:
        return "and is not here; see that no --no-plugin leaves it out, or upgrade Plyground"
    plugin = offered[0]
    way_out = "leave that plugin out"
    if plugin.kind == "package":
        way_out += f" with --no-plugin {plugin.name}"
    return f"and the plugin {plugin.name} has taken its name; {way_out}"


def _why_not_loaded(origin: BoardOrigin, registry: Registry) -> str:
    given = [Path(file).name for file in registry.files]
    if origin.name in given or any(each.package == origin.name for each in registry.plugins):
        return "which does not offer it now; `plyground plugins` shows what is wrong"
    if origin.kind == "file":
        return f"which is not loaded; {_loading(origin.name)}"
    way_out = f"install it with: pip install {origin.name}"
    if registry.installation.left_out:
        way_out = f"see that no --no-plugin leaves it out, or {way_out}"
    return f"which is not loaded; {way_out}"


def _file_named_after(board: str, folder: Path) -> str:
    file = folder / f"{board}.py"
    # `Path.is_file` would raise on a name that is too long.
    if NAME.fullmatch(board) and os.path.isfile(file):  # noqa: PTH113
        return str(file)
    return ""


def _loading(file: str) -> str:
    flag = setting("plugin")
    if flag.startswith("--"):
        return f"start Plyground with {flag} {shlex.quote(file)}"
    return f"pass registry=Registry.load([{file!r}])"
