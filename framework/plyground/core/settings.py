"""What a match allows its players."""

from dataclasses import dataclass
from typing import Self

from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.text import quoted

MAX_SECONDS = 1_000_000
MAX_GAMES = 1_000_000
MAX_WORKERS = 256
MAX_PLIES = 100_000
MAX_OPENING_PLIES = 1000
MEMORY_RANGE = (64, 1 << 24)


@dataclass(frozen=True)
class GameClock:
    """Each player's seconds for a whole game, and those added after each of its moves."""

    seconds: float
    increment: float = 0.0

    @classmethod
    def parse(cls, text: str | float | None) -> Self | None:
        """Read `60+0.5`, or `60`."""
        if text is None:
            return None
        try:
            clock = cls(*map(float, str(text).split("+", 1)))
            if 0 < clock.seconds <= MAX_SECONDS and 0 <= clock.increment <= MAX_SECONDS:
                return clock
        except ValueError:
            pass
        raise SpecError(
            f"{setting('clock')} must be the seconds for a game and any increment, such as "
            f"60+0.5, not {quoted(str(text))}"
        )

    def __str__(self) -> str:
        return f"{self.seconds:.12g}+{self.increment:.12g}"


@dataclass(frozen=True, kw_only=True)
class MatchSettings:
    """Times are in seconds, and `memory` in megabytes."""

    move_time: float = 10.0
    clock: GameClock | None = None
    """If there is one, it replaces `move_time`."""
    grace: float = 1.0
    startup_time: float = 60.0
    max_plies: int = 2000
    memory: int | None = None
    isolate: bool | None = None
    """None isolates bot files alone."""
    sandbox: bool | None = None
    """None puts submissions alone in the sandbox; True, the user's own bots too; False, nothing."""
    forfeit_unreachable: bool = False
    """Whether a remote player that cannot be reached loses. Otherwise its game has no result."""
    allow_search: bool = True
    """Whether a submission may use Plyground's own searches and players."""
    private: tuple[str, ...] = ()
    """Files and folders that a sandbox must hide, wherever they are."""

    def __post_init__(self) -> None:
        if self.sandbox and self.isolate is False:
            raise SpecError(
                f"{setting('sandbox')} needs a child process for each bot; "
                f"drop it, or {setting('in_process')}"
            )
        for name in ("move_time", "grace", "startup_time"):
            seconds = check_seconds(name, getattr(self, name), or_zero=name == "grace")
            object.__setattr__(self, name, seconds)  # 10 and 10.0 must be stored alike
        check_count("max_plies", self.max_plies, 1, MAX_PLIES)
        if self.memory is not None:
            check_count("memory", self.memory, *MEMORY_RANGE)


def check_seconds(keyword: str, value: float, *, or_zero: bool = False) -> float:
    """A caller's length of time, or `SpecError`."""
    if isinstance(value, int | float) and (0 < value <= MAX_SECONDS or (or_zero and value == 0)):
        return float(value)
    raise SpecError(
        f"{setting(keyword)} must be a number of seconds {'from' if or_zero else 'above'} 0 "
        f"and up to {MAX_SECONDS:,}, not {value!r}"
    )


def check_count(keyword: str, value: int, least: int, most: int) -> int:
    """A caller's whole number, or `SpecError`."""
    if hasattr(value, "__index__") and least <= value <= most:
        return int(value)
    raise SpecError(
        f"{setting(keyword)} must be a whole number from {least:,} to {most:,}, not {value!r}"
    )
