"""A finished game as a file, which `plyground replay --file` reads."""

import re
from contextlib import suppress
from dataclasses import replace
from io import StringIO

from plyground import GameRecord, Registry, Spec
from plyground.archives import jsonl
from plyground.archives.reading import ArchivedGame
from plyground_services.backend.status import CallError
from plyground_services.web.app.pasting import options_naming_files
from plyground_services.web.app.presenting import player_name

_MAX_NAME_CHARS = 18  # three of these fit in a file's name, even at four bytes a character


def for_a_guest(record: GameRecord, registry: Registry) -> GameRecord:
    """Return a game without its bots' paths, and without all that they said or printed."""
    if options_naming_files(record.board, registry):
        message = "this game's options may name a file of your host's; ask them for the download"
        raise CallError("PERMISSION_DENIED", message)
    return replace(
        record,
        players=_public_names(record, registry),
        first=0,
        second=1,
        fault=None,
        infos=(),
        last_info=None,
        spent=None,
    )


def file_stem(record: GameRecord, registry: Registry) -> str:
    """Return a name such as `chess-Ada-Bo-2026-12-31`, of only letters, digits and hyphens."""
    names = (Spec.name_of(record.board), *_public_names(record, registry))
    parts = [*(name[:_MAX_NAME_CHARS] for name in names), record.date]
    return "-".join(re.findall(r"\w+", " ".join(parts)))


def written(registry: Registry, line: str) -> tuple[str, str]:
    """Return a suffix and a text for the game on a line of JSON. This runs a board's rules.

    The format is the first that gives the same game back, or else JSON Lines.
    """
    [(_, game)] = jsonl.read([line])
    assert isinstance(game, GameRecord)
    for entry in registry.formats:
        with suppress(Exception):  # a plugin's format may fail in any way
            game_format = entry.target(registry)
            text = game_format.write(game)
            if text is None:
                continue
            [(_, read)] = game_format.read(StringIO(text))
            again = ArchivedGame(1, "", read).checked(registry)
            if (again.moves, again.winner) == (game.moves, game.winner):
                return entry.name, text
    return "jsonl", f"{line}\n"


def _public_names(record: GameRecord, registry: Registry) -> tuple[str, str]:
    return (
        player_name(record, 0, registry, is_public=True),
        player_name(record, 1, registry, is_public=True),
    )
