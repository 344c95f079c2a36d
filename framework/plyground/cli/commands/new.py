"""`plyground new`."""

import shutil
from contextlib import ExitStack
from enum import StrEnum
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Annotated

import typer

from plyground.core.spec import NAME
from plyground.errors import SpecError
from plyground.registry.registry import Registry
from plyground.terminal import say
from plyground.text import quoted


class Kind(StrEnum):
    PLAYER = "player"
    BOARD = "board"


def new(
    ctx: typer.Context,
    kind: Annotated[Kind, typer.Argument(metavar="player|board", help="What to make.")],
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="Its name in specs, and the new folder's.")
    ],
) -> None:
    """Write a working plugin package, with a test, in ./NAME.

    \b
    Examples:
      plyground new player ada
      plyground new board mygame
    """
    registry: Registry = ctx.obj
    if not NAME.fullmatch(name) or not name[-1].isalnum() or len(name) > 50:
        raise SpecError(
            f"{quoted(name)} cannot be a name; use up to 50 lower-case letters, digits, '-' and "
            "'_', starting with a letter and ending with a letter or digit"
        )
    folder = Path(name)
    if folder.exists() or folder.is_symlink():
        raise SpecError(f"./{name} already exists; choose another name, or move it away")
    if name in (registry.boards if kind is Kind.BOARD else registry.players):
        raise SpecError(f"there is already a {kind} called {name}; choose another name")

    # The prefix keeps a name such as "json" or "class" from hiding a module or being a keyword.
    module = f"plyground_{kind}_{name.replace('-', '_')}"
    play = (
        f"plyground play {name} random" if kind is Kind.PLAYER else f"plyground play --board {name}"
    )
    words = {"name": name, "kind": kind.value, "module": module, "play": play}
    templates = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"{module}.py": f"{kind}.py",
        f"test_{module}.py": "test.py",
    }
    try:
        with ExitStack() as undo:
            folder.mkdir()
            undo.callback(shutil.rmtree, folder, ignore_errors=True)
            for file, template in templates.items():
                source = files("plyground.cli.commands") / "templates" / f"{template}.in"
                text = Template(source.read_text("utf-8")).substitute(words)
                (folder / file).write_text(text, encoding="utf-8")
            undo.pop_all()
    except OSError as error:
        raise SpecError(f"cannot write ./{name}: {error.strerror}") from error
    say(f"Wrote ./{name}. Your {kind} is in {folder / module}.py. Next:")
    say(f'  pip install -e "./{name}[test]"\n  {play}\n  pytest {name}', wrap=False)
