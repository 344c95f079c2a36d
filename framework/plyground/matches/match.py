"""A match: the games of two players, each with its own opening, seed and sides."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from plyground.core.moves import Move
from plyground.core.record import GameRecord
from plyground.core.seeds import derive
from plyground.core.settings import MatchSettings
from plyground.matches.game import Game
from plyground.matches.openings import Openings
from plyground.matches.referee import Listener, people_among, referee
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import Seat

if TYPE_CHECKING:  # to import it would cost every match the time that SQLite takes to load
    from plyground.storage.saved_games import SavedGame


@dataclass(kw_only=True)
class Match:
    """A game depends only on its index and these fields, so games can be played in any order.

    As a context manager, a match closes its seats.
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
    """Whether the players change sides after each game."""
    game_seed: int | None = None
    """A seed to use in place of the one that would be derived."""
    follow: Sequence[Move] = ()
    """Moves to play after the opening, whatever the players reply."""
    listeners: list[Listener] = field(default_factory=list)
    resumed: "SavedGame | None" = None
    """The game that this match continues."""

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
        seats = (self.seats[first], self.seats[1 - first])
        if self.resumed:
            game = Game.from_record(self.resumed.record, self.registry, self.settings)
        else:
            game = Game(
                self.openings.of_game(index, self.start, self.seed, self.registry),
                seed=self._seed_of(index),
                registry=self.registry,
                settings=self.settings,
                players=self.names,
                first=first,
                people=people_among(seats),
                set_up=bool(self.start.moves or self.follow),
            )
        referee(game, seats, self.listeners, self.follow)
        return game.record()

    def _seed_of(self, index: int) -> int:
        if self.game_seed is not None:
            return self.game_seed
        return derive(self.seed, *self.pair, index)
