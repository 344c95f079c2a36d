"""`plyground plugins`."""

from collections.abc import Callable
from typing import Annotated, NamedTuple

import typer

from plyground.cli import flags
from plyground.cli.loading import way_out
from plyground.cli.output import json_output
from plyground.core.replies import json_ready
from plyground.core.spec import Spec
from plyground.errors import UnknownNameError
from plyground.registry.catalog import Catalog, Entry
from plyground.registry.commands import listed_commands
from plyground.registry.families import GameInfo
from plyground.registry.options import Option
from plyground.registry.plugins import Plugin
from plyground.registry.registry import Registry
from plyground.terminal import say
from plyground.text import quoted, suggestion


class _Listing(NamedTuple):
    entries: dict[Catalog, list[Entry]]
    installed: list[Plugin]
    broken: dict[str, str]


def plugins(
    ctx: typer.Context,
    name: Annotated[
        str | None,
        typer.Argument(metavar="NAME", help="A board, a player or a plugin to show in full."),
    ] = None,
    refresh: Annotated[
        bool, typer.Option("--refresh", help="Import each plugin again, to see what it offers.")
    ] = False,
    as_json: flags.Json = False,
) -> None:
    """List the boards, players and any broken plugins.

    \b
    Examples:
      plyground plugins
      plyground plugins minimax
      plyground --plugin mygame.py plugins --json
    """
    # `load_plugins` has acted on `refresh` already.
    registry: Registry = ctx.obj
    registry.retry_broken()
    listed_commands(registry)  # which finds the broken ones
    listing = _everything(registry) if name is None else _named(name, registry)
    if as_json:
        with json_output(True) as emit:
            emit(_as_json(listing, registry))
        return
    if name is None:
        _list_entries(listing.entries)
    else:
        _describe_entries(listing.entries, name)
    _show_plugins(listing, registry)


def _everything(registry: Registry) -> _Listing:
    installed = [plugin for plugin in registry.installation.plugins if not plugin.is_bundled]
    return _Listing(_entries(registry, lambda _: True), installed, registry.broken)


def _named(name: str, registry: Registry) -> _Listing:
    """The entries of that name; or else the installed plugin of that name, with all of its own."""
    entries = _entries(registry, lambda entry: entry.name == Spec.name_of(name))
    if ":" in name:  # a command of the same name has no such options
        entries[registry.commands] = []
    if any(entries.values()):
        return _Listing(entries, [], {})
    installed = registry.installation.named(name)
    if not installed:
        names = {entry.name for catalog in registry.catalogs() for entry in catalog}
        advice = suggestion(name, names | registry.installation.short_names())
        raise UnknownNameError(f"no plugin offers {quoted(name)}; {advice}")
    origins = {plugin.origin for plugin in installed}
    broken = {origin: cause for origin, cause in registry.broken.items() if origin in origins}
    return _Listing(_entries(registry, lambda entry: entry.origin in origins), installed, broken)


def _entries(registry: Registry, is_wanted: Callable[[Entry], bool]) -> dict[Catalog, list[Entry]]:
    return {
        catalog: sorted(filter(is_wanted, catalog), key=lambda entry: entry.name)
        for catalog in registry.catalogs()
    }


def _list_entries(found: dict[Catalog, list[Entry]]) -> None:
    for catalog, entries in found.items():
        say(f"{catalog.kind.capitalize()}s")
        for entry in entries:
            say(f"  {entry.name}{_clash(entry, catalog)}")
            if entry.summary:
                say(f"    {entry.summary}")
            if entry.family:
                say(f"    Games: `plyground plugins {entry.name}` lists them")
            elif entry.options:
                say(f"    Options: {', '.join(map(str, entry.options.values()))}")
            if entry.boards:
                say(f"    Boards: {', '.join(entry.boards)}")
            say(f"    From {entry.origin}")
        say()


def _describe_entries(found: dict[Catalog, list[Entry]], asked: str) -> None:
    for catalog, entries in found.items():
        for entry in entries:
            say(f"The {catalog.kind} {entry.name}{_clash(entry, catalog)}")
            for line in entry.help.replace("\b\n", "").splitlines():  # typer's mark for no wrapping
                say(f"  {line}".rstrip(), wrap=False)
            if entry.family:
                _describe_family(entry, asked)
            else:
                _show_options(entry)
            if catalog.kind == "player":
                say(f"Boards: {', '.join(entry.boards or ['any'])}")
            say(f"From {entry.origin}\n")


def _describe_family(board: Entry, asked: str) -> None:
    """Show the game that was asked for in full, or else a line for each game."""
    games = board.games()
    options = Spec.parse(asked).options if Spec.name_of(asked) == board.name else {}
    if chosen := [game for game in games if game.is_chosen_by(options)]:
        games = chosen
        say(f"{chosen[0].title}\n  {chosen[0].rules}")
        _show_options(chosen[0])
    elif games:
        say("Games:")
        width = max(len(game.spec) for game in games)
        for game in games:
            say(f"  {game.spec:<{width}}  {game.title}")
        say(f"For a game's rules and options: plyground plugins {games[0].spec}")
    for problem in sorted({game.problem for game in games} - {""}):
        say(problem)


def _show_options(owner: Entry | GameInfo) -> None:
    if owner.options:
        say("Options:")
    for option in owner.options.values():
        say(f"  {option}")


def _clash(entry: Entry, catalog: Catalog) -> str:
    return " (cannot be used: two plugins claim it)" if catalog.is_contested(entry.name) else ""


def _show_plugins(listing: _Listing, registry: Registry) -> None:
    if listing.installed:
        say("Installed plugins, by their names for --no-plugin")
        for plugin in listing.installed:
            say(f"  {registry.installation.short_name(plugin)}: {plugin.origin}")
        say()
    if left_out := registry.installation.left_out:
        say(f"Left out: {', '.join(left_out)}")
    fatal = {plugin.origin: plugin for plugin in registry.plugins if plugin.is_fatal}
    for origin, cause in listing.broken.items():
        say(f"Broken: {origin}\n    {cause}")
        if origin in fatal:
            say(f"    {way_out(fatal[origin], registry)}")


def _as_json(listing: _Listing, registry: Registry) -> dict[str, object]:
    found, installed, broken = listing
    fields: dict[str, object] = {
        f"{catalog.kind}s": list(map(_entry_json, entries)) for catalog, entries in found.items()
    }
    fields["broken"] = [{"origin": origin, "cause": cause} for origin, cause in broken.items()]
    fields["installed"] = [
        {"name": registry.installation.short_name(plugin), "origin": plugin.origin}
        for plugin in installed
    ]
    return fields


def _entry_json(entry: Entry) -> dict[str, object]:
    return {
        "name": entry.name,
        "origin": entry.origin,
        "help": entry.help,
        "options": {name: _option_json(option) for name, option in entry.options.items()},
        "boards": None if entry.boards is None else list(entry.boards),
        "interactive": entry.interactive,
        "games": list(map(_game_json, entry.games())) if entry.family else None,
    }


def _game_json(game: GameInfo) -> dict[str, object]:
    options = {name: _option_json(option) for name, option in game.options.items()}
    return vars(game) | {"options": options}


def _option_json(option: Option) -> object:
    return json_ready(
        {
            "type": option.type_name,
            "choices": option.choices,
            "required": option.is_required,
            "default": None if option.is_required else option.default,
        }
    )
