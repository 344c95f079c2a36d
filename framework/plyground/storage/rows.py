"""The format in which a game is stored: one row of the `games` table."""

import json
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from plyground.core.moves import SIDES, Side
from plyground.core.record import BoardOrigin, Fault, GameRecord
from plyground.core.spending import spent_in
from plyground.text import plain

MAX_INFO_BYTES = 64 << 10
"""The room for all of one game's infos. Of later moves, only the scores are kept."""

_OF_A_SCORE = ("score", "centipawns", "value", "plies", "depth", "bound")
_MAX_NUMBER_CHARS = 24

_UNTIMED = "-"
_compact_json = json.JSONEncoder(separators=(",", ":")).encode


class Fixture(NamedTuple):
    """One game of a tournament, between two entrants by id. They swap sides after each game."""

    one: int
    two: int
    number: int
    """Which of their games it is, from 0. The column that holds this is called `round`."""


def numbers_a_round(games: int) -> int:
    """How many numbers a round of so many games takes. It is even, as two share an opening."""
    return games + games % 2


def sides_to_bits(sides: Collection[Side]) -> int:
    """Write a set of sides as a store holds it: 1 for side 0, plus 2 for side 1."""
    return sum(1 << side for side in sides)


def sides_from_bits(bits: int | None) -> frozenset[Side]:
    """Read what `sides_to_bits` wrote. Null is no side."""
    return frozenset(side for side in SIDES if (bits or 0) & (1 << side))


def origin_columns(origin: BoardOrigin) -> dict[str, object]:
    """Write where a board came from: the kind, the plugin's name, and a file's folder."""
    return {"origin": origin.kind, "plugin": origin.name, "plugin_folder": origin.folder}


def to_row(game: GameRecord) -> dict[str, object]:
    """Write a game as the columns that describe it. To change one takes a migration."""
    microseconds = [_UNTIMED if each is None else str(round(each * 1e6)) for each in game.times]
    spent = spent_in(game)
    row: dict[str, object] = {
        "board": game.board,
        **origin_columns(game.board_origin),
        "first": plain(game.name(0)),
        "second": plain(game.name(1)),
        "seed": game.seed,
        "moves": " ".join(game.moves),
        "opening_plies": game.opening_plies,
        "winner": game.winner,
        "reason": plain(str(game.reason)),
        "forfeit": game.forfeit,
        "fault": json.dumps(game.fault.to_json()) if game.fault else None,
        "assisted": game.assisted,
        "times": " ".join(microseconds),
        "infos": _infos_that_fit(game.infos) if any(game.infos) else None,
        "set_up": game.set_up,
        "people": sides_to_bits(game.people),
        # If this is null, `assisted` counts for both sides.
        "helped": sides_to_bits(game.helped) if game.helped else None,
        "last_info": _compact_json(dict(game.last_info)) if game.last_info else None,
        "last_side": game.last_side,
        "spent": _compact_json(spent) if any(spent) else None,
        "time_control": game.time_control or None,
    }
    # These columns let SQL add up each side's timed moves.
    for side, name in enumerate(["first", "second"]):
        moves = zip(game.movers, game.times, strict=False)
        times = [seconds for mover, seconds in moves if mover == side and seconds is not None]
        row[f"{name}_moves"] = len(times)
        row[f"{name}_seconds"] = sum(times)
        row[f"{name}_longest"] = max(times, default=None)
    return row


def from_row(row: sqlite3.Row | Mapping[str, Any], games_a_round: int = 2) -> GameRecord:
    """Read a game from a row. Its players come back by side."""
    row = dict(row)  # a kept game lacks the columns that only the `games` table has
    moves = tuple(row["moves"].split())
    microseconds = (row["times"] or "").split()
    times = [None if each == _UNTIMED else int(each) / 1e6 for each in microseconds]
    infos = json.loads(row["infos"] or "[]")
    return GameRecord(
        board=row["board"],
        board_origin=BoardOrigin(row["origin"], row["plugin"], row["plugin_folder"]),
        players=(row["first"], row["second"]),
        seed=row["seed"],
        moves=moves,
        opening_plies=row["opening_plies"],
        winner=row["winner"],
        reason=row["reason"],
        forfeit=row["forfeit"],
        fault=read_fault(row["fault"]) if row["fault"] else None,
        assisted=bool(row["assisted"]),
        times=_padded(times, len(moves)),
        infos=_padded(infos, len(moves)),
        people=sides_from_bits(row["people"]),
        helped=sides_from_bits(row["helped"]),
        set_up=bool(row["set_up"]),
        last_info=json.loads(row["last_info"]) if row["last_info"] else None,
        last_side=row["last_side"],
        spent=tuple(json.loads(row["spent"])) if row["spent"] else None,
        time_control=row["time_control"] or "",
        date=_local_day(row["finished_at"]) if "finished_at" in row else "",
        round=None if row.get("round") is None else row["round"] // games_a_round + 1,
    )


def _local_day(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone().date().isoformat()


def read_fault(text: str) -> Fault:
    """Read a row's `fault`."""
    written = json.loads(text)
    return Fault(
        message=written["message"],
        position=written.get("position", ""),
        legal_moves=tuple(written.get("legal_moves", ())),
        traceback=written.get("traceback", ""),
        output=written.get("output", ""),
        reproduce=written.get("reproduce", ""),
    )


def _infos_that_fit(infos: Sequence[Mapping[str, object] | None]) -> str:
    text = _compact_json(infos)
    if len(text) <= MAX_INFO_BYTES:
        return text
    fitting: list[Mapping[str, object] | None] = []
    size = len("[]")
    for info in infos:
        size += len(_compact_json(info)) + len(",")
        fitting.append(info if size <= MAX_INFO_BYTES else _score_alone(info or {}))
    return _compact_json(fitting)


def _score_alone(info: Mapping[str, object]) -> Mapping[str, object] | None:
    """The part that `Analysis.from_info` and PGN read, which is always short."""
    keys = [key for key in _OF_A_SCORE if key in info]
    return {key: info[key] for key in keys if len(str(info[key])) <= _MAX_NUMBER_CHARS} or None


def _padded(values: list[Any], length: int) -> tuple[Any, ...]:
    return tuple(values + [None] * (length - len(values)))
