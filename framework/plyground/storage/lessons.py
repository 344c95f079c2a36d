"""What a student can learn from a lost game. It is slow to find, and so it is stored."""

import json
from collections.abc import Mapping
from typing import Any

from plyground.storage.store import Store


def read_lessons(store: Store) -> dict[int, dict[str, Any]]:
    """Return each lesson's `kind`, `ply` and `better`, by its game's id."""
    with store.explained():
        return {game: json.loads(text) for game, text in store.rows("SELECT * FROM lessons")}


def write_lesson(store: Store, game_id: int, lesson: Mapping[str, object]) -> None:
    """Store a game's lesson, in place of any that it had."""
    with store.transaction() as db:
        db.execute("REPLACE INTO lessons VALUES (?, ?)", (game_id, json.dumps(dict(lesson))))
