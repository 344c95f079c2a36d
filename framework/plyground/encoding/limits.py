"""The largest game that can be learnt.

Within these limits a network has fewer than 65,536 outputs, and its weights are under 40 MB.
"""

from typing import NamedTuple

from plyground.errors import SpecError


class SizeLimit(NamedTuple):
    """How many of something a game may have."""

    most: int
    what: str

    def check(self, count: int) -> None:
        """Raise `SpecError` if a game has been seen to have too many."""
        if count > self.most:
            raise SpecError(
                f"this board is too large to learn: it has at least {count:,} {self.what}, "
                f"and the limit is {self.most:,}; choose a smaller board"
            )


CELLS = SizeLimit(625, "cells")
LEGAL_MOVES = SizeLimit(2_000, "legal moves in one position")
MOVES = SizeLimit(30_000, "different moves")
LISTED_VALUES = SizeLimit(2_500, "cells or other values in one list")
OBSERVATION = SizeLimit(16_000, "numbers in an observation")
