"""Making typer's commands. This imports typer, which a bot's process must not."""

from collections.abc import Callable
from typing import Any

import typer

from plyground.errors import headline
from plyground.registry.registry import Registry


def new_app(*, add_completion: bool = False) -> typer.Typer:
    """An app with no commands yet."""
    return typer.Typer(
        add_completion=add_completion,
        rich_markup_mode=None,  # brackets in help are text
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def as_command(name: str, function: Callable[..., object], help: str | None = None) -> Any:
    """The command that calls this function. Its help is the docstring, unless given."""
    app = new_app()
    app.command(name, help=help)(function)
    return typer.main.get_command(app)


def listed_commands(registry: Registry) -> dict[str, Any]:
    """The plugins' commands, for `--help`. One whose plugin is not imported has only its help.

    One that cannot be built is noted in `registry.broken`, and spoils no other.
    """
    commands = {}
    for name, origin in [(entry.name, entry.origin) for entry in registry.commands]:
        try:
            entry = registry.commands[name]
            if entry.import_seconds:
                commands[name] = as_command(name, lambda: None, entry.help)
            else:
                commands[name] = as_command(name, entry.target)
        except Exception as error:  # noqa: BLE001
            registry.broken[origin] = f"its command '{name}': {headline(error)}"
    return commands
