"""A game as a row of the `games` table."""

import json
import sqlite3
from collections.abc import Mapping
from typing import Any, NamedTuple

from plyground.core.record import Fault, GameRecord
from plyground.text import plain

MAX_INFO_BYTES = 64 << 10
"""For all of one game's infos. Later moves' are left out."""

COLUMNS = (
    *("board", "first", "second", "seed", "moves", "opening_plies", "winner", "reason", "forfeit"),
    *("fault", "assisted", "times", "infos", "first_moves", "first_seconds", "first_longest"),
    *("second_moves", "second_seconds", "second_longest", "set_up", "people", "helped"),
)
_compact = json.JSONEncoder(separators=(",", ":")).encode


class Fixture(NamedTuple):
    """A tournament's game: number `round` of two entrants, by id. They swap sides each round."""

    one: int
    two: int
    round: int


def to_row(game: GameRecord) -> tuple[object, ...]:
    """The values of `COLUMNS`."""
    by_side: tuple[list[float], list[float]] = ([], [])
    for side, seconds in zip(game._movers, game.times, strict=False):
        if seconds is not None:
            by_side[side].append(seconds)
    microseconds = " ".join(
        ["-" if each is None else str(round(each * 1e6)) for each in game.times]
    )
    return (
        *(game.board, plain(game.name(0)), plain(game.name(1)), game.seed, " ".join(game.moves)),
        *(game.opening_plies, game.winner, plain(str(game.reason)), game.forfeit),
        *(
            game.fault and _fault_text(game.fault),
            game.assisted,
            microseconds,
            _infos(game),
        ),
        *(value for each in by_side for value in (len(each), sum(each), max(each, default=None))),
        *(game._set_up, game._people, game._helped or None),
    )


def _fault_text(fault: Fault) -> str:
    written = {
        "message": fault.message,
        "position": fault.position,
        "legal_moves": list(fault.legal_moves),
        "traceback": fault.traceback,
        "output": fault.output,
        "reproduce": fault.reproduce,
    }
    return json.dumps(written)


def read_fault(text: str) -> Fault:
    """The fault that a game's `fault` column holds."""
    written = json.loads(text)
    return Fault(
        message=written["message"],
        position=written.get("position", ""),
        legal_moves=tuple(written.get("legal_moves", ())),
        traceback=written.get("traceback", ""),
        output=written.get("output", ""),
        reproduce=written.get("reproduce", ""),
    )


def _infos(game: GameRecord) -> str | None:
    if not any(game.infos):
        return None
    if len(text := _compact(game.infos)) <= MAX_INFO_BYTES:
        return text
    kept, room = [], MAX_INFO_BYTES - 2
    for info in map(_compact, game.infos):
        if (room := room - len(info) - 1) < 0:
            break
        kept.append(info)
    return f"[{','.join(kept)}]"


def from_row(row: sqlite3.Row | Mapping[str, Any]) -> GameRecord:
    """The game, its players by side."""
    moves = tuple(row["moves"].split())
    times = [None if each == "-" else int(each) / 1e6 for each in (row["times"] or "").split()]

    def padded(known: list[Any]) -> tuple[Any, ...]:
        return (*known, *[None] * (len(moves) - len(known)))

    return GameRecord(
        board=row["board"],
        players=(row["first"], row["second"]),
        seed=row["seed"],
        moves=moves,
        opening_plies=row["opening_plies"],
        winner=row["winner"],
        reason=row["reason"],
        forfeit=row["forfeit"],
        fault=read_fault(row["fault"]) if row["fault"] else None,
        assisted=bool(row["assisted"]),
        times=padded(times),
        infos=padded(json.loads(row["infos"] or "[]")),
        _people=row["people"] or 0,
        _helped=row["helped"] or 0,
        _set_up=bool(row["set_up"]),
    )
