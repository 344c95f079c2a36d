"""Reading what a player sent back: its move, and its remarks."""

import json
import operator
import reprlib
from collections.abc import Mapping, Sequence

from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.core.turn import Choice, Forfeit
from plyground.errors import IllegalMoveError, headline
from plyground.text import one_line

MAX_INFO_CHARS = 8000
_MAX_DEPTH = 50
_SIMPLE = (str, bool)


def accept(
    reply: object, legal: Sequence[Move], board: Board
) -> tuple[Move | None, Mapping[str, object]]:
    """A reply's legal move, or None for resigning, and its info; `Forfeit` if it is neither."""
    if type(reply) is str and reply in legal:
        return reply, {}
    move, info = (reply.move, reply.info) if isinstance(reply, Choice) else (reply, {})
    if not isinstance(info, Mapping):
        info = {"info": info}
    if move is None and isinstance(reply, Choice):
        return None, info
    try:
        # Integers count, numpy's too, but True is not the move "1".
        numeric = hasattr(move, "__index__") and not isinstance(move, bool)
        text = str(operator.index(move)) if numeric else move  # type: ignore[arg-type]
        if isinstance(text, str) and (exact := str.__str__(text)) in legal:
            return exact, info
        shown = reprlib.repr(move)
    except Exception:  # noqa: BLE001
        shown = f"a {type(move).__name__}"
    advice = " (is a `return` missing?)" if move is None else _objection(board, move)
    raise Forfeit("illegal_move", f"returned {one_line(shown)}, which is not a legal move{advice}")


def _objection(board: Board, move: object) -> str:
    """What the board would tell a person who typed this."""
    try:
        if not (isinstance(move, str) or hasattr(move, "__index__")):
            return ""
        return f" (did it mean {board.parse_move(str(move)[:100])!r}?)"
    except IllegalMoveError as error:
        return f" ({one_line(str(error))})"
    except Exception:  # noqa: BLE001
        return ""


def json_ready(info: Mapping[str, object]) -> dict[str, object]:
    """A choice's info as strict JSON of bounded size. Odd remarks never cost a game."""
    if len(info) < 10 and all(
        type(k) is str and type(v) in _SIMPLE and len(f"{k}{v}") < 200 for k, v in info.items()
    ):
        return dict(info)  # as most are, and every move's is kept
    try:
        text = json.dumps(dict(info), default=repr)
    except Exception as error:  # noqa: BLE001
        return {"dropped": headline(error)}
    if len(text) > MAX_INFO_CHARS:
        return {"dropped": f"info is over {MAX_INFO_CHARS} characters"}
    ready: dict[str, object] = json.loads(text, parse_constant=str)
    if text.count("[") + text.count("{") > _MAX_DEPTH and _is_too_deep(ready, _MAX_DEPTH):
        return {"dropped": f"info is nested over {_MAX_DEPTH} deep"}
    return ready


def _is_too_deep(value: object, room: int) -> bool:
    parts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return room < 0 or any(_is_too_deep(part, room - 1) for part in parts)
