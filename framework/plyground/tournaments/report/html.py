"""Standings as one self-contained web page."""

import logging
import math
import secrets
from collections import Counter
from importlib.resources import files

from plyground.errors import PlygroundError, blaming_board
from plyground.registry.registry import Registry
from plyground.stats.elo import MEAN
from plyground.storage.store import Store
from plyground.text import count, duration, plain
from plyground.tournaments.report import data, public, selection
from plyground.tournaments.standings import Standings

log = logging.getLogger("plyground")


def as_html(
    standings: Standings, store: Store, registry: Registry, *, with_faults: bool = False
) -> str:
    """The page. It loads nothing from anywhere. `with_faults` makes it a private one."""
    import jinja2

    games = selection.chosen_games(standings, store)
    if not with_faults:
        labels = public.public_labels(standings)
        games = {number: public.public_game(game, labels) for number, game in games.items()}
        standings = public.public_standings(standings)
    try:
        with blaming_board():
            replays, no_games = data.replays(standings, games, registry), ""
    except PlygroundError as error:
        log.warning("the page can show no games: %s", error)
        # The lines after the first are a traceback.
        no_games = public.without_folders(str(error).partition("\n")[0])
        replays = {"games": []}

    rated = [row for row in standings.rows if row.rank is not None]
    low = math.floor(min((row.elo_low for row in rated), default=MEAN) / 50 - 0.1) * 50
    high = math.ceil(max((row.elo_high for row in rated), default=MEAN) / 50 + 0.1) * 50
    step = next((s for s in (50, 100, 250, 500, 1000) if (high - low) / s <= 6), 2500)
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_source),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {
        "plain": lambda value: plain(str(value)),
        "along": lambda elo: f"{100 * (elo - low) / (high - low):.2f}%",
        "counted": count,
        "duration": duration,
    }
    return environment.get_template("report.html").render(
        standings=standings,
        sharing=Counter(row.rank for row in rated),
        mean=MEAN,
        ticks=range(math.ceil(low / step) * step, high + 1, step),
        data={"entrants": data.entrants(standings), **replays},
        with_faults=with_faults,
        limits=selection,
        no_games=no_games,
        nonce=secrets.token_hex(12),
    )


def _source(name: str) -> str:
    folder = files("plyground.drawing") if name == "board.js" else files(__package__) / "page"
    return (folder / name).read_text(encoding="utf-8")
