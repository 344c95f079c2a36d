"""A tournament's part of the step from format 2 to format 3.

It describes the stores of releases 1.0 and 1.1, so it has its own copies of their names and
defaults, and uses none of the code that reads and writes today's.
"""

import hashlib
import json
import re
import sqlite3
from typing import Any, NamedTuple

_BOARDS_OF_1_0 = {"tictactoe", "connect4", "gomoku", "mnk", "checkers"}
_BOARDS_OF_1_1 = _BOARDS_OF_1_0 | {"othello", "chess", "openspiel"}
_PLAYERS = {"random", "sensible", "tactician", "minimax", "mcts"}
_UNSAID_FLAGS = {
    "isolate": True,
    "sandbox": None,
    "ponder": False,
    "clock": None,
    "openings": None,
    "forfeit-unreachable": False,
    "allow-search": True,
}
_NOT_FOUND = {
    "module": re.compile(r"No module named '(\w{1,80})"),
    "program": re.compile(
        r"(?<![\w/.+-])(\w[\w.+-]{0,79})[`']?: (?:(?:command )?not found|No such file)"
    ),
}
_NETWORK_FAILURE = re.compile(r"failed at \S+ with (?!INTERNAL|UNKNOWN)")


class _Forfeit(NamedTuple):
    """A game that was lost by forfeit. If neither could start, the fault is the first loser's."""

    game_id: int
    losers: list[str]
    code: str
    message: str
    output: str


def rewrite_tournament(db: sqlite3.Connection) -> None:
    """Write out all that an old store left unsaid about its tournament, if it has one."""
    old = _setting(db, "tournament")
    if not old:
        return
    # Release 1.1 added `rules` whenever it wrote a tournament.
    release = "1.1" if "rules" in old else "1.0"
    flags = _UNSAID_FLAGS | old["flags"]
    is_gauntlet = flags.pop("gauntlet")
    board = flags["board"].partition(":")[0]
    bundled = _BOARDS_OF_1_1 if release == "1.1" else _BOARDS_OF_1_0
    is_from_a_plugin = bool(old.get("rules")) or board not in bundled
    forfeits = _forfeits(db)

    new = {
        "flags": flags,
        "schedule": {
            "format": "gauntlet" if is_gauntlet else "round-robin",
            "shares_starts": False,
            "options": {},
        },
        "scheduled": old["scheduled"],
        "plugins": old["plugins"],
        "board_plugin": "a plugin" if is_from_a_plugin else None,
        "migration": {
            "unanswered": _unanswered(db, forfeits),
            "baseline_forfeits": _baseline_forfeits(db, forfeits),
        },
    }
    db.execute("REPLACE INTO settings VALUES ('tournament', ?)", (json.dumps(new),))
    _rewrite_entrants(db, release, _board_dependency(board, old, is_from_a_plugin), forfeits)


def _board_dependency(board: str, old: dict[str, Any], is_from_a_plugin: bool) -> dict[str, str]:
    """The fingerprint of the rules that the games were played under, if that can be told."""
    rules = old.get("rules", {})
    # With a board in one file, release 1.1 also listed the packages that the file imports.
    packages = {name.partition("/")[0] for name in rules}
    if len(packages) == 1:
        digest = hashlib.sha256(json.dumps(sorted(rules.items())).encode()).hexdigest()[:16]
        return {f"board:{board}": f"revision 1, files {digest}"}
    may_be_replaced = old["plugins"] and board not in _BOARDS_OF_1_0
    if is_from_a_plugin or may_be_replaced:
        return {}
    return {f"board:{board}": "revision 1"}


def _rewrite_entrants(
    db: sqlite3.Connection, release: str, of_board: dict[str, str], forfeits: list[_Forfeit]
) -> None:
    faults: dict[str, set[str]] = {}
    for forfeit in forfeits:
        faults.setdefault(forfeit.losers[0], set()).add(f"{forfeit.message}\n{forfeit.output}")

    for entrant_id, label, text in db.execute("SELECT id, label, facts FROM entrants").fetchall():
        facts = json.loads(text)
        facts["release"] = release
        # Release 1.1 listed some files twice, the second time with this ending.
        files = facts["files"].items()
        facts["files"] = {name.removesuffix(" (its own)"): digest for name, digest in files}
        db.execute("UPDATE entrants SET facts = ? WHERE id = ?", (json.dumps(facts), entrant_id))

        dependencies = of_board | _lacked(faults.get(label, set()))
        name = facts["player"].partition(":")[0]
        if name in _PLAYERS and not facts["files"] and not _is_remote(facts):
            dependencies[f"player:{name}"] = "revision 1"
        rows = [(entrant_id, *dependency) for dependency in dependencies.items()]
        db.executemany("INSERT INTO dependencies VALUES (?, ?, ?)", rows)


def _lacked(faults: set[str]) -> dict[str, str]:
    """The packages and programs that these faults say could not be found."""
    lacked = {}
    for fault in faults:
        for kind, pattern in _NOT_FOUND.items():
            for name in pattern.findall(fault)[:10]:
                lacked[f"{kind}:{name}"] = "absent"
    return lacked


def _forfeits(db: sqlite3.Connection) -> list[_Forfeit]:
    query = (
        "SELECT id, first, second, winner, forfeit, fault FROM current_games"
        " WHERE forfeit IS NOT NULL"
    )
    forfeits = []
    for game_id, first, second, winner, code, text in db.execute(query):
        losers = [label for side, label in enumerate([first, second]) if side != winner]
        fault = json.loads(text or "{}")
        forfeits.append(
            _Forfeit(game_id, losers, code, fault.get("message", ""), fault.get("output", ""))
        )
    return forfeits


def _unanswered(db: sqlite3.Connection, forfeits: list[_Forfeit]) -> list[int]:
    """The ids of the games that a service lost through its network or its server."""
    entrants = db.execute("SELECT label, facts FROM entrants")
    services = {label for label, facts in entrants if _is_remote(json.loads(facts))}
    ids = []
    for forfeit in forfeits:
        if services.isdisjoint(forfeit.losers):
            continue
        neither_started = len(forfeit.losers) == 2
        was_cut_off = forfeit.code == "disconnect" or _NETWORK_FAILURE.match(forfeit.message)
        if neither_started or was_cut_off:
            ids.append(forfeit.game_id)
    return ids


def _baseline_forfeits(db: sqlite3.Connection, forfeits: list[_Forfeit]) -> list[int]:
    """The ids of the games that a baseline forfeited, if this is a store of grades."""
    if not _setting(db, "settings_fingerprint"):
        return []
    baselines = {
        label for (label,) in db.execute("SELECT label FROM entrants WHERE NOT challenger")
    }
    return [forfeit.game_id for forfeit in forfeits if baselines.intersection(forfeit.losers)]


def _is_remote(facts: dict[str, Any]) -> bool:
    return "@" in facts["player"] and not facts["files"]


def _setting(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT json FROM settings WHERE name = ?", (name,)).fetchone()
    return json.loads(row[0]) if row else None
