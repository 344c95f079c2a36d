"""`plyground plugins`."""

import typer

from plyground.cli import flags
from plyground.cli.output import json_output
from plyground.registry.listing import offers, plugins_json
from plyground.registry.options import REQUIRED, Option, as_text
from plyground.registry.registry import Registry
from plyground.terminal import say


def plugins(ctx: typer.Context, as_json: flags.Json = False) -> None:
    """List the boards, players and any broken plugins.

    \b
    Examples:
      plyground plugins
      plyground --plugin mygame.py plugins --json
    """
    registry: Registry = ctx.obj
    if as_json:
        with json_output(True) as emit:
            emit(plugins_json(registry))
        return

    for kind, entries in offers(registry).items():
        say(kind.capitalize())
        for entry in entries:
            clash = " (cannot be used: two plugins claim it)"
            say(f"  {entry.name}{clash * (sum(e.name == entry.name for e in entries) > 1)}")
            options = ", ".join(map(_described, entry.options.values()))
            boards = entry.boards and f"Boards: {', '.join(entry.boards)}"
            for line in (
                entry.summary,
                options and f"Options: {options}",
                boards,
                f"From {entry.origin}",
            ):
                if line:
                    say(f"    {line}")
        say()
    for origin, cause in registry.broken.items():
        say(f"Broken: {origin}\n    {cause}")


def _described(option: Option) -> str:
    default = "(required)" if option.default is REQUIRED else as_text(option.default)
    return f"{option.name}={default} ({option.expects()})"
