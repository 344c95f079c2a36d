"""The referee: asks each seat in turn, and names every ending."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from plyground.core.board import Board, Outcome
from plyground.core.limit import NO_LIMIT, Limit
from plyground.core.moves import Move, Side, other
from plyground.core.replies import accept
from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.core.turn import Choice, Forfeit, Quit, TakeBack
from plyground.matches.board_faults import check_replay
from plyground.matches.clocks import Clocks
from plyground.matches.faults import DRAWN_ON_TIME, fault_of, is_drawn_on_time, reproduction
from plyground.matches.game import Game
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import Seat
from plyground.seats.blame import Role
from plyground.seats.timing import baseline_limit

_SIDES: tuple[Side, Side] = (0, 1)
_REPLAYS_OF_A_FORFEIT = 20


class PlayedMove(NamedTuple):
    """A move that has just been made."""

    side: Side
    choice: Choice
    seconds: float


class Listener:
    """Hears of a game as it is played."""

    def started(self, game: "RefereedGame") -> None:
        """Before any seat is started."""

    def moved(self, game: "RefereedGame", move: PlayedMove) -> None:
        """After each move."""

    def took_back(self, game: "RefereedGame") -> None:
        """After a person has undone some moves."""

    def left(self, game: "RefereedGame") -> None:
        """A person has quit, or pressed Ctrl-C."""

    def finished(self, game: "RefereedGame") -> None:
        """Once there is a result."""


class RefereedGame(Game):
    """A game between `seats`, which are by side. `facts` are fields for its record."""

    def __init__(
        self,
        opening: Position,
        seats: Sequence[Seat],
        registry: Registry,
        settings: MatchSettings,
        **facts: Any,
    ) -> None:
        facts["_people"] = seats[0].interactive | seats[1].interactive << 1
        self._begin(opening, registry, facts)
        self.seats = seats
        self._registry = registry
        self._settings = settings

    @property
    def boards(self) -> Sequence[Board]:
        """The initial board, and the board after each move."""
        return self._history.boards

    def run(self, listeners: Sequence[Listener] = (), follow: Sequence[Move] = ()) -> None:
        """Play to the end. A player's failure is a result; the board's is a `BoardError`.

        While the moves in `follow` last, the players are asked as usual but those moves are played.
        """
        for listener in listeners:
            listener.started(self)
        try:
            if self._seat_players():
                self._play_out(listeners, (*self._history.moves, *follow))
        except (Quit, KeyboardInterrupt):
            self._leave(listeners)
            raise
        finally:
            for seat in self.seats:
                seat.finish()
        if not _is_bundled(self._history.spec, self._registry):
            check_replay(self._history, _REPLAYS_OF_A_FORFEIT if "forfeit" in self._facts else 1)
        for listener in listeners:
            listener.finished(self)

    def _leave(self, listeners: Sequence[Listener]) -> None:
        """A hint usually comes to light with the next move, and now there is none."""
        for side, seat in zip(_SIDES, self.seats, strict=True):
            if seat.interactive and getattr(getattr(seat, "player", None), "took_a_hint", False):
                self._help(side)
        for listener in listeners:
            listener.left(self)

    def _seat_players(self) -> bool:
        opening = self._history.fresh_position()
        for side in _SIDES:
            try:
                self.seats[side].start(opening)
            except Forfeit as forfeit:
                self._forfeit(side, forfeit)
                return False
        return True

    def _play_out(self, listeners: Sequence[Listener], script: Sequence[Move]) -> None:
        settings, moves = self._settings, self._history.moves
        clocks = Clocks(settings.clock) if settings.clock else None
        limits = [_fixed_limit(seat.role, settings.move_time, bool(clocks)) for seat in self.seats]
        while not self._outcome:
            side, ply = self._side, len(moves)
            if ply >= settings.max_plies:
                self._outcome = Outcome(None, "move_limit")
                return
            seat, limit = self.seats[side], limits[side]
            if limit is None:
                assert clocks
                limit = clocks.limit(side)
            try:
                move, info = self._checked(seat.ask(self.turn(limit)), seat)
            except Forfeit as forfeit:
                if is_drawn_on_time(forfeit, self.position, self._registry):
                    self._outcome = DRAWN_ON_TIME
                else:
                    self._forfeit(side, forfeit)
                return
            except TakeBack:
                if self._undo(self._facts["_people"]):
                    for listener in listeners:
                        listener.took_back(self)
                continue
            seconds = seat.seconds
            if clocks:
                clocks.charge(side, seconds)
            if seat.interactive and info.get("hint"):
                self._help(side)
            if ply < len(script) and move != script[ply]:
                move, info = script[ply], {}
            self._play(move, info, seconds)
            if listeners and move is not None:
                played = PlayedMove(side, Choice(move, info), seconds)
                for listener in listeners:
                    listener.moved(self, played)

    def _checked(self, reply: object, seat: Seat) -> tuple[Move | None, Mapping[str, object]]:
        """A reply's legal move and its info."""
        try:
            move, info = accept(reply, self._legal, self._history.boards[-1])
            if info and seat.role is Role.BASELINE and info.get("out_of_time"):
                raise Forfeit("timeout", "let a clock cut its search short")
        except Forfeit as forfeit:
            raise seat.blamed(forfeit, "moving") from None
        return move, info

    def _forfeit(self, side: Side, forfeit: Forfeit) -> None:
        self._outcome = Outcome(other(side), "forfeit")
        seat = self.seats[side]
        settings = seat.settings_to_repeat(self._settings)
        command = reproduction(self.record(), side, seat.spec, self._registry, settings)
        self._facts |= {
            "forfeit": forfeit.code,
            "fault": fault_of(forfeit, self.boards[-1], command),
        }


@lru_cache(maxsize=16)
def _fixed_limit(role: Role, move_time: float, has_clock: bool) -> Limit | None:
    """What a player is told at every move; None if that is up to its game clock."""
    if role is Role.PERSON:
        return NO_LIMIT
    if role is Role.BASELINE:
        return baseline_limit(move_time)
    return None if has_clock else Limit(seconds=move_time)


@lru_cache(maxsize=128)
def _is_bundled(board: str, registry: Registry) -> bool:
    return registry.boards[Spec.parse(board).name].is_bundled
