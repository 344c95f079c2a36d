"""What a match's games add up to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from plyground.core.record import GameRecord
from plyground.stats.elo import compare, variety
from plyground.stats.repeats import independent_games
from plyground.stats.score import Score
from plyground.text import count

_SHOWN_GAMES = 10


@dataclass(frozen=True, kw_only=True, repr=False)
class MatchResult:
    """The games between two `players`, as they were given."""

    board: str
    seed: int
    players: tuple[str, ...]
    games: Sequence[GameRecord]
    times: bool = field(default=False, compare=False)
    """Whether the match was played with `--times`, which puts each move's time in its JSON."""

    @cached_property
    def score(self) -> Score:
        """The score of the first of the players."""
        winners = [winning_player(game) for game in self.games]
        distinct = {
            (game.board, game.first, game.moves, game.winner, game.forfeit) for game in self.games
        }
        return Score(
            wins=winners.count(0),
            draws=winners.count(None),
            losses=winners.count(1),
            distinct=len(distinct),
            counted=independent_games(self.games),
        )

    def to_json(self) -> dict[str, Any]:
        """Return what `play --json` prints."""
        games = []
        for game in self.games:
            written = game.to_json(times=self.times)
            if game.board != self.board:  # its opening set up a position
                written = {"board": game.board} | written
            games.append(written)
        return {
            "board": self.board,
            "seed": self.seed,
            "players": list(self.players),
            "wins": [self.score.wins, self.score.losses],
            "draws": self.score.draws,
            "distinct": self.score.distinct,
            "games": games,
        }

    def __str__(self) -> str:
        """Give the score, any forfeits, and between bots who is stronger."""
        names = self._names()
        lines = [self._tally()]
        for index, name in enumerate(names):
            lost = [game for game in self.games if game.forfeit and winning_player(game) != index]
            if lost:
                lines.append(f"{name} forfeited {count(len(lost), 'game')}.")
        if self.games and not self.games[0].people:
            score = self.score
            lines.append(compare(*names, score))
            lines.append(variety(score.distinct, score.games, score.counted))
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<MatchResult on {self.board}, {self._tally()}>"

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

    def _names(self) -> tuple[str, str]:
        """Return the names that the players went by, told apart if they are the same."""
        one, two = self.games[0].players if self.games else self.players
        if one == two:
            return f"{one} (A)", f"{two} (B)"
        return one, two

    def _tally(self) -> str:
        one, two = self._names()
        score = self.score
        return (
            f"{count(score.games, 'game')}: {one} won {score.wins:,}, {two} won {score.losses:,}, "
            f"{score.draws:,} drawn."
        )


def winning_player(game: GameRecord) -> int | None:
    """Return the index in `players` of whoever won."""
    return None if game.winner is None else game.player_index(game.winner)
