"""The step from format 2 to format 3.

It describes the stores of two releases, so it has its own copies of their names and defaults,
and uses none of the code that reads and writes today's.
"""

import json
import sqlite3
from collections.abc import Callable
from typing import Any

from plyground.storage.format3_tournament import rewrite_tournament

_UNSAID_SAVED_SETTINGS: dict[str, Any] = {
    "move-time": 10.0,
    "clock": None,
    "grace": 1.0,
    "startup-time": 60.0,
    "max-plies": 2000,
    "memory": None,
    "isolate": None,
    "sandbox": None,
    "forfeit-unreachable": False,
    "allow-search": True,
}


def _rewrite_lessons(db: sqlite3.Connection) -> None:
    """They were all in one setting, each as a tuple."""
    row = db.execute("SELECT json FROM settings WHERE name = 'lessons'").fetchone()
    lessons = json.loads(row[0]) if row else {}
    for game, (ply, better, proven) in lessons.items():
        if ply is None:
            kind = "lost_from_start"
        elif proven:
            kind = "held"
        else:
            kind = "looks_better"
        lesson = json.dumps({"kind": kind, "ply": ply, "better": better})
        db.execute("INSERT INTO lessons VALUES (?, ?)", (int(game), lesson))


def _rewrite_saved_games(db: sqlite3.Connection) -> None:
    """Their settings were the fields of a class, and are now written as a tournament's are."""
    for number, text in db.execute("SELECT id, seating FROM kept_games").fetchall():
        try:
            seating = json.loads(text)
            said = {name.replace("_", "-"): value for name, value in seating["settings"].items()}
            settings = {key: said.get(key, usual) for key, usual in _UNSAID_SAVED_SETTINGS.items()}
            settings["sandbox"] = settings["sandbox"] or None
            if settings["clock"]:
                settings["clock"] = "{seconds:.12g}+{increment:.12g}".format(**settings["clock"])
        except (KeyError, TypeError, ValueError, AttributeError):
            continue  # a damaged game keeps nobody from the others
        seating["settings"] = settings
        db.execute("UPDATE kept_games SET seating = ? WHERE id = ?", (json.dumps(seating), number))


STEPS: list[str | Callable[[sqlite3.Connection], None]] = [
    """CREATE TABLE dependencies (
        entrant INTEGER NOT NULL,
        name TEXT NOT NULL,
        fingerprint TEXT NOT NULL,
        PRIMARY KEY (entrant, name)
    )""",
    "CREATE TABLE lessons (game INTEGER PRIMARY KEY, json TEXT NOT NULL)",
    "CREATE TABLE bot_names (bot TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE)",
    # An annulled game stays in the file, and gives up its place in the schedule.
    "ALTER TABLE games ADD COLUMN annulled INTEGER NOT NULL DEFAULT 0",
    "DROP INDEX fixtures",
    """CREATE UNIQUE INDEX fixtures ON games (round, one, two, one_version, two_version)
        WHERE one IS NOT NULL AND NOT annulled""",
    "DROP VIEW current_games",
    """CREATE VIEW current_games AS SELECT games.* FROM games
        CROSS JOIN entrants AS a ON a.id = one AND a.version = one_version AND NOT a.withdrawn
        CROSS JOIN entrants AS b ON b.id = two AND b.version = two_version AND NOT b.withdrawn
        WHERE one IS NOT NULL AND NOT annulled""",
    rewrite_tournament,
    _rewrite_lessons,
    _rewrite_saved_games,
    "DELETE FROM settings WHERE name IN ('last_run', 'lessons', 'web_key')",
]
