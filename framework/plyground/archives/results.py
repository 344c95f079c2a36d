"""The games of any file that Plyground reads: as records, or as the columns of a table."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from plyground.archives.reading import Archive, is_archive
from plyground.core.record import GameRecord
from plyground.core.spending import MAX_KEYS, Amounts, spent_in
from plyground.errors import SpecError
from plyground.files.writing import is_store
from plyground.registry.registry import Registry, installed
from plyground.storage import queries
from plyground.storage.store import Store

_COLUMNS = (
    "id",
    "board",
    "seed",
    "first_player",
    "second_player",
    "winning_player",
    "first_points",
    "second_points",
    "reason",
    "forfeit",
    "plies",
    "opening_plies",
    "moves",
)


def read_games(
    file: str | os.PathLike[str], *, registry: Registry | None = None
) -> Iterator[GameRecord]:
    """The games of a store or an archive, one at a time.

    A bad one is logged as a warning, and left out. So, in silence, is one that no longer counts.
    """
    return (game for _, game in _numbered_games(Path(file), registry))


def read_results(
    file: str | os.PathLike[str], *, registry: Registry | None = None
) -> dict[str, list[Any]]:
    """The same games as columns with a value for each game, ready for any `DataFrame`."""
    columns: dict[str, list[Any]] = {name: [] for name in _COLUMNS}
    spent: list[tuple[Amounts, Amounts]] = []
    for number, game in _numbered_games(Path(file), registry):
        first_points, second_points = _points(game)
        row = game.to_full_json(number) | {
            "first_points": first_points,
            "second_points": second_points,
            "moves": " ".join(game.moves),
        }
        for name, column in columns.items():
            column.append(row[name])
        spent.append(spent_in(game))
    keys = {key for sides in spent for amounts in sides for key in amounts}
    for key in sorted(keys)[:MAX_KEYS]:
        columns[f"first_total_{key}"] = [float(first.get(key, 0)) for first, _ in spent]
        columns[f"second_total_{key}"] = [float(second.get(key, 0)) for _, second in spent]
    return columns


def _numbered_games(path: Path, registry: Registry | None) -> Iterator[tuple[int, GameRecord]]:
    registry = registry or installed()
    if not path.exists():
        raise SpecError(f"there is no file {path}; check the path")
    is_empty = path.is_file() and not path.stat().st_size  # as a new store is, for a moment
    if is_archive(path, registry) or not is_store(path) or (is_empty and path.suffix != ".db"):
        return Archive(path, registry).games()
    return _stored_games(path)


def _stored_games(path: Path) -> Iterator[tuple[int, GameRecord]]:
    with Store(path) as store:
        counted = queries.current_ids(store)
        for game_id, game in queries.all_games(store, None):
            if counted is None or game_id in counted:
                yield game_id, game


def _points(game: GameRecord) -> tuple[float | None, float | None]:
    if not game.finished:
        return None, None
    if game.winner is not None:
        return float(game.winner == 0), float(game.winner == 1)
    return (0.0, 0.0) if game.forfeit else (0.5, 0.5)
