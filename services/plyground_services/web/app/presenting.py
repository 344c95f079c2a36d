"""Games and boards as JSON for the pages, whose `state.js` explains each field of a game.

The only markup is in pictures, and any text inside those is escaped.
"""

import re
from collections.abc import Iterable
from typing import Any

from plyground import Entry, Game, GameRecord, Registry, Side, Spec
from plyground.core.board import move_names
from plyground.drawing.grid import grid_of
from plyground.drawing.picture import key_to_sides
from plyground.positions.numbering import move_number
from plyground.positions.origin import board_problem, board_title
from plyground.storage import queries
from plyground.storage.saved_games import SavedGame
from plyground.text import plain
from plyground_services.web.app.frames import frame

_SIDES: tuple[Side, Side] = (0, 1)
# A name, with numbers for any options. Such a spec can hold no path and no address.
_HARMLESS_SPEC = re.compile(r"[\w-]+(:\w+=[0-9.]+(,\w+=[0-9.]+)*)?")


def game_state(saved: SavedGame, game: Game, registry: Registry) -> dict[str, Any]:
    """Return a game and its board as they stand, with nothing that a guest may not see."""
    record = saved.record
    about = registry.boards.describe(record.board)
    grid = grid_of(game.boards[0])
    names = [_player_name(record, side, registry, is_public=True) for side in _SIDES]
    sides = [
        {"name": key.name, "disc": key.disc, "player": names[side], "person": side in game.people}
        for side, key in zip(_SIDES, key_to_sides(game.boards[0]), strict=True)
    ]
    numbers = [
        move_number(record.board, board, ply, registry)
        for ply, board in enumerate(game.boards[:-1])
    ]
    return {
        "revision": saved.revision,
        "title": about.title,
        "help": about.rules,
        "sides": sides,
        "bottom": grid.diagram.bottom if grid else None,
        "withFriend": saved.with_friend,
        "played": record.moves,
        "moves": [plain(name) for name in move_names(game.boards[0], game.moves)],
        "numbers": numbers,
        "movers": [board.to_move() for board in game.boards],
        "opening": record.opening_plies,
        "finished": record.finished,
        "winner": record.winner,
        "result": plain(record.result(names)) if record.finished else "",
        "fault": "",
        "frame": frame(game.boards, game.moves, len(game.moves)),
    }


def private_state(record: GameRecord) -> dict[str, Any]:
    """Return what the owner is sent too. A spec may name a file, and a fault quotes a bot."""
    return {
        "board": record.board,
        "players": [record.name(side) for side in _SIDES],
        "fault": plain(f"It {record.fault.message}.") if record.fault else "",
    }


def list_item(game_id: int, record: GameRecord, registry: Registry) -> dict[str, Any]:
    """Return a game as the owner's lists show it."""
    names = [_player_name(record, side, registry, is_public=False) for side in _SIDES]
    return {
        "id": game_id,
        "title": board_title(record.board, record.board_origin, registry),
        "problem": board_problem(record.board, record.board_origin, registry),
        "players": names,
        "moves": len(record.moves),
        "result": plain(record.result(names)) if record.finished else "",
    }


def score_tables(rows: Iterable[dict[str, Any]], registry: Registry) -> list[dict[str, Any]]:
    """Return the rows of the scores as a table for each board."""
    return [
        {
            "title": board_title(board, origin, registry),
            "options": _options_text(board, registry),
            "scores": [row | {"player": _bot_title(row["player"], registry)} for row in scores],
        }
        for board, origin, scores in queries.by_board(rows)
    ]


def level_title(entry: Entry, number: int) -> str:
    """Return what people call a player at one of its levels."""
    return f"{entry.title} level {number}"


def _options_text(board: str, registry: Registry) -> str:
    """The options that choose one of a family's games are left out, as its title says the same."""
    _, _, chosen = registry.boards.describe(board).spec.partition(":")
    _, _, options = board.partition(":")
    if Spec.name_of(board) not in registry.boards:
        return options
    return ",".join(each for each in options.split(",") if each not in chosen.split(","))


def _player_name(record: GameRecord, side: Side, registry: Registry, *, is_public: bool) -> str:
    name = record.name(side)
    if side in record.people:
        return plain(name)
    if is_public and not _HARMLESS_SPEC.fullmatch(name):
        return _without_location(name)
    return plain(_bot_title(name, registry))


def _bot_title(spec: str, registry: Registry) -> str:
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
