"""What a match's games add up to."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from plyground.core.record import GameRecord
from plyground.matches.match import Match
from plyground.stats.elo import compare, variety
from plyground.stats.repeats import Repeats
from plyground.stats.score import Score
from plyground.stats.totals import Totals
from plyground.text import count

_SHOWN_GAMES = 10


class MatchTally:
    """A match as far as it has got. It holds no game, so that a long match needs little memory."""

    def __init__(self, board: str, seed: int, players: Sequence[str]) -> None:
        self._board = board
        self._seed = seed
        self._players = players
        self._labels = told_apart(players)
        self._names = self._labels
        """What the players went by in the games, where a person may have given a name."""
        self._has_people = False
        self._results = Score()
        self._forfeits = [0, 0]
        self._adjudicated = 0
        self._repeats = Repeats()
        self.totals = Totals(self._labels)

    @classmethod
    def of(cls, match: Match) -> Self:
        """Begin a match's tally."""
        return cls(match.start.spec, match.seed, [seat.name for seat in match.seats])

    @property
    def games(self) -> int:
        """How many have been added."""
        return self._results.games

    def add(self, game: GameRecord) -> None:
        """Count one more game."""
        if not self.games:
            self._names = told_apart(game.players)
            self._has_people = bool(game.people)
        winner = winning_player(game)
        if winner is None:
            self._results.draws += 1
        elif winner == 0:
            self._results.wins += 1
        else:
            self._results.losses += 1
        if game.forfeit:
            for index in {0, 1} - {winner}:
                self._forfeits[index] += 1
        if game.reason == "adjudication":
            self._adjudicated += 1
        self._repeats.add(game)
        self.totals.add_game(game, self._labels)

    def score(self) -> Score:
        """Return the score of the first of the players."""
        repeats = self._repeats
        return replace(self._results, distinct=repeats.distinct(), counted=repeats.independent())

    def to_json(self) -> dict[str, Any]:
        """Return what `play --json` prints, but for its `games`."""
        return {
            "board": self._board,
            "seed": self._seed,
            "players": list(self._players),
            "wins": [self._results.wins, self._results.losses],
            "draws": self._results.draws,
            "distinct": self._repeats.distinct(),
            "totals": self.totals.to_json(),
        }

    def game_json(self, game: GameRecord, *, times: bool) -> dict[str, object]:
        """Return one of those `games`."""
        written = game.to_json(times=times)
        if game.board != self._board:  # its opening set up a position
            return {"board": game.board} | written
        return written

    def headline(self) -> str:
        """Give the score in a sentence."""
        one, two = self._names
        score = self._results
        return (
            f"{count(score.games, 'game')}: {one} won {score.wins:,}, {two} won {score.losses:,}, "
            f"{score.draws:,} drawn."
        )

    def __str__(self) -> str:
        """Give the score, any forfeits, and between bots who is stronger."""
        lines = [self.headline()]
        for name, forfeits in zip(self._names, self._forfeits, strict=True):
            if forfeits:
                lines.append(f"{name} forfeited {count(forfeits, 'game')}.")
        if self._adjudicated:
            games = count(self._adjudicated, "game")
            lines.append(f"{games} ended by adjudication, as both players' scores agreed.")
        if self.games and not self._has_people:
            score = self.score()
            lines.append(compare(*self._names, score))
            lines.append(variety(score.distinct, score.games, score.counted))
        return "\n".join(lines)


@dataclass(frozen=True, kw_only=True, repr=False)
class MatchResult:
    """The games between two `players`, as they were given or labelled."""

    board: str
    seed: int
    players: tuple[str, ...]
    games: Sequence[GameRecord]
    times: bool = field(default=False, compare=False)
    """Whether the match was played with `--times`, which puts each move's time in its JSON."""

    @classmethod
    def of(cls, match: Match, games: Iterable[GameRecord], *, times: bool = False) -> Self:
        """Gather the games that a match has played."""
        return cls(
            board=match.start.spec,
            seed=match.seed,
            players=tuple(seat.name for seat in match.seats),
            games=tuple(games),
            times=times,
        )

    @cached_property
    def score(self) -> Score:
        """The score of the first of the players."""
        return self._tally().score()

    @cached_property
    def totals(self) -> dict[str, dict[str, float]]:
        """For each player, the sums of the numbers in its infos."""
        return self._tally().totals.to_json()

    def to_json(self) -> dict[str, Any]:
        """Return what `play --json` prints."""
        tally = self._tally()
        games = [tally.game_json(game, times=self.times) for game in self.games]
        return tally.to_json() | {"games": games}

    def __str__(self) -> str:
        return str(self._tally())

    def __repr__(self) -> str:
        return f"<MatchResult on {self.board}, {self._tally().headline()}>"

    def _repr_html_(self) -> str:
        from plyground.drawing import html  # only notebooks need it, and commands start sooner

        parts = [html.paragraph(line) for line in str(self).splitlines()]
        rows = [
            (index, game.name(0), game.name(1), len(game.moves), game.result())
            for index, game in enumerate(self.games[:_SHOWN_GAMES])
        ]
        parts.append(html.table(("Game", "First side", "Second side", "Moves", "Result"), rows))
        if more := len(self.games) - len(rows):
            parts.append(html.paragraph(f"And {more:,} more, in `games`."))
        return "".join(parts)

    def _tally(self) -> MatchTally:
        tally = MatchTally(self.board, self.seed, self.players)
        for game in self.games:
            tally.add(game)
        return tally


def told_apart(names: Sequence[str]) -> tuple[str, str]:
    """Return two players' names, with a letter added if they are the same."""
    one, two = names
    if one == two:
        return f"{one} (A)", f"{two} (B)"
    return one, two


def winning_player(game: GameRecord) -> int | None:
    """Return the index in `players` of whoever won."""
    return None if game.winner is None else game.player_index(game.winner)
