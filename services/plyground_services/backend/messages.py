"""What the server and its workers say to each other. Each of these travels as a list, in JSON."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self, TypeAlias

from plyground import Forfeit, GameRecord, Limit, NoResult, Side

ForfeitFields: TypeAlias = Sequence[Any]
"""The arguments of a `Forfeit`."""


def fields_of(forfeit: Forfeit) -> ForfeitFields:
    """Return a forfeit as it travels."""
    return forfeit.code, forfeit.message, forfeit.traceback, forfeit.output


class CannotStart(NoResult):
    """A worker could not build or load a player, and asking again would not mend that."""


class GameKey(NamedTuple):
    """The requests that share one of these, and a side, reach the same built player."""

    game_id: str
    player: str
    board: str


class MoveRequest(NamedTuple):
    """All that a worker needs to ask a player for a move."""

    game_id: str
    player: str
    board: str
    moves: Sequence[str]
    seed: int
    seconds: float
    """The most that the move may take. Under a game clock, that is the time left."""
    share: float | None = None
    """Under a game clock, how many of those seconds are meant for this move."""
    increment: float = 0.0
    moves_to_go: int | None = None
    options: Mapping[str, str] = {}
    """What the request sets of a published bot's options."""
    describe: bool = False
    """Whether the position after the move is to be described too."""
    stands_alone: bool = False
    """Whether the player is closed after this move."""
    is_stored: bool = False
    """Whether the moves come from a store, and not from a caller who may write them any way."""
    has_started: bool = False
    """Whether the player has begun a game on this board, in any worker. If it has, a failure to
    begin this one is a forfeit, as in a match."""

    @property
    def game(self) -> GameKey:
        """The game that it is part of."""
        return GameKey(self.game_id, self.player, self.board)

    def limit(self, seconds: float) -> Limit:
        """Return the player's limit, given the `seconds` that the call's deadline has left it."""
        if self.share is None:
            return Limit(seconds=seconds)
        return Limit(
            seconds=min(seconds, self.share),
            clock=seconds,
            increment=self.increment,
            moves_to_go=self.moves_to_go,
        )


class Ending(NamedTuple):
    """What a caller says of a game's end, for the player of `side`. It has yet to be checked."""

    game_id: str
    player: str
    board: str
    moves: Sequence[str]
    side: Side
    names: Sequence[str]
    """Who had each side."""
    winner: Side | None
    reason: str
    forfeit: str
    opening_plies: int
    is_abandoned: bool = False
    is_stored: bool = False

    @classmethod
    def of(cls, record: GameRecord, player: str, side: Side) -> Self:
        """The ending of a stored game, in which the served spec `player` had `side`."""
        return cls(
            game_id=record.game_id,
            player=player,
            board=record.board,
            moves=record.moves,
            side=side,
            names=(record.name(0), record.name(1)),
            winner=record.winner,
            reason=record.reason,
            forfeit=record.forfeit or "",
            opening_plies=record.opening_plies,
            is_abandoned=not record.finished,
            is_stored=True,
        )

    @property
    def game(self) -> GameKey:
        """The game that it is part of."""
        return GameKey(self.game_id, self.player, self.board)


class Reply(NamedTuple):
    """What a worker gives for a job."""

    value: Any = None
    is_unprepared: bool = False
    """Whether the job was not done, as the worker must first `prepare`, off the clock."""
    engines: str = ""
    """The engines that this would start, if it would start any."""
    no_result: str = ""
    """The message of a `NoResult`, which a worker cannot raise as itself."""
    forfeit: ForfeitFields = ()
    """The arguments of a bot's `Forfeit`, whose info is the value. Raised, it would lose output."""
    warnings: Sequence[str] = ()
    """What Plyground has logged since the last reply, for the operator."""

    def result(self) -> Any:
        """Return the value, or raise the failure."""
        if self.no_result:
            raise CannotStart(self.no_result)
        if self.forfeit:
            forfeit = Forfeit(*self.forfeit)
            forfeit.info = self.value
            raise forfeit
        return self.value
