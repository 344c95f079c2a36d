"""Where the pieces stand, and how they move.

A set of squares is a *bitboard*: a number in which a1 is bit 0, h1 is bit 7 and h8 is bit 63.
The tables of what a piece attacks are python-chess's. Its board is not used for moving: that
changes as it moves, and to copy it for each position would cost more than the move does.
"""

from collections.abc import Iterator
from typing import NamedTuple, Self

import chess
from chess import BB_ALL, Bitboard, Square

from plyground import Move, Side, other

_PAWN_ATTACKS = chess.BB_PAWN_ATTACKS[chess.WHITE], chess.BB_PAWN_ATTACKS[chess.BLACK]  # by side
_HOME_RANKS = chess.BB_RANK_1, chess.BB_RANK_8
_PAWN_RANKS = chess.BB_RANK_2, chess.BB_RANK_7
_FORWARDS = 8, -8
_BIT = chess.BB_SQUARES
_NAMES = [[origin + target for target in chess.SQUARE_NAMES] for origin in chess.SQUARE_NAMES]
_PROMOTIONS = {"n": 1, "b": 2, "r": 3, "q": 4}  # their places among the kinds

SQUARES_OF = {
    name: (origin, target) for origin, row in enumerate(_NAMES) for target, name in enumerate(row)
}
"""Where a move starts and ends, by the first four characters of its name."""


class _Castling(NamedTuple):
    rook: Bitboard
    between: Bitboard
    crossed: Square
    """The square that the king passes over, and the rook lands on."""


_CASTLINGS = {  # by where the king lands
    chess.G1: _Castling(chess.BB_H1, chess.between(chess.E1, chess.H1), chess.F1),
    chess.C1: _Castling(chess.BB_A1, chess.between(chess.E1, chess.A1), chess.D1),
    chess.G8: _Castling(chess.BB_H8, chess.between(chess.E8, chess.H8), chess.F8),
    chess.C8: _Castling(chess.BB_A8, chess.between(chess.E8, chess.A8), chess.D8),
}


class Arrangement(NamedTuple):
    """A position without its counters: what must be the same for it to count as repeated."""

    kinds: tuple[Bitboard, ...]
    """Both sides' pawns, knights, bishops, rooks, queens and kings."""
    mine: Bitboard
    """The pieces of the side to move."""
    theirs: Bitboard
    side: Side
    castling: Bitboard
    """The rooks that may still castle."""
    en_passant: Bitboard
    """The square on which a pawn can legally take so, if there is one."""

    @classmethod
    def of(cls, board: chess.Board) -> Self:
        """The arrangement of a python-chess board that has one king of each colour."""
        kinds = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
        mine, theirs = board.occupied_co[board.turn], board.occupied_co[not board.turn]
        side: Side = 0 if board.turn == chess.WHITE else 1
        en_passant = 0
        if board.ep_square is not None and board.has_legal_en_passant():
            en_passant = _BIT[board.ep_square]
        return cls(kinds, mine, theirs, side, board.castling_rights, en_passant)

    def as_python_chess(self) -> chess.Board:
        """A new python-chess board, with the counters of a game's start."""
        board = chess.Board(None)
        board.turn = chess.BLACK if self.side else chess.WHITE
        board.pawns, board.knights, board.bishops = self.kinds[:3]
        board.rooks, board.queens, board.kings = self.kinds[3:]
        board.occupied = self.mine | self.theirs
        board.occupied_co[board.turn] = self.mine
        board.occupied_co[not board.turn] = self.theirs
        board.castling_rights = self.castling
        if self.en_passant:
            board.ep_square = chess.msb(self.en_passant)
        return board

    @property
    def white(self) -> Bitboard:
        """White's pieces."""
        return self.theirs if self.side else self.mine

    def moves(self, origins: Bitboard = BB_ALL, targets: Bitboard = BB_ALL) -> Iterator[Move]:
        """The legal moves from any of some squares to any of some others, in no special order."""
        kinds, mine, _, side, _, en_passant = self
        king = (kinds[5] & mine).bit_length() - 1
        guards = self._guards(king)
        promoting = kinds[0] & _PAWN_RANKS[1 - side]
        origins &= mine
        while origins:  # `chess.scan_reversed` does the same, but takes twice as long
            origin = origins.bit_length() - 1
            piece = _BIT[origin]
            origins ^= piece
            reach = self._reach(origin) & targets
            is_risky = piece & guards or reach & en_passant
            while reach:
                target = reach.bit_length() - 1
                reach ^= _BIT[target]
                if is_risky and self._exposes_the_king(origin, target, king):
                    continue
                if piece & promoting:
                    yield from (_NAMES[origin][target] + letter for letter in _PROMOTIONS)
                else:
                    yield _NAMES[origin][target]

    def allows(self, move: Move) -> bool:
        """Whether a move is legal. This is much quicker than to list them all."""
        if not (squares := SQUARES_OF.get(move[:4])):
            return False
        origin, target = squares
        return move in list(self.moves(_BIT[origin], _BIT[target]))

    def after(self, move: Move) -> Self:
        """The arrangement after a legal move."""
        old_kinds, mine, theirs, side, castling, en_passant = self
        origin, target = SQUARES_OF[move[:4]]
        left, reached = _BIT[origin], _BIT[target]
        kinds = list(old_kinds)
        mover = 0  # its place among the kinds
        while not kinds[mover] & left:
            mover += 1

        taken = theirs & reached
        if reached == en_passant and left & kinds[0]:
            taken = _BIT[target - _FORWARDS[side]]
        if taken:
            theirs ^= taken
            kinds = [squares & ~taken for squares in kinds]
        kinds[mover] ^= left
        kinds[_PROMOTIONS.get(move[4:], mover)] |= reached
        mine ^= left | reached

        if castling:
            castling &= ~(left | reached)
            if left & old_kinds[5]:
                castling &= ~_HOME_RANKS[side]
                if abs(target - origin) == 2:
                    rook, _, crossed = _CASTLINGS[target]
                    kinds[3] ^= rook | _BIT[crossed]
                    mine ^= rook | _BIT[crossed]

        after = type(self)(tuple(kinds), theirs, mine, other(side), castling, 0)
        if left & old_kinds[0] and abs(target - origin) == 16:
            return after._with_en_passant(origin + _FORWARDS[side])  # noqa: SLF001
        return after

    def _with_en_passant(self, square: Square) -> Self:
        """With the right to take a pawn that has just passed `square`, if that can be used."""
        takers = _PAWN_ATTACKS[other(self.side)][square] & self.kinds[0] & self.mine
        if not takers:
            return self
        allowed = self._replace(en_passant=_BIT[square])
        return allowed if any(allowed.moves(takers, _BIT[square])) else self

    def _guards(self, king: Square) -> Bitboard:
        """The pieces whose moves might leave the king in check. In check, that is all of them."""
        guards = _BIT[king]
        if attackers := self._attackers(king, self.theirs):  # they see through the mover's pieces
            for attacker in chess.scan_reversed(attackers):
                guards |= chess.between(king, attacker) & self.mine or BB_ALL
        return guards

    def _reach(self, origin: Square) -> Bitboard:
        """Where a piece could go, if its king might then be left in check."""
        (pawns, knights, bishops, rooks, queens, _), mine, theirs, side, castling, en_passant = self
        piece = _BIT[origin]
        occupied = mine | theirs
        if piece & pawns:
            steps = _BIT[origin + _FORWARDS[side]] & ~occupied
            if steps and piece & _PAWN_RANKS[side]:
                steps |= _BIT[origin + 2 * _FORWARDS[side]] & ~occupied
            return steps | _PAWN_ATTACKS[side][origin] & (theirs | en_passant)
        if piece & knights:
            attacks = chess.BB_KNIGHT_ATTACKS[origin]
        elif piece & bishops:
            attacks = _diagonals(origin, occupied)
        elif piece & rooks:
            attacks = _lines(origin, occupied)
        elif piece & queens:
            attacks = _diagonals(origin, occupied) | _lines(origin, occupied)
        else:
            attacks = chess.BB_KING_ATTACKS[origin]
            if castling & mine:
                attacks |= self._castling_targets(origin)
        return attacks & ~mine

    def _castling_targets(self, king: Square) -> Bitboard:
        """A king may not castle out of check, or across a square that is attacked."""
        occupied = self.mine | self.theirs
        targets = 0
        for target, (rook, between, crossed) in _CASTLINGS.items():
            if not rook & self.castling & self.mine or between & occupied:
                continue
            if not (self._attackers(king, occupied) or self._attackers(crossed, occupied)):
                targets |= _BIT[target]
        return targets

    def _exposes_the_king(self, origin: Square, target: Square, king: Square) -> bool:
        taken = reached = _BIT[target]
        if reached == self.en_passant and _BIT[origin] & self.kinds[0]:
            taken = _BIT[target - _FORWARDS[self.side]]
        occupied = (self.mine | self.theirs) & ~(_BIT[origin] | taken) | reached
        return bool(self._attackers(target if origin == king else king, occupied) & ~taken)

    def _attackers(self, square: Square, occupied: Bitboard) -> Bitboard:
        """The opponent's pieces that attack a square, if those in `occupied` block the way."""
        pawns, knights, bishops, rooks, queens, kings = self.kinds
        return self.theirs & (
            _PAWN_ATTACKS[self.side][square] & pawns
            | chess.BB_KNIGHT_ATTACKS[square] & knights
            | _diagonals(square, occupied) & (bishops | queens)
            | _lines(square, occupied) & (rooks | queens)
            | chess.BB_KING_ATTACKS[square] & kings
        )


def _diagonals(square: Square, occupied: Bitboard) -> Bitboard:
    return chess.BB_DIAG_ATTACKS[square][chess.BB_DIAG_MASKS[square] & occupied]


def _lines(square: Square, occupied: Bitboard) -> Bitboard:
    along_the_rank = chess.BB_RANK_ATTACKS[square][chess.BB_RANK_MASKS[square] & occupied]
    return along_the_rank | chess.BB_FILE_ATTACKS[square][chess.BB_FILE_MASKS[square] & occupied]
