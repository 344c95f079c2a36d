"""Ending a game early, because both players' scores say how it will end."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self, TypeAlias

from plyground.core.analysis import Analysis
from plyground.core.board import Outcome
from plyground.core.moves import SIDES, Side
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.text import quoted

_RULE = re.compile(
    r"(?P<name>resign|draw)=(?P<score>[0-9]*\.?[0-9]+(e-[0-9]+)?)/(?P<moves>[0-9]{1,6})"
    r"(/(?P<after>[0-9]{1,6}))?"
)
_FORM = (
    "write resign=SCORE/MOVES, draw=SCORE/MOVES/AFTER or both, such as resign=0.9/3,draw=0.05/8/40"
)

Infos: TypeAlias = Sequence[Mapping[str, object] | None]


class Threshold(NamedTuple):
    """The score on which both sides must agree, and for how many moves each."""

    score: float
    moves: int
    after: int = 0
    """No game ends this way until it is this many full moves long, of two plies each."""

    def __str__(self) -> str:
        text = f"{self.score:.12g}/{self.moves}"
        return f"{text}/{self.after}" if self.after else text

    def is_met(
        self, movers: Sequence[Side], infos: Infos, agrees: Callable[[Side, float], bool]
    ) -> bool:
        """Whether the game ends in a run of moves that agree, with enough by each side."""
        if len(movers) < 2 * self.after:
            return False
        counts = [0, 0]  # by side, as a side may move twice running
        for side, info in zip(reversed(movers), reversed(infos), strict=True):
            found = Analysis.from_info(info)
            if found is None or not agrees(side, found.score):
                return False
            counts[side] += 1
            if min(counts) >= self.moves:
                return True
        return False


@dataclass(frozen=True)
class Adjudication:
    """When a game is called. Both sides must always agree, so no player gains a result by lying."""

    resign: Threshold | None = None
    draw: Threshold | None = None

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `resign=0.9/3,draw=0.05/8/40`, or either half."""
        rules = {}
        for part in text.split(","):
            rule = _RULE.fullmatch(part.strip())
            if not rule or rule["name"] in rules:
                raise _refusal(text, _FORM)
            threshold = Threshold(float(rule["score"]), int(rule["moves"]), int(rule["after"] or 0))
            if threshold.score > 1:
                raise _refusal(
                    text, "a score is at most 1, and is not in centipawns: 0.9 is about 600 of them"
                )
            if threshold.moves < 1:
                raise _refusal(text, "the players must agree for at least 1 move")
            rules[rule["name"]] = threshold
        level = rules["draw"].score if "draw" in rules else 0
        decisive = rules["resign"].score if "resign" in rules else 1
        if level >= decisive:
            raise _refusal(text, "draw's score must be below 1, and resign's above 0 and draw's")
        return cls(**rules)

    def __str__(self) -> str:
        return ",".join(f"{name}={rule}" for name, rule in vars(self).items() if rule)

    def outcome(self, movers: Sequence[Side], infos: Infos) -> Outcome | None:
        """The result on which the players agree, given who made each move and what it said."""
        resign, draw = self.resign, self.draw
        if resign:
            for winner in SIDES:
                if _is_won_by(winner, resign, movers, infos):
                    return Outcome(winner, "adjudication")
        if draw and draw.is_met(movers, infos, lambda _, score: abs(score) <= draw.score):
            return Outcome(None, "adjudication")
        return None


def _is_won_by(winner: Side, resign: Threshold, movers: Sequence[Side], infos: Infos) -> bool:
    def agrees(side: Side, score: float) -> bool:
        winners_score = score if side == winner else -score
        return winners_score >= resign.score

    return resign.is_met(movers, infos, agrees)


def _refusal(text: str, advice: str) -> SpecError:
    return SpecError(f"{setting('adjudicate')} cannot be {quoted(text)}; {advice}")
