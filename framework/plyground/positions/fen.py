"""FEN: one line of text that sets up a position. Only the board knows what is inside one."""

import re

from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.positions.movetext import Token, tokens
from plyground.positions.pasted import QUOTES
from plyground.positions.position import SET_UP_OPTION, Position
from plyground.registry.registry import Registry
from plyground.text import listing

MAX_FEN_CHARS = 1000

_LABEL = re.compile(r"^(position\s+)?fen(\s*[:=]\s*|\s+)", re.IGNORECASE)
# The rows, the mover, and two fields of rights. Then come two counters, EPD's operations or both.
_EPD = re.compile(
    r"""(?P<fields> (?:\w++/){3,}+\w++ \s++ [a-z] \s++ [\w-]++ \s++ [\w-]++ )
        (?: \s++ (?P<hmvc> [0-9]++ ) \s++ (?P<fmvn> [0-9]++ ) )?
        (?P<operations> \s++ (?!moves\b)
            (?: [a-z_]{2,}+ (?=[\s;]) | [A-Za-z]\w++ \s++ " ) .* )?""",
    re.VERBOSE,
)
_COUNTER = re.compile(r'"[^"]*"|(?:^|;)\s*+(hmvc|fmvn)\s++([^\s;]++)')


def takes_fen(board: str, registry: Registry) -> bool:
    """Whether the board that this spec names can be set up from a FEN."""
    return SET_UP_OPTION in registry.boards[Spec.parse(board).name].options


def fen_tag(text: str) -> Token | None:
    """The `[FEN "..."]` among the tags that `text` starts with, if there is one."""
    for token in tokens(text):
        if token.kind not in ("tag", "comment", "line_comment"):
            break
        if token.name.upper() == "FEN":
            return token
    return None


def fen_of_epd(line: str) -> str | None:
    """The FEN of a line of EPD, or of one that is only a FEN of that kind. None for any other.

    EPD has operations, such as `bm e4; id "a";`, in place of the counters. Two of them, `hmvc` and
    `fmvn`, give those. The rest say nothing of the position.
    """
    found = _EPD.fullmatch(line.strip())
    if not found:
        return None
    if not found["operations"]:
        return found[0]
    counters = {"hmvc": found["hmvc"] or "0", "fmvn": found["fmvn"] or "1"}
    counters |= dict(_COUNTER.findall(found["operations"]))
    return f"{found['fields']} {counters['hmvc']} {counters['fmvn']}"


def position_from_fen(board: str, pasted: str, registry: Registry) -> Position:
    """The position of a FEN, bare, quoted or in a tag, and of any moves that follow it."""
    spec = Spec.parse(board)
    text = pasted.strip().strip(QUOTES)
    if tag := fen_tag(text):
        fen, moves = tag.text, text[tag.end :]
    else:
        text = _LABEL.sub("", " ".join(text.split()))
        fen, _, moves = text.partition(" moves ")  # as in UCI's "position fen ... moves e2e4"
        split_fen = registry.boards[spec.name].split_fen
        if split_fen and not moves:
            fen, moves = split_fen(fen)
    fen = " ".join(fen.strip(QUOTES).split())
    if not 0 < len(fen) <= MAX_FEN_CHARS:
        raise SpecError(f"a FEN must have 1 to {MAX_FEN_CHARS:,} characters")
    return Position.load(str(spec.with_options({SET_UP_OPTION: fen})), moves, registry=registry)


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
        able = sorted({entry.name for entry in registry.boards if SET_UP_OPTION in entry.options})
        advice = f"give moves with {setting('opening')}"
        if able:
            advice = f"set {setting('board')} to one of {listing(able)}, or {advice}"
        raise SpecError(f"{spec.name} cannot be set up from a FEN; {advice}")
    if SET_UP_OPTION in spec.options:
        raise SpecError(f"the board's fen and {setting('fen')} both give the start; use one")
    position = position_from_fen(board, fen, registry)
    if position.moves:
        raise SpecError(f"moves follow the FEN; give them with {setting('opening')}")
    return position.spec
