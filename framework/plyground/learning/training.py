"""What training tells its caller: how it is going, and what came of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import msgspec

from plyground.learning.matches import Tally
from plyground.models.format import Progress, Totals

Stage: TypeAlias = Literal["setting up", "learning", "last match"]


class Status(NamedTuple):
    """How a run is going."""

    stage: Stage
    seconds: float
    """How long this run has lasted."""
    length: float
    """How many seconds it is to last."""
    totals: Totals


@dataclass(frozen=True, kw_only=True)
class Training:
    """A model after a run. Its figures and its curve take in any earlier runs on the same file."""

    board: str
    file: Path
    seed: int
    games: int
    positions: int
    seconds: float
    progress: list[Progress]
    earlier: Totals
    """What the file had before this run."""
    last_match: Tally
    """Against the untrained computer."""
    move_seconds: float
    """What each player had for a move in that match."""
    is_used: bool
    """Whether `computer` now plays with what this run has learnt."""
    verdict: str
    """That in words; with the reason, and what to do, if it does not."""

    def to_json(self) -> dict[str, object]:
        """What `train --json` prints."""
        match = self.last_match
        return {
            "board": self.board,
            "file": str(self.file),
            "games": self.games,
            "positions": self.positions,
            "seconds": self.seconds,
            "progress": msgspec.to_builtins(self.progress),
            "seed": self.seed,
            "this_run": {
                "games": self.games - self.earlier.games,
                "positions": self.positions - self.earlier.positions,
                "seconds": round(self.seconds - self.earlier.seconds, 1),
            },
            "last_match": {
                "wins": match.count(1),
                "draws": match.count(0.5),
                "losses": match.count(0),
                "unfinished": match.count(None),
                "score": match.score,
                "move_seconds": self.move_seconds,
                "passed": match.is_clear_win,
            },
            "used_by_computer": self.is_used,
            "verdict": self.verdict,
        }
