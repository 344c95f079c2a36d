"""English checkers (draughts). Side 0, drawn as x, is Black; capitals are kings.

Squares are numbered as in the game's literature, and bit n of a set of pieces is square n:

     .  1  .  2  .  3  .  4      Black starts here, and moves down
     5  .  6  .  7  .  8  .
            ...
    29  . 30  . 31  . 32  .      White starts here, and moves up
"""

import re
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

from plyground import (
    Board,
    Diagram,
    IllegalMoveError,
    Move,
    Outcome,
    RegisterBoard,
    Side,
    hookimpl,
    other,
)
from plyground_plugins.games.views import CheckersView

_Pieces: TypeAlias = tuple[int, int, int]  # Black's, White's, and the kings of both
_Effect: TypeAlias = tuple[int, int, int]  # from, to, and the set of pieces taken

# Each square's (row, column), from the top left; and the other way round.
_CELL = {n + 1: (n // 4, n % 4 * 2 + (n // 4 + 1) % 2) for n in range(32)}
_SQUARE = {cell: square for square, cell in _CELL.items()}
_ROWS = [0b11110 << 4 * row for row in range(8)]
_CROWNING = (_ROWS[7], _ROWS[0])  # by side
_CENTRE = sum(1 << square for square in (10, 11, 14, 15, 18, 19, 22, 23))
_QUIET_PLIES = 80  # so many with no capture and no man moved are a draw
_COUNTERS = re.compile(r"(:\s*[HF][0-9]+\s*){1,2}$")  # of quiet plies and of moves, in a FEN
_KING = 2  # after the two sides, as an index of `_Pieces` and `_DIAGONALS`


def _diagonals(square: int, downs: tuple[int, ...]) -> list[tuple[int, int]]:
    """Each neighbour in these directions, with the square beyond it, or 0 if there is none."""
    row, column = _CELL[square]
    found = []
    for down in downs:
        for right in (-1, 1):
            near = _SQUARE.get((row + down, column + right))
            if near:
                found.append((near, _SQUARE.get((row + 2 * down, column + 2 * right), 0)))
    return found


# For Black's men, White's men, and kings.
_DIAGONALS = [{s: _diagonals(s, downs) for s in _CELL} for downs in ((1,), (-1,), (-1, 1))]


def _squares(pieces: int) -> Iterator[int]:
    """The number of each square in a set, lowest first."""
    while pieces:
        lowest = pieces & -pieces
        yield lowest.bit_length() - 1
        pieces ^= lowest


@dataclass(frozen=True, repr=False)
class Checkers(Board):
    """A position, with as much of its past as the draw rules can still use."""

    pieces: _Pieces
    side: Side
    past: tuple[_Pieces, ...] = ()
    """The positions since the last capture or move of a man. No earlier one can come again."""
    play_on: bool = False
    """The draw rules are off, so no past is kept."""

    def __repr__(self) -> str:
        return f"<checkers {self.view()['fen']}>"

    def to_move(self) -> Side:
        return self.side

    def legal_moves(self) -> Sequence[Move]:
        return [] if self.outcome() else list(self._effects)

    def play(self, move: Move) -> Self:
        if move not in self._effects:
            move = self.parse_move(str(move))  # another spelling, or else this says what is wrong
        start, end, taken = self._effects[move]
        side = self.side
        own = (self.pieces[side] ^ (1 << start)) | (1 << end)
        rival = self.pieces[1 - side] ^ taken
        kings = self.pieces[_KING]
        was_king = kings >> start & 1
        kings &= ~((1 << start) | taken)
        if was_king or _CROWNING[side] >> end & 1:
            kings |= 1 << end
        pieces = (rival, own, kings) if side else (own, rival, kings)
        can_repeat = was_king and not taken
        past = (*self.past, self.pieces) if can_repeat and not self.play_on else ()
        return type(self)(pieces, other(side), past, self.play_on)

    def outcome(self) -> Outcome | None:
        if not self._effects:
            return Outcome(other(self.side), "opponent_cannot_move")
        if not self.pieces[1 - self.side]:  # only in a set-up
            return Outcome(self.side, "opponent_cannot_move")
        with_this_mover = self.past[-2::-2]
        if with_this_mover.count(self.pieces) >= 2:
            return Outcome(None, "repetition")
        if len(self.past) >= _QUIET_PLIES:
            return Outcome(None, "forty_moves")
        return None

    def key(self) -> Hashable:
        # The past is in the key: the same pieces can be a win, or one move from a draw.
        return self.pieces, self.side, self.past, self.play_on

    def is_quiet(self) -> bool:
        return not any(taken for _, _, taken in self._effects.values())

    def parse_move(self, text: str) -> Move:
        """Any separator will do, and a capture may leave out squares if it stays unambiguous."""
        legal = self.legal_moves()
        if not legal:
            raise IllegalMoveError("the game is already over")
        problem = "type the squares from and to, like 11-15"
        if re.fullmatch(r"[0-9]{1,2}([\s,:x-]+[0-9]{1,2})+", text.strip().lower()):
            typed = [int(number) for number in re.findall("[0-9]+", text)]
            paths = {move: _path(move) for move in legal}
            meant = [move for move in legal if paths[move] == typed]
            if not meant:
                meant = [move for move in legal if _abbreviates(typed, paths[move])]
            if len(meant) == 1:
                return meant[0]
            if meant:
                raise IllegalMoveError(f"that could be {' or '.join(meant)}; type the whole path")
            problem = "that is not legal" if self.is_quiet() else "you must capture, to the end"
        raise IllegalMoveError(f"{problem}; choose from {', '.join(legal)}")

    def evaluate(self) -> float:
        """Material, worth more as the board empties; then advance, the back row and the centre."""
        mine, theirs = self._strength(self.side), self._strength(other(self.side))
        lead = (mine - theirs) / (mine + theirs)
        # The stronger side must close in, or its kings shuffle until the game is drawn.
        stronger = self.side if lead > 0 else other(self.side)
        hunters = [_CELL[square] for square in _squares(self.pieces[stronger] & self.pieces[_KING])]
        if hunters and self.pieces[other(stronger)]:
            prey = [_CELL[square] for square in _squares(self.pieces[other(stronger)])]
            gaps = [_distance_to_nearest(hunter, prey) for hunter in hunters]
            lead *= 1 - sum(gaps) / len(gaps) / 80
        # A lead fades as the draw comes nearer, so that the leader looks for progress.
        return lead * (1 - len(self.past) / (4 * _QUIET_PLIES))

    def view(self) -> CheckersView:
        black, white, kings = (list(_squares(pieces)) for pieces in self.pieces)
        return {
            "width": 8,
            "height": 8,
            "rows": [row.upper().replace(" ", ".") for row in self._rows()],
            "black": black,
            "white": white,
            "kings": kings,
            "fen": f"{'BW'[self.side]}:W{_listed(white, kings)}:B{_listed(black, kings)}",
            "quiet_plies": len(self.past),
        }

    def diagram(self) -> Diagram:
        paths = {move: [_CELL[square] for square in _path(move)] for move in self.legal_moves()}
        return Diagram(
            rows=self._rows(),
            cell_labels={cell: str(square) for square, cell in _CELL.items()},
            targets={move: path[-1] for move, path in paths.items()},
            sides=("Black", "White"),
            glyphs={_CELL[square]: "♛" for square in _squares(self.pieces[_KING])},
            shaded=tuple(_SQUARE),
            paths=paths,
            bottom=1,
        )

    @cached_property
    def _effects(self) -> dict[Move, _Effect]:
        """What each move does: the captures if there are any, since capturing is forced."""
        own, rival = self.pieces[self.side], self.pieces[other(self.side)]
        occupied = own | rival | 1  # bit 0 stands for off the board
        steps: dict[Move, _Effect] = {}
        captures: dict[Move, _Effect] = {}
        for start in _squares(own):
            diagonals = _DIAGONALS[_KING if self.pieces[_KING] >> start & 1 else self.side]
            for near, beyond in diagonals[start]:
                if not occupied >> near & 1:
                    steps[f"{start}-{near}"] = start, near, 0
                elif rival >> near & 1 and not occupied >> beyond & 1:
                    blocked = occupied ^ (1 << start)  # a king may come back to its own square
                    jumps = _jumps([start, beyond], 1 << near, diagonals, rival, blocked)
                    for path, taken in jumps:
                        captures["x".join(map(str, path))] = start, path[-1], taken
        return captures or steps

    def _strength(self, side: Side) -> int:
        own = self.pieces[side]
        men = own & ~self.pieces[_KING]
        rows = _ROWS[::-1] if side else _ROWS  # from this side's own back row
        return (
            150 * own.bit_count()
            - 50 * men.bit_count()
            + 4 * (men & (rows[4] | rows[5] | rows[6])).bit_count()
            + 6 * (men & (rows[6] | rows[0])).bit_count()
            + 3 * (own & _CENTRE).bit_count()
        )

    def _rows(self) -> list[str]:
        grid = [[" "] * 8 for _ in range(8)]
        black, white, kings = self.pieces
        for square, (row, column) in _CELL.items():
            mark = "."
            if black >> square & 1:
                mark = "x"
            elif white >> square & 1:
                mark = "o"
            grid[row][column] = mark.upper() if kings >> square & 1 else mark
        return ["".join(row) for row in grid]


def _jumps(
    path: list[int],
    taken: int,
    diagonals: dict[int, list[tuple[int, int]]],
    rival: int,
    blocked: int,
) -> Iterator[tuple[list[int], int]]:
    """Every way to finish a capture. A man keeps a man's diagonals, so crowning ends its move."""
    finished = True
    for near, beyond in diagonals[path[-1]]:
        if (rival & ~taken) >> near & 1 and not blocked >> beyond & 1:
            finished = False
            yield from _jumps([*path, beyond], taken | 1 << near, diagonals, rival, blocked)
    if finished:
        yield path, taken


def _distance_to_nearest(cell: tuple[int, int], others: list[tuple[int, int]]) -> int:
    row, column = cell
    return min([max(abs(row - y), abs(column - x)) for y, x in others])


def _listed(squares: list[int], kings: list[int]) -> str:
    """One side's squares as a FEN lists them."""
    return ",".join(f"K{square}" if square in kings else str(square) for square in squares)


def _path(move: Move) -> list[int]:
    return [int(square) for square in re.split("[x-]", move)]


def _abbreviates(typed: list[int], path: list[int]) -> bool:
    """Whether `typed` has the path's two ends, and some of its other squares in their order."""
    if typed[0] != path[0] or typed[-1] != path[-1]:
        return False
    stops = iter(path[1:-1])  # `in` uses an iterator up as far as it finds the square
    return all(square in stops for square in typed[1:-1])


def checkers(fen: str = "B:W21-32:B1-12", play_on: bool = False) -> Board:
    """Jump over your opponent's pieces to take them all.

    This is English checkers, or draughts. Black moves first. A man steps one square diagonally
    forwards, or jumps over an opposing piece to the empty square beyond, and takes it. You must
    jump if you can, and go on while you can. A man that reaches the far row becomes a king, which
    may also go backwards. A side with no move loses. A third repetition is a draw, as are 40 moves
    each with no capture and no man moved, unless play_on=true.

    Type a move as 11-15, and a capture as 1x10x19. In plain text Black is x, and capitals are
    kings. `fen` sets the start, as in B:W26,K27:B22. With ? for the mover, Black moves. Counters
    at its end, as in :H0:F1, are ignored.
    """
    text = _COUNTERS.sub("", fen.upper().strip(' ."'))
    mover, *lists = (part.strip() for part in text.split(":"))
    if mover == "?":  # PDN's way to say that nobody knows
        mover = "B"
    if mover not in ("B", "W") or sorted(part[:1] for part in lists) != ["B", "W"]:
        raise ValueError("fen must be the mover and both sides' squares, as in B:W21-32:B1-12")
    pieces = [0, 0, 0]
    for part in lists:
        side = "BW".index(part[0])
        for square, is_king in _read_squares(part[1:]):
            if (pieces[0] | pieces[1]) >> square & 1:
                raise ValueError(f"fen has two pieces on {square}; remove one")
            pieces[side] |= 1 << square
            if is_king:
                pieces[_KING] |= 1 << square
            elif _CROWNING[side] >> square & 1:
                raise ValueError(f"fen has a man on {square}, where it is a king: K{square}")
    black, white, kings = pieces
    if not 0 < max(black.bit_count(), white.bit_count()) <= 12:
        raise ValueError("fen must have a piece on the board, and at most 12 for each side")
    return Checkers((black, white, kings), 0 if mover == "B" else 1, (), play_on)


def _read_squares(text: str) -> Iterator[tuple[int, bool]]:
    """Each square of a FEN's list, such as `K9,21-24`, and whether it holds a king."""
    for item in re.findall(r"[^\s,]+", text):
        found = re.fullmatch(r"K?(?P<first>[0-9]{1,2})(-(?P<last>[0-9]{1,2}))?", item)
        first = int(found["first"]) if found else 0
        last = int(found["last"]) if found and found["last"] else first
        if not 1 <= first <= last <= 32:
            raise ValueError(f"fen has {item[:20]!r}; squares are 1 to 32, as in 9, K9 or 1-12")
        for square in range(first, last + 1):
            yield square, item.startswith("K")


def move_number(board: Board, ply: int) -> str:
    """As in PDN: `10.` before Black's move, and `10...` before White's."""
    if board.to_move() == 0:
        return f"{(ply + 1) // 2 + 1}."
    return f"{ply // 2 + 1}..."


@hookimpl
def register_boards(register: RegisterBoard) -> None:
    register(
        "checkers",
        checkers,
        title="Checkers",
        order=40,
        later_options=["play_on"],
        without_draws={"play_on": "true"},
        move_number=move_number,
    )
