"""The Swiss system: who meets whom depends on the points so far."""

import math
import random
from collections.abc import Mapping
from dataclasses import dataclass, field

from plyground import Rounds, Schedule, SpecError
from plyground_plugins.schedules.matching import best_matching

_BYE = -1
"""Whoever is matched with this has the bye."""
_MOST_EXTRA_STARTS = 2


@dataclass
class _Card:
    """An entrant's pairing card: all that the next round depends on."""

    points: float = 0.0
    opponents: list[int] = field(default_factory=list)
    """One for each round, which may be `_BYE`."""
    starts: int = 0
    """How many more games it has started than its opponents have."""


class Swiss(Schedule):
    """In each round, everyone meets a new opponent with about as many points."""

    def __post_init__(self) -> None:
        # With an odd number, there is one more round, so that each can have a bye.
        most = len(self.entrants) - 1 + len(self.entrants) % 2
        if self.rounds > most:
            raise SpecError(
                f"{len(self.entrants)} entrants can play at most {most} rounds of a Swiss with no "
                f"rematch, not {self.rounds}; ask for fewer rounds, or for more games in each"
            )

    @classmethod
    def usual_rounds(cls, count: int) -> int:
        return math.ceil(math.log2(count))

    def total(self) -> int:
        return self.rounds * (len(self.entrants) // 2) * self.games

    def next_round(self, played: Rounds) -> list[tuple[int, ...]]:
        cards = self._cards(played)
        order = list(self.entrants)
        random.Random(f"{self.seed} {len(played)}").shuffle(order)
        order.sort(key=lambda entrant: cards[entrant].points, reverse=True)
        if len(order) % 2:
            order.append(_BYE)
        place = {entrant: index for index, entrant in enumerate(order)}

        def may_meet(upper: int, lower: int) -> bool:
            return lower not in cards[upper].opponents

        def cost(upper: int, lower: int) -> tuple[int, ...]:
            if lower == _BYE:
                return place[_BYE] - place[upper], 0, 0, 0
            return 0, *_mismatch(cards[upper], cards[lower])

        pairs = best_matching(order, may_meet, cost)
        byes = [(upper,) for upper, lower in pairs if lower == _BYE]
        return [*(_with_sides(pair, cards) for pair in pairs if _BYE not in pair), *byes]

    def tie_breaks(self, played: Rounds) -> dict[str, dict[int, float]]:
        cards = self._cards(played)
        buchholz = {}
        for entrant, card in cards.items():
            # As in FIDE's rules, a bye counts as an opponent with the entrant's own points.
            opponents = [card if each == _BYE else cards[each] for each in card.opponents]
            buchholz[entrant] = sum((opponent.points for opponent in opponents), 0.0)
        return {"Buchholz": buchholz}

    def rank(self, played: Rounds, ratings: Mapping[int, float]) -> dict[int, tuple[float, ...]]:
        cards = self._cards(played)
        buchholz = self.tie_breaks(played)["Buchholz"]
        return {each: (cards[each].points, buchholz[each], ratings[each]) for each in cards}

    def note(self, played: Rounds) -> str:
        words = (
            "Ranks go by points, then by Buchholz (the sum of the opponents' points), then by Elo."
        )
        if len(self.entrants) % 2:
            words += " A bye scores as a won pairing."
        if len(played) < self.rounds and not self.next_round(played):
            words += f" It ended after round {len(played)}, as any other would have a rematch."
        return words

    def _cards(self, played: Rounds) -> dict[int, _Card]:
        cards = {entrant: _Card() for entrant in self.entrants}
        for pairings in played:
            for players, points in pairings:
                for entrant, earned in zip(players, points, strict=True):
                    cards[entrant].points += earned
                if len(players) == 1:
                    cards[players[0]].opponents.append(_BYE)
                    continue
                one, two = players
                cards[one].opponents.append(two)
                cards[two].opponents.append(one)
                # With an even number of games, the two start as many each.
                cards[one].starts += self.games % 2
                cards[two].starts -= self.games % 2
        return cards


def _mismatch(one: _Card, two: _Card) -> tuple[int, int, int]:
    """What speaks against a pairing, the gravest first."""
    # If both are due the same side, the one whose need is less has to go without it.
    need_unmet = 0
    if one.starts * two.starts > 0:
        need_unmet = min(abs(one.starts), abs(two.starts))
    half_points_apart = round(2 * (one.points - two.points))
    return int(need_unmet >= _MOST_EXTRA_STARTS), half_points_apart**2, need_unmet


def _with_sides(pair: tuple[int, int], cards: Mapping[int, _Card]) -> tuple[int, int]:
    """Put first the one who has started fewer games; or else the one who is lower."""
    upper, lower = pair
    if cards[upper].starts < cards[lower].starts:
        return upper, lower
    return lower, upper
