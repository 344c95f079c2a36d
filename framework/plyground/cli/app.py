"""Building the typer app, from the built-in commands and those that plugins register."""

import pkgutil
from typing import Annotated

import typer

from plyground.cli.plugin_commands import Command, new_app, plugin_commands
from plyground.positions.position import DEFAULT_BOARD
from plyground.registry.registry import Registry

BUILT_IN = (
    "play",
    "scores",
    "replay",
    "games",
    "solve",
    "audit",
    "check",
    "new",
    "tournament",
    "report",
    "compare",
    "grade",
    "plugins",
)
"""In the order of `--help`. Each is a function in the module of its name, under `commands`."""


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
    # `main` has acted on both options already. They are declared here for the sake of `--help`.
    if ctx.invoked_subcommand is None:
        from plyground.cli.menu import Menu  # no command needs it

        Menu(ctx.obj).run()


def build_app(registry: Registry, wanted: str) -> typer.Typer:
    """The app with every command; or with the `wanted` one alone, which starts twice as fast.

    A plugin's command takes the place of a built-in one that has its name.
    """
    app = new_app()
    app.callback(invoke_without_command=True, help=_help(root, registry))(root)
    replaced = {entry.name for entry in registry.commands if not entry.fallback}
    built_in = [name for name in BUILT_IN if name not in replaced]
    if wanted in built_in:
        _add_built_in(app, wanted, registry)
        if wanted == "plugins":  # which lists the broken commands too
            plugin_commands(registry)
        return app
    for name in built_in:
        _add_built_in(app, name, registry)
    for name, command in plugin_commands(registry, wanted).items():
        if name not in built_in:
            app.command(name)(command)
    return app


def _add_built_in(app: typer.Typer, name: str, registry: Registry) -> None:
    command = pkgutil.resolve_name(f"plyground.cli.commands.{name}:{name}")
    app.command(name, help=_help(command, registry))(command)


def _help(command: Command, registry: Registry) -> str:
    """A command's docstring, with some installed game in its examples."""
    others = (entry.name for entry in registry.boards if entry.name != DEFAULT_BOARD)
    return (command.__doc__ or "").replace("{board}", next(others, DEFAULT_BOARD))
