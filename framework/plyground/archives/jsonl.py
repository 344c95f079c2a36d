"""Reading Plyground's own export: JSON Lines, with a game of any board on each line."""

import json
from collections.abc import Iterable, Iterator
from types import NoneType
from typing import Any

from plyground.core.record import Fault, GameRecord
from plyground.core.turn import FORFEIT_CODES
from plyground.errors import SpecError


def read(lines: Iterable[str]) -> Iterator[tuple[int, GameRecord | str]]:
    """Each game's line; and its record, or why there is none."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            game: GameRecord | str = _record(_parsed(line))
        except SpecError as error:
            game = f"{error}, so it is no game as `games --export` writes them"
        yield number, game


def _parsed(line: str) -> dict[str, Any]:
    try:
        told = json.loads(line)
        json.dumps(told, allow_nan=False)  # Python reads NaN and 1e999, which we could not print
    except (ValueError, RecursionError):
        raise SpecError("the line is not JSON") from None
    if not isinstance(told, dict):
        raise SpecError("the line is not a JSON object")
    return told


def _record(told: dict[str, Any]) -> GameRecord:
    players = _items(told, "players", str)
    if len(players) != 2:
        raise SpecError("it does not have two 'players'")
    tags = _value(told, "tags", dict, default={})
    if not all(isinstance(text, str) for text in tags.values()):
        raise _wrong("tags")
    moves = _items(told, "moves", str, default=None)
    opening_plies = _value(told, "opening_plies", int, default=0)
    if not 0 <= opening_plies <= len(moves):
        raise _wrong("opening_plies")
    first = _choice(told, "first", (0, 1), default=0)
    return GameRecord(
        board=_value(told, "board", str),
        players=players,
        first=first,
        second=1 - first,
        seed=_value(told, "seed", int, default=0),
        moves=moves,
        opening_plies=opening_plies,
        winner=_choice(told, "winner", (0, 1, None)),
        reason=_value(told, "reason", str, default=""),
        forfeit=_choice(told, "forfeit", (*FORFEIT_CODES, None)),
        fault=_fault(_value(told, "fault", dict, NoneType)),
        assisted=_value(told, "assisted", bool, default=False),
        finished=_value(told, "finished", bool, default=True),
        times=_items(told, "times", float, int, NoneType),
        infos=_items(told, "infos", dict, NoneType),
        tags=tags,
        _set_up=_value(told, "set_up", bool, default=False),
    )


def _fault(told: dict[str, Any] | None) -> Fault | None:
    if told is None:
        return None
    names = ("message", "position", "traceback", "output", "reproduce")
    texts = {name: _value(told, name, str, default="") for name in names}
    return Fault(**texts, legal_moves=_items(told, "legal_moves", str))


def _value(told: dict[str, Any], key: str, *kinds: type, default: object = None) -> Any:
    value = told.get(key, default)
    if type(value) not in kinds:
        raise _wrong(key)
    return value


def _choice(
    told: dict[str, Any], key: str, choices: tuple[object, ...], default: Any = None
) -> Any:
    value = _value(told, key, *map(type, choices), default=default)
    if value not in choices:
        raise _wrong(key)
    return value


def _items(told: dict[str, Any], key: str, *kinds: type, default: object = ()) -> tuple[Any, ...]:
    items = tuple(_value(told, key, list, tuple, default=default))
    if any(type(item) not in kinds for item in items):
        raise _wrong(key)
    return items


def _wrong(key: str) -> SpecError:
    return SpecError(f"its '{key}' is missing or wrong")
