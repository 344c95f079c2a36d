"""The commands that plugins register, each tried out so that a broken one spoils nothing."""

from collections.abc import Callable
from typing import TypeAlias

import typer

from plyground.errors import headline
from plyground.registry.registry import Registry

Command: TypeAlias = Callable[..., object]


def plugin_commands(registry: Registry, wanted: str = "") -> dict[str, Command]:
    """The plugins' commands that work. The others are noted in `registry.broken`.

    If the `wanted` one does not work, its error is raised.
    """
    commands = {}
    for entry in registry.commands:
        try:
            # Typer finds fault with a function's parameters only when it builds the command.
            trial = new_app()
            trial.command(entry.name)(registry.commands[entry.name].target)
            typer.main.get_command(trial)
        except Exception as error:
            if entry.name == wanted:
                raise
            registry.broken[entry.origin] = f"its command '{entry.name}': {headline(error)}"
        else:
            commands[entry.name] = entry.target
    return commands


def new_app() -> typer.Typer:
    """A typer app with no commands yet."""
    return typer.Typer(
        add_completion=False,
        rich_markup_mode=None,  # brackets in help are text
        context_settings={"help_option_names": ["-h", "--help"]},
    )
