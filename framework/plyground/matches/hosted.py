"""A game whose moves arrive one request at a time, and which is stored between them."""

from collections.abc import Mapping, Sequence

from plyground.core.board import Board, Outcome
from plyground.core.moves import Move, Side, other
from plyground.core.record import GameRecord
from plyground.core.turn import Forfeit
from plyground.errors import IllegalMoveError
from plyground.matches.faults import DRAWN_ON_TIME, fault_of, is_drawn_on_time
from plyground.matches.game import Game
from plyground.positions.position import Position
from plyground.registry.registry import Registry


class HostedGame(Game):
    """It goes on from `record`, whose players are by side, and is drawn after `max_plies`."""

    def __init__(self, record: GameRecord, registry: Registry, max_plies: int) -> None:
        position = Position.load(record.board, record.moves, registry=registry, played=True)
        self._begin(position, registry, {"players": record.players})
        self._continue(record)
        self._registry = registry
        self._max_plies = max_plies
        if record.finished:
            self._outcome = Outcome(record.winner, record.reason)
            self._facts |= {"forfeit": record.forfeit, "fault": record.fault}

    @property
    def boards(self) -> Sequence[Board]:
        """The initial board, and the board after each move."""
        return self._history.boards

    def move(self, move: Move | None, info: Mapping[str, object], seconds: float | None) -> None:
        """Play a legal move; None resigns."""
        self._play(move, info, seconds)
        if not self._outcome and len(self._history.moves) >= self._max_plies:
            self._outcome = Outcome(None, "move_limit")

    def undo(self) -> None:
        """Go back to before the last move that a person made."""
        if not self._undo(self._facts["_people"]):
            raise IllegalMoveError("there is no move to take back")

    def note_hint(self) -> None:
        """The side to move has been given a hint."""
        self._help(self._side)

    def resign(self, side: Side) -> None:
        """That side gives up, whoever is to move."""
        self._outcome = Outcome(other(side), "resignation")

    def forfeit(self, forfeit: Forfeit) -> None:
        """The side to move has failed to."""
        if is_drawn_on_time(forfeit, self.position, self._registry):
            self._outcome = DRAWN_ON_TIME
            return
        self._outcome = Outcome(other(self._side), "forfeit")
        self._facts |= {"forfeit": forfeit.code, "fault": fault_of(forfeit, self.boards[-1], "")}

    def rename(self, side: Side, name: str) -> None:
        """Say who plays a side."""
        players = list(self._facts["players"])
        players[side] = name
        self._facts["players"] = tuple(players)
