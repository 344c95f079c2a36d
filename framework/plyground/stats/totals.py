"""What each player has spent over many games."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from plyground.core.record import GameRecord
from plyground.core.spending import MAX_KEYS, Amounts, spent_in


class Totals:
    """The sums for the players with these `labels`. They are exact, so no order changes them."""

    def __init__(self, labels: Iterable[str]) -> None:
        self._sums: dict[str, dict[str, int | Fraction]] = {label: {} for label in labels}

    def add_game(self, game: GameRecord, labels: Sequence[str] = ()) -> None:
        """Count a game. `labels` stand in for its `players`."""
        labels = labels or game.players
        first, second = spent_in(game)
        self.add(labels[game.first], first)
        self.add(labels[game.second], second)

    def add(self, label: str, amounts: Amounts) -> None:
        """Count what one player spent in one game."""
        sums = self._sums[label]
        for key, amount in amounts.items():
            exact = amount if isinstance(amount, int) else Fraction(amount)
            sums[key] = sums.get(key, 0) + exact
        if len(sums) > MAX_KEYS:
            for key in sorted(sums)[MAX_KEYS:]:
                del sums[key]

    def to_json(self) -> dict[str, dict[str, float]]:
        """Return every player's sums, by label and then by key."""
        return {
            label: {key: _as_number(sums[key]) for key in sorted(sums)}
            for label, sums in self._sums.items()
        }


def _as_number(total: int | Fraction) -> float:
    if isinstance(total, int):
        return total
    return float(f"{float(total):.15g}")  # so that three costs of 0.1 come to 0.3
