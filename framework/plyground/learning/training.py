"""What training tells its caller: how it is going, and what came of it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

import msgspec

from plyground.learning.matches import Tally
from plyground.models.format import Totals

Stage: TypeAlias = Literal["setting up", "learning", "last match"]


class Status(NamedTuple):
    """How a run is going."""

    stage: Stage
    seconds: float
    """How long this run has lasted."""
    length: float
    """How many seconds it is to last."""
    totals: Totals
    games_scored: int
    """How many games the last of the totals' scores is from, if it is of this run."""


@dataclass(frozen=True, kw_only=True)
class Training:
    """A model after a run. Its `totals` take in any earlier runs on the same file."""

    board: str
    file: Path
    seed: int
    totals: Totals
    earlier: Totals
    """What the file had before this run."""
    last_match: Tally
    """Against the untrained computer."""
    move_seconds: float
    """What each player had for a move in that match."""
    against_approved: Tally | None
    """Against the weights that the file had approved, if it had any."""
    is_used: bool
    """Whether `computer` now plays with what this run has learnt."""
    verdict: str
    """That in words; with the reason, and what to do, if it does not."""

    def to_json(self) -> dict[str, object]:
        """What `train --json` prints."""
        match, totals, earlier = self.last_match, self.totals, self.earlier
        return {
            "board": self.board,
            "file": str(self.file),
            "games": totals.games,
            "positions": totals.positions,
            "seconds": totals.seconds,
            "progress": msgspec.to_builtins(list(totals.progress)),
            "seed": self.seed,
            "this_run": {
                "games": totals.games - earlier.games,
                "positions": totals.positions - earlier.positions,
                "seconds": round(totals.seconds - earlier.seconds, 1),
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
