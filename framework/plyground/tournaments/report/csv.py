"""Standings as a table for a spreadsheet."""

import csv
import io

from plyground.text import plain
from plyground.tournaments.report.public import public_standings
from plyground.tournaments.standings import Standings


def as_csv(standings: Standings, *, with_faults: bool = False) -> str:
    """A row per entrant, best first. Only `with_faults` does it have their paths and ids."""
    if not with_faults:
        standings = public_standings(standings)
    text = io.StringIO()
    rows = [row._columns(times=standings._times) for row in standings.rows]
    writer = csv.writer(text)
    writer.writerow(rows[0])
    writer.writerows([not_a_formula(value) for value in row.values()] for row in rows)
    return text.getvalue()


def not_a_formula(value: object) -> object:
    """A cell that no spreadsheet will run."""
    if not isinstance(value, str):
        return value
    return f"'{plain(value)}" if value.lstrip().startswith(("=", "+", "-", "@")) else plain(value)
