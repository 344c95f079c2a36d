"""The rows of the owner's lists of games, and the tables of scores, as people read them."""

from collections.abc import Iterable
from typing import Any
from urllib.parse import unquote

from plyground import GameRecord, Registry
from plyground.core.moves import SIDES
from plyground.positions.origin import board_problem, board_title
from plyground.registry.options import as_text
from plyground.storage import queries
from plyground.text import plain
from plyground_services.web.app.presenting import bot_title

_MAX_PLAYERS_OFFERED = 1000


def list_item(game_id: int, record: GameRecord, when: str, registry: Registry) -> dict[str, Any]:
    """Return a game's row. `when` is the time of its last change."""
    names = [_readable_name(record.name(side), side in record.people, registry) for side in SIDES]
    return {
        "id": game_id,
        "when": when,
        "title": board_title(record.board, record.board_origin, registry),
        "options": readable_options(record.board, registry),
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
            "options": readable_options(board, registry),
            "scores": [
                row | {"player": _readable_name(row["player"], row["person"], registry)}
                for row in scores
            ],
        }
        for board, origin, scores in queries.by_board(rows)
    ]


def filter_choices(rows: list[dict[str, Any]], registry: Registry) -> dict[str, Any]:
    """Return the games and the players in the rows of the scores, each as a value and a label."""
    boards = {}
    for table in queries.by_board(rows):
        game = registry.boards.describe(table.board)
        is_offered = game.name in registry.boards
        boards[game.spec if is_offered else game.name] = game.title
    is_person = {row["player"]: row["person"] for row in rows}
    names = sorted(is_person, key=lambda name: (not is_person[name], name.casefold()))
    return {
        "boards": sorted(boards.items(), key=lambda pair: pair[1].casefold()),
        "players": [
            (name, _readable_name(name, is_person[name], registry))
            for name in names[:_MAX_PLAYERS_OFFERED]
        ],
    }


def readable_options(board: str, registry: Registry) -> str:
    """Return a spec's options in words, less those that are usual or that its title gives."""
    game = registry.boards.describe(board)
    chosen = _options_of(game.spec) if game.name in registry.boards else {}
    phrases = []
    for key, text in _options_of(board).items():
        if key in chosen or (key in game.options and text == as_text(game.options[key].default)):
            continue
        label = key.replace("_", " ")
        if text == "true":
            phrases.append(label)
        elif text == "false":
            phrases.append(f"no {label}")
        else:
            phrases.append(f"{label} {text}")
    return plain("; ".join(phrases))


def _options_of(spec: str) -> dict[str, str]:
    """Unlike `Spec.parse`, this refuses nothing, as an old store may hold any spec."""
    pairs = [pair.partition("=") for pair in spec.partition(":")[2].split(",") if pair]
    return {key: unquote(text) for key, _, text in pairs}


def _readable_name(name: str, is_person: bool, registry: Registry) -> str:
    if is_person:
        return plain(name)
    bot, colon, options = bot_title(name, registry).partition(":")
    return plain(f"{bot}{colon}{unquote(options)}")
