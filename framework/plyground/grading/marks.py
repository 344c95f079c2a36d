"""One student's marks, from their games against each baseline."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from plyground.core.moves import Side
from plyground.core.record import GameRecord
from plyground.errors import blaming_board
from plyground.grading.overrides import Override
from plyground.grading.rubric import Level
from plyground.positions.position import History
from plyground.registry.registry import Registry
from plyground.stats.score import Score

LOSSES_SHOWN = 3
_ROUNDING = 1e-9


class Played(NamedTuple):
    """A student's game against a baseline."""

    game_id: int
    round: int
    opponent: str
    game: GameRecord

    @property
    def side(self) -> Side:
        """The student's."""
        return 1 if self.round % 2 else 0

    @property
    def is_lost(self) -> bool:
        """By the student. A forfeit with no winner is one that both sides lost."""
        if self.game.winner is None:
            return bool(self.game.forfeit)
        return self.game.winner != self.side

    def baseline_was_cut_short(self, registry: Registry) -> bool:
        """Whether a clock ended one of its searches. Release 1.1 stored such games."""
        cut_short = {
            ply for ply, info in enumerate(self.game.infos) if info and info.get("out_of_time")
        }
        return bool(cut_short) and not cut_short <= set(self._own_plies(registry))

    def shows_a_working_bot(self, registry: Registry) -> bool:
        """Whether the student's bot moved in it, and did not forfeit."""
        return not self.game.forfeit and bool(self._own_plies(registry))

    def _own_plies(self, registry: Registry) -> list[int]:
        game = self.game
        with blaming_board():
            boards = History(game.board, game.moves, registry).boards
            played = range(game.opening_plies, len(game.moves))
            return [ply for ply in played if boards[ply].to_move() == self.side]


@dataclass(frozen=True)
class LevelResult:
    """How a student did at one level."""

    level: Level
    score: Score
    has_working_bot: bool

    @classmethod
    def of(cls, level: Level, games: Sequence[Played], registry: Registry) -> "LevelResult":
        """From the games against the level's opponent."""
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
        """Those earned."""
        return self.level.points if self.passed else 0

    def sentence(self) -> str:
        """The score, and what was needed."""
        score = self.score
        sentence = (
            f"You scored {percent(score.share)} ({score.wins} won, {score.draws} drawn, "
            f"{score.losses} lost), and needed {percent(self.level.score)}."
        )
        if not self.has_working_bot:
            return f"{sentence} A level also needs a bot that plays a game without forfeiting."
        return sentence


@dataclass(frozen=True, kw_only=True)
class Marks:
    """All that a student is told. Nothing in it comes from a classmate."""

    label: str
    student_id: str
    levels: Sequence[LevelResult]
    faults: Sequence[tuple[int, Played]]
    """How often each kind of forfeit happened, and the first of them."""
    losses: Sequence[Played]
    """A few that were lost on the board."""
    override: Override | None = None

    @classmethod
    def of(
        cls,
        label: str,
        student_id: str,
        levels: Sequence[Level],
        games: Mapping[str, Sequence[Played]],
        registry: Registry,
    ) -> "Marks":
        """`games` are by opponent."""
        results = [LevelResult.of(level, games[level.opponent], registry) for level in levels]
        lost = [each for played in games.values() for each in played if each.is_lost]
        missed = {result.level.opponent for result in results if not result.passed}
        return cls(
            label=label,
            student_id=student_id,
            levels=results,
            faults=list(_kinds_of_forfeit(lost)),
            losses=_most_instructive(lost, missed),
        )

    @property
    def earned(self) -> float:
        """The points of the levels that were passed."""
        return round(sum(result.points for result in self.levels), 6)

    @property
    def points(self) -> float:
        """The grade: what was earned, unless the instructor has set it."""
        return self.override.points if self.override else self.earned

    @property
    def out_of(self) -> float:
        """The most that could be earned."""
        return round(sum(result.level.points for result in self.levels), 6)

    @property
    def forfeits(self) -> int:
        """How many games the bot forfeited."""
        return sum(number for number, _ in self.faults)

    def to_json(self) -> dict[str, Any]:
        """A student, as `grade --json` gives one."""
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


def _kinds_of_forfeit(lost: Sequence[Played]) -> Iterator[tuple[int, Played]]:
    kinds = Counter(each.game.forfeit for each in lost if each.game.forfeit)
    for kind, number in kinds.items():
        yield number, next(each for each in lost if each.game.forfeit == kind)


def _most_instructive(lost: Sequence[Played], missed: set[str]) -> list[Played]:
    """From the levels that were missed, the easiest first; each opponent before any again."""
    seen = set()
    turns: Counter[str] = Counter()
    ranked = []
    for each in lost:
        if each.game.forfeit or each.game.moves in seen:
            continue
        seen.add(each.game.moves)
        turns[each.opponent] += 1
        rank = each.opponent not in missed, turns[each.opponent]
        ranked.append((rank, each))
    ranked.sort(key=lambda pair: pair[0])
    return [each for _, each in ranked[:LOSSES_SHOWN]]


def in_figures(points: float) -> str:
    """Points with every decimal that they have, and no `.0`."""
    return f"{points:.6f}".rstrip("0").rstrip(".")


def percent(share: float) -> str:
    """Rounded down, so that a score that falls short never reads as the one that was needed."""
    return f"{int(share * 1000 + _ROUNDING) / 10:g}%"
