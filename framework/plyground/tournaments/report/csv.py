"""Standings as a table for a spreadsheet."""

import csv
import io

from plyground.text import plain
from plyground.tournaments.report.public import public_standings
from plyground.tournaments.standings import Standings


def as_csv(standings: Standings, *, with_faults: bool = False) -> str:
    """A row for each entrant, best first. Only `with_faults` does it have their paths and ids."""
    if not with_faults:
        standings = public_standings(standings)
    rows = [row.columns(times=standings.times) for row in standings.rows]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(not_a_formula, rows[0]))  # a plugin's format may name a column
    for row in rows:
        writer.writerow(map(not_a_formula, row.values()))
    return text.getvalue()


def not_a_formula(value: object) -> object:
    """A cell that no spreadsheet will run."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{plain(value)}"
    return plain(value)
