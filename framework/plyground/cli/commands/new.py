"""`plyground new`."""

import json
import shutil
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Annotated, Literal

import typer

from plyground.core.spec import NAME
from plyground.errors import SpecError
from plyground.registry.registry import Registry
from plyground.terminal import say
from plyground.text import quoted


def new(
    ctx: typer.Context,
    kind: Annotated[
        Literal["player", "board"], typer.Argument(metavar="player|board", help="What to make.")
    ],
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="Its name in specs, and the new folder's.")
    ],
) -> None:
    """Write a working plugin package, with a test, in ./NAME.

    A player's also has a data file, and a README that leads to a wheel, a tournament and a server.

    \b
    Examples:
      plyground new player ada
      plyground new board mygame
    """
    _check_name(name, kind, ctx.obj)
    # A prefix keeps a name such as "json" or "class" from hiding a module or being a keyword.
    identifier = name.replace("-", "_")
    module = f"plyground_{kind}_{identifier}"
    data = f"plyground_data_{identifier}"
    templates = {
        "pyproject.toml": "pyproject.toml.in",
        "README.md": f"{kind}.md.in",
        f"{module}.py": f"{kind}.py.in",
        f"test_{module}.py": "test.py.in",
    }
    included = [f"{module}.py"]
    play = f"plyground play --board {name}"
    if kind == "player":
        # `importlib.resources` finds files in a package, and not beside a lone module.
        templates[f"{data}/__init__.py"] = "data.py.in"
        templates[f"{data}/weights.json"] = "weights.json.in"
        included.append(data)
        play = f"plyground play {name} random"
    words = {
        "name": name,
        "kind": kind,
        "module": module,
        "data": data,
        "included": json.dumps(included),
        "play": play,
    }
    folder = Path(name)
    _write_folder(folder, {file: _filled(each, words) for file, each in templates.items()})
    say(f"Wrote ./{name}. Your {kind} is in {folder / module}.py. Next:")
    say(f'  pip install -e "./{name}[test]"\n  {play}\n  pytest {name}', wrap=False)


def _check_name(name: str, kind: str, registry: Registry) -> None:
    if not NAME.fullmatch(name) or not name[-1].isalnum() or len(name) > 50:
        raise SpecError(
            f"{quoted(name)} cannot be a name; use up to 50 lower-case letters, digits, '-' and "
            "'_', starting with a letter and ending with a letter or digit"
        )
    if Path(name).exists() or Path(name).is_symlink():
        raise SpecError(f"./{name} already exists; choose another name, or move it away")
    catalog = registry.boards if kind == "board" else registry.players
    if name in catalog:
        raise SpecError(f"there is already a {kind} called {name}; choose another name")
    if kind == "player" and (name == "program" or name in registry.protocols):
        raise SpecError(f"{name}:run=COMMAND already names a program; choose another name")


def _filled(template: str, words: dict[str, str]) -> str:
    source = files("plyground.cli.commands") / "templates" / template
    return Template(source.read_text("utf-8")).substitute(words)


def _write_folder(folder: Path, texts: dict[str, str]) -> None:
    """Write all of these files, or leave nothing behind."""
    try:
        with ExitStack() as undo:
            folder.mkdir()
            undo.callback(shutil.rmtree, folder, ignore_errors=True)
            for name, text in texts.items():
                (folder / name).parent.mkdir(exist_ok=True)
                (folder / name).write_text(text, encoding="utf-8")
            undo.pop_all()
    except OSError as error:
        raise SpecError(f"cannot write ./{folder}: {error.strerror}") from error
