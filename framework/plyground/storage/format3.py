"""The step from format 2 to format 3.

It describes the stores of releases 1.0 and 1.1, so it has its own copies of their names and
defaults, and uses none of the code that reads and writes today's.
"""

import hashlib
import json
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Literal

_BOARDS_OF_1_0 = {"tictactoe", "connect4", "gomoku", "mnk", "checkers"}
# The boards that release 1.1 added, whose names a plugin could take, with the options they had.
_BOARDS_OF_1_1 = re.compile(
    r"othello(:fen=[^,]*)?|chess(:fen=[^,]*)?([:,]play_on=true)?|openspiel:game=.*"
)
_PLAYERS = {"random", "sensible", "tactician", "minimax", "mcts"}
_UNSAID_FLAGS = {
    "isolate": True,
    "sandbox": None,
    "ponder": False,
    "clock": None,
    "adjudicate": None,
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
_UNSAID_SAVED_SETTINGS: dict[str, Any] = {
    "move-time": 10.0,
    "clock": None,
    "grace": 1.0,
    "startup-time": 60.0,
    "max-plies": 2000,
    "adjudicate": None,
    "memory": None,
    "isolate": None,
    "sandbox": None,
    "forfeit-unreachable": False,
    "allow-search": True,
}


def origin_in(release: str, spec: str) -> Literal["bundled", "plugin", "unknown"]:
    """Where a board that this release played on came from, as far as its spec tells."""
    if spec.partition(":")[0] in _BOARDS_OF_1_0:
        return "bundled"
    if release == "1.1" and _BOARDS_OF_1_1.fullmatch(spec):
        return "unknown"
    return "plugin"


def _add_origins(db: sqlite3.Connection) -> None:
    """Say of each game whether its board was bundled. Those of release 1.0 have no `set_up`."""
    db.create_function("origin_in", 2, origin_in)
    db.execute(
        """UPDATE games SET origin = origin_in(iif(set_up IS NULL, '1.0', '1.1'), board)
        WHERE board IN (SELECT board FROM totals WHERE origin_in('1.0', board) != 'bundled')"""
    )
    db.execute(
        """UPDATE kept_games SET game = json_set(
            game, '$.origin', origin_in('1.1', '' || ifnull(json_extract(game, '$.board'), '')),
            '$.plugin', '', '$.plugin_folder', ''
        ) WHERE json_valid(game)"""
    )


def _rewrite_tournament(db: sqlite3.Connection) -> None:
    """Write out all that an old store left unsaid about its tournament, if it has one."""
    old = _setting(db, "tournament")
    if not old:
        return
    # Release 1.1 added `rules` whenever it wrote a tournament.
    release = "1.1" if "rules" in old else "1.0"
    flags = _UNSAID_FLAGS | old["flags"]
    is_gauntlet = flags.pop("gauntlet")
    board = flags["board"].partition(":")[0]
    kind, plugin = _origin_of_tournament(release, old)
    new = {
        "flags": flags,
        "schedule": {
            "format": "gauntlet" if is_gauntlet else "round-robin",
            "shares_starts": False,
            "options": {},
        },
        "scheduled": old["scheduled"],
        "plugins": old["plugins"],
        "board_origin": {"kind": kind, "name": plugin, "folder": ""},
        "migration": _blameless_forfeits(db),
    }
    db.execute("REPLACE INTO settings VALUES ('tournament', ?)", (json.dumps(new),))
    db.execute("UPDATE games SET origin = ?1, plugin = ?2 WHERE origin != ?1", (kind, plugin))
    _rewrite_entrants(db, release, _board_dependency(board, old, kind))


def _origin_of_tournament(release: str, old: dict[str, Any]) -> tuple[str, str]:
    """The kind of its board's origin, and the plugin's name. It listed the plugins' files."""
    if old.get("rules"):  # an installed plugin's modules, which need not have its package's name
        return "plugin", ""
    kind = origin_in(release, old["flags"]["board"])
    files = [name for name in old["plugins"] if name.endswith(".py")]
    if kind == "unknown" and not files:
        return "bundled", ""
    if kind == "plugin" and len(files) == 1:
        return "file", files[0]
    return kind, ""


def _board_dependency(board: str, old: dict[str, Any], origin: str) -> dict[str, str]:
    """The fingerprint of the rules that the games were played under, if that can be told."""
    rules = old.get("rules", {})
    # With a board in one file, release 1.1 also listed the packages that the file imports.
    packages = {name.partition("/")[0] for name in rules}
    if len(packages) == 1:
        digest = hashlib.sha256(json.dumps(sorted(rules.items())).encode()).hexdigest()[:16]
        return {f"board:{board}": f"revision 1, files {digest}"}
    if origin != "bundled":
        return {}
    return {f"board:{board}": "revision 1"}


def _rewrite_entrants(db: sqlite3.Connection, release: str, of_board: dict[str, str]) -> None:
    lacked = _lacked(db)
    for entrant_id, label, text in db.execute("SELECT id, label, facts FROM entrants").fetchall():
        facts = json.loads(text)
        facts["release"] = release
        # Release 1.1 listed some files twice, the second time with this ending.
        files = facts["files"].items()
        facts["files"] = {name.removesuffix(" (its own)"): digest for name, digest in files}
        db.execute("UPDATE entrants SET facts = ? WHERE id = ?", (json.dumps(facts), entrant_id))

        dependencies = of_board | dict.fromkeys(lacked[label], "absent")
        name = facts["player"].partition(":")[0]
        if name in _PLAYERS and not facts["files"] and not _is_remote(facts):
            dependencies[f"player:{name}"] = "revision 1"
        rows = [(entrant_id, *dependency) for dependency in dependencies.items()]
        db.executemany("INSERT INTO dependencies VALUES (?, ?, ?)", rows)


def _lacked(db: sqlite3.Connection) -> defaultdict[str, set[str]]:
    """The packages and programs that each entrant's faults say could not be found, by label."""
    lacked: defaultdict[str, set[str]] = defaultdict(set)
    # If neither could start, the fault is that of side 0.
    query = "SELECT DISTINCT iif(winner IS 0, second, first), fault FROM current_games"
    for label, text in db.execute(f"{query} WHERE fault IS NOT NULL"):
        fault = json.loads(text)
        words = f"{fault['message']}\n{fault.get('output', '')}"
        for kind, pattern in _NOT_FOUND.items():
            lacked[label].update(f"{kind}:{name}" for name in pattern.findall(words)[:10])
    return lacked


def _blameless_forfeits(db: sqlite3.Connection) -> dict[str, list[int]]:
    """The ids of the games that a service lost through its network or server, or a baseline."""
    entrants = db.execute("SELECT label, facts, challenger FROM entrants").fetchall()
    services = {label for label, facts, _ in entrants if _is_remote(json.loads(facts))}
    baselines = set()
    if _setting(db, "settings_fingerprint"):  # only a store of grades has this
        baselines = {label for label, _, is_challenger in entrants if not is_challenger}

    unanswered, baseline_forfeits = [], []
    query = "SELECT id, first, second, winner, forfeit, fault FROM current_games"
    for game_id, *players, winner, code, fault in db.execute(f"{query} WHERE forfeit IS NOT NULL"):
        message = json.loads(fault)["message"] if fault else ""
        losers = {label for side, label in enumerate(players) if side != winner}
        was_cut_off = code == "disconnect" or _NETWORK_FAILURE.match(message)
        neither_started = winner is None
        if losers & services and (was_cut_off or neither_started):
            unanswered.append(game_id)
        if losers & baselines:
            baseline_forfeits.append(game_id)
    return {"unanswered": unanswered, "baseline_forfeits": baseline_forfeits}


def _is_remote(facts: dict[str, Any]) -> bool:
    return "@" in facts["player"] and not facts["files"]


def _setting(db: sqlite3.Connection, name: str) -> Any:
    row = db.execute("SELECT json FROM settings WHERE name = ?", (name,)).fetchone()
    return json.loads(row[0]) if row else None


def _rewrite_lessons(db: sqlite3.Connection) -> None:
    """They were all in one setting, each as a tuple."""
    lessons = _setting(db, "lessons") or {}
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


# A plugin's board has other scores than a bundled one of the same name. A row's `origin` and
# `plugin` are those of its last game.
_SCORES_BY_ORIGIN = [
    "DROP TRIGGER keep_totals",
    "ALTER TABLE totals RENAME TO old_totals",
    """CREATE TABLE totals (
        player TEXT NOT NULL,
        board TEXT NOT NULL,
        wins INTEGER NOT NULL,
        losses INTEGER NOT NULL,
        draws INTEGER NOT NULL,
        assisted INTEGER NOT NULL,
        set_up INTEGER NOT NULL,
        person INTEGER NOT NULL,
        is_plugin INTEGER NOT NULL,
        origin TEXT NOT NULL,
        plugin TEXT NOT NULL,
        PRIMARY KEY (player, board, is_plugin)
    )""",
    "CREATE TABLE others AS SELECT * FROM games WHERE origin != 'bundled'",
    """INSERT INTO totals SELECT *, 0, 'bundled', '' FROM old_totals
        WHERE board NOT IN (SELECT board FROM others)""",
    """CREATE TRIGGER keep_totals AFTER INSERT ON games BEGIN
        INSERT INTO totals
            SELECT name, new.board, new.winner IS side,
                new.winner IS 1 - side OR (new.winner IS NULL AND new.forfeit IS NOT NULL),
                new.winner IS NULL AND new.forfeit IS NULL,
                coalesce(new.helped >> side & 1, new.assisted),
                coalesce(new.set_up, 0), coalesce(new.people >> side & 1, 0),
                new.origin NOT IN ('bundled', 'unknown'), new.origin, new.plugin
            FROM (SELECT new.first AS name, 0 AS side UNION ALL SELECT new.second, 1) WHERE true
        ON CONFLICT (player, board, is_plugin) DO UPDATE SET
            wins = wins + excluded.wins, losses = losses + excluded.losses,
            draws = draws + excluded.draws, assisted = assisted + excluded.assisted,
            set_up = set_up + excluded.set_up, person = person OR excluded.person,
            origin = excluded.origin, plugin = excluded.plugin;
    END""",
    # The games on other boards are stored again, for the trigger to add them up by origin.
    "DELETE FROM games WHERE id IN (SELECT id FROM others)",
    "INSERT INTO games SELECT * FROM others ORDER BY id",
    "UPDATE totals SET person = 1 WHERE (player, board) IN"
    " (SELECT player, board FROM old_totals WHERE person)",
    "DROP TABLE others",
    "DROP TABLE old_totals",
]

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
    "ALTER TABLE games ADD COLUMN last_info TEXT",
    "ALTER TABLE games ADD COLUMN last_side INTEGER",
    # For each side, a JSON object with the sums of the numbers in its infos.
    "ALTER TABLE games ADD COLUMN spent TEXT",
    "ALTER TABLE games ADD COLUMN time_control TEXT",
    "DROP INDEX fixtures",
    """CREATE UNIQUE INDEX fixtures ON games (round, one, two, one_version, two_version)
        WHERE one IS NOT NULL AND NOT annulled""",
    "DROP VIEW current_games",
    """CREATE VIEW current_games AS SELECT games.* FROM games
        CROSS JOIN entrants AS a ON a.id = one AND a.version = one_version AND NOT a.withdrawn
        CROSS JOIN entrants AS b ON b.id = two AND b.version = two_version AND NOT b.withdrawn
        WHERE one IS NOT NULL AND NOT annulled""",
    # `origin` is the kind of the board's: bundled, file, package, plugin or unknown.
    "ALTER TABLE games ADD COLUMN origin TEXT NOT NULL DEFAULT 'bundled'",
    "ALTER TABLE games ADD COLUMN plugin TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE games ADD COLUMN plugin_folder TEXT NOT NULL DEFAULT ''",
    _add_origins,
    _rewrite_tournament,
    *_SCORES_BY_ORIGIN,
    _rewrite_lessons,
    _rewrite_saved_games,
    """UPDATE kept_games SET game = json_set(
        game, '$.last_info', NULL, '$.last_side', NULL, '$.spent', NULL, '$.time_control', NULL,
        '$.game_id', lower(hex(randomblob(12)))
    ) WHERE json_valid(game)""",
    "DELETE FROM settings WHERE name IN ('last_run', 'lessons', 'web_key')",
    # All that the list of finished games is filtered by, so that a search reads no moves.
    "CREATE INDEX listed ON games (id, finished_at, board, first, second, winner, forfeit)",
]
