"""A tournament's settings and its roster of entrants, as they are stored."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plyground.core.record import BoardOrigin
from plyground.core.spec import Spec
from plyground.errors import StoreError
from plyground.files.inputs import naming
from plyground.positions.origin import require_board
from plyground.registry.registry import Registry
from plyground.storage.store import Store

_SETTING = "tournament"


@dataclass(frozen=True, kw_only=True)
class StoredTournament:
    """The settings that a store's games were played under."""

    flags: Mapping[str, Any]
    """Every setting, even one at its default, by the name of its flag."""
    format: str
    format_options: Mapping[str, Any]
    shares_starts: bool
    """Whether pairs are turned round, so that everyone starts about half of the odd games."""
    rounds: Sequence[Sequence[Sequence[int]]] = ()
    """In a format that plays in rounds, those that have begun: pairs of ids, and byes alone."""
    scheduled: int
    plugins: Mapping[str, str]
    """The digests of the plugin files' code, by name."""
    board_origin: BoardOrigin
    migration: Mapping[str, Sequence[int]] | None = None
    """An earlier release's store has this until the tournament is next run.

    It has the ids of the forfeits that today would have no result: those that a service left
    `unanswered`, and the `baseline_forfeits`.
    """


@dataclass(frozen=True, kw_only=True)
class StoredEntrant:
    """An entrant whose `id` and `key` never change. Only the games of its `version` count."""

    id: int
    label: str
    own_name: str = ""
    """If the user gave it its label, the one that it would have had."""
    key: int | str
    """What its games' seeds are made from."""
    challenger: bool
    withdrawn: bool = False
    version: int = 1
    player: str
    files: Mapping[str, str]
    """The fingerprint of each of its own files."""
    student_id: str = ""
    folder: str = ""
    """Where its main file was, unless it ran in a copy."""
    release: str = ""
    """The earlier release that listed its files, if none has been compared with them since."""
    dependencies: Mapping[str, str] = field(default_factory=dict)
    """The fingerprint of each other thing that decided the games of this version, by its name."""


def read_tournament(store: Store) -> StoredTournament | None:
    """The settings of the store's tournament, if it holds one."""
    written = store.setting(_SETTING)
    if not written:
        return None
    return StoredTournament(
        flags=written["flags"],
        format=written["schedule"]["format"],
        format_options=written["schedule"]["options"],
        shares_starts=written["schedule"]["shares_starts"],
        rounds=written["schedule"].get("rounds", ()),
        scheduled=written["scheduled"],
        plugins=written["plugins"],
        board_origin=BoardOrigin(**written["board_origin"]),
        migration=written.get("migration"),
    )


def write_tournament(
    store: Store, tournament: StoredTournament, roster: Sequence[StoredEntrant], annul: set[int]
) -> None:
    """Replace the settings and the roster, and stop counting the games to `annul`: all or none."""
    written = {
        "flags": tournament.flags,
        "schedule": {
            "format": tournament.format,
            "shares_starts": tournament.shares_starts,
            "options": tournament.format_options,
            "rounds": tournament.rounds,
        },
        "scheduled": tournament.scheduled,
        "plugins": tournament.plugins,
        "board_origin": tournament.board_origin._asdict(),
    }
    with store.transaction() as db:
        store.set(_SETTING, written)
        write_roster(store, roster)
        db.executemany("UPDATE games SET annulled = 1 WHERE id = ?", [(each,) for each in annul])


def write_rounds(store: Store, rounds: Sequence[Sequence[Sequence[int]]]) -> None:
    """Replace the `rounds` of the store's tournament."""
    written = store.setting(_SETTING)
    written["schedule"]["rounds"] = rounds
    store.set(_SETTING, written)


def annul_games_from(store: Store, number: int) -> None:
    """Stop counting each pairing's game of that number, and all its later ones."""
    with store.transaction() as db:
        db.execute("UPDATE games SET annulled = 1 WHERE round >= ?", (number,))


def require_stored_board(file: Path | None, board: str | None, registry: Registry) -> None:
    """Raise `SpecError` if `file` has a tournament on `board`, and this run lacks its plugin.

    Call this before the board is loaded, as only the store can name the plugin.
    """
    if not (file and isinstance(board, str)):
        return
    try:
        with Store(file) as store:
            tournament = read_tournament(store)
            has_games = any(store.rows("SELECT 1 FROM games LIMIT 1"))
    except StoreError:
        return  # whoever goes on to use the file will say what is wrong with it
    if tournament and has_games and Spec.name_of(tournament.flags["board"]) == Spec.name_of(board):
        with naming(str(file)):
            require_board(board, tournament.board_origin, registry)


def flags_in(file: Path) -> dict[str, Any]:
    """A tournament's flags in a store of any format, without the cost of migrating a copy."""
    query = "SELECT json_extract(json, '$.flags') FROM settings WHERE name = ?"
    try:
        with closing(sqlite3.connect(file)) as db:
            row = db.execute(query, (_SETTING,)).fetchone()
    except sqlite3.Error:
        return {}
    return dict(json.loads(row[0])) if row else {}


def read_roster(store: Store) -> list[StoredEntrant]:
    """Everyone who has ever been entered, in the order of their ids."""
    dependencies: dict[int, dict[str, str]] = {}
    for entrant_id, name, fingerprint in store.rows("SELECT * FROM dependencies"):
        dependencies.setdefault(entrant_id, {})[name] = fingerprint
    with store.explained():
        rows = store.rows("SELECT * FROM entrants ORDER BY id")
        return [_from_row(row, dependencies.get(row["id"], {})) for row in rows]


def write_roster(store: Store, roster: Sequence[StoredEntrant]) -> None:
    """Replace all the entrants, with their dependencies."""
    with store.transaction() as db:
        db.execute("DELETE FROM entrants")
        db.execute("DELETE FROM dependencies")
        for entrant in roster:
            db.execute("INSERT INTO entrants VALUES (?, ?, ?, ?, ?, ?, ?)", _to_row(entrant))
            write_dependencies(store, entrant.id, entrant.dependencies)


def write_dependencies(store: Store, entrant_id: int, fingerprints: Mapping[str, str]) -> None:
    """Add these fingerprints to an entrant's, in place of any that have the same names."""
    rows = [(entrant_id, name, fingerprint) for name, fingerprint in fingerprints.items()]
    with store.transaction() as db:
        db.executemany("REPLACE INTO dependencies VALUES (?, ?, ?)", rows)


def _from_row(row: sqlite3.Row, dependencies: Mapping[str, str]) -> StoredEntrant:
    facts = json.loads(row["facts"])
    return StoredEntrant(
        id=row["id"],
        label=row["label"],
        own_name=facts.get("own_name", ""),
        key=json.loads(row["seed_key"]),
        challenger=bool(row["challenger"]),
        withdrawn=bool(row["withdrawn"]),
        version=row["version"],
        player=facts["player"],
        files=facts["files"],
        student_id=facts.get("id", ""),
        folder=facts.get("folder", ""),
        release=facts.get("release", ""),
        dependencies=dependencies,
    )


def _to_row(entrant: StoredEntrant) -> tuple[object, ...]:
    facts = {
        "player": entrant.player,
        "own_name": entrant.own_name,
        "files": dict(entrant.files),
        "id": entrant.student_id,
        "folder": entrant.folder,
        "release": entrant.release,
    }
    return (
        entrant.id,
        entrant.label,
        json.dumps(entrant.key),
        entrant.challenger,
        entrant.withdrawn,
        entrant.version,
        json.dumps(facts),
    )
