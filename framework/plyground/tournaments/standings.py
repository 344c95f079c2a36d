"""Standings: a tournament's table, and how it reads."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from plyground.core.record import Fault, GameRecord
from plyground.drawing import picture
from plyground.stats.elo import compare, variety
from plyground.stats.score import Score
from plyground.text import duration, listing

HEADERS = ("#", "Entrant", "Elo", "95%", "Won", "Drawn", "Lost", "Forfeits", "Mean", "Longest")
_NUMBER = re.compile(r" #\d+$")


@dataclass(kw_only=True)
class Standing:
    """One entrant's row. Forfeits count within losses."""

    label: str
    player: str
    student_id: str = field(default="", repr=False)
    """From the download that it was found in. A group's are joined by commas."""
    rank: int | None = None
    """Ties share one. With no games, there is none."""
    close_to_next: bool = False
    """It is less than 95% sure that this entrant is stronger than the next."""
    elo: float = 0.0
    elo_low: float = 0.0
    elo_high: float = 0.0
    forfeit_codes: Counter[str] = field(default_factory=Counter)
    against: dict[str, Score] = field(default_factory=dict, repr=False)
    """By the opponent's label."""
    mean_seconds: float | None = field(default=None, compare=False)
    longest_seconds: float | None = field(default=None, compare=False)
    _faults: list[tuple[int, GameRecord]] = field(default_factory=list, repr=False)
    """Its first forfeit of each kind, earliest first, with the game's id."""

    @property
    def wins(self) -> int:
        """Against all."""
        return sum(score.wins for score in self.against.values())

    @property
    def draws(self) -> int:
        """Against all."""
        return sum(score.draws for score in self.against.values())

    @property
    def losses(self) -> int:
        """Against all."""
        return sum(score.losses for score in self.against.values())

    @property
    def forfeits(self) -> int:
        """Of every kind."""
        return self.forfeit_codes.total()

    @property
    def first_forfeit(self) -> GameRecord | None:
        """The earliest in the schedule."""
        return self._faults[0][1] if self._faults else None

    def _columns(self, *, times: bool) -> dict[str, Any]:
        """Those that the JSON and the CSV share."""
        names = "rank label player wins draws losses forfeits elo elo_low elo_high"
        return {
            name: getattr(self, name)
            for name in (names + " mean_seconds longest_seconds" * times).split()
        }

    def _forfeit_counts(self) -> str:
        """Such as `3 timeout, 1 crash`."""
        return ", ".join(f"{number:,} {code}" for code, number in self.forfeit_codes.most_common())

    def _own(self, fault: Fault) -> Fault:
        """The fault as it would read on the student's machine, in the bot's own folder."""
        found = re.fullmatch(r"(.*[/\\])([^/\\]*?(?:\.py(?::.*)?)?)", self.player, re.IGNORECASE)
        return in_own_folder(
            fault, found[1] if found and not self.player.startswith("program:") else ""
        )


def in_own_folder(fault: Fault, folder: str) -> Fault:
    """A fault with `folder`, which ends with a separator, and the plugins' folders taken out."""

    def reworded(text: str) -> str:
        # Tracebacks have the absolute path, which ends with the folder as it was given.
        tail = re.escape(folder.removeprefix("./"))
        return (
            re.sub(rf"""(?:(?<=File ")[^"\n]*|(?<![\w/\\.])(?:\./)?){tail}""", "", text)
            if tail
            else text
        )

    try:
        words = shlex.split(fault.reproduce)
    except ValueError:
        words = []
    for index, word in enumerate(words):
        if words[index - 1] == "--plugin":
            words[index] = Path(word).name
        elif folder and word.startswith(folder):
            name = word.removeprefix(folder)
            words[index] = name if ".py" in name.lower() else f"./{name}"
    return replace(
        fault,
        message=reworded(fault.message),
        traceback=reworded(fault.traceback),
        output=reworded(fault.output),
        reproduce=shlex.join(word for word in words if word != "--sandbox"),
    )


@dataclass(frozen=True, kw_only=True, repr=False)
class Standings:
    """A tournament's table. `rows` are best first."""

    board: str
    seed: int
    games: int
    scheduled: int
    distinct: int
    rows: Sequence[Standing]
    _counted: int
    _lead: float
    """How sure it is that the first row is stronger than the second."""
    _flags: Mapping[str, Any]
    _times: bool = False
    """Whether the JSON has timings, which differ from run to run."""
    _run: Mapping[str, Any] = field(default_factory=dict)
    """What only the run that played the games can say."""

    @property
    def comparison(self) -> str | None:
        """With two entrants, the sentence that compares them."""
        if len(self.rows) != 2 or not self.games:
            return None
        one, two = self.rows
        return compare(one.label, two.label, contest(one, two))

    def to_json(self) -> dict[str, Any]:
        """What `tournament --json` prints."""
        names = ("board", "seed", "games", "scheduled", "distinct", "comparison")
        rows = [
            row._columns(times=self._times)
            | {
                "close_to_next": row.close_to_next,
                "forfeit_codes": dict(row.forfeit_codes),
                "first_forfeit": row.first_forfeit and row.first_forfeit.to_json(),
                "against": {k: [s.wins, s.draws, s.losses] for k, s in sorted(row.against.items())},
            }
            for row in self.rows
        ]
        return {name: getattr(self, name) for name in names} | {"standings": rows, **self._run}

    def __repr__(self) -> str:
        rows = [[str(cell) for cell in row] for row in (HEADERS, *self._table())]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = (
            "  ".join(
                cell.ljust(widths[i]) if i == 1 else cell.rjust(widths[i])
                for i, cell in enumerate(row)
            )
            for row in rows
        )
        return "\n".join([self._title(), *lines])

    def _repr_html_(self) -> str:
        forfeits = [
            f"{row.label} forfeited ({row._forfeit_counts()}). It {game.fault.message}."
            for row in self.rows
            if (game := row.first_forfeit) and game.fault
        ]
        table = picture.paragraph(self._title()) + picture.table(HEADERS, self._table())
        return table + "".join(map(picture.paragraph, self._notes() + forfeits))

    def _title(self) -> str:
        return f"Standings on {self.board}, seed {self.seed}"

    def _table(self) -> list[tuple[object, ...]]:
        return [
            (
                f"{row.rank or '-'}{'~' * row.close_to_next}",
                row.label,
                *(
                    (f"{row.elo:.0f}", f"{row.elo_low:.0f}-{row.elo_high:.0f}")
                    if row.rank
                    else "--"
                ),
                *(row.wins, row.draws, row.losses, row.forfeits),
                *map(duration, (row.mean_seconds, row.longest_seconds)),
            )
            for row in self.rows
        ]

    def _notes(self) -> list[str]:
        """The sentences that go under the table."""
        close = "~ marks a rank that these games cannot tell from the next."
        notes = [
            self._namesakes(),
            close * any(row.close_to_next for row in self.rows),
            self._evidence(),
            self.comparison or self._winner(),
        ]
        return list(filter(None, notes))

    def _evidence(self) -> str:
        return variety(self.distinct, self.games, self._counted) if self.games else ""

    def _winner(self) -> str:
        leaders = [row.label for row in self.rows if row.rank == 1]
        if len(leaders) != 1:
            return f"{listing(leaders, 5)} share first place." * bool(leaders)
        verb = "wins" if self.games == self.scheduled else "leads"
        chance = "over 99%" if self._lead > 0.99 else f"{self._lead:.0%}"
        second = self.rows[1].label
        return f"{leaders[0]} {verb}. It is {chance} sure that it is stronger than {second}."

    def _namesakes(self) -> str:
        """Which is which, of entrants whose labels differ only by a number."""
        alike = {_NUMBER.sub("", row.label) for row in self.rows if _NUMBER.search(row.label)}
        rows = sorted(
            (r for r in self.rows if _NUMBER.sub("", r.label) in alike), key=lambda r: r.label
        )
        players = Counter(row.player for row in rows)
        told = [f"{row.label} is {row.player}" for row in rows if players[row.player] == 1]
        return "; ".join(told) + "." * bool(told)


def contest(one: Standing, two: Standing) -> Score:
    """The score of `one`, less games that both lost, which say nothing of who is stronger."""
    mine, theirs = one.against[two.label], two.against[one.label]
    games = mine.wins + mine.draws + theirs.wins
    distinct, counted = min(mine.distinct, games), min(mine.counted, games)
    return Score(mine.wins, mine.draws, theirs.wins, distinct, counted=counted)
