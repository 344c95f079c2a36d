"""Games and boards as JSON for the pages, whose `state.js` explains each field of a game.

The only markup is in pictures, and any text inside those is escaped.
"""

import re
from typing import Any

from plyground import Entry, GameRecord, Registry, Side, Spec, other
from plyground.core.moves import SIDES
from plyground.storage.saved_games import SavedGame
from plyground.text import plain

# A name, with numbers for any options. Such a spec can hold no path and no address.
_HARMLESS_SPEC = re.compile(r"[\w-]+(:\w+=[0-9.]+(,\w+=[0-9.]+)*)?")


def game_state(saved: SavedGame, view: dict[str, Any], registry: Registry) -> dict[str, Any]:
    """Return a game as it stands, with nothing that a guest may not see. The rules gave `view`."""
    record = saved.record
    names = [player_name(record, side, registry, is_public=True) for side in SIDES]
    sides = [
        view["sides"][side] | {"player": names[side], "person": side in record.people}
        for side in SIDES
    ]
    if names[0] == names[1]:  # as when a bot plays itself
        names = [f"{each['player']} ({each['name']})" for each in sides]
    proposal = None
    if saved.proposal:
        kind, side, is_declined = saved.proposal
        proposal = {"kind": kind, "side": side, "isDeclined": is_declined}
    return view | {
        "revision": saved.revision,
        "sides": sides,
        "withFriend": saved.with_friend,
        "proposal": proposal,
        "hasRematch": saved.rematch is not None,
        "opening": record.opening_plies,
        "finished": record.finished,
        "winner": record.winner,
        "result": plain(record.result(names)) if record.finished else "",
        "fault": "",
    }


def private_state(record: GameRecord) -> dict[str, Any]:
    """Return what the owner is sent too. A spec may name a file, and a fault quotes a bot."""
    fault = ""
    if record.fault and record.winner is not None and other(record.winner) not in record.people:
        fault = plain(f"It {record.fault.message}.")
    return {
        "board": record.board,
        "players": [record.name(side) for side in SIDES],
        "fault": fault,
    }


def level_title(entry: Entry, number: int) -> str:
    """Return what people call a player at one of its levels."""
    return f"{entry.title} level {number}"


def player_name(record: GameRecord, side: Side, registry: Registry, *, is_public: bool) -> str:
    name = record.name(side)
    if side in record.people:
        return plain(name)
    if is_public and not _HARMLESS_SPEC.fullmatch(name):
        return _without_location(name)
    return plain(bot_title(name, registry))


def bot_title(spec: str, registry: Registry) -> str:
    """A player at one of its levels is called by its title, and any other by its spec."""
    for entry in registry.players:
        for number in entry.levels:
            if spec == entry.at_level(number):
                return level_title(entry, number)
    return spec


def _without_location(spec: str) -> str:
    """A bot from the terminal is named by its spec, which may hold a path or an address."""
    if file := re.search(r"([\w-]+)\.py$", spec):
        return file[1]
    name = Spec.name_of(spec)
    return name if len(name) > 1 else "Bot"  # one letter may be a drive on Windows
