"""Standings as one self-contained web page."""

import logging
import math
import re
import secrets
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files

import jinja2

from plyground.core.settings import MatchSettings
from plyground.errors import PlygroundError, blaming_board
from plyground.positions.origin import board_title
from plyground.registry.registry import Registry
from plyground.stats.elo import MEAN
from plyground.storage.roster import read_tournament
from plyground.storage.store import Store
from plyground.text import count, duration, plain
from plyground.tournaments.report import choosing, data, public
from plyground.tournaments.report.boards import variant_of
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


def as_html(
    standings: Standings, store: Store, registry: Registry, *, with_faults: bool = False
) -> str:
    """The page. It loads nothing from anywhere. `with_faults` makes it a private one."""
    tournament = read_tournament(store)
    assert tournament
    firsts = choosing.first_games(standings, store, tournament.flags["games"])
    games = choosing.chosen_games(standings, store, firsts)
    if not with_faults:
        games = public.public_games(games, public.public_labels(standings))
        standings = public.public_standings(standings)

    why_no_games = ""
    try:
        with blaming_board():
            replays = data.replays(standings, games, registry)
    except PlygroundError as error:
        log.warning("the page can show no games: %s", error)
        headline, _, _traceback = str(error).partition("\n")
        why_no_games = public.without_folders(headline)
        replays = {"games": []}

    rated = [row for row in standings.rows if row.rank is not None]
    scale = _EloScale(rated)
    return _template(scale).render(
        standings=standings,
        board_name=board_title(standings.board, standings.board_origin, registry),
        variant=variant_of(standings.board, standings.board_origin, registry),
        games_a_pair=tournament.flags["games"],
        settings=MatchSettings.from_json(tournament.flags),
        verdict=verdict(standings),
        namesakes=namesakes(standings),
        evidence=evidence(standings),
        entrants_by_rank=Counter(row.rank for row in rated),
        mean=MEAN,
        ticks=scale.ticks(),
        data={
            "entrants": data.entrants(standings),
            "rounds": data.rounds(standings, firsts),
            **replays,
        },
        with_faults=with_faults,
        most_games=choosing.MOST_GAMES,
        most_moves=choosing.MOST_MOVES,
        most_moves_of_rounds=choosing.MOST_MOVES_OF_ROUNDS,
        has_cross_table=_has_cross_table(standings),
        why_no_games=why_no_games,
        script=_script(),
        nonce=secrets.token_hex(12),
    )


def _has_cross_table(standings: Standings) -> bool:
    """Rounds take its place, unless they have filled at least half of it."""
    filled = sum(len(row.against) for row in standings.rows)
    cells = len(standings.rows) * (len(standings.rows) - 1)
    return standings.rounds is None or 2 * filled >= cells


def _template(scale: _EloScale) -> jinja2.Template:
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
        "along": scale.along,
        "counted": count,
        "duration": duration,
        "points": as_points,
    }
    return environment.get_template("report.html")


def _script() -> str:
    """The page's modules as one. They then need no imports, and a lone file could make none."""
    page = files(__package__) / "page"
    modules = [files("plyground.drawing") / "board.js", *(page / name for name in _MODULES)]
    return "\n".join(_IMPORT.sub("", module.read_text(encoding="utf-8")) for module in modules)
