"""The player that a learner meets, in a seat like those of a match."""

from plyground.core.limit import NO_LIMIT, Limit
from plyground.core.moves import Side
from plyground.core.replies import accept
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit
from plyground.errors import NoResult
from plyground.matches.game import Game
from plyground.registry.registry import Registry
from plyground.seats.resolving import PlayerLike, resolve


class Opponent:
    """None of its code runs before its first game. A copy joins a game in play in a new seat."""

    def __init__(
        self, player: PlayerLike, board: str, registry: Registry, settings: MatchSettings
    ) -> None:
        self.settings = settings
        self._arguments = (player, board, registry, settings)
        self._seat = resolve(player, registry).open(board, registry, settings)
        self._limit = NO_LIMIT if self._seat.interactive else Limit(seconds=settings.move_time)
        self._is_in_game = False

    def __reduce__(self) -> tuple[object, ...]:
        return Opponent, self._arguments

    def play(self, game: Game, side: Side) -> None:
        """Move for as long as it is this side's turn, and hear the result if there is one.

        What would be a forfeit in a match is `NoResult` here. If it were a win, a learner would be
        rewarded for nothing, and would look perfect against a player that is broken.
        """
        try:
            if not self._is_in_game:
                self._is_in_game = True
                self._seat.start(game.history.fresh_position())
            while not game.outcome() and game.side == side:
                self._move(game)
        except Forfeit as forfeit:
            raise NoResult(
                f"the opponent {self._seat.name} {forfeit.message}, so the game has no result; "
                f"mend it, or choose another\n{forfeit.traceback or forfeit.output}".rstrip()
            ) from None
        if game.outcome():
            self._is_in_game = False
            self._seat.finish(game.record() if self._seat.wants_result else None, side)

    def leave_game(self) -> None:
        """End any game that it is in, with no result."""
        if self._is_in_game:
            self._is_in_game = False
            self._seat.finish()

    def close(self) -> None:
        """Free all that its seat holds."""
        self.leave_game()
        self._seat.close()

    def _move(self, game: Game) -> None:
        seat = self._seat
        reply = seat.ask(game.turn(self._limit, trusted=seat.is_child or seat.source.is_bundled))
        move, info = accept(reply, game.legal_moves, game.boards[-1])
        if move is None:
            game.resign(game.side, info)
        else:
            game.play(move, info, seat.seconds)
