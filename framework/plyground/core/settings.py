"""What a match allows its players.

Each limit is described once, as a field of `MatchSettings`. The commands' flags, the keys of a
rubric, the stored JSON and the command that reproduces a fault all come from that description.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self, TypedDict, Unpack

from plyground.core.adjudication import Adjudication
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.text import quoted, suggestion

MAX_SECONDS = 1_000_000
MAX_GAMES = 1_000_000
MAX_WORKERS = 256
MAX_OPENING_PLIES = 1000
MAX_PLIES = 100_000


def check_seconds(keyword: str, value: Any, *, or_zero: bool = False) -> float:
    """Return a caller's length of time as a float, or raise `SpecError`."""
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    if is_number and (0 < value <= MAX_SECONDS or (or_zero and value == 0)):
        return float(value)
    least = "from 0" if or_zero else "above 0"
    raise SpecError(
        f"{setting(keyword)} must be a number of seconds {least} and up to {MAX_SECONDS:,}, "
        f"not {value!r}"
    )


def check_count(keyword: str, value: Any, least: int, most: int) -> int:
    """Return a caller's whole number as an int, or raise `SpecError`."""
    is_whole = hasattr(value, "__index__") and not isinstance(value, bool)  # numpy's will do
    if is_whole and least <= value <= most:
        return int(value)
    raise SpecError(
        f"{setting(keyword)} must be a whole number from {least:,} to {most:,}, not {value!r}"
    )


@dataclass(frozen=True)
class GameClock:
    """Each player's seconds for a game or a period, and those added after each of its moves."""

    seconds: float
    increment: float = 0.0
    moves: int | None = None
    """The length of a period: a side gets its `seconds` again after every so many moves."""

    @classmethod
    def parse(cls, text: str | float | None) -> Self | None:
        """Read `60`, `60+0.5`, `40/60` or `40/60+0.5`."""
        if text is None:
            return None
        moves, slash, times = str(text).rpartition("/")
        try:
            seconds, plus, increment = times.partition("+")
            clock = cls(
                float(seconds), float(increment) if plus else 0.0, int(moves) if slash else None
            )
        except ValueError:
            clock = None
        if clock and clock.is_within_bounds():
            return clock
        raise SpecError(
            f"{setting('clock')} must be the seconds for a game and any increment, such as "
            f"60+0.5, or 40/60+0.5 for 60 s every 40 moves; not {quoted(str(text))}"
        )

    def is_within_bounds(self) -> bool:
        """Whether a match can have this clock."""
        if self.moves is not None and not 0 < self.moves <= MAX_PLIES:
            return False
        return 0 < self.seconds <= MAX_SECONDS and 0 <= self.increment <= MAX_SECONDS

    def __str__(self) -> str:
        times = f"{self.seconds:.12g}+{self.increment:.12g}"
        return f"{self.moves}/{times}" if self.moves else times


class Description:
    """How one limit is explained, checked and written. Each kind of value has a subclass."""

    written_as: type
    """The type of its value on a command line and in JSON."""
    metavar: str | None = None
    bounds: tuple[int, int] | tuple[None, None] = (None, None)
    opposite_flag: str | None = None

    def __init__(self, help: str, *, has_flag: bool = True, in_rubric: bool = True) -> None:
        self.help = help
        self.has_flag = has_flag
        self.in_rubric = in_rubric

    def checked(self, name: str, value: Any) -> object:
        """Return a caller's value as the field holds it, or raise `SpecError`."""
        raise NotImplementedError

    def as_arguments(self, flag: str, value: object) -> list[str]:
        """Return the words that give the limit this value on a command line."""
        return [flag, str(value)]

    def with_default(self, default: object) -> Any:
        """Return the dataclass field that this describes."""
        return field(default=default, metadata={"description": self})


class _Seconds(Description):
    written_as = float
    metavar = "SECONDS"

    def __init__(self, help: str, *, or_zero: bool = False) -> None:
        super().__init__(help)
        self._or_zero = or_zero

    def checked(self, name: str, value: Any) -> float:
        return check_seconds(name, value, or_zero=self._or_zero)


class _Count(Description):
    written_as = int
    bounds: tuple[int, int]

    def __init__(self, help: str, bounds: tuple[int, int], *, metavar: str = "N") -> None:
        super().__init__(help)
        self.bounds = bounds
        self.metavar = metavar

    def checked(self, name: str, value: Any) -> int:
        return check_count(name, value, *self.bounds)


class _Clock(Description):
    written_as = str
    metavar = "[MOVES/]60+0.5"

    def checked(self, name: str, value: Any) -> GameClock | None:
        return value if isinstance(value, GameClock) else GameClock.parse(value)


class _Adjudication(Description):
    written_as = str
    metavar = "RULES"

    def checked(self, name: str, value: Any) -> Adjudication:
        return value if isinstance(value, Adjudication) else Adjudication.parse(str(value))


class _Switch(Description):
    written_as = bool

    def __init__(self, help: str, *, opposite_flag: str | None = None, **where: bool) -> None:
        super().__init__(help, **where)
        self.opposite_flag = opposite_flag

    def checked(self, name: str, value: Any) -> bool:
        if value not in (True, False):
            raise SpecError(f"{setting(name)} must be true or false, not {value!r}")
        return bool(value)

    def as_arguments(self, flag: str, value: object) -> list[str]:
        if not value and self.opposite_flag:
            return [self.opposite_flag]
        return [flag]


class Limits(TypedDict, total=False):
    """The fields of `MatchSettings` as the library's keywords. Only type checkers read this."""

    move_time: float
    clock: str | float | None
    grace: float
    startup_time: float
    max_plies: int
    adjudicate: str | None
    memory: int | None
    isolate: bool | None
    sandbox: bool | None
    forfeit_unreachable: bool


@dataclass(frozen=True, kw_only=True)
class MatchSettings:
    """The limits of a match. Making one checks them, and `SpecError` names any that is wrong."""

    move_time: float = _Seconds("The time for each move.").with_default(10.0)
    clock: GameClock | None = _Clock(  # noqa: RUF009 - the call gives a field, not a value
        "Seconds for a game, or for every so many moves, and seconds added after each move. "
        "It replaces the time for each move."
    ).with_default(None)
    grace: float = _Seconds(
        "How late a player may be, added up over one game.", or_zero=True
    ).with_default(1.0)
    startup_time: float = _Seconds("The time for a bot to load.").with_default(60.0)
    max_plies: int = _Count("Draw a game after this many moves.", (1, MAX_PLIES)).with_default(2000)
    adjudicate: Adjudication | None = _Adjudication(  # noqa: RUF009
        "End a game when both players' scores agree, such as resign=0.9/3,draw=0.05/8/40.",
        in_rubric=False,  # a grade is earned on the board, and not by what a bot says
    ).with_default(None)
    memory: int | None = _Count(
        "Cap an isolated bot's memory (Linux); numpy wants 512.", (64, 1 << 24), metavar="MB"
    ).with_default(None)
    isolate: bool | None = _Switch(
        "Run every local bot in a child process, or none. By default, bot files alone.",
        opposite_flag="--in-process",
        in_rubric=False,
    ).with_default(None)
    sandbox: bool | None = _Switch(
        "Keep every bot from your files and the network, or none. By default, submissions.",
        opposite_flag="--no-sandbox",
        in_rubric=False,
    ).with_default(None)
    forfeit_unreachable: bool = _Switch(
        "A remote player that cannot be reached loses.", in_rubric=False
    ).with_default(False)
    allow_search: bool = _Switch(
        "A submission may use Plyground's own searches and players.", has_flag=False
    ).with_default(True)
    private: tuple[str, ...] = ()
    """Files and folders that a sandbox must hide. These belong to one run, and are not stored."""

    def __post_init__(self) -> None:
        for name, description in DESCRIPTIONS.items():
            value = getattr(self, name)
            if value is not getattr(MatchSettings, name):
                object.__setattr__(self, name, description.checked(name, value))
        if self.sandbox and self.isolate is False:
            raise SpecError(
                f"{setting('sandbox')} needs a child process for each bot; "
                f"drop it, or {setting('in_process')}"
            )

    @classmethod
    def from_keywords(cls, **limits: Unpack[Limits]) -> Self:
        """Make the settings that a caller of the library asked for."""
        for name in limits:
            if name not in KEYWORDS:
                raise TypeError(f"unexpected keyword {name!r}; {suggestion(name, KEYWORDS)}")
        return cls(**limits)  # type: ignore[arg-type]  # text is parsed as it is checked

    @classmethod
    def from_json(cls, written: Mapping[str, Any]) -> Self:
        """Read what `to_json` wrote. A missing limit has its default; other keys are ignored."""
        names = [name for name in DESCRIPTIONS if key_of(name) in written]
        return cls(**{name: written[key_of(name)] for name in names})

    def to_json(self) -> dict[str, Any]:
        """Return every limit by its key, such as `move-time`, as stores and rubrics have them."""
        written = {}
        for name, description in DESCRIPTIONS.items():
            value = getattr(self, name)
            written[key_of(name)] = None if value is None else description.written_as(value)
        return written

    def as_arguments(self) -> list[str]:
        """Return the flags that give these settings, leaving out any that is at its default."""
        arguments = []
        for name, description in DESCRIPTIONS.items():
            value = getattr(self, name)
            if description.has_flag and value != getattr(MatchSettings, name):
                arguments += description.as_arguments(f"--{key_of(name)}", value)
        return arguments


def key_of(name: str) -> str:
    """Return a limit's name as flags, rubrics and stores spell it."""
    return name.replace("_", "-")


DESCRIPTIONS: dict[str, Description] = {
    each.name: each.metadata["description"] for each in fields(MatchSettings) if each.metadata
}
KEYWORDS = tuple(name for name, each in DESCRIPTIONS.items() if each.has_flag)
