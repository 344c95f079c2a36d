"""Reading whatever is pasted on the analysis board: moves, a FEN, or a record in any format.

`readings` and `read` run a board's rules, and so are for `Rules`.
"""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice
from typing import Any, NamedTuple

from plyground import GameRecord, Registry, Spec, SpecError
from plyground.archives import jsonl
from plyground.archives.reading import ArchivedGame
from plyground.positions.fen import fen_of_epd, takes_fen
from plyground.positions.file import PositionReader
from plyground.positions.position import SET_UP_OPTION
from plyground_services.web.app.analysing import overview

_JSON_START = re.compile(r'\{\s*"\w+"\s*:')
_TAG = re.compile(r'\[\s*+(?!FEN\b)\w++\s++"', re.IGNORECASE)
_COMMENT = re.compile(r"(^|\s)#.*")  # to its line's end, whereas the reader takes all for one line
_PLAIN_VALUE = re.compile(r"[\w +,-]*|[0-9.e+-]+")


class Reading(NamedTuple):
    """One way to read a text."""

    suffix: str
    """That of a format, or "" for moves or a FEN."""
    board: str
    """The spec of the game that it finds, or "" if it will only say why it finds none."""


def readings(registry: Registry, board: str, text: str) -> list[Reading]:
    """List the ways to read a text that was pasted for `board`, the likeliest first.

    A record with tags may be of any board. Its moves are never read without them, since a tag may
    say that the game has other rules.
    """
    if _JSON_START.match(text):
        game = next(_games("jsonl", text, registry))
        return [Reading("jsonl", "" if isinstance(game, str) else game.board)]
    has_tags = _TAG.search(text)
    likely = [] if has_tags else [Reading("", board)]
    others = []
    for entry in registry.formats:
        with suppress(Exception):  # a plugin's format may fail in any way on another's text
            game = next(_games(entry.name, text, registry))
            if isinstance(game, str):
                others.append(Reading(entry.name, ""))
            elif Spec.name_of(game.board) == Spec.name_of(board):
                likely.append(Reading(entry.name, game.board))
            elif game.tags:
                others.append(Reading(entry.name, game.board))
    return likely + others or [Reading("", board)]


def read(registry: Registry, suffix: str, board: str, text: str) -> dict[str, Any]:
    """Return the `overview` of a `Reading`. Of several games, the first is read."""
    if not suffix:
        if fen_of_epd(text) and not takes_fen(board, registry):
            raise SpecError("this game cannot be set up from a FEN; choose the one that it is for")
        reader = PositionReader(board, registry, other_fields=False)
        lines = _COMMENT.sub("", text).strip()
        position = reader.read(lines).position if lines else reader.start
        return overview(registry, position.spec, position.moves, ("", ""))
    first, *others = islice(_games(suffix, text, registry), 2)
    game = ArchivedGame(1, "the pasted game", first).checked(registry)
    players = game.name(0), game.name(1)
    return overview(registry, game.board, game.moves, players) | {"hasOtherGames": bool(others)}


def options_naming_files(board: str, registry: Registry) -> dict[str, str]:
    """Return those of a board's options whose values may be paths."""
    game = registry.boards.describe(board)
    found = {}
    for key, text in Spec.parse(board).options.items():
        option = game.options.get(key)
        if option is None or option.choices or key == SET_UP_OPTION:
            continue
        # `Path.exists` would raise on a name that is too long.
        if not _PLAIN_VALUE.fullmatch(text) or os.path.exists(text):  # noqa: PTH110
            found[key] = text
    return found


def _games(suffix: str, text: str, registry: Registry) -> Iterator[GameRecord | str]:
    read_games = jsonl.read if suffix == "jsonl" else registry.formats[suffix].target(registry).read
    for _, game in read_games(StringIO(text, newline=None)):
        yield game
