"""Moves as chess players write them."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache

import chess
from chess import Bitboard, PieceType

from plyground import IllegalMoveError, Move
from plyground_plugins.games.chess.arrangement import Arrangement

_FIGURINES = str.maketrans("♔♕♖♗♘♚♛♜♝♞\u2013\u2011\u00d7:", "KQRBNKQRBN--xx", "♙♟() \t")
_SUFFIXES = re.compile(r"(e\.?p\.?|[+#!?†‡]){0,6}$")
_MAX_CHARS = 20
_STANDARD = re.compile(
    r"(?:(?P<piece>[NBRQK])(?P<file>[a-h])?(?P<rank>[1-8])?x?|(?P<pawn_file>[a-h])x)?"
    r"(?P<target>[a-h][1-8])(?:=(?P<promotion>[NBRQ]))?[+#]?"
)
_CASTLING_TARGETS = {"O-O": chess.BB_G1 | chess.BB_G8, "O-O-O": chess.BB_C1 | chess.BB_C8}


class AlgebraicNames(Mapping[Move, str]):
    """Each legal move's name in Standard Algebraic Notation, worked out when it is asked for."""

    def __init__(self, position: chess.Board, moves: Collection[Move]) -> None:
        self._position = position
        self._moves = moves

    def __getitem__(self, move: Move) -> str:
        if move not in self._moves:
            raise KeyError(move)
        # To see whether it gives check, `san` plays the move, and other threads may be reading.
        return self._position.copy(stack=False).san(chess.Move.from_uci(move))

    def __iter__(self) -> Iterator[Move]:
        return iter(self._moves)

    def __len__(self) -> int:
        return len(self._moves)


def read_standard_move(arrangement: Arrangement, text: str) -> Move | None:
    """A quick `read_move` for files of games. It reads only what a program would write."""
    if len(text) > _MAX_CHARS or not (meaning := _standard_meaning(text)):
        return None
    kind, origins, target, ending = meaning
    found = None
    for move in arrangement.moves(origins & arrangement.kinds[kind - 1], target):
        if move.endswith(ending):
            if found:
                return None
            found = move
    return found


@lru_cache(maxsize=8192)
def _standard_meaning(text: str) -> tuple[PieceType, Bitboard, Bitboard, str] | None:
    """The kind of piece, where it may start, where it lands, and how the move's name ends."""
    if targets := _CASTLING_TARGETS.get(text.removesuffix("+")):
        return chess.KING, chess.BB_E1 | chess.BB_E8, targets, ""
    parts = _STANDARD.fullmatch(text)
    if not parts:
        return None
    target = chess.parse_square(parts["target"])
    kind = chess.PIECE_SYMBOLS.index((parts["piece"] or "P").lower())
    # `Kg1` never means castling.
    origins = chess.BB_KING_ATTACKS[target] if kind == chess.KING else chess.BB_ALL
    file = parts["file"] if parts["piece"] else parts["pawn_file"] or parts["target"][0]
    if file:
        origins &= chess.BB_FILES[chess.FILE_NAMES.index(file)]
    if parts["rank"]:
        origins &= chess.BB_RANKS[chess.RANK_NAMES.index(parts["rank"])]
    ending = parts["target"] + (parts["promotion"] or "").lower()
    return kind, origins, chess.BB_SQUARES[target], ending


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
