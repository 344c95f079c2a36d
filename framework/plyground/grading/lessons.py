"""What a student can learn from a lost game. A worker finds it, and the store keeps it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from plyground.grading.marks import Played
from plyground.registry.registry import Registry
from plyground.search.review import Review, TurningPoint, turning_point


@dataclass(frozen=True)
class Lesson(TurningPoint):
    """The turning point of a student's game, in the form that a store has."""

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        """Read a stored lesson."""
        return cls(stored["kind"], stored["ply"], tuple(stored["better"]))

    def to_json(self) -> dict[str, object]:
        """The lesson as it is stored."""
        return {"kind": self.kind, "ply": self.ply, "better": list(self.better)}


def find_lesson(played: Played, registry: Registry) -> Lesson:
    """Look back from the end of a lost game."""
    found = turning_point(_review_of(played, registry), played.side)
    return Lesson(found.kind, found.ply, found.better)


def explanation(played: Played, lesson: Lesson, registry: Registry) -> str:
    """The lesson in a sentence. This does no search."""
    return lesson.sentence(_review_of(played, registry), "you")


def _review_of(played: Played, registry: Registry) -> Review:
    game = played.game
    return Review(game.board, game.moves, registry, opening_plies=game.opening_plies)
