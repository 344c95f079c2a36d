"""The step from format 2 to format 3.

It describes the stores of two releases, so it has its own copies of their names and defaults,
and uses none of the code that reads and writes today's.
"""

import hashlib
import json
import sqlite3
from collections.abc import Callable
from typing import Any

_BOARDS_OF_1_0 = {"tictactoe", "connect4", "gomoku", "mnk", "checkers"}
_BOARDS_NEW_IN_1_1 = {"othello", "chess", "openspiel"}
_PLAYERS = {"random", "sensible", "tactician", "minimax", "mcts"}

_UNSAID_FLAGS = {
    "sandbox": None,
    "ponder": False,
    "clock": None,
    "openings": None,
    "forfeit-unreachable": False,
    "allow-search": True,
}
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


def _rewrite_tournament(db: sqlite3.Connection) -> None:
    tournament = _setting(db, "tournament")
    if not tournament:
        return
    # Release 1.1 added `rules` whenever it wrote a tournament.
    release = "1.1" if "rules" in tournament else "1.0"
    flags = _UNSAID_FLAGS | tournament["flags"]
    flags["gauntlet"] = bool(flags["gauntlet"])
    if _setting(db, "settings_fingerprint"):  # grades, from before anybody looked for a search
        flags["allow-search"] = None

    board = flags["board"].partition(":")[0]
    bundled = _BOARDS_OF_1_0 | _BOARDS_NEW_IN_1_1 if release == "1.1" else _BOARDS_OF_1_0
    rules = tournament.get("rules", {})
    is_from_a_plugin = bool(rules) or board not in bundled
    dependencies = {}
    if _are_own_files(rules):
        digest = hashlib.sha256(json.dumps(sorted(rules.items())).encode()).hexdigest()[:16]
        dependencies[f"board:{board}"] = f"revision 1, files {digest}"
    elif not is_from_a_plugin and (board in _BOARDS_OF_1_0 or not tournament["plugins"]):
        dependencies[f"board:{board}"] = "revision 1"

    rewritten = {
        "flags": flags,
        "schedule": {"format": "round-robin", "shares_starts": False},
        "scheduled": tournament["scheduled"],
        "plugins": tournament["plugins"],
        "board_plugin": "" if is_from_a_plugin else None,
    }
    db.execute("REPLACE INTO settings VALUES ('tournament', ?)", (json.dumps(rewritten),))
    _rewrite_entrants(db, release, dependencies)


def _are_own_files(rules: dict[str, str]) -> bool:
    """With a board in one file, release 1.1 also took in the packages that it imports."""
    packages = {name.partition("/")[0] for name in rules}
    return len(packages) == 1


def _rewrite_entrants(db: sqlite3.Connection, release: str, of_board: dict[str, str]) -> None:
    older = {"release": release, "last_run": _setting(db, "last_run") or [0, 0]}
    for number, text in db.execute("SELECT id, facts FROM entrants").fetchall():
        facts = json.loads(text)
        dependencies = dict(of_board)
        name = facts["player"].partition(":")[0]
        if name in _PLAYERS and "@" not in facts["player"] and not facts["files"]:
            dependencies[f"player:{name}"] = "revision 1"
        db.executemany(
            "INSERT INTO dependencies VALUES (?, ?, ?)",
            [(number, *each) for each in dependencies.items()],
        )
        facts["older"] = older
        db.execute("UPDATE entrants SET facts = ? WHERE id = ?", (json.dumps(facts), number))


def _rewrite_lessons(db: sqlite3.Connection) -> None:
    for game, (ply, better, proven) in (_setting(db, "lessons") or {}).items():
        lesson = json.dumps({"ply": ply, "better": better, "proven": proven})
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


def _setting(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT json FROM settings WHERE name = ?", (name,)).fetchone()
    return json.loads(row[0]) if row else None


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
    _rewrite_tournament,
    _rewrite_lessons,
    _rewrite_saved_games,
    "DELETE FROM settings WHERE name IN ('last_run', 'lessons', 'web_key')",
]
