"""FEN: one line of text that sets up a position, on any board that has a `fen` option."""

import re
from dataclasses import replace

from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.positions.notation import QUOTES, TAG
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.text import listing

MAX_FEN_CHARS = 1000

SIX_FIELDS = r"[^\s/]+/\S+ \S+ \S+ \S+ [0-9]+ [0-9]+"
"""The pattern of a FEN of the first kind: rows, three fields and two counts of moves."""

_LABEL = re.compile(r"(position\s+)?fen(\s*[:=]\s*|\s+)", re.I)


def takes_fen(board: str, registry: Registry) -> bool:
    """Whether the board that this spec names has a `fen` option."""
    return "fen" in registry.boards[Spec.parse(board).name].options


def fen_tag(text: str) -> re.Match[str] | None:
    """The `[FEN "..."]` in `text`. Its second group is the FEN."""
    return next((tag for tag in TAG.finditer(text) if tag[1].upper() == "FEN"), None)


def position_from_fen(board: str, pasted: str, registry: Registry) -> Position:
    """The position of a FEN, bare, quoted or in a tag, and of any moves that follow it."""
    if tag := fen_tag(pasted):
        fen, moves = tag[2], f"{pasted[: tag.start()]} {pasted[tag.end() :]}"
    else:
        fen, _, moves = " ".join(pasted.split()).strip(QUOTES).partition(" moves ")
        fen = fen[label.end() :] if (label := _LABEL.match(fen)) else fen
        # Moves may follow at once. A word such as "bm" starts a remark, and is left to the board.
        if found := re.match(rf"({SIX_FIELDS}) (?![a-z]{{2,}} )(.*)", fen):
            fen, moves = found[1], f"{found[2]} {moves}"
    fen = " ".join(fen.strip(QUOTES).split())
    if not 0 < len(fen) <= MAX_FEN_CHARS:
        raise SpecError(f"a FEN must have 1 to {MAX_FEN_CHARS:,} characters")
    spec = Spec.parse(board)
    spec = replace(spec, options={**spec.options, "fen": fen})
    return Position.load(str(spec), moves, registry=registry)


def with_fen(board: str, fen: str | None, registry: Registry) -> str:
    """The spec of `board`, set up from `fen` if there is one."""
    if fen is None:
        return board
    if not isinstance(fen, str):
        raise SpecError(f"{setting('fen')} is text, not {type(fen).__name__}")
    if not isinstance(board, str) or not Spec.parse(board).name:
        return board  # loading it says what is wrong
    spec = Spec.parse(board)
    if not takes_fen(board, registry):
        able = sorted({entry.name for entry in registry.boards if "fen" in entry.options})
        others = f"set {setting('board')} to one of {listing(able)}, or " if able else ""
        raise SpecError(
            f"{spec.name} cannot be set up from a FEN; {others}give moves with {setting('opening')}"
        )
    if "fen" in spec.options:
        raise SpecError(f"the board's fen and {setting('fen')} both give the start; use one")
    position = position_from_fen(board, fen, registry)
    if position.moves:
        raise SpecError(f"moves follow the FEN; give them with {setting('opening')}")
    return position.spec
