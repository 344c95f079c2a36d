"""Building the typer app, from the built-in commands and those that plugins register."""

import copy
import pkgutil
from collections.abc import Callable
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from plyground.positions.position import DEFAULT_BOARD
from plyground.registry.commands import as_command, listed_commands, new_app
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
    "train",
    "engine",
    "plugins",
)
"""In the order of `--help`. Each is a function in the module of its name, under `commands`."""
_PLUGIN_HELP = "Load a plugin from a file; also PLYGROUND_PLUGINS. Repeatable."


def root(
    ctx: typer.Context,
    plugin: Annotated[list[str] | None, typer.Option(metavar="FILE.py", help=_PLUGIN_HELP)] = None,
    no_plugin: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="Leave an installed plugin out; also PLYGROUND_NO_PLUGINS."
        ),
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
    # `main` has acted on these options already. They are declared here for the sake of `--help`.
    if ctx.invoked_subcommand is None:
        from plyground.cli.menu import Menu  # no command needs it

        Menu(ctx.obj).run(listed_commands(ctx.obj))


def build_app(registry: Registry, wanted: str) -> TyperGroup:
    """The app with every command; or with the `wanted` one alone, which starts twice as fast.

    A plugin's command takes the place of a built-in one that has its name.
    """
    group = _with_commands(registry, wanted)
    command = group.commands.get(wanted)
    if command and not _takes_plugin_flag(command):
        # `main` has taken it out of the words already, so this is for `--help` and the Tab key.
        flag = copy.copy(next(each for each in group.params if each.name == "plugin"))
        flag.name = "_plugin_files"  # the command may have an argument called `plugin`
        flag.expose_value = False
        command.params.append(flag)
    return group


def is_built_in(name: str, registry: Registry) -> bool:
    """Whether this is one of our own commands, and no plugin has taken its name."""
    return name in BUILT_IN and not registry.replaces_command(name)


def has_own_plugin_flag(registry: Registry, name: str) -> bool:
    """Whether this is a plugin's command that has a use of its own for `--plugin`."""
    if is_built_in(name, registry) or name not in registry.commands:
        return False
    return _takes_plugin_flag(as_command(name, registry.commands[name].target))


def _takes_plugin_flag(command: Any) -> bool:
    return any("--plugin" in parameter.opts for parameter in command.params)


def _with_commands(registry: Registry, wanted: str) -> TyperGroup:
    names = [wanted] if wanted in BUILT_IN else BUILT_IN
    built_in = [name for name in names if is_built_in(name, registry)]

    app = new_app(add_completion=not wanted)
    app.callback(invoke_without_command=True, help=_help(root, registry))(root)
    for name in built_in:
        function = pkgutil.resolve_name(f"plyground.cli.commands.{name}:{name}")
        app.command(name, help=_help(function, registry))(function)
    group = typer.main.get_command(app)
    assert isinstance(group, TyperGroup)
    if wanted in built_in:
        return group
    if wanted and wanted not in registry.commands:
        registry.retry_broken()
    if wanted in registry.commands:
        group.commands[wanted] = as_command(wanted, registry.commands[wanted].target)
        return group
    for name, command in listed_commands(registry).items():
        group.commands.setdefault(name, command)
    return group


def _help(command: Callable[..., None], registry: Registry) -> str:
    """A command's docstring, with some installed game in its examples."""
    others = (entry.name for entry in registry.boards if entry.name != DEFAULT_BOARD)
    return (command.__doc__ or "").replace("{board}", next(others, DEFAULT_BOARD))
