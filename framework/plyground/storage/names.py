"""The names that bots have in the scores: one for each file, however its path is typed."""

import os
import re
from dataclasses import replace
from itertools import count
from pathlib import Path

from plyground.core.record import GameRecord
from plyground.storage.store import Store
from plyground.text import plain


class BotNames:
    """A file keeps the name under which it first played. `folder` is where paths start from."""

    def __init__(self, store: Store, folder: str = "") -> None:
        self._store = store
        self._folder = Path(folder)
        self._known: dict[str, str] = {}

    def given_to(self, game: GameRecord) -> GameRecord:
        """The game, with its bots under their lasting names."""
        players = list(game.players)
        for side, index in enumerate((game.first, game.second)):
            if not game._people >> side & 1:
                players[index] = self._name(game.players[index])
        return game if tuple(players) == game.players else replace(game, players=tuple(players))

    def _name(self, spec: str) -> str:
        if spec not in self._known:
            bot = _with_real_paths(spec, self._folder)
            self._known[spec] = self._claim(plain(bot), plain(spec)) if bot else spec
        return self._known[spec]

    def _claim(self, bot: str, typed: str) -> str:
        """The name that it has; or else the one that was typed, if free; or else its whole path."""
        with self._store.transaction() as db:
            for attempt in count():
                row = db.execute("SELECT name FROM bot_names WHERE bot = ?", (bot,)).fetchone()
                if row:
                    break
                name = (typed, bot)[attempt] if attempt < 2 else f"{bot} #{attempt}"
                db.execute("INSERT OR IGNORE INTO bot_names VALUES (?, ?)", (bot, name))
        return str(row["name"])


def _with_real_paths(spec: str, folder: Path) -> str | None:
    """A spec that would name the same bot from anywhere; None if it names no file."""
    if "run=" in spec:
        settings, _, command = spec.partition("run=")
        words = command.split()
        real = [_real_file(folder / word) or word for word in words]
        return f"{settings}run={' '.join(real)}" if real != words else None

    with_options = re.fullmatch(r"(.*?\.py)(:.*)", spec, re.IGNORECASE)
    path, options = with_options.groups() if with_options else (spec, "")
    for candidate in (folder / path / "bot.toml", folder / path / "bot.py", folder / path):
        if found := _real_file(candidate):
            # A plain word is a registered player, even if a file happens to have that name.
            is_a_word = candidate == folder / path and re.fullmatch(r"[\w-]+", spec)
            return None if is_a_word else found + options
    return None


def _real_file(path: Path) -> str | None:
    return os.path.realpath(path) if os.path.isfile(path) else None  # noqa: PTH113 - never raises
