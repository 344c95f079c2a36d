"""What a format of games may add, so that its files make good opening books."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import ClassVar

from plyground.core.record import GameRecord

__all__ = ["BookFormat"]


class BookFormat(ABC):
    """A `GameFormat` whose files can be shuffled without reading every game."""

    game_end: ClassVar[re.Pattern[str]]
    """In a text of whole lines, each match ends where a game does. It may miss a few."""

    @abstractmethod
    def read_starts(
        self, lines: Iterable[str], plies: int | None, first_line: int
    ) -> Iterator[tuple[int, GameRecord | str]]:
        """As `read`, but a game is bad only if its first `plies` moves are. None is all of them.

        The first of the lines has the number `first_line`.
        """
