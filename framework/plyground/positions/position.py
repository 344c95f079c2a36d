"""A position as it crosses a process or a network: a board's spec, and the moves from the start."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.moves import Move
from plyground.core.record import GameRecord
from plyground.core.spec import Spec
from plyground.core.turn import Turn
from plyground.errors import BoardError, IllegalMoveError, SpecError, blaming_board
from plyground.frontend import setting
from plyground.positions.origin import board_entry, origin_of, require_board
from plyground.positions.pasted import read_move, read_moves
from plyground.registry.catalog import Entry
from plyground.registry.registry import Registry, installed
from plyground.text import quoted

DEFAULT_BOARD = "tictactoe"

SET_UP_OPTION = "fen"
"""A board that has an option of this name can be set up by the flag of the same name."""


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
        """Play moves as a person gives them: a list, or text like `4 4 5`, `445` or `1. e4`.

        A game that has been `played` already may have a start that no new game can.
        """
        if not isinstance(spec, str):
            raise SpecError(
                f"a board is given by its spec, such as {DEFAULT_BOARD!r}, not {spec!r}"
            )
        factory = _factory(spec, registry or installed())
        if factory.objection and not played:
            raise SpecError(factory.objection)
        with blaming_board():
            if not isinstance(moves, str):
                moves = list(moves)
                if moves and factory.parses_strictly:
                    with suppress(IllegalMoveError):
                        return cls(factory.spec, *_parsed_and_played(factory.shared_board, moves))
            board = factory.initial_board()
            if not moves:
                return cls(factory.spec, (), board)
            transcript = read_moves(board, moves, set_up=factory.is_set_up)
        return cls(factory.spec, tuple(transcript.moves), transcript.board)

    @classmethod
    def replay(
        cls, spec: str, moves: Iterable[Move] = (), *, registry: Registry | None = None
    ) -> Self:
        """Play moves that the program itself stored or listed. Each must be exactly a legal move.

        The start is not checked, since a stored game may have one that no new game can.
        """
        return cls.load(spec, registry=registry, played=True).after(moves)

    @classmethod
    def at_end_of(cls, game: GameRecord, *, registry: Registry | None = None) -> Self:
        """Replay a recorded game on its own board. `SpecError` names a plugin that it lacks."""
        registry = registry or installed()
        require_board(game.board, game.board_origin, registry)
        return cls.replay(game.board, game.moves, registry=registry)

    def after(self, moves: Iterable[Move]) -> Self:
        """The position after more moves, each of which must be exactly a legal move."""
        board = self.board
        played = list(self.moves)
        with blaming_board():
            for move in moves:
                if move not in board.legal_moves():
                    raise not_legal(move, len(played), self.spec)
                board = board.play(move)
                played.append(move)
        return type(self)(self.spec, tuple(played), board)

    def continued(self, moves: str | Iterable[str]) -> Self:
        """The position after more moves, in any form that `load` reads."""
        with blaming_board():
            transcript = read_moves(self.board, moves, played=self.moves, set_up=True)
        return type(self)(self.spec, tuple(transcript.moves), transcript.board)

    def parse_move(self, text: str) -> Move:
        """The next move, in any form that `load` reads. `IllegalMoveError` says why it is none."""
        with blaming_board():
            return read_move(self.board, text, self.moves)

    def __repr__(self) -> str:
        return f"Position.load({self.spec!r}, {' '.join(self.moves)!r})"

    def _repr_html_(self) -> str:
        return self.board._repr_html_()


def not_legal(move: Move, ply: int, spec: str) -> IllegalMoveError:
    """The error for a stored move that the rules refuse, after `ply` earlier moves."""
    return IllegalMoveError(f"move {ply + 1} ({quoted(str(move))}) is not legal on {spec}")


def _parsed_and_played(board: Board, words: Iterable[str]) -> tuple[tuple[Move, ...], Board]:
    """Play a move for each word. This is five times as quick as `read_moves`, as it lists none.

    It is for a board that was registered with `parses_strictly`.
    """
    moves = []
    for word in words:
        move = board.parse_move(str(word))
        board = board.play(move)
        moves.append(move)
    return tuple(moves), board


def turn_at(
    spec: str, moves: tuple[Move, ...], board: Board, seed: int, limit: Limit, game_id: str
) -> Turn:
    """The turn of whoever is to move on `board`."""
    return Turn(
        board=board,
        side=board.to_move(),
        seed=seed,
        limit=limit,
        board_spec=spec,
        history=moves,
        game_id=game_id,
    )


def load_board(spec: str, *, registry: Registry | None = None) -> Board:
    """The initial board that `spec` names, with its options."""
    return Position.load(spec, registry=registry).board


def is_set_up(spec: str, registry: Registry) -> bool:
    """Whether a board's spec gives a start other than the usual one."""
    return _factory(spec, registry).is_set_up


class History:
    """A game so far: its moves, and the board before each. The moves are not checked."""

    def __init__(self, spec: str, moves: Iterable[Move], registry: Registry) -> None:
        self.spec = spec
        factory = _factory(spec, registry)
        self.initial_board = factory.initial_board
        self.board_origin = factory.origin
        self.moves: list[Move] = []
        self.boards: list[Board] = [self.initial_board()]
        for move in moves:
            self.play(move)

    def play(self, move: Move) -> Board:
        """Add a move, and give the board after it."""
        board = self.boards[-1].play(move)
        self.boards.append(board)
        self.moves.append(move)
        return board

    def rewind(self, plies: int) -> None:
        """Keep only the first `plies` moves."""
        del self.moves[plies:]
        del self.boards[plies + 1 :]

    def fresh_position(self) -> Position:
        """The position as it stands, to give to a player."""
        return Position(self.spec, tuple(self.moves), self._fresh_board())

    def turn(self, seed: int, limit: Limit, game_id: str, *, trusted: bool = False) -> Turn:
        """The turn of whoever is to move. Only a `trusted` player is given our own board."""
        board = self.boards[-1] if trusted else self._fresh_board()
        return turn_at(self.spec, tuple(self.moves), board, seed, limit, game_id)

    def _fresh_board(self) -> Board:
        """The current board made afresh, so that a player who tampers with it harms nobody."""
        return self.boards[-2].play(self.moves[-1]) if self.moves else self.initial_board()


class _BoardFactory:
    """A registered board, with values for its options."""

    def __init__(self, entry: Entry, options: Mapping[str, str], registry: Registry) -> None:
        self._entry = entry
        self.parses_strictly = entry.parses_strictly
        self._registry = registry
        self._values = entry.values(options)
        self.spec = entry.canonical(self._values)
        self.origin = origin_of(entry, registry)
        option = entry.options.get(SET_UP_OPTION)
        self.is_set_up = option is not None and self._values[option.name] != option.default
        self.objection = self._objection()
        """Why no new game may start from it; empty if one may."""

    def initial_board(self) -> Board:
        board = self._entry.build(self._values, self._registry)
        if not isinstance(board, Board):
            raise BoardError(f"the factory of {self.spec} must return a plyground.Board")
        return board

    @cached_property
    def shared_board(self) -> Board:
        """One initial board for many games, which must never be handed to a player."""
        return self.initial_board()

    def _objection(self) -> str:
        if not self._entry.check:
            return ""
        with blaming_board():
            try:
                self._entry.check(**self._values)
            except ValueError as error:
                return f"{self._entry.name}: {error}"
        return ""


@lru_cache(maxsize=128)
def _factory(text: str, registry: Registry) -> _BoardFactory:
    spec = Spec.parse(text)
    if spec.path or spec.address:
        raise SpecError(
            f"a board is given by name, not as {quoted(text)}; for one in a file, load the file "
            f"with {setting('plugin')}, and give the name that it registers"
        )
    return _BoardFactory(board_entry(spec.name, registry), spec.options, registry)
