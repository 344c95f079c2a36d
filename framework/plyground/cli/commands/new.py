"""`plyground new`."""

import json
import os
import re
import shutil
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Annotated, Literal

import typer

from plyground.core.settings import check_seconds
from plyground.core.spec import NAME
from plyground.errors import SpecError
from plyground.registry.registry import Registry
from plyground.terminal import say
from plyground.text import quoted
from plyground.version import VERSION

_FOLDER_NAME = re.compile(r"\w[\w.-]{0,49}")


def new(
    ctx: typer.Context,
    kind: Annotated[
        Literal["player", "board", "course"],
        typer.Argument(metavar="player|board|course", help="What to make."),
    ],
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The new folder's name, and a plugin's in specs.")
    ],
    board: Annotated[
        str | None, typer.Option("--board", metavar="SPEC", help="A course's game.")
    ] = None,
    seconds: Annotated[
        float,
        typer.Option(
            "--seconds", metavar="SECONDS", help="The most time for measuring a course's baselines."
        ),
    ] = 50,
    force: Annotated[
        bool,
        typer.Option(
            "--force", help="Let a course's students have the players and engines of its plugin."
        ),
    ] = False,
) -> None:
    """Write a working plugin package, or a course's starter kit, in ./NAME.

    A package has a test. A player's also has a data file, and a README that leads to a wheel, a
    tournament and a server. A kit has a starter bot, a rubric, a README for students and the game.

    \b
    Examples:
      plyground new player ada
      plyground new board mygame
      plyground new course homework --board mygame --plugin mygame.py
    """
    if kind == "course":
        _new_course(name, board, check_seconds("seconds", seconds), ctx.obj, force=force)
    elif board is None and not force:
        _new_plugin(name, kind, ctx.obj)
    else:
        raise SpecError(f"{'--force' if force else '--board'} is for `new course`; drop it")


def _new_course(
    name: str, board: str | None, seconds: float, registry: Registry, *, force: bool
) -> None:
    from plyground.grading.kit.contents import make_kit  # slow to import

    if board is None:
        raise SpecError("a course needs a game; add --board SPEC (`plyground plugins` lists them)")
    if not _FOLDER_NAME.fullmatch(name):
        raise SpecError(
            f"{quoted(name)} cannot be a name; use up to 50 letters, digits, '-', '_' and '.', "
            "starting with a letter or a digit"
        )
    _check_place(name)
    kit = make_kit(board, registry, seconds, force=force)
    _write_folder(Path(name), kit.files)
    say(kit.summary)
    say(f"Wrote ./{name}. Students will get all of its files:")
    for file in kit.files:
        say(f"  {file}", wrap=False)
    say(f"They need Plyground {VERSION} too. To grade:")
    say(f"  plyground grade download.zip --rubric {name}/rubric.toml --out grades", wrap=False)


def _new_plugin(name: str, kind: str, registry: Registry) -> None:
    _check_name(name, kind, registry)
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
    _check_place(name)
    catalog = registry.boards if kind == "board" else registry.players
    if name in catalog:
        raise SpecError(f"there is already a {kind} called {name}; choose another name")
    if kind == "player" and (name == "program" or name in registry.protocols):
        raise SpecError(f"{name}:run=COMMAND already names a program; choose another name")


def _check_place(name: str) -> None:
    if os.path.lexists(name):
        raise SpecError(f"./{name} already exists; choose another name, or move it away")
    if not os.access(Path(), os.W_OK):
        raise SpecError(f"cannot write ./{name}; run this in a folder that you may write in")


def _filled(template: str, words: dict[str, str]) -> bytes:
    source = files("plyground.cli.commands") / "templates" / template
    return Template(source.read_text("utf-8")).substitute(words).encode()


def _write_folder(folder: Path, contents: dict[str, bytes]) -> None:
    """Write all of these files, or leave nothing behind."""
    try:
        with ExitStack() as undo:
            folder.mkdir()
            undo.callback(shutil.rmtree, folder, ignore_errors=True)
            for name, content in contents.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            undo.pop_all()
    except OSError as error:
        raise SpecError(f"cannot write ./{folder}: {error.strerror}") from error
