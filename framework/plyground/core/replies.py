"""Reading what a player sent back: its move, and its remarks."""

import json
import numbers
import operator
import reprlib
from collections.abc import Mapping, Sequence
from typing import Any

from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.core.turn import Choice, Forfeit
from plyground.errors import IllegalMoveError, headline
from plyground.text import one_line

MAX_INFO_CHARS = 8000
_MAX_INFO_DEPTH = 50


def accept(
    reply: object, legal: Sequence[Move], board: Board
) -> tuple[Move | None, Mapping[str, object]]:
    """Return a reply's legal move, or None if it resigns, and its info. Else raise `Forfeit`."""
    if type(reply) is str and reply in legal:
        return reply, {}
    if not isinstance(reply, Choice):
        return _legal_move(reply, legal, board), {}
    info = info_of(reply)
    if reply.move is None:
        return None, info
    try:
        return _legal_move(reply.move, legal, board), info
    except Forfeit as forfeit:
        forfeit.info = json_ready(info)
        raise


def info_of(reply: object) -> Mapping[str, object]:
    """Return what a player said of its move."""
    if not isinstance(reply, Choice):
        return {}
    return reply.info if isinstance(reply.info, Mapping) else {"info": reply.info}


def _legal_move(given: object, legal: Sequence[Move], board: Board) -> Move:
    try:
        move = _as_text(given)
        if move is not None and move in legal:
            return move
        shown = reprlib.repr(given)
    except Exception:  # noqa: BLE001 - the object is the player's, so any of its methods may fail
        shown = f"a {type(given).__name__}"
    advice = _advice(given, board)
    raise Forfeit("illegal_move", f"returned {one_line(shown)}, which is not a legal move{advice}")


def _as_text(given: object) -> str | None:
    """Strings and integers can be moves, numpy's included. True is not the move "1"."""
    if isinstance(given, str):
        return str.__str__(given)  # a plain string, even from a subclass
    if hasattr(given, "__index__") and not isinstance(given, bool):
        return str(operator.index(given))
    return None


def _advice(given: object, board: Board) -> str:
    """Say what the board would tell a person who had typed this."""
    if given is None:
        return " (is a `return` missing?)"
    if isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], dict):
        return " (to add remarks to a move, return plyground.Choice(move, info))"
    is_a_name = isinstance(given, str) or hasattr(given, "__index__")
    try:
        meant = board.parse_move(str(given)[:100])
        return f" (did it mean {meant!r}?)" if is_a_name else f" (return the string {meant!r})"
    except IllegalMoveError as error:
        if is_a_name:
            return f" ({one_line(str(error))})"
    except Exception:  # noqa: BLE001 - the forfeit stands without advice
        pass
    return ""


def json_ready(info: Mapping[str, object]) -> dict[str, object]:
    """Turn a choice's info into strict JSON of bounded size. Odd remarks never cost a game."""
    if _is_short_text(info):
        return dict(info)
    try:
        text = _encode(dict(info))
    except Exception as error:  # noqa: BLE001
        return {"dropped": headline(error)}
    if len(text) > MAX_INFO_CHARS:
        return {"dropped": f"info is over {MAX_INFO_CHARS} characters"}
    ready: dict[str, object] = _decode(text)
    brackets = text.count("[") + text.count("{")
    if brackets > _MAX_INFO_DEPTH and _is_deeper_than(ready, _MAX_INFO_DEPTH):
        return {"dropped": f"info is nested over {_MAX_INFO_DEPTH} deep"}
    return ready


def _number_or_repr(value: Any) -> object:
    """Keep numpy's numbers and `Decimal` as numbers, so that they count in the totals."""
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Number) and hasattr(value, "__float__"):
        return float(value)
    return repr(value)


# These are made once, as making them takes as long as an engine's info does to pass through them.
_encode = json.JSONEncoder(default=_number_or_repr).encode
_decode = json.JSONDecoder(parse_constant=str).decode


def _is_short_text(info: Mapping[str, object]) -> bool:
    """Most info is a few words and flags, which can skip the cost of JSON at every move."""
    return len(info) < 10 and all(
        type(key) is str and type(value) in (str, bool) and len(f"{key}{value}") < 200
        for key, value in info.items()
    )


def _is_deeper_than(value: object, depth: int) -> bool:
    if depth < 0:
        return True
    if isinstance(value, dict):
        value = list(value.values())
    return isinstance(value, list) and any(_is_deeper_than(part, depth - 1) for part in value)
