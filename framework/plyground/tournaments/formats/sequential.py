"""The sequential test: two entrants play until it is clear whether the first is stronger."""

from collections import Counter
from collections.abc import Hashable, Sequence
from functools import cached_property

from plyground.core.record import GameRecord
from plyground.errors import NoResult
from plyground.matches.fault_kinds import FaultKinds
from plyground.stats.repeats import effective_size, line_of, start_of
from plyground.stats.score import Score
from plyground.stats.sprt import Sprt, Verdict
from plyground.stats.totals import Totals
from plyground.tournaments.formats.duel import Duel
from plyground.tournaments.formats.results import Pairing, Results

_MOST_REPEATS_IN_A_ROW = 100
_NEW, _OLD = "new", "old"


class Evidence:
    """What the pairs of games so far say about the new bot, which is the first entrant."""

    def __init__(self, test: Sprt) -> None:
        self.test = test
        self.score = Score()
        self.pairs = [0] * 5
        """Of the pairs that count, how many gave the new bot 0, 0.5, 1, 1.5 and 2 points."""
        self.faults = (FaultKinds(), FaultKinds())
        """The forfeits of the new bot, and those of the old one."""
        self.totals = Totals([_NEW, _OLD])
        self._lines: Counter[Hashable] = Counter()
        self._squares = 0
        self._starts: set[Hashable] = set()
        self._repeats_in_a_row = 0
        self._has_chance = False

    @property
    def forfeits(self) -> list[int]:
        """How many games the new bot forfeited, and how many the old one did."""
        return [sum(kind.games for kind in each.kinds.values()) for each in self.faults]

    @property
    def independent_pairs(self) -> int:
        """How many pairs those that count are worth, as some may be on the same lines."""
        return effective_size(sum(self.pairs), self._squares)

    @property
    def weighted_pairs(self) -> list[float]:
        """`pairs`, scaled down to what they are worth."""
        played = max(sum(self.pairs), 1)
        return [number * self.independent_pairs / played for number in self.pairs]

    @property
    def verdict(self) -> Verdict:
        """What the test makes of these games."""
        return self.test.verdict(self.weighted_pairs)

    @property
    def only_repeats_left(self) -> bool:
        """Whether the bots have repeated earlier games for so long that more would not help."""
        return self._repeats_in_a_row >= _MOST_REPEATS_IN_A_ROW

    def add_pair(self, games: Sequence[GameRecord]) -> None:
        """Take two games from one opening. The new bot has side 0 in the first, and then side 1."""
        half_points = sum(self._add_game(game, side) for side, game in enumerate(games))
        # Hashes are kept, as the moves of a million games would fill the memory.
        start = hash(start_of(games[0]))
        line = hash(tuple(map(line_of, games)))
        is_repeat = line in self._lines
        self._repeats_in_a_row = self._repeats_in_a_row + 1 if is_repeat else 0
        if start in self._starts and not is_repeat:
            self._has_chance = True
        self._starts.add(start)
        # With no chance in the play, a repeat is left out. With some, to leave out the usual games
        # would give too much weight to the unusual, so all are kept, and together count for less.
        if is_repeat and not self._has_chance:
            return
        self.pairs[half_points] += 1
        self._squares += 2 * self._lines[line] + 1  # from one square to the next
        self._lines[line] += 1

    def _add_game(self, game: GameRecord, side: int) -> int:
        """Count a game in which the new bot had `side`, and return its half points."""
        self.totals.add_game(game, (_NEW, _OLD) if side == 0 else (_OLD, _NEW))
        if game.winner is None:
            if game.forfeit:
                raise NoResult(_neither_started(game))
            self.score.draws += 1
            return 1
        has_won = game.winner == side
        if game.forfeit:
            loser = 1 if has_won else 0
            self.faults[loser].add(game)
        if has_won:
            self.score.wins += 1
            return 2
        self.score.losses += 1
        return 0


def _neither_started(game: GameRecord) -> str:
    words = f"neither {game.name(0)} nor {game.name(1)} could start a game, so there is no verdict"
    if game.fault:
        return f"{words}; {game.name(0)} {game.fault.message}"
    return words


class SequentialTest(Duel):
    """One long pairing, which stops at a verdict. The options are the fields of an `Sprt`."""

    noun = "comparison"
    games_per_batch = 16  # few, as the games that are under way at the end are wasted

    @cached_property
    def evidence(self) -> Evidence:
        """The games that have been counted so far."""
        return Evidence(Sprt(**self.options))

    def is_decided(self, results: Results) -> bool:
        # Games count in the order of their numbers, so the verdict owes nothing to the workers.
        new, old = self.entrants
        evidence = self.evidence
        while evidence.verdict == "undecided" and not evidence.only_repeats_left:
            counted = evidence.score.games
            next_pair = Pairing(new, old, range(counted, counted + 2))
            if counted >= self.games or not results.is_finished(next_pair):
                return False
            evidence.add_pair(results.games(next_pair))
        return True
