"""A tournament's entrants, as they are stored."""

import json
import sqlite3
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from plyground.storage.store import Store


@dataclass(frozen=True, kw_only=True)
class StoredEntrant:
    """Its `id` and `key` never change. Only the games of its present `version` count."""

    id: int
    label: str
    key: int | str
    """What its games' seeds are made from."""
    challenger: bool
    withdrawn: bool = False
    version: int = 1
    facts: Mapping[str, Any]
    """`player`, the fingerprints of its `files`, and whatever else describes it."""
    dependencies: Mapping[str, str] = field(default_factory=dict)
    """The fingerprint of each other thing that decided the games of this version, by its name."""


def read_roster(store: Store) -> list[StoredEntrant]:
    """Everyone who has been entered, by id."""
    dependencies: dict[int, dict[str, str]] = {}
    for entrant, name, fingerprint in store.rows("SELECT * FROM dependencies"):
        dependencies.setdefault(entrant, {})[name] = fingerprint
    with store.explained():
        return [
            StoredEntrant(
                id=row["id"],
                label=row["label"],
                key=json.loads(row["seed_key"]),
                challenger=bool(row["challenger"]),
                withdrawn=bool(row["withdrawn"]),
                version=row["version"],
                facts=json.loads(row["facts"]),
                dependencies=dependencies.get(row["id"], {}),
            )
            for row in store.rows("SELECT * FROM entrants ORDER BY id")
        ]


def write_roster(
    store: Store, entrants: Sequence[StoredEntrant], settings: Mapping[str, object]
) -> None:
    """Replace the entrants and these settings, all or nothing."""
    rows = [
        (
            e.id,
            e.label,
            json.dumps(e.key),
            e.challenger,
            e.withdrawn,
            e.version,
            json.dumps(e.facts),
        )
        for e in entrants
    ]
    with store.transaction() as db:
        db.execute("DELETE FROM entrants")
        db.executemany("INSERT INTO entrants VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
        db.execute("DELETE FROM dependencies")
        write_dependencies(store, {each.id: each.dependencies for each in entrants})
        for name, value in settings.items():
            db.execute("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))


def write_dependencies(store: Store, by_entrant: Mapping[int, Mapping[str, str]]) -> None:
    """Add these fingerprints, in place of any that have the same names."""
    rows = [
        (entrant, name, fingerprint)
        for entrant, fingerprints in by_entrant.items()
        for name, fingerprint in fingerprints.items()
    ]
    with store.transaction() as db:
        db.executemany("REPLACE INTO dependencies VALUES (?, ?, ?)", rows)


def flags_in(file: Path) -> dict[str, Any]:
    """A tournament's flags in a store of any format, without the cost of migrating a copy."""
    query = "SELECT json_extract(json, '$.flags') FROM settings WHERE name = 'tournament'"
    try:
        with closing(sqlite3.connect(file)) as db:
            row = db.execute(query).fetchone()
    except sqlite3.Error:
        return {}
    return dict(json.loads(row[0])) if row else {}


def stored_board(store: Store) -> str | None:
    """The spec of the board that a store's tournament is played on, if it holds one."""
    tournament = store.setting("tournament")
    return tournament["flags"]["board"] if tournament else None
