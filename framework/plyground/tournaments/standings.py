"""Standings: a tournament's table, and the words that it is shown in."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from plyground.core.record import BoardOrigin, GameRecord
from plyground.drawing import html
from plyground.matches.fault_kinds import FaultKinds
from plyground.stats.elo import compare, percent_sure, variety
from plyground.stats.score import Score
from plyground.text import count, duration, listing
from plyground.tournaments.entrants import without_number

_USUAL_HEADERS = ("Elo", "95%", "Won", "Drawn", "Lost", "Forfeits", "Mean", "Longest")


@dataclass(kw_only=True)
class Standing:
    """One entrant's row. Forfeits count within losses."""

    label: str
    player: str
    student_id: str = field(default="", repr=False)
    """Its id in the download that it was found in. A group's ids are joined by commas."""
    rank: int | None = None
    """Entrants that tie share a rank. One with no games has none."""
    points: float | None = None
    """In a format that plays in rounds, its points from those that are over, with any bye's."""
    tie_breaks: dict[str, float] = field(default_factory=dict)
    """The format's own columns, by their headings."""
    close_to_next: bool = False
    """Whether it is less than 95% sure that this entrant is stronger than the next."""
    elo: float = 0.0
    elo_low: float = 0.0
    elo_high: float = 0.0
    against: dict[str, Score] = field(default_factory=dict, repr=False)
    """Its score against each opponent, by the opponent's label."""
    mean_seconds: float | None = field(default=None, compare=False)
    longest_seconds: float | None = field(default=None, compare=False)
    faults: FaultKinds = field(default_factory=FaultKinds, repr=False)
    copied_files: Sequence[str] = field(default=(), repr=False, compare=False)
    """Its files, if it always plays in a copy of them, as a submission does."""

    @property
    def wins(self) -> int:
        """How many games it won."""
        return sum(score.wins for score in self.against.values())

    @property
    def draws(self) -> int:
        """How many games it drew."""
        return sum(score.draws for score in self.against.values())

    @property
    def losses(self) -> int:
        """How many games it lost."""
        return sum(score.losses for score in self.against.values())

    @property
    def forfeit_codes(self) -> Counter[str]:
        """How many games it forfeited, by their codes."""
        codes: Counter[str] = Counter()
        for kind in self.faults.kinds.values():
            codes[kind.code] += kind.games
        return codes

    @property
    def forfeits(self) -> int:
        """How many games it forfeited."""
        return self.forfeit_codes.total()

    @property
    def first_forfeit(self) -> GameRecord | None:
        """The earliest game in the schedule that has an account of its forfeit."""
        return next((kind.game for kind in self.faults.kinds.values() if kind.game.fault), None)

    def contest_with(self, other: "Standing") -> Score:
        """Its score against another, less the games that both lost, which say nothing of either."""
        mine = self.against[other.label]
        losses = other.against[self.label].wins
        games = mine.wins + mine.draws + losses
        return Score(
            mine.wins,
            mine.draws,
            losses,
            distinct=min(mine.distinct, games),
            counted=min(mine.counted, games),
        )

    def scores(self) -> dict[str, float]:
        """Its points and its tie-breaks by their headings, in a format that has them."""
        if self.points is None:
            return self.tie_breaks
        return {"Points": self.points, **self.tie_breaks}

    def columns(self, *, times: bool = False) -> dict[str, Any]:
        """The plain values that the JSON and the CSV share."""
        names = ["rank", "label", "player", "wins", "draws", "losses", "forfeits"]
        names += ["elo", "elo_low", "elo_high"]
        if times:
            names += ["mean_seconds", "longest_seconds"]
        scores = {heading.lower(): value for heading, value in self.scores().items()}
        values = {name: getattr(self, name) for name in names}
        return values | {name: scores[name] for name in scores if name not in values}

    def to_json(self, *, times: bool = False) -> dict[str, Any]:
        """One of the `standings` that `tournament --json` prints."""
        scores = sorted(self.against.items())
        return {
            **self.columns(times=times),
            "close_to_next": self.close_to_next,
            "forfeit_codes": dict(self.forfeit_codes),
            "forfeit_kinds": [kind.to_json() for kind in self.faults.shown()],
            "first_forfeit": self.first_forfeit.to_json() if self.first_forfeit else None,
            "against": {label: [score.wins, score.draws, score.losses] for label, score in scores},
        }


class RoundPairing(NamedTuple):
    """One line of a round: two labels and their points, or one who had a bye."""

    players: tuple[str, ...]
    points: tuple[float, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Standings:
    """A tournament's table. `rows` are best first."""

    board: str
    board_origin: BoardOrigin = field(default=BoardOrigin(), compare=False)
    seed: int
    games: int
    scheduled: int
    distinct: int
    rows: Sequence[Standing]
    format: str = ""
    rounds: Sequence[Sequence[RoundPairing]] | None = None
    """The rounds that are over, if the format plays in rounds."""
    note: str = ""
    """What the format says of its table, such as how ties are broken."""
    totals: Mapping[str, Mapping[str, float]] = field(default_factory=dict, compare=False)
    """The sums of the numbers in each entrant's infos, by its label and then by their keys."""
    lead: float = 0.5
    """How sure it is, from 0 to 1, that the first row is stronger than the second."""
    file: str | None = None
    """Where the run that gave this table stored its games."""
    played: int | None = None
    """How many games that run played. It is None if the table was only read from a store."""
    times: bool = field(default=False, compare=False)
    """Whether `--times` was given, which puts the times of the moves in the JSON and the CSV."""

    @property
    def counted(self) -> int:
        """How many games the tournament is worth as evidence, as some may repeat others."""
        from_both_sides = sum(score.counted for row in self.rows for score in row.against.values())
        return from_both_sides // 2

    @property
    def comparison(self) -> str | None:
        """With two entrants, the sentence that compares them."""
        if len(self.rows) != 2 or not self.games:
            return None
        one, two = self.rows
        return compare(one.label, two.label, one.contest_with(two))

    def to_json(self) -> dict[str, Any]:
        """What `tournament --json` and `report --json` print."""
        written: dict[str, Any] = {
            "board": self.board,
            "seed": self.seed,
            "games": self.games,
            "scheduled": self.scheduled,
            "distinct": self.distinct,
            "comparison": self.comparison,
            "standings": [row.to_json(times=self.times) for row in self.rows],
            "totals": self.totals,
        }
        if self.rounds is not None:
            written["format"] = self.format
            written["rounds"] = [
                [{"players": list(players), "points": list(points)} for players, points in pairings]
                for pairings in self.rounds
            ]
        if self.board_origin.is_plugin:
            written["board_origin"] = self.board_origin.to_json()
        if self.played is not None:
            written |= {"file": self.file, "played": self.played}
        return written

    def __repr__(self) -> str:
        return _as_text(self)

    def _repr_html_(self) -> str:
        return _as_html(self)


def title(standings: Standings) -> str:
    """The line that goes over the table."""
    return f"Standings on {standings.board_origin.added_to(standings.board)}, seed {standings.seed}"


def headers(standings: Standings) -> list[str]:
    """The headings of the table's columns."""
    return ["#", "Entrant", *standings.rows[0].scores(), *_USUAL_HEADERS]


def cells(row: Standing) -> list[str | int]:
    """What a row shows under each of the `headers`."""
    rank, elo, interval = "-", "-", "-"
    if row.rank is not None:
        rank = f"{row.rank}~" if row.close_to_next else str(row.rank)
        elo = f"{row.elo:.0f}"
        interval = f"{row.elo_low:.0f}-{row.elo_high:.0f}"
    results = [row.wins, row.draws, row.losses, row.forfeits]
    times = [duration(row.mean_seconds), duration(row.longest_seconds)]
    scores = [as_points(score) for score in row.scores().values()]
    return [rank, row.label, *scores, elo, interval, *results, *times]


def as_points(points: float) -> str:
    """Points as a table shows them, such as 3 or 2.5."""
    return f"{round(points, 3):.12g}"


def notes(standings: Standings) -> list[str]:
    """The sentences that go under the table."""
    sentences = [namesakes(standings), standings.note]
    if any(row.close_to_next for row in standings.rows):
        sentences.append("~ marks a rank that these games cannot tell from the next.")
    sentences += [evidence(standings), verdict(standings)]
    return [sentence for sentence in sentences if sentence]


def namesakes(standings: Standings) -> str:
    """Which is which, of any entrants whose labels differ only by a number."""
    labels = [row.label for row in standings.rows]
    shared_names = {without_number(label) for label in labels if without_number(label) != label}
    rows = [row for row in standings.rows if without_number(row.label) in shared_names]
    players = Counter(row.player for row in rows)
    clauses = [
        f"{row.label} is {row.player}"
        for row in sorted(rows, key=lambda row: row.label)
        if players[row.player] == 1
    ]
    return f"{'; '.join(clauses)}." if clauses else ""


def evidence(standings: Standings) -> str:
    """How many of the games differed, if there are any."""
    if not standings.games:
        return ""
    return variety(standings.distinct, standings.games, standings.counted)


def verdict(standings: Standings) -> str:
    """Who is ahead, and how sure that is, if there are any games."""
    if not standings.games:
        return ""
    if standings.comparison:
        return standings.comparison
    leaders = [row.label for row in standings.rows if row.rank == 1]
    if len(leaders) > 1:
        return f"{listing(leaders, 5)} share first place."
    first, second = standings.rows[:2]
    verb = "wins" if standings.games == standings.scheduled else "leads"
    sure = percent_sure(standings.lead)
    return f"{first.label} {verb}. It is {sure} sure that it is stronger than {second.label}."


def _as_text(standings: Standings) -> str:
    table = [headers(standings)] + [list(map(str, cells(row))) for row in standings.rows]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [title(standings)]
    for texts in table:
        padded = [
            text.ljust(width) if header == "Entrant" else text.rjust(width)
            for header, text, width in zip(table[0], texts, widths, strict=True)
        ]
        lines.append("  ".join(padded))
    return "\n".join(lines)


def _as_html(standings: Standings) -> str:
    sentences = notes(standings)
    for row in standings.rows:
        for kind in row.faults.shown():
            if kind.game.fault:
                forfeited = f"{row.label} forfeited {count(kind.games, 'game')} ({kind.code})"
                sentences.append(f"{forfeited}. It {kind.game.fault.message}.")
        if row.faults.left_out():
            sentences.append(row.faults.left_out())
    table = html.table(headers(standings), map(cells, standings.rows))
    return html.paragraph(title(standings)) + table + "".join(map(html.paragraph, sentences))
