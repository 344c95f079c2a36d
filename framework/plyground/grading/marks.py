"""One student's marks, from their games against each baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from plyground.core.moves import Side
from plyground.core.record import GameRecord
from plyground.errors import blaming_board
from plyground.grading.rubric import Level, Rubric, total_points
from plyground.positions.position import History
from plyground.registry.registry import Registry
from plyground.reviews.judges import OwnJudge
from plyground.reviews.review import Review
from plyground.reviews.turning_point import TurningPoint, turning_point
from plyground.stats.score import Score

_LOSSES_SHOWN = 3
_MOST_LOSSES_REVIEWED = 9
_ROUNDING = 1e-9


class Played(NamedTuple):
    """A student's game against a baseline."""

    game_id: int
    number: int
    """Its place among the games against this opponent, from 0."""
    opponent: str
    game: GameRecord

    @property
    def side(self) -> Side:
        """The student's side. They take each in turn."""
        return 1 if self.number % 2 else 0

    @property
    def is_lost(self) -> bool:
        """Whether the student lost. A forfeit with no winner is one that both sides lost."""
        if self.game.winner is None:
            return bool(self.game.forfeit)
        return self.game.winner != self.side

    def opens_like(self, other: "Played") -> bool:
        """Whether the two have the same set opening, or one has the start of the other's."""
        ours, theirs = self.game, other.game
        plies = min(ours.opening_plies, theirs.opening_plies)
        return ours.board == theirs.board and ours.moves[:plies] == theirs.moves[:plies]

    def baseline_was_cut_short(self, registry: Registry) -> bool:
        """Whether a clock ended one of its searches. Release 1.1 stored such games."""
        infos = enumerate(self.game.infos)
        cut_short = {ply for ply, info in infos if info and info.get("out_of_time")}
        return bool(cut_short) and not cut_short <= set(self._own_plies(registry))

    def shows_a_working_bot(self, registry: Registry) -> bool:
        """Whether the student's bot moved in it, and did not forfeit."""
        return not self.game.forfeit and bool(self._own_plies(registry))

    def review(self, registry: Registry) -> Review:
        """Return a review of the game, which searches only when it is asked about a move."""
        game = self.game
        judge = OwnJudge(game.board, registry, use_model=False)
        return Review(
            game.board, game.moves, registry, opening_plies=game.opening_plies, judge=judge
        )

    def lesson(self, registry: Registry) -> TurningPoint:
        """Find what the student can learn most from, by looking back from the end of a loss."""
        return turning_point(self.review(registry), self.side)

    def _own_plies(self, registry: Registry) -> list[int]:
        game = self.game
        with blaming_board():
            boards = History(game.board, game.moves, registry).boards
            played = range(game.opening_plies, len(game.moves))
            return [ply for ply in played if boards[ply].to_move() == self.side]


class Override(NamedTuple):
    """The points that an instructor gives in place of those earned. The student sees the note."""

    points: float
    note: str


@dataclass(frozen=True)
class LevelResult:
    """How a student did at one level."""

    level: Level
    score: Score
    has_working_bot: bool

    @classmethod
    def of(cls, level: Level, games: Sequence[Played], registry: Registry) -> "LevelResult":
        """Score those of a student's games that were against the level's opponent."""
        games = [each for each in games if each.opponent == level.opponent]
        wins = sum(each.game.winner == each.side for each in games)
        losses = sum(each.is_lost for each in games)
        works = any(each.shows_a_working_bot(registry) for each in games)
        return cls(level, Score(wins, len(games) - wins - losses, losses), works)

    @property
    def passed(self) -> bool:
        """Levels are all or nothing. Even a score of 0 takes a bot that plays."""
        return self.has_working_bot and self.score.share >= self.level.score - _ROUNDING

    @property
    def points(self) -> float:
        """The points that the student earned at this level."""
        return self.level.points if self.passed else 0

    def sentence(self) -> str:
        """Tell the student their score, and what was needed."""
        score = self.score
        sentence = (
            f"You scored {percent(score.share)} ({score.wins} won, {score.draws} drawn, "
            f"{score.losses} lost), and needed {needed(self.level)}."
        )
        if self.level.score and not self.has_working_bot:
            return f"{sentence} A level also needs a bot that plays a game without forfeiting."
        return sentence


@dataclass(frozen=True)
class Marks:
    """All that a student is told. Nothing in it comes from a classmate."""

    label: str
    student_id: str
    levels: Sequence[LevelResult]
    lost: Sequence[Played]
    override: Override | None = None

    @classmethod
    def of(
        cls, label: str, student_id: str, rubric: Rubric, games: list[Played], registry: Registry
    ) -> "Marks":
        """Mark all of a student's games."""
        levels = [LevelResult.of(level, games, registry) for level in rubric.levels]
        return cls(label, student_id, levels, [each for each in games if each.is_lost])

    @property
    def earned(self) -> float:
        """The points of the levels that were passed."""
        return total_points(result.level for result in self.levels if result.passed)

    @property
    def points(self) -> float:
        """The grade: what was earned, unless the instructor has set it."""
        return self.override.points if self.override else self.earned

    @property
    def out_of(self) -> float:
        """The most that could be earned."""
        return total_points(result.level for result in self.levels)

    @property
    def forfeits(self) -> int:
        """How many games the bot forfeited."""
        return sum(1 for each in self.lost if each.game.forfeit)

    def losses(self, lessons: Mapping[int, TurningPoint]) -> list[Played]:
        """Choose a few losses to show, preferring those that have a move to learn from.

        A game that is not among the `lessons` is taken to have one. So review it, and ask again.
        """

        def teaches_nothing(loss: Played) -> bool:
            return loss.game_id in lessons and lessons[loss.game_id].ply is None

        return sorted(self._varied_losses(), key=teaches_nothing)[:_LOSSES_SHOWN]

    def _varied_losses(self) -> list[Played]:
        """Return losses on the board: at missed levels first, by openings and levels in turn."""
        missed = {result.level.opponent for result in self.levels if not result.passed}
        different: dict[object, Played] = {}
        for each in self.lost:
            if not each.game.forfeit:
                different.setdefault(each.game.moves, each)
        chosen: list[Played] = []

        def rank(loss: Played) -> tuple[bool, int, int]:
            same_opening = sum(each.opens_like(loss) for each in chosen)
            same_opponent = sum(each.opponent == loss.opponent for each in chosen)
            return loss.opponent not in missed, same_opening, same_opponent

        while different and len(chosen) < _MOST_LOSSES_REVIEWED:
            best = min(different.values(), key=rank)
            chosen.append(different.pop(best.game.moves))
        return chosen

    def to_json(self) -> dict[str, Any]:
        """Return the student as `grade --json` shows them."""
        student: dict[str, Any] = {
            "label": self.label,
            "id": self.student_id or None,
            "points": self.points,
            "out_of": self.out_of,
            "levels": [
                {"opponent": each.level.opponent, "score": each.score.share, "passed": each.passed}
                for each in self.levels
            ],
            "forfeits": self.forfeits,
        }
        if self.override:
            student["override"] = {"earned": self.earned, "note": self.override.note}
        return student


def in_figures(points: float) -> str:
    """Write points with every decimal that they have, and no `.0`."""
    return f"{points:.6f}".rstrip("0").rstrip(".")


def needed(level: Level) -> str:
    """Write what a level asks for."""
    return percent(level.score) if level.score else "one game with no forfeit"


def percent(share: float) -> str:
    """Write a share, rounded down so that a score that falls short never reads as enough."""
    return f"{int(share * 1000 + _ROUNDING) / 10:g}%"
