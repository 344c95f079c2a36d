"""Installed plugins, in a folder that is put on PYTHONPATH."""

import os
import textwrap
from pathlib import Path

from tests.support import write

PLAYER = """
def factory(pick: int = {pick}):
    "Plays one fixed move."
    return lambda turn: turn.board.legal_moves()[pick]

@hookimpl
def register_players(register):
    register({name}, factory)
"""


def player(name, pick=0):
    """The source that registers a player. `name` is an expression."""
    return PLAYER.format(name=name, pick=pick)


def install(name, source, *, version="1.0", folder="site"):
    """Install the package `NAME-plugin`, whose module is `name`. It notes each import."""
    for old in Path(folder).glob(f"{name}_plugin-*/*"):
        old.unlink()
    header = (
        "import os, time\nfrom plyground import hookimpl\n"
        f"if os.path.isdir({str(Path.cwd())!r}) and os.access({str(Path.cwd())!r}, os.W_OK):\n"
        f"    with open({str(Path('imports.txt').absolute())!r}, 'a') as log:\n"
        f"        print({name!r}, file=log)\n"
    )
    write(f"{folder}/{name}/__init__.py", header + textwrap.dedent(source))
    metadata = f"{folder}/{name}_plugin-{version}.dist-info"
    write(f"{metadata}/METADATA", f"Name: {name}-plugin\nVersion: {version}\n")
    write(f"{metadata}/entry_points.txt", f"[plyground]\n{name}_point = {name}\n")
    return {"PYTHONPATH": os.fspath(Path(folder).absolute()), "PYTHONDONTWRITEBYTECODE": "1"}


def imports():
    """The plugins that any process has imported since this was last asked."""
    log = Path("imports.txt")
    names = sorted(log.read_text().split()) if log.exists() else []
    log.unlink(missing_ok=True)
    return names
