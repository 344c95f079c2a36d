"""Asking whether one bot is stronger than another, with no more games than that takes."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from plyground.bots.bundle import Bundle
from plyground.core.record import GameRecord
from plyground.core.settings import MAX_GAMES, MatchSettings, check_count
from plyground.errors import NoResult, SpecError
from plyground.frontend import setting
from plyground.matches.openings import Openings, live_position
from plyground.registry.registry import Registry
from plyground.seats.placement import require_sandbox
from plyground.seats.sources import PlayerLike
from plyground.stats.repeats import effective_size, line_of
from plyground.stats.score import Score
from plyground.stats.sprt import Sprt, estimate
from plyground.storage.rows import Fixture
from plyground.text import count
from plyground.tournaments import seat_pool
from plyground.tournaments.dispatch import Dispatcher
from plyground.tournaments.entrants import gather
from plyground.tournaments.executors import runner_for
from plyground.tournaments.pairing import Pairer
from plyground.tournaments.plan import TournamentConfig

MOST_GAMES = 20_000
_REPEATS_IN_A_ROW = 100
_BATCH = 16  # small, as the games that are under way at the end are wasted


@dataclass
class Comparison:
    """A sequential test as it stands. The score is the new bot's."""

    names: Sequence[str]
    test: Sprt
    seed: int
    openings: Openings
    score: Score = field(default_factory=Score)
    pairs: list[int] = field(default_factory=lambda: [0] * 5)
    """Of the pairs that count, how many gave the new bot 0, 0.5, 1, 1.5 and 2 points."""
    independent: int = 0
    """How many pairs those are worth, as some of them may be on the same lines."""
    forfeits: Counter[str] = field(default_factory=Counter)
    first_forfeits: dict[str, GameRecord] = field(default_factory=dict)
    only_repeats_left: bool = False

    @property
    def evidence(self) -> list[float]:
        """`pairs`, scaled down to what they are worth."""
        played = max(sum(self.pairs), 1)
        return [number * self.independent / played for number in self.pairs]

    @property
    def verdict(self) -> str:
        """`stronger`, `not_stronger` or `undecided`."""
        return self.test.verdict(self.evidence)

    def to_json(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        elo, score = estimate(self.evidence), self.score
        return {
            "verdict": self.verdict,
            "games": score.games,
            "llr": round(self.test.llr(self.evidence), 4),
            "elo": round(elo.elo, 1),
            "elo_low": round(elo.low, 1),
            "elo_high": round(elo.high, 1),
            "counted": 2 * self.independent,
            "pairs": self.pairs,
            "wins": score.wins,
            "draws": score.draws,
            "losses": score.losses,
            "forfeits": [self.forfeits[name] for name in self.names],
            "seed": self.seed,
            "opening_plies": self.openings.plies,
        }

    def progress(self) -> str:
        """One line on how it stands."""
        score, (lower, upper) = self.score, self.test.bounds
        return (
            f"{count(score.games, 'game')}: +{score.wins} ={score.draws} -{score.losses}, "
            f"{estimate(self.evidence).elo:+.0f} Elo, "
            f"LLR {self.test.llr(self.evidence):.2f} ({lower:.2f} to {upper:.2f})"
        )

    def __str__(self) -> str:
        (new, old), test, elo = self.names, self.test, estimate(self.evidence)
        if self.only_repeats_left:
            way_out = f"they only repeat earlier games; raise {setting('opening_plies')}"
        else:
            way_out = f"raise {setting('max_games')}"
        verdict = {
            "stronger": f"{new} is stronger than {old}"
            + f" less {-test.elo0:g} Elo" * (test.elo0 < 0)
            + f" by over {test.elo0:g} Elo" * (test.elo0 > 0),
            "not_stronger": f"{new} is not {test.elo1:g} Elo stronger than {old}",
            "undecided": f"Undecided between {new} and {old}: {way_out}",
        }[self.verdict]
        lines = [
            f"{verdict}.",
            self.progress(),
            f"95% interval: {elo.low:+.0f} to {elo.high:+.0f} Elo.",
        ]
        if repeats := self.score.games - 2 * self.independent:
            lines.append(f"{count(repeats, 'game')} only repeated earlier ones, and did not count.")
        return "\n".join(lines)


class SequentialPairer(Pairer):
    """Takes results in the order of their rounds, so the verdict owes nothing to the workers."""

    def __init__(self, comparison: Comparison, games: int) -> None:
        self._comparison = comparison
        self._games, self._handed_out = games, 0
        self._early: dict[int, GameRecord] = {}
        self._lines = Counter[Hashable]()
        self._squares = 0
        self._openings: set[Hashable] = set()
        self._repeats = 0
        self._is_decided = self._has_chance = False

    def next(self, most: int) -> list[Fixture]:
        rounds = range(self._handed_out, min(self._games, self._handed_out + most))
        self._handed_out = rounds.stop
        return [Fixture(1, 2, index) for index in rounds]

    def remaining(self) -> int:
        return self._games - self._handed_out

    def heard(self, fixture: Fixture, game: GameRecord) -> None:
        self._early[fixture.round] = game
        comparison = self._comparison
        while not self._is_decided and self._early.keys() >= {
            (due := comparison.score.games),
            due + 1,
        }:
            self._count(self._early.pop(due), self._early.pop(due + 1))
            comparison.only_repeats_left = self._repeats >= _REPEATS_IN_A_ROW
            self._is_decided = comparison.only_repeats_left or comparison.verdict != "undecided"

    def is_decided(self) -> bool:
        return self._is_decided

    def _count(self, *games: GameRecord) -> None:
        comparison, half_points = self._comparison, 0
        for side, game in enumerate(games):  # the new bot has side 0, and then side 1
            if game.forfeit and game.winner is None:
                raise NoResult(_neither_started(comparison.names, game))
            comparison.score.wins += game.winner == side
            comparison.score.draws += game.winner is None
            comparison.score.losses += game.winner == 1 - side
            half_points += 1 if game.winner is None else 2 * (game.winner == side)
            if game.forfeit and game.winner is not None:
                loser = game.players[1 - game.winner]
                comparison.forfeits[loser] += 1
                comparison.first_forfeits.setdefault(loser, game)
        self._weigh(games, half_points)

    def _weigh(self, games: Sequence[GameRecord], half_points: int) -> None:
        comparison = self._comparison
        opening = hash((games[0].board, games[0].moves[: games[0].opening_plies]))
        line = hash(tuple(map(line_of, games)))
        is_repeat = line in self._lines
        self._repeats = self._repeats + 1 if is_repeat else 0
        if opening in self._openings and not is_repeat:
            self._has_chance = True
        self._openings.add(opening)
        # With no chance in the play, a repeat is left out. With some, to leave out the usual games
        # would give too much weight to the unusual, so all are kept, and together count for less.
        if is_repeat and not self._has_chance:
            return
        comparison.pairs[half_points] += 1
        self._squares += 2 * self._lines[line] + 1  # from one square to the next
        self._lines[line] += 1
        comparison.independent = effective_size(sum(comparison.pairs), self._squares)


def _neither_started(names: Sequence[str], game: GameRecord) -> str:
    told = f"neither {names[0]} nor {names[1]} could start a game, so there is no verdict"
    if game.fault:
        return f"{told}; {game.name(0)} {game.fault.message}"
    return told


def compare_players(
    new: PlayerLike,
    old: PlayerLike,
    test: Sprt,
    settings: MatchSettings,
    registry: Registry,
    *,
    board: str,
    seed: int,
    max_games: int,
    opening_plies: int | None,
    openings: Path | None,
    workers: int | None,
    ponder: bool,
    on_progress: Callable[[Comparison], None],
) -> Comparison:
    """Play pairs of games, each from one opening with the sides swapped, until `test` decides."""
    check_count("max_games", max_games, 2, MAX_GAMES)
    start = live_position(board, (), registry)
    entrants = gather([new, old], start.spec, registry, sandbox=bool(settings.sandbox))
    require_sandbox([entrant.source for entrant in entrants], settings)
    entrants.sort(key=lambda entrant: entrant.argument)
    if [entrant.argument for entrant in entrants] != [0, 1]:
        raise SpecError("a comparison is of two bots; for a folder of many, run a tournament")
    # The seeds are those of `play`, and the names tell v1/bot.py from v2/bot.py.
    names = [entrant.player for entrant in entrants]
    names = names if names[0] != names[1] else [f"{names[0]} (new)", f"{names[1]} (old)"]
    entrants = [replace(each, label=names[key], key=key) for key, each in enumerate(entrants)]
    config = TournamentConfig(
        entrants=entrants,
        board=start.spec,
        games=max_games - max_games % 2,
        seed=seed,
        openings=Openings.given(start, opening_plies, openings, registry, max_games),
        ponder=ponder,
        settings=settings,
        plugins=tuple(map(Bundle.gather, registry.files)),
    )
    comparison = Comparison(names, test, seed, config.openings)
    with runner_for(entrants, workers, None, ponder=ponder, sandbox=settings.sandbox) as runner:
        dispatcher = Dispatcher(
            dict(enumerate(entrants, 1)), seat_pool.Conditions.of(config), runner, registry
        )
        for entrant in dispatcher.try_entrants((1, 2)):  # beating that would show nothing
            assert entrant.failure
            details = entrant.failure.traceback or entrant.failure.output
            raise SpecError(f"{entrant.label} {entrant.failure.message}\n{details}".strip())
        for _ in dispatcher.play(SequentialPairer(comparison, config.games), _BATCH):
            on_progress(comparison)
    return comparison
