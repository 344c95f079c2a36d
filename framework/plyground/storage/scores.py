"""Adding games to a user's scores, where a bot's file has one name however its path is typed."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, count
from pathlib import Path

from plyground.core.record import GameRecord
from plyground.core.spec import MAIN_FILES, MANIFEST, Spec
from plyground.storage.store import Store
from plyground.text import plain


def add_to_scores(
    store: Store, games: Sequence[GameRecord], folder: str = "", labels: Collection[str] = ()
) -> None:
    """Store finished games, all or none. `folder` is where their bots' paths start from.

    A name that is one of the `labels` stays as it is, even if a file has that name too.
    """
    names = {label: label for label in labels}

    def with_lasting_names(game: GameRecord) -> GameRecord:
        players = list(game.players)
        for side in (0, 1):
            if side in game.people:
                continue
            spec = game.name(side)
            if spec not in names:
                names[spec] = _lasting_name(store, spec, Path(folder))
            players[game.player_index(side)] = names[spec]
        if tuple(players) == game.players:
            return game
        return replace(game, players=tuple(players))

    with store.transaction():
        store.add([with_lasting_names(game) for game in games])


def _lasting_name(store: Store, spec: str, folder: Path) -> str:
    """A file keeps the name under which it first played; if that was taken, its whole path."""
    real_spec = _with_real_paths(spec, folder)
    if real_spec is None:
        return spec
    bot = plain(real_spec)
    candidates = chain([plain(spec), bot], (f"{bot} #{number}" for number in count(2)))
    with store.transaction() as db:
        while True:
            row = db.execute("SELECT name FROM bot_names WHERE bot = ?", (bot,)).fetchone()
            if row:
                return str(row["name"])
            db.execute("INSERT OR IGNORE INTO bot_names VALUES (?, ?)", (bot, next(candidates)))


def _with_real_paths(spec: str, folder: Path) -> str | None:
    """Return a spec that would name the same bot from anywhere, or None if it names no file."""
    if "run=" in spec:
        options, _, command = spec.partition("run=")
        words = command.split()
        real_words = [_real_file(folder / word) or word for word in words]
        if real_words == words:
            return None
        return f"{options}run={' '.join(real_words)}"

    path = Spec.parse(spec).path if Spec.is_bot_file(spec) else spec
    options = spec.removeprefix(path)
    candidates = [folder / path / name for name in (MANIFEST, *MAIN_FILES)]
    # A plain word is a registered player, even if a file happens to have that name.
    if not re.fullmatch(r"[\w-]+", spec):
        candidates.append(folder / path)
    for candidate in candidates:
        if file := _real_file(candidate):
            return file + options
    return None


def _real_file(path: Path) -> str | None:
    if os.path.isfile(path):  # noqa: PTH113 - `Path.is_file` raises on a name that is too long
        return os.path.realpath(path)
    return None
