"""Standings as a web page: one self-contained file, or a live page that a server fills."""

import logging
import math
import re
import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any

import jinja2

from plyground.core.settings import MatchSettings
from plyground.errors import PlygroundError, blaming_board
from plyground.positions.origin import board_title, require_board
from plyground.registry.registry import Registry
from plyground.stats.elo import MEAN
from plyground.storage.roster import read_tournament
from plyground.storage.store import Store
from plyground.text import count, duration, plain
from plyground.tournaments.report import choosing, data, public
from plyground.tournaments.report.boards import Drawings, sides_of, variant_of
from plyground.tournaments.standings import (
    Standing,
    Standings,
    as_points,
    evidence,
    namesakes,
    verdict,
)

log = logging.getLogger("plyground")

_TICK_STEPS = (50, 100, 250, 500, 1000, 2500)
_MOST_STEPS = 6
_MODULES = ("results.js", "parts.js", "cross.js", "rounds.js", "viewer.js", "report.js")
_IMPORT = re.compile(r"^import [^;]*;", re.MULTILINE)


class _EloScale:
    """The axis on which the entrants' intervals are drawn."""

    def __init__(self, rows: Sequence[Standing]) -> None:
        lowest = min((row.elo_low for row in rows), default=MEAN)
        highest = max((row.elo_high for row in rows), default=MEAN)
        # It ends at multiples of 50, a little beyond the intervals.
        self._low = 50 * math.floor((lowest - 5) / 50)
        self._high = 50 * math.ceil((highest + 5) / 50)

    def ticks(self) -> range:
        """A few round ratings to mark."""
        fitting = [step for step in _TICK_STEPS if self._high - self._low <= _MOST_STEPS * step]
        step = min(fitting, default=_TICK_STEPS[-1])
        return range(step * math.ceil(self._low / step), self._high + 1, step)

    def along(self, elo: float) -> str:
        """How far along the axis a rating is."""
        return f"{(elo - self._low) / (self._high - self._low):.2%}"


class Report:
    """All that the page tells of a store, which may be closed once this is made.

    `with_faults` makes it a private one. One that `is_live` has the latest games too.
    """

    def __init__(
        self,
        standings: Standings,
        store: Store,
        *,
        with_faults: bool = False,
        is_live: bool = False,
    ) -> None:
        tournament = read_tournament(store)
        assert tournament
        self._flags = tournament.flags
        self._with_faults = with_faults
        self._is_live = is_live
        self._firsts = choosing.first_games(standings, store, self._flags["games"])
        latest = choosing.latest_games(store) if is_live else {}
        self._latest = list(latest)
        self._games = latest | choosing.chosen_games(standings, store, self._firsts)
        if not with_faults:
            self._games = public.public_games(self._games, public.public_labels(standings))
            standings = public.public_standings(standings)
        self.standings = standings

    def parts(self, registry: Registry, drawings: Drawings) -> dict[str, Any]:
        """What differs from one page to another: its title, three pieces of HTML, and its data."""
        standings = self.standings
        board = standings.board, standings.board_origin, registry
        why_no_games = ""
        try:
            with blaming_board():
                require_board(*board)
                sides = sides_of(standings.board, registry)
                drawn = drawings.of(self._games)
        except PlygroundError as error:
            log.warning("the page can show no games: %s", error)
            headline, _, _traceback = str(error).partition("\n")
            why_no_games = public.without_folders(headline)
            sides, drawn = [], {}

        rated = [row for row in standings.rows if row.rank is not None]
        title = plain(f"Tournament: {board_title(*board)}")
        is_whole = bool(why_no_games) or len(drawn) == len(self._games)
        values = {
            "standings": standings,
            "title": title,
            "variant": public.without_folders(variant_of(*board)),
            "games_a_pair": self._flags["games"],
            "settings": MatchSettings.from_json(self._flags),
            "verdict": verdict(standings),
            "namesakes": namesakes(standings),
            "evidence": evidence(standings),
            "entrants_by_rank": Counter(row.rank for row in rated),
            "mean": MEAN,
            "scale": _EloScale(rated),
            "has_cross_table": _has_cross_table(standings),
            "with_faults": self._with_faults,
            "is_live": self._is_live,
            "is_whole": is_whole,
            "games_held": len(drawn),
            "choosing": choosing,
            "why_no_games": why_no_games,
        }
        return {
            **{part: _render(f"{part}.html", values) for part in ("header", "overview", "footer")},
            "title": title,
            "isWhole": is_whole,
            "data": {
                "seed": str(standings.seed),
                "entrants": data.entrants(standings),
                "rounds": data.rounds(standings, self._firsts),
                "latest": [game_id for game_id in self._latest if game_id in drawn],
                "sides": sides,
                **data.replays(standings, self._games, drawn),
            },
        }


def as_html(
    standings: Standings, store: Store, registry: Registry, *, with_faults: bool = False
) -> str:
    """The page. It loads nothing from anywhere. `with_faults` makes it a private one."""
    parts = Report(standings, store, with_faults=with_faults).parts(registry, Drawings(registry))
    values = {"script": _script(_MODULES), "nonce": secrets.token_hex(12)}
    return _render("report.html", parts | values)


def live_files() -> dict[str, str]:
    """The files of a page that is empty until it is given the `parts` of a report, by their names.

    Its server adds projector.js, which fetches those and calls `update` in report.js.
    """
    return {
        "index.html": _render("live.html", {}),
        "report.css": _render("report.css", {}) + _render("live.css", {}),
        "report.js": _script([*_MODULES, "live.js"]),
    }


def _has_cross_table(standings: Standings) -> bool:
    """Rounds take its place, unless they have filled at least half of it."""
    filled = sum(len(row.against) for row in standings.rows)
    cells = len(standings.rows) * (len(standings.rows) - 1)
    return standings.rounds is None or 2 * filled >= cells


def _render(name: str, values: Mapping[str, Any]) -> str:
    return _templates().get_template(name).render(values)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "page"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "plain": plain,
        "counted": count,
        "duration": duration,
        "points": as_points,
    }
    return environment


def _script(names: Sequence[str]) -> str:
    """The page's modules as one. They then need no imports, and a lone file could make none."""
    page = files(__package__) / "page"
    modules = [files("plyground.drawing") / "board.js", *(page / name for name in names)]
    return "\n".join(_IMPORT.sub("", module.read_text(encoding="utf-8")) for module in modules)
