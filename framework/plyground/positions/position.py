"""A position as it crosses a process or a network: a board spec, and the moves from the start."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple, Self

from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.moves import Move
from plyground.core.spec import Spec
from plyground.core.turn import Turn
from plyground.errors import BoardError, IllegalMoveError, SpecError, blaming_board
from plyground.frontend import setting
from plyground.positions.notation import read_move, read_moves
from plyground.registry.catalog import Entry
from plyground.registry.registry import Registry, installed
from plyground.text import quoted

DEFAULT_BOARD = "tictactoe"


@dataclass(frozen=True, slots=True, repr=False)
class Position:
    """A board and how it arose. `spec` is canonical, and `moves` are in the game's notation."""

    spec: str
    moves: tuple[Move, ...]
    board: Board

    @classmethod
    def load(
        cls,
        spec: str,
        moves: str | Iterable[str] = (),
        *,
        registry: Registry | None = None,
        played: bool = False,
    ) -> Self:
        """Play `moves` from the initial board: a list, or text like `4 4 5`, `445` or `1. e4`.

        A game that has been `played` already may have a start that no new game can.
        """
        if not isinstance(spec, str):
            raise SpecError(
                f"a board is given by its spec, such as {DEFAULT_BOARD!r}, not {spec!r}"
            )
        canonical, make, set_up, objection = _factory(spec, registry or installed())
        with blaming_board():
            board = make()
            if not isinstance(board, Board):
                raise BoardError(f"the factory of {canonical} must return a plyground.Board")
            if objection and not played:
                raise SpecError(objection)
            replay = read_moves(board, moves, set_up=set_up)
        return cls(canonical, tuple(replay.moves), replay.board)

    @classmethod
    def replay(
        cls, spec: str, moves: Iterable[Move] = (), *, registry: Registry | None = None
    ) -> Self:
        """Play moves that the program itself stored or listed. Each must be exactly a legal move.

        The start is not checked, since a stored game may have one that no new game can.
        """
        factory = _factory(spec, registry or installed())
        with blaming_board():
            board = factory.make()
        return cls(factory.spec, (), board).after(moves)

    def after(self, moves: Iterable[Move]) -> Self:
        """The position after more moves, each of which must be exactly a legal move."""
        board = self.board
        played = list(self.moves)
        with blaming_board():
            for move in moves:
                if move not in board.legal_moves():
                    raise IllegalMoveError(
                        f"move {len(played) + 1} ({quoted(str(move))}) is not legal on {self.spec}"
                    )
                board = board.play(move)
                played.append(move)
        return type(self)(self.spec, tuple(played), board)

    def parse_move(self, text: str) -> Move:
        """The next move, in any form that `load` reads. `IllegalMoveError` says why it is none."""
        with blaming_board():
            return read_move(self.board, text, self.moves)

    def __repr__(self) -> str:
        return f"Position.load({self.spec!r}, {' '.join(self.moves)!r})"

    def _repr_html_(self) -> str:
        return self.board._repr_html_()


def turn_at(spec: str, moves: tuple[Move, ...], board: Board, seed: int, limit: Limit) -> Turn:
    """The turn of whoever is to move on `board`."""
    return Turn(
        board=board, side=board.to_move(), seed=seed, limit=limit, board_spec=spec, history=moves
    )


def load_board(spec: str, *, registry: Registry | None = None) -> Board:
    """The initial board that `spec` names, with its options."""
    return Position.load(spec, registry=registry).board


class History:
    """A game so far: its moves, which the caller vouches for, and the board before each."""

    def __init__(self, spec: str, moves: Iterable[Move], registry: Registry) -> None:
        self.spec = spec
        self.initial_board = _factory(spec, registry).make
        self.moves: list[Move] = []
        self.boards: list[Board] = [self.initial_board()]
        for move in moves:
            self.play(move)

    def play(self, move: Move) -> Board:
        """Add a move, and give the board after it."""
        self.boards.append(board := self.boards[-1].play(move))
        self.moves.append(move)
        return board

    def rewind(self, plies: int) -> None:
        """Keep only the first `plies` moves."""
        del self.moves[plies:], self.boards[plies + 1 :]

    def fresh_position(self) -> Position:
        """The position as it stands, to give to a player."""
        return Position(self.spec, tuple(self.moves), self._fresh_board())

    def turn(self, seed: int, limit: Limit) -> Turn:
        """The turn of whoever is to move."""
        return turn_at(self.spec, tuple(self.moves), self._fresh_board(), seed, limit)

    def _fresh_board(self) -> Board:
        """The current board made afresh, so that a player who tampers with it harms nobody."""
        return self.boards[-2].play(self.moves[-1]) if self.moves else self.initial_board()


class _Factory(NamedTuple):
    spec: str
    """The canonical one."""
    make: Callable[[], Board]
    set_up: bool
    """Whether a FEN sets the board up."""
    objection: str
    """Why no new game may start from it; empty if one may."""


@lru_cache(maxsize=128)
def _factory(text: str, registry: Registry) -> _Factory:
    spec = Spec.parse(text)
    if spec.path or spec.address:
        raise SpecError(
            f"a board is given by name, not as {quoted(text)}; for one in a file, load the file "
            f"with {setting('plugin')}, and give the name that it registers"
        )
    entry = registry.boards[spec.name]
    values = entry.values(spec.options)
    set_up = "fen" in values and values["fen"] != entry.options["fen"].default
    make = partial(entry.build, values, registry)
    return _Factory(entry.canonical(values), make, set_up, _objection(entry, values))


def _objection(entry: Entry, values: Mapping[str, object]) -> str:
    with blaming_board():
        try:
            if entry.check:
                entry.check(**values)
        except ValueError as error:
            return f"{entry.name}: {error}"
    return ""
