"""Plyground's own format: JSON Lines, with a game of any board on each line."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from plyground.core.moves import Side, other
from plyground.core.record import BoardOrigin, Fault, GameRecord, OriginKind
from plyground.core.turn import ForfeitCode
from plyground.errors import SpecError
from plyground.storage.format3 import origin_in

_Amounts = dict[str, int | float]


class _Fault(msgspec.Struct):
    """The keys of a line's `fault`."""

    message: str = ""
    position: str = ""
    legal_moves: tuple[str, ...] = ()
    traceback: str = ""
    output: str = ""
    reproduce: str = ""


class _Origin(msgspec.Struct):
    """The keys of a line's `board_origin`."""

    kind: OriginKind = "unknown"
    name: str = ""


class _Line(msgspec.Struct):
    """The keys of a line, with their types and defaults. Any other key is passed over."""

    board: str
    players: tuple[str, str]
    moves: tuple[str, ...]
    board_origin: _Origin = msgspec.field(default_factory=_Origin)
    first: Side = 0
    seed: int = 0
    opening_plies: int = 0
    winner: Side | None = None
    reason: str = ""
    forfeit: ForfeitCode | None = None
    fault: _Fault | None = None
    assisted: bool = False
    finished: bool = True
    set_up: bool = False
    times: tuple[float | None, ...] = ()
    infos: tuple[dict[str, Any] | None, ...] = ()
    tags: dict[str, str] = {}
    last_info: dict[str, Any] | None = None
    last_side: Side | None = None
    spent: tuple[_Amounts, _Amounts] | None = None
    time_control: str = ""
    date: str = ""
    round: int | None = None


def read(lines: Iterable[str]) -> Iterator[tuple[int, GameRecord | str]]:
    """Each game's line; and its record, or why there is none."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            yield number, _record(_parsed(line))
        except SpecError as error:
            yield number, f"{error}, so it is no game as `games --export` writes them"


def _parsed(text: str) -> _Line:
    try:
        table = json.loads(text)
        json.dumps(table, allow_nan=False)  # Python reads NaN and 1e999, which we could not print
    except (ValueError, RecursionError):
        raise SpecError("the line is not JSON") from None
    try:
        line = msgspec.convert(table, _Line)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise SpecError(f"a key is missing or wrong ({error})") from None
    if "id" in table and "board_origin" not in table:  # as release 1.1 exported it
        line.board_origin.kind = origin_in("1.1", line.board)
    if not 0 <= line.opening_plies <= len(line.moves):
        raise SpecError("its 'opening_plies' is not between 0 and its number of moves")
    return line


def _record(line: _Line) -> GameRecord:
    fields = msgspec.structs.asdict(line)
    fields["board_origin"] = BoardOrigin(line.board_origin.kind, line.board_origin.name)
    if line.fault:
        fields["fault"] = Fault(**msgspec.structs.asdict(line.fault))
    return GameRecord(**fields, second=other(line.first))
