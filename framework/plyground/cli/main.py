"""The `plyground` command: loads the plugins, builds the commands, and turns errors into exits."""

import io
import logging
import os
import pkgutil
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Annotated

import typer

from plyground import frontend
from plyground.cli.apps import built_in, new_app, plugin_commands
from plyground.cli.front_end import CommandLine
from plyground.errors import PlygroundError, headline
from plyground.positions.position import DEFAULT_BOARD
from plyground.registry.registry import Registry
from plyground.terminal import say
from plyground.version import VERSION


def root(
    ctx: typer.Context,
    plugin: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE.py", help="Load a plugin from a file. Repeatable."),
    ] = None,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Two-player board games for people and bots. With no command, a menu.

    \b
    Examples:
      plyground play
      plyground play --board {board}
      plyground play mybot.py minimax --games 100
      plyground tournament submissions/ minimax
    """
    if ctx.invoked_subcommand is None:
        from plyground.cli.menu import Menu

        Menu(ctx.obj).run()


def run() -> None:
    """Run the command line, and exit."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if (stream := getattr(sys, name)) is None:  # the caller closed it
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: PTH123, SIM115
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    front_end, log = CommandLine(), logging.getLogger("plyground")
    log.addHandler(front_end)
    log.setLevel(logging.INFO)
    log.propagate = False
    try:
        with frontend.using(front_end):
            _run(sys.argv[1:])
    except SystemExit as ending:
        if ending.code == 130:  # typer's word for Ctrl-C
            raise KeyboardInterrupt from None
        raise
    except PlygroundError as error:
        first, _, details = str(error).partition("\n")
        say(f"Error: {first}", error=True)
        if details:
            say(details, wrap=False, error=True)
        sys.exit(error.exit_code)
    except Exception as error:
        if os.environ.get("PLYGROUND_DEBUG"):
            raise
        say(f"Error: {headline(error)} (set PLYGROUND_DEBUG=1 to see where)", error=True)
        sys.exit(1)


def _run(arguments: list[str]) -> None:
    files, wanted = _read_ahead(arguments)
    if wanted == "--version":
        say(f"plyground {VERSION}")
        return
    with redirect_stdout(sys.stderr):  # a plugin's prints must not reach --json
        registry = Registry.load(files)
        app = new_app()
        app.callback(invoke_without_command=True, help=_help(root, registry))(root)
        # Building every command would double the start-up time of the one that is wanted.
        for name in built_in(registry, wanted):
            command = pkgutil.resolve_name(f"plyground.cli.commands.{name}:{name}")
            app.command(name, help=_help(command, registry))(command)
        if built_in(registry, wanted) != [wanted] or wanted == "plugins":
            for name, function in plugin_commands(registry, wanted).items():
                app.command(name)(function)
    for file in registry.files:
        if file in registry.broken and wanted != "plugins":
            say(f"Warning: the plugin {file} is broken: {registry.broken[file]}", error=True)
    typer.main.get_command(app).main(arguments, "plyground", obj=registry)


def _help(command: object, registry: Registry) -> str:
    """A command's docstring, with some installed game in its examples."""
    others = (entry.name for entry in registry.boards if entry.name != DEFAULT_BOARD)
    return (command.__doc__ or "").replace("{board}", next(others, DEFAULT_BOARD))


def _read_ahead(arguments: Sequence[str]) -> tuple[list[str], str]:
    """The `--plugin` files, and the command or `--version`: needed before typer can parse."""
    files, words = [], iter(arguments)
    for word in words:
        if word == "--plugin":
            files += [file for file in [next(words, "")] if file]
        elif word.startswith("--plugin="):
            files.append(word.removeprefix("--plugin="))
        elif word == "--version" or not word.startswith("-"):
            return files, word
    return files, ""
