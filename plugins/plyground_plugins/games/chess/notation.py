"""Moves as chess players write them."""

import re
from collections.abc import Iterator, Mapping

import chess

from plyground import IllegalMoveError, Move

_FIGURINES = str.maketrans("♔♕♖♗♘♚♛♜♝♞\u2013\u2011\u00d7:", "KQRBNKQRBN--xx", "♙♟() \t")
_SUFFIXES = re.compile(r"(e\.?p\.?|[+#!?†‡]){0,6}$")
_MAX_CHARS = 20


class AlgebraicNames(Mapping[Move, str]):
    """Each legal move's name in Standard Algebraic Notation, worked out when it is asked for."""

    def __init__(self, position: chess.Board, moves: Mapping[Move, chess.Move]) -> None:
        self._position = position
        self._moves = moves

    def __getitem__(self, move: Move) -> str:
        # To see whether it gives check, `san` plays the move, and other threads may be reading.
        return self._position.copy(stack=False).san(self._moves[move])

    def __iter__(self) -> Iterator[Move]:
        return iter(self._moves)

    def __len__(self) -> int:
        return len(self._moves)


def read_move(position: chess.Board, text: str) -> Move | None:
    """The legal move that `text` names, if any. If it names several, the error lists them."""
    if len(text.strip()) > _MAX_CHARS:
        return None
    typed = _SUFFIXES.sub("", text.strip().translate(_FIGURINES))
    if castling := re.fullmatch(r"[o0]-?[o0](-?[o0])?", typed, re.IGNORECASE):
        typed = "O-O-O" if castling[1] else "O-O"
    if re.fullmatch("([A-H][1-8]-?){2}[QRBN]?", typed):
        typed = typed.lower()
    # "bxc3" is a pawn's move if there is one, and otherwise may be a bishop's typed in a hurry.
    spellings = [typed, typed.capitalize()]
    if not typed.startswith("B"):
        spellings.append(typed.lower())
    for spelling in spellings:
        try:
            if move := position.parse_san(spelling):  # a null move is false
                return move.uci()
        except chess.AmbiguousMoveError:
            raise IllegalMoveError(f"that could be {_meanings(position, spelling)}") from None
        except ValueError:
            continue
    if re.search("[a-h][18]$", typed) and read_move(position, f"{typed}=Q"):
        raise IllegalMoveError(f"say what the pawn becomes: {typed}=Q, =R, =B or =N")
    return None


def _meanings(position: chess.Board, san: str) -> str:
    """The legal moves that take the same kind of piece to the same square."""
    names = map(position.copy(stack=False).san, position.legal_moves)
    alike = (name for name in names if name[0] == san[0] and name.rstrip("+#")[-2:] == san[-2:])
    return " or ".join(sorted(alike))
