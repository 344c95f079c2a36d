"""What a match's games add up to."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from plyground.core.record import GameRecord
from plyground.drawing import picture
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
    _has_people: bool = field(default=False, compare=False)
    _times: bool = field(default=False, compare=False)

    @cached_property
    def score(self) -> Score:
        """For the first of the players."""
        winners = list(map(winning_player, self.games))
        distinct = len({(g.board, g.first, g.moves, g.winner, g.forfeit) for g in self.games})
        counted = independent_games(self.games)
        wins, draws, losses = map(winners.count, (0, None, 1))
        return Score(wins, draws, losses, distinct, counted=counted)

    def to_json(self) -> dict[str, Any]:
        """What `play --json` prints."""
        return {
            "board": self.board,
            "seed": self.seed,
            "players": list(self.players),
            "wins": [self.score.wins, self.score.losses],
            "draws": self.score.draws,
            "distinct": self.score.distinct,
            "games": list(map(self._game_json, self.games)),
        }

    def _game_json(self, game: GameRecord) -> dict[str, object]:
        set_up = {"board": game.board} if game.board != self.board else {}  # by its opening
        return set_up | (game._timed_json() if self._times else game.to_json())

    def __str__(self) -> str:
        """The score, any forfeits, and between bots who is stronger."""
        score, (one, two) = self.score, self._names()
        lines = [self._tally()]
        for index, name in enumerate((one, two)):
            if lost := sum(bool(g.forfeit) and winning_player(g) != index for g in self.games):
                lines.append(f"{name} forfeited {count(lost, 'game')}.")
        if self.games and not self._has_people:
            lines += [compare(one, two, score), variety(score.distinct, score.games, score.counted)]
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<MatchResult on {self.board}, {self._tally()}>"

    def _repr_html_(self) -> str:
        shown = self.games[:_SHOWN_GAMES]
        rows = ((i, g.name(0), g.name(1), len(g.moves), g.result()) for i, g in enumerate(shown))
        more = len(self.games) - len(shown)
        return (
            "".join(map(picture.paragraph, str(self).splitlines()))
            + picture.table(("Game", "First side", "Second side", "Moves", "Result"), rows)
            + picture.paragraph(f"And {more:,} more, in `games`.") * bool(more)
        )

    def _names(self) -> tuple[str, str]:
        one, two = self.games[0].players if self.games else self.players
        return (one, two) if one != two else (f"{one} (A)", f"{two} (B)")

    def _tally(self) -> str:
        score, (one, two) = self.score, self._names()
        return (
            f"{count(score.games, 'game')}: {one} won {score.wins:,}, {two} won {score.losses:,}, "
            f"{score.draws:,} drawn."
        )


def winning_player(game: GameRecord) -> int | None:
    """The index in `players` of whoever won."""
    return None if game.winner is None else (game.first, game.second)[game.winner]
