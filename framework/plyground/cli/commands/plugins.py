"""`plyground plugins`."""

import typer

from plyground.cli import flags
from plyground.cli.output import json_output
from plyground.core.replies import json_ready
from plyground.registry.catalog import Catalog, Entry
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
    catalogs = {
        "boards": registry.boards,
        "players": registry.players,
        "solvers": registry.solvers,
        "engines": registry.engines,
        "transports": registry.transports,
        "protocols": registry.protocols,
        "formats": registry.formats,
        "adapters": registry.adapters,
        "commands": registry.commands,
    }
    if as_json:
        fields = {
            kind: [_entry_json(entry) for entry in _by_name(catalog)]
            for kind, catalog in catalogs.items()
        }
        fields["broken"] = [
            {"origin": origin, "cause": cause} for origin, cause in registry.broken.items()
        ]
        with json_output(True) as emit:
            emit(fields)
        return

    for kind, catalog in catalogs.items():
        say(kind.capitalize())
        for entry in _by_name(catalog):
            _show_entry(entry, catalog)
        say()
    for origin, cause in registry.broken.items():
        say(f"Broken: {origin}\n    {cause}")


def _by_name(catalog: Catalog) -> list[Entry]:
    return sorted(catalog, key=lambda entry: entry.name)


def _show_entry(entry: Entry, catalog: Catalog) -> None:
    if catalog.is_contested(entry.name):
        say(f"  {entry.name} (cannot be used: two plugins claim it)")
    else:
        say(f"  {entry.name}")
    if entry.summary:
        say(f"    {entry.summary}")
    if entry.options:
        say(f"    Options: {', '.join(map(_option_text, entry.options.values()))}")
    if entry.boards:
        say(f"    Boards: {', '.join(entry.boards)}")
    say(f"    From {entry.origin}")


def _option_text(option: Option) -> str:
    default = "(required)" if option.default is REQUIRED else as_text(option.default)
    return f"{option.name}={default} ({option.expects()})"


def _entry_json(entry: Entry) -> dict[str, object]:
    return {
        "name": entry.name,
        "origin": entry.origin,
        "help": entry.help,
        "options": {name: _option_json(option) for name, option in entry.options.items()},
        "boards": None if entry.boards is None else list(entry.boards),
        "interactive": entry.interactive,
    }


def _option_json(option: Option) -> object:
    is_required = option.default is REQUIRED
    return json_ready(
        {
            "type": option.type.__name__ if option.type else "choice",
            "choices": option.choices,
            "required": is_required,
            "default": None if is_required else option.default,
        }
    )
