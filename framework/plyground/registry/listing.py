"""What the plugins offer, as JSON."""

from plyground.core.replies import json_ready
from plyground.registry.catalog import Entry
from plyground.registry.options import REQUIRED
from plyground.registry.registry import Registry


def offers(registry: Registry) -> dict[str, list[Entry]]:
    """The entries of each catalog, by name."""
    catalogs = (
        registry.boards,
        registry.players,
        registry.solvers,
        registry.engines,
        registry.transports,
        registry.protocols,
        registry.formats,
        registry.commands,
    )
    return {f"{each.kind}s": sorted(each, key=lambda entry: entry.name) for each in catalogs}


def plugins_json(registry: Registry) -> dict[str, object]:
    """What `plugins --json` prints."""
    listed = {kind: list(map(_to_json, entries)) for kind, entries in offers(registry).items()}
    broken = [{"origin": origin, "cause": cause} for origin, cause in registry.broken.items()]
    return {**listed, "broken": broken}


def _to_json(entry: Entry) -> dict[str, object]:
    return {
        "name": entry.name,
        "origin": entry.origin,
        "help": entry.help,
        "options": {
            option.name: json_ready(
                {
                    "type": option.type.__name__ if option.type else "choice",
                    "choices": option.choices,
                    "required": option.default is REQUIRED,
                    "default": None if option.default is REQUIRED else option.default,
                }
            )
            for option in entry.options.values()
        },
        "boards": entry.boards and list(entry.boards),
        "interactive": entry.interactive,
    }
