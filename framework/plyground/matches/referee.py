"""The referee, which asks each seat in turn for a move until the game is over."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

from plyground.core.limit import NO_LIMIT, Limit
from plyground.core.moves import SIDES, Move, Side, other
from plyground.core.record import GameRecord
from plyground.core.replies import accept
from plyground.core.settings import GameClock
from plyground.core.spec import Spec
from plyground.core.turn import Forfeit, Quit, TakeBack
from plyground.errors import IllegalMoveError
from plyground.matches.faults import check_replay, reproduction
from plyground.matches.game import Game
from plyground.registry.registry import Registry
from plyground.seats.base import Seat
from plyground.seats.blame import Role
from plyground.seats.timing import baseline_limit

_REPLAYS_AFTER_A_FORFEIT = 20


class PlayedMove(NamedTuple):
    """A move that has just been made, with what its player said of it."""

    side: Side
    move: Move
    info: Mapping[str, object]
    seconds: float


class Listener:
    """Hears of a game as it is refereed. Override the methods that you need."""

    def started(self, game: Game) -> None:
        """Called before any seat is started."""

    def wants_moves(self, game: Game) -> bool:
        """Say whether to call `moved` in this game. Between quick bots, the calls take time."""
        return True

    def moved(self, game: Game, move: PlayedMove) -> None:
        """Called after each move."""

    def took_back(self, game: Game) -> None:
        """Called after a person has undone some moves."""

    def left(self, game: Game) -> None:
        """Called when a person has quit, or pressed Ctrl-C."""

    def finished(self, game: Game) -> None:
        """Called once there is a result."""


class Clocks:
    """The time that each side has left. It is a seat's timekeeper that says when a move is late."""

    def __init__(self, clock: GameClock) -> None:
        self._clock = clock
        self.left = [clock.seconds, clock.seconds]
        self._moves_made = [0, 0]

    @classmethod
    def of(cls, game: Game | GameRecord, clock: GameClock | None) -> Self | None:
        """The clocks as a game's moves have left them. Those of its opening do not count."""
        if clock is None:
            return None
        clocks = cls(clock)
        for ply in range(game.opening_plies, len(game.moves)):
            clocks.charge(game.movers[ply], game.times[ply] or 0.0)
        return clocks

    def limit(self, side: Side) -> Limit:
        """Return what the mover is told."""
        return Limit.on_the_clock(
            self.left[side],
            increment=self._clock.increment,
            opponent_clock=self.left[other(side)],
            moves_to_go=self._moves_to_go(side),
        )

    def charge(self, side: Side, seconds: float) -> None:
        """Take a move's time off a clock. Any more than it had has come out of the grace."""
        self.left[side] = max(0.0, self.left[side] - seconds) + self._clock.increment
        if self._moves_to_go(side) == 1:
            self.left[side] += self._clock.seconds
        self._moves_made[side] += 1

    def _moves_to_go(self, side: Side) -> int | None:
        period = self._clock.moves
        if period is None:
            return None
        return period - self._moves_made[side] % period


def people_among(seats: Sequence[Seat]) -> list[Side]:
    """Return the sides that a person plays. `seats` are by side."""
    return [side for side in SIDES if seats[side].interactive]


def referee(
    game: Game,
    seats: Sequence[Seat],
    listeners: Sequence[Listener] = (),
    follow: Sequence[Move] = (),
) -> None:
    """Play `game` to its end between `seats`, which are by side.

    A player's failure is a result, and the board's is a `BoardError`. While the moves in `follow`
    last, the players are asked as usual but those moves are played.
    """
    for listener in listeners:
        listener.started(game)
    has_result = False
    try:
        _play(game, seats, listeners, follow)
        _check_the_board(game)
        has_result = True
        for listener in listeners:  # first, so that the game is stored whatever its players do
            listener.finished(game)
    finally:
        for side in SIDES:
            if has_result and seats[side].wants_result:
                seats[side].finish(game.record(), side)
            else:
                seats[side].finish()


def _play(
    game: Game, seats: Sequence[Seat], listeners: Sequence[Listener], follow: Sequence[Move]
) -> None:
    try:
        _start_seats(game, seats)
        _play_out(game, seats, listeners, follow)
    except (Quit, KeyboardInterrupt):
        for side in game.people:
            # A hint usually comes to light with the next move, and now there is none.
            if seats[side].took_a_hint:
                game.note_hint(side)
        for listener in listeners:
            listener.left(game)
        raise


def _start_seats(game: Game, seats: Sequence[Seat]) -> None:
    opening = game.history.fresh_position()
    for side in SIDES:
        try:
            seats[side].start(opening)
        except Forfeit as forfeit:
            game.disqualify(side, forfeit, _reproduction(game, side, seats[side]))
            return


def _play_out(
    game: Game, seats: Sequence[Seat], listeners: Sequence[Listener], follow: Sequence[Move]
) -> None:
    script = dict(enumerate(follow, len(game.moves)))  # by ply
    clocks = Clocks.of(game, game.settings.clock)
    limits = [_limit_for_each_move(seat.role, game.settings.move_time) for seat in seats]
    followers = [listener for listener in listeners if listener.wants_moves(game)]
    while not game.outcome():
        side = game.side
        seat = seats[side]
        limit = limits[side]
        if clocks and seat.role not in (Role.PERSON, Role.BASELINE):
            limit = clocks.limit(side)
        try:
            move, info = _ask(game, seat, limit)
        except Forfeit as forfeit:
            game.forfeit(forfeit, _reproduction(game, side, seat))
            return
        except TakeBack:
            _undo(game, listeners)
            clocks = Clocks.of(game, game.settings.clock)
            continue

        if clocks:
            clocks.charge(side, seat.seconds)
        if seat.interactive and info.get("hint"):
            game.note_hint(side)
        ply = len(game.moves)
        if ply in script and move != script[ply]:
            move = script[ply]
            info = {}
        if move is None:
            game.resign(side, info)
            return
        game.play(move, info, seat.seconds)
        for listener in followers:
            listener.moved(game, PlayedMove(side, move, info, seat.seconds))


@lru_cache(maxsize=16)  # checking a `Limit` takes as long as a quick move
def _limit_for_each_move(role: Role, move_time: float) -> Limit:
    if role is Role.PERSON:
        return NO_LIMIT
    if role is Role.BASELINE:
        return baseline_limit(move_time)
    return Limit(seconds=move_time)


def _ask(game: Game, seat: Seat, limit: Limit) -> tuple[Move | None, Mapping[str, object]]:
    """Return a seat's legal move, or None if it resigns, and its info."""
    # A child is sent the moves, and never touches the board.
    reply = seat.ask(game.turn(limit, trusted=seat.is_child or seat.source.is_bundled))
    try:
        move, info = accept(reply, game.legal_moves, game.boards[-1])
        if info and seat.role is Role.BASELINE and info.get("out_of_time"):
            raise Forfeit("timeout", "let a clock cut its search short")
    except Forfeit as forfeit:
        raise seat.blamed(forfeit, "moving") from None
    return move, info


def _undo(game: Game, listeners: Sequence[Listener]) -> None:
    try:
        game.undo()
    except IllegalMoveError:
        return  # there is nothing to take back, so the person is asked again
    for listener in listeners:
        listener.took_back(game)


def _reproduction(game: Game, side: Side, seat: Seat) -> str:
    settings = seat.settings_to_repeat(game.settings)
    record = game.record()
    registry = seat.registry_to_repeat(game.registry, record.board)
    return reproduction(record, side, seat.spec, registry, settings)


def _check_the_board(game: Game) -> None:
    """Let no result stand on a plugin's board that plays differently each time."""
    if not _is_bundled(game.history.spec, game.registry):
        check_replay(game.history, _REPLAYS_AFTER_A_FORFEIT if game.record().forfeit else 1)


@lru_cache(maxsize=128)
def _is_bundled(board: str, registry: Registry) -> bool:
    return registry.boards[Spec.parse(board).name].is_bundled
