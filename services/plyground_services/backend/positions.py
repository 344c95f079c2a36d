"""The positions that requests name, as a worker builds them."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache, partial

from plyground import IllegalMoveError, PlygroundError, Position, Registry, Spec, SpecError
from plyground.errors import blaming_board
from plyground_services.backend.describing import check_squares
from plyground_services.backend.preparing import Unprepared

_MAX_RECENT = 256


class Positions:
    """It holds them to the server's caps. The first use of a board raises `Unprepared`."""

    def __init__(self, registry: Registry, max_moves: int, max_squares: int) -> None:
        self._registry = registry
        self._max_moves = max_moves
        self._max_squares = max_squares
        self._imported_boards: set[str] = set()
        self._recent: dict[tuple[str, tuple[str, ...]], Position] = {}
        self._ready: dict[tuple[str, tuple[str, ...]], Position] = {}
        """The one position of a stored game that has been prepared for the next call."""
        self.start_of = lru_cache(maxsize=256)(self._start_of)

    def import_board(self, name: str) -> None:
        """Import all that a board needs, which may be much."""
        self._imported_boards.add(name)
        with suppress(PlygroundError):  # it needs options or an extra, or is broken
            self.start_of(name)

    def load(self, board: str, moves: Sequence[str], *, is_stored: bool = False) -> Position:
        """Return a board that no other call has. Only a caller's moves may be written any way."""
        self.start_of(board)
        if is_stored:
            return self._stored(board, tuple(moves))
        position = Position.load(board, moves, registry=self._registry)
        if len(position.moves) > self._max_moves:  # one text may have held many
            raise SpecError(f"this server takes at most {self._max_moves} moves")
        return position

    def continued(self, board: str, moves: Sequence[str]) -> Position:
        """As `load`, but go on from a game's last turn if that was recent.

        The board is shared with other calls, so it is not for a player that might tamper with it.
        """
        position = self._from_recent(board, tuple(moves)) or self.load(board, moves)
        self._remember(board, position)
        return position

    def _stored(self, board: str, moves: tuple[str, ...]) -> Position:
        """The moves are played off the clock, as a board may be slow."""
        ready = self._ready.pop((board, moves), None)
        if ready is None:
            raise Unprepared(partial(self._make_ready, board, moves))
        return ready

    def _make_ready(self, board: str, moves: tuple[str, ...]) -> None:
        """Go on from the game's last turn. The last board is given away, and so is not kept."""
        if not moves:
            self._ready = {(board, moves): Position.replay(board, registry=self._registry)}
            return
        furthest = self.start_of(board)
        for (spec, known), position in self._recent.items():
            is_further = len(furthest.moves) < len(known) < len(moves)
            if spec == board and is_further and moves[: len(known)] == known:
                furthest = position
        before = furthest.after(moves[len(furthest.moves) : -1])
        self._remember(board, before)
        self._ready = {(board, moves): before.after(moves[-1:])}

    def _remember(self, board: str, position: Position) -> None:
        self._recent[board, position.moves] = position
        if len(self._recent) > _MAX_RECENT:
            del self._recent[next(iter(self._recent))]

    def _from_recent(self, board: str, moves: tuple[str, ...]) -> Position | None:
        for new in (1, 2):
            if earlier := self._recent.pop((board, moves[:-new]), None):
                try:
                    return earlier.after(moves[-new:])
                except IllegalMoveError:  # it may only be written in another way
                    return None
        return None

    def _start_of(self, board: str) -> Position:
        name = Spec.name_of(board)
        if name not in self._imported_boards:
            raise Unprepared(partial(self.import_board, name))
        start = Position.replay(board, registry=self._registry)
        with blaming_board():
            check_squares(start.board.view(), self._max_squares)
        return start
