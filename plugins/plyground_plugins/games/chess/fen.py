"""Reading a FEN, and saying why no game can start from one.

`read_fen` takes all that the rules can be applied to, since stored games must open. `check_fen`
is for a new game, and is stricter.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import chess

from plyground import IllegalMoveError
from plyground_plugins.games.chess.notation import read_move

MAX_COUNTER = 10_000  # no game is this long, and engines keep the counters in small integers

_COUNTERS = re.compile(r"(?:([0-9]+)(?: ([0-9]+))?(?=[ ;,]|$))?(.*)")
_UNPLAYABLE = {
    chess.Status.MISSING_KING: "missing king",
    chess.Status.TOO_MANY_KINGS: "too many kings",
    chess.Status.PAWNS_ON_BACKRANK: "a pawn is on the first or the last rank",
    chess.Status.OPPOSITE_CHECK: "opposite check: the side that has just moved is in check",
}
_UNREACHABLE = {
    chess.Status.TOO_MUCH_MATERIAL: (
        "too many pieces: a side has 8 pawns, and each piece beyond its first set costs it one"
    ),
    chess.Status.IMPOSSIBLE_CHECK: "impossible check: no one move could have given it",
}


class _Fields(NamedTuple):
    position: chess.Board
    """With its castling rights and its en passant square as they were written. It is shared."""
    castling: str
    has_counters: bool
    remark: str
    """Whatever follows the FEN, such as an EPD line's operations."""


def read_fen(fen: str | None) -> chess.Board:
    """A FEN's position, with only the rights that its pieces can use."""
    if fen is None:
        return chess.Board()
    position = _fields(fen).position.copy(stack=False)
    _refuse(position, _UNPLAYABLE, "that can be played")
    position.castling_rights = position.clean_castling_rights()
    if position.status() & chess.Status.INVALID_EP_SQUARE:
        position.ep_square = None
    return position


def check_fen(fen: str) -> None:
    """Raise `ValueError` if no game reaches the position, or `read_fen` would lose a part of it."""
    position, castling, has_counters, remark = _fields(fen)
    _refuse(position, _UNPLAYABLE, "that can be played")
    _refuse(position, _UNREACHABLE, "that a game can reach")
    if position.status() & chess.Status.INVALID_CASTLING_RIGHTS:
        raise ValueError(
            f"fen has the castling rights {castling}, but castling needs a king on the e-file and "
            f"a rook in its corner (Chess960 is not played); write {position.castling_xfen()}"
        )
    if position.status() & chess.Status.INVALID_EP_SQUARE:
        raise ValueError(
            "fen has an en passant square that no pawn has just passed over; correct it, or write -"
        )
    if max(position.halfmove_clock, position.fullmove_number) > MAX_COUNTER:
        raise ValueError(f"fen has a move counter above {MAX_COUNTER:,}; correct it")
    if _begins_with_a_move(position, remark):
        raise ValueError(f"moves follow the fen ({remark[:20]!r}); give them as the opening")
    if not has_counters and re.match(r"[-+.]?[0-9]", remark):
        raise ValueError(f"fen has {remark[:20]!r} for a move counter; write two numbers, as 0 1")


@lru_cache(maxsize=4)  # a FEN is checked and then read
def _fields(fen: str) -> _Fields:
    """Take a FEN apart. The fields after the side to move may be left out."""
    words = fen.replace("_", " ").strip(' "').split()
    counters = _COUNTERS.fullmatch(" ".join(words[4:]))
    assert counters
    quiet_plies, move_number, remark = counters.groups()
    has_counters = move_number is not None
    quiet_plies = quiet_plies or _operand("hmvc", remark) or "0"
    move_number = move_number or _operand("fmvn", remark) or "1"
    try:
        if len(words) < 2:
            raise ValueError("it does not say who moves")
        placement, mover, castling, en_passant = [*words, "-", "-"][:4]
        position = chess.Board(
            f"{placement} {mover} {castling} {en_passant} {quiet_plies} {move_number}"
        )
    except ValueError as error:
        problem = str(error).partition(": ")[0]
        raise ValueError(f"fen cannot be read ({problem}); one is {chess.STARTING_FEN}") from None
    return _Fields(position, castling, has_counters, remark.strip())


def _operand(opcode: str, remark: str) -> str | None:
    """EPD writes the two counters as operations: `hmvc 12; fmvn 40;`."""
    found = re.search(rf"(?:^|;) *{opcode} ([0-9]+) *(?:;|$)", remark)
    return found[1] if found else None


def _refuse(position: chess.Board, problems: dict[chess.Status, str], kind: str) -> None:
    status = position.status()
    found = [problem for flag, problem in problems.items() if status & flag]
    if found:
        raise ValueError(f"fen is not a position {kind} ({'; '.join(found)}); correct it")


def _begins_with_a_move(position: chess.Board, remark: str) -> bool:
    first_word, _, rest = remark.partition(" ")
    if first_word == "moves":
        return True
    if not first_word or rest.startswith('"'):  # EPD's comments are c0 to c9
        return False
    try:
        return read_move(position, first_word) is not None
    except IllegalMoveError:  # it could be any of several moves
        return True
