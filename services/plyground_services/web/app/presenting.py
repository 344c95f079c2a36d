"""Games and boards as JSON for the pages, whose `state.js` explains each field of a game.

The only markup is in pictures, and any text inside those is escaped.
"""

import random
import re
from collections.abc import Iterable, Mapping
from typing import Any

from plyground import (
    Board,
    Entry,
    Game,
    GameRecord,
    Move,
    PlygroundError,
    Registry,
    Side,
    Spec,
    load_board,
)
from plyground.core.board import diagram_of, move_names
from plyground.drawing.picture import Picture, cell_id, key_to_sides
from plyground.positions.numbering import move_number
from plyground.storage.saved_games import SavedGame
from plyground.text import plain
from plyground_services.backend.describing import option_infos
from plyground_services.backend.limits import RequestLimits

_SIDES: tuple[Side, Side] = (0, 1)
_MAX_SAMPLE_PLIES = 16
# A name, with numbers for any options. Such a spec can hold no path and no address.
_HARMLESS_SPEC = re.compile(r"[\w-]+(:\w+=[0-9.]+(,\w+=[0-9.]+)*)?")


def game_state(saved: SavedGame, game: Game, registry: Registry) -> dict[str, Any]:
    """Return a game and its board as they stand, with nothing that a guest may not see."""
    record = saved.record
    entry = registry.boards[Spec.name_of(record.board)]
    diagram = diagram_of(game.boards[0])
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
        "title": entry.title,
        "help": entry.help,
        "sides": sides,
        "bottom": diagram.bottom if diagram else None,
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
        "frame": frame(game, len(game.moves)),
    }


def private_state(record: GameRecord) -> dict[str, Any]:
    """Return what the owner is sent too. A spec may name a file, and a fault quotes a bot."""
    return {
        "board": record.board,
        "players": [record.name(side) for side in _SIDES],
        "fault": plain(f"It {record.fault.message}.") if record.fault else "",
    }


def frame(game: Game, ply: int, better: Move | None = None) -> dict[str, Any]:
    """Return the board after `ply` moves, both ways up, with what can be clicked on it."""
    board = game.boards[ply]
    if ply == 0:
        picture = Picture(board)
        last_path = []
        marked = []
    else:
        before = Picture(game.boards[ply - 1])
        picture = before.after(game.moves[ply - 1])
        last_path = _path(before, game.moves[ply - 1])
        marked = [move for move in before.board.legal_moves() if move == better]
    grid = picture.grid
    drops = board.view().get("gravity") is True
    fields: dict[str, Any] = {
        "ply": ply,
        "picture": picture.shapes(marked),
        "turnedPicture": None,
        "cells": [],
        "legal": [
            {"move": move, "name": picture.move_name(move), "path": _path(picture, move)}
            for move in board.legal_moves()
        ],
        "last": last_path,
        "drops": drops,
        "pits": False,
    }
    if grid:
        fields["rows"] = len(grid.diagram.rows)
        fields["columns"] = grid.layout.box.right // 100 + 1
        fields["pits"] = bool(grid.diagram.counts)
        for cell in grid.places:
            fields["cells"].append({"cell": cell_id(cell), "label": grid.spoken(cell)})
    if grid and not drops:
        fields["turnedPicture"] = _turned_picture(game, ply).shapes(marked)
    return fields


def offers(limits: RequestLimits) -> dict[str, Any]:
    """Return what the first page offers: the boards, the computer's levels, and the other bots."""
    registry = limits.registry
    boards = [
        _board_card(entry, registry)
        for entry in registry.boards.in_menu_order()
        if entry.name in limits.boards
    ]
    boards.sort(key=lambda card: bool(card["problem"]))
    bots = sorted(limits.players)
    levels = []
    # The computer is the first player on the menu that has levels.
    for entry in registry.players.in_menu_order():
        if entry.levels and limits.players.get(entry.name) == entry.name:
            bots.remove(entry.name)
            levels = [_level(entry, number) for number in entry.levels]
            break
    return {
        "boards": boards,
        "levels": levels,
        "bots": bots,
        "served": sorted(limits.players),
        "playsOnly": {
            each.name: list(each.boards) for each in limits.listing().players if each.boards
        },
    }


def list_item(game_id: int, record: GameRecord, registry: Registry) -> dict[str, Any]:
    """Return a game as the owner's lists show it."""
    names = [_player_name(record, side, registry, is_public=False) for side in _SIDES]
    return {
        "id": game_id,
        "title": board_title(record.board, registry),
        "players": names,
        "moves": len(record.moves),
        "result": plain(record.result(names)) if record.finished else "",
    }


def score_tables(rows: Iterable[Mapping[str, Any]], registry: Registry) -> list[dict[str, Any]]:
    """Return the rows of the scores as a table for each board."""
    tables: dict[str, dict[str, Any]] = {}
    for row in rows:
        board = row["board"]
        if board not in tables:
            options = board.removeprefix(Spec.name_of(board)).removeprefix(":")
            title = board_title(board, registry)
            tables[board] = {"title": title, "options": options, "scores": []}
        tables[board]["scores"].append({**row, "player": _bot_title(row["player"], registry)})
    return list(tables.values())


def board_title(spec: str, registry: Registry) -> str:
    """Return what people call a board. A stored game may be of one that is not installed now."""
    name = Spec.name_of(spec)
    if name in registry.boards and not registry.boards.is_contested(name):
        return registry.boards[name].title
    return name


def _turned_picture(game: Game, ply: int) -> Picture:
    if ply == 0:
        return Picture(game.boards[0], turned=True)
    return Picture(game.boards[ply - 1], turned=True).after(game.moves[ply - 1])


def _path(picture: Picture, move: Move) -> list[str]:
    return [cell_id(cell) for cell in picture.path(move)]


def _board_card(entry: Entry, registry: Registry) -> dict[str, Any]:
    """A card has a picture of the board, or the reason why it cannot be played as it is."""
    card: dict[str, Any] = {
        "name": entry.name,
        "title": entry.title,
        "summary": entry.summary,
        "help": entry.help,
        "options": option_infos(entry, allowed=()),
        "picture": None,
        "problem": "",
    }
    try:
        board = load_board(entry.name, registry=registry)
        if board.diagram():
            card["picture"] = Picture(_after_a_few_moves(board)).shapes()
    except PlygroundError as error:
        card["problem"] = str(error).partition("\n")[0]
    except Exception:  # noqa: BLE001 - one plugin's broken board must not hide the others
        card["problem"] = f"it is broken; try: plyground check {entry.name}"
    return card


def _after_a_few_moves(board: Board) -> Board:
    """A board with some pieces on it is easier to recognise than an empty one."""
    rng = random.Random(4)
    for _ in range(min(_MAX_SAMPLE_PLIES, len(board.legal_moves()) + 2)):
        after = board.play(rng.choice(board.promising_moves()[:6] or board.legal_moves()))
        if not after.outcome():
            board = after
    return board


def _level(entry: Entry, number: int) -> dict[str, Any]:
    return {
        "number": number,
        "spec": entry.at_level(number),
        "title": _level_title(entry, number),
        "description": entry.levels[number],
    }


def _level_title(entry: Entry, number: int) -> str:
    return f"{entry.title} level {number}"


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
                return _level_title(entry, number)
    return spec


def _without_location(spec: str) -> str:
    """A bot from the terminal is named by its spec, which may hold a path or an address."""
    if file := re.search(r"([\w-]+)\.py$", spec):
        return file[1]
    name = Spec.name_of(spec)
    return name if len(name) > 1 else "Bot"  # one letter may be a drive on Windows
