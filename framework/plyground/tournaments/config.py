"""A tournament's settings."""

from dataclasses import dataclass

from plyground.tournaments import plan


@dataclass(frozen=True, kw_only=True)
class TournamentConfig(plan.TournamentConfig):  # TEMPORARY
    """Everything that decides a tournament's games, and where they are played."""

    format: str = "round-robin"
    for_grades: bool = False
    workers: int | None = None
    cluster: str | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "gauntlet", self.format == "gauntlet")
        object.__setattr__(self, "whole_pairs", self.for_grades)
        super().__post_init__()
