"""A match: the games of one pairing, each with its own opening, seed and sides."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from plyground.core.moves import Move
from plyground.core.record import GameRecord
from plyground.core.seeds import derive
from plyground.core.settings import MatchSettings
from plyground.matches.openings import Openings
from plyground.matches.referee import Listener, RefereedGame
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import Seat

if TYPE_CHECKING:
    from plyground.storage.kept import Kept


@dataclass(kw_only=True)
class Match:
    """Game `index` depends on nothing but these fields, so games can be played in any order.

    As a context manager, it closes its seats.
    """

    seats: Sequence[Seat]
    names: tuple[str, ...]
    start: Position
    registry: Registry
    settings: MatchSettings
    seed: int
    pair: tuple[int | str, ...] = (0, 1)
    """What tells this pairing's seeds from those of others under the same `seed`."""
    openings: Openings = field(default_factory=Openings)
    first: int = 0
    """The index of the seat that has side 0 in the first game."""
    swap: bool = True
    game_seed: int | None = None
    """In place of the seed that would be derived."""
    follow: Sequence[Move] = ()
    listeners: list[Listener] = field(default_factory=list)
    resumed: "Kept | None" = None
    """The game that this match continues, whose moves are those of `start`."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        for seat in self.seats:
            seat.close()

    @property
    def has_people(self) -> bool:
        """Whether anybody is playing at the terminal."""
        return any(seat.interactive for seat in self.seats)

    def games(self, indexes: Iterable[int]) -> Iterator[GameRecord]:
        """Play these games, one at a time, as they are asked for."""
        return map(self.game, indexes)

    def game(self, index: int) -> GameRecord:
        """Play one game."""
        first = (self.first + index) % 2 if self.swap else self.first
        game = RefereedGame(
            self.openings.of_game(index, self.start, self.seed, self.registry),
            (self.seats[first], self.seats[1 - first]),
            self.registry,
            self.settings,
            players=self.names,
            first=first,
            second=1 - first,
            seed=derive(self.seed, *self.pair, index) if self.game_seed is None else self.game_seed,
            _set_up=bool(self.start.moves or self.follow),
        )
        if self.resumed:
            game._continue(self.resumed.game)
        game.run(self.listeners, self.follow)
        return game.record()
