"""Storing games in the user's scores as they are played, and taking up a saved one again."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from dataclasses import replace
from pathlib import Path

from plyground.core.record import GameRecord
from plyground.errors import SpecError, StoreError, UnknownNameError
from plyground.files.places import scores_file
from plyground.matches.game import Game
from plyground.matches.match import Match
from plyground.matches.observers import observers_of
from plyground.matches.referee import Listener, PlayedMove
from plyground.positions.origin import how_to_give
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource
from plyground.seats.resolving import resolve
from plyground.storage import saved_games
from plyground.storage.saved_games import SavedGame, Stale
from plyground.storage.scores import add_to_scores
from plyground.storage.store import Store
from plyground.text import command_line, quoted

log = logging.getLogger("plyground")

_SECONDS_BETWEEN_WRITES = 0.25  # quick games share a write, which costs more than they do


class Recorder(Listener):
    """Stores the games of the players in `sources`, or goes on storing one that was `saved` before.

    As a listener, it saves each change to a game that somebody may come back to. Any other game is
    stored by `add`, and `close` ends the match. A store that fails gets one warning, and play goes
    on.
    """

    def __init__(
        self, sources: Sequence[PlayerSource] = (), *, saved: SavedGame | None = None
    ) -> None:
        self.saved = saved
        """The game in play, as it was last saved."""
        self._sources = sources
        self._is_resumed = saved is not None
        self._waiting: list[GameRecord] = []
        self._next_write = 0.0
        self._has_failed = False
        self._plugin_flags: list[str] = []

    def save(self, store: Store, game: Game) -> SavedGame:
        """Save the game as it stands, and score it if it is over.

        This raises `Stale`, and stores nothing, if it has been continued somewhere else.
        """
        record = game.record()
        self._plugin_flags = game.registry.arguments
        if self.saved:
            changed = replace(self.saved, record=record)
        else:
            by_side = (self._sources[record.first], self._sources[record.second])
            changed = SavedGame(
                record=record,
                specs=tuple(source.spec for source in by_side),
                labels=tuple(source.given_label for source in by_side),
                folder=str(Path.cwd()),
                settings=game.settings,
            )
        self.saved = saved_games.write(store, changed)
        return self.saved

    def wants_moves(self, game: Game) -> bool:
        return self._can_be_continued(game)

    def moved(self, game: Game, move: PlayedMove) -> None:
        if not game.outcome():
            self._save_or_stop(game)

    def took_back(self, game: Game) -> None:
        self._save_or_stop(game)

    def left(self, game: Game) -> None:
        if not self._can_be_continued(game):
            return
        self._plugin_flags = game.registry.arguments
        if not self.saved and not game.moves:
            log.info("No move was made, so there is nothing to keep.")
        elif not self.saved or game.helped != self.saved.record.helped:
            self._save_or_stop(game)

    def finished(self, game: Game) -> None:
        if self._can_be_continued(game):
            self._save_or_stop(game)
            self.saved = None

    def add(self, record: GameRecord) -> None:
        """Store a finished game soon, unless it was saved as it was played."""
        if self._can_be_continued(record):
            return
        self._waiting.append(record)
        if time.monotonic() >= self._next_write:
            self._store_waiting()

    def close(self) -> None:
        """Store the games that are waiting, and say how to continue one that was left."""
        self._store_waiting()
        if self.saved and not self._has_failed:
            words = ["plyground", "play", "--resume", str(self.saved.id), *self._plugin_flags]
            log.info("The game is kept. To continue it: %s", command_line(words))

    def _can_be_continued(self, game: Game | GameRecord) -> bool:
        return bool(game.people) or self._is_resumed

    def _save_or_stop(self, game: Game) -> None:
        try:
            self._write(lambda store: self.save(store, game))
        except Stale:
            self.saved = None
            raise Stale(
                "this game has been continued, ended or deleted somewhere else, so what you just "
                "played is not stored; `plyground play --resume` goes on from what is"
            ) from None

    def _store_waiting(self) -> None:
        games = self._waiting
        self._waiting = []
        if games:
            labels = [source.given_label for source in self._sources]
            self._write(lambda store: add_to_scores(store, games, labels=labels))
            self._next_write = time.monotonic() + _SECONDS_BETWEEN_WRITES

    def _write(self, change: Callable[[Store], object]) -> None:
        if self._has_failed:
            return
        try:
            with Store(scores_file(), write=True) as store:
                change(store)
        except StoreError as error:
            self._has_failed = True
            log.warning("games are not being saved: %s", error)


@contextmanager
def resume_match(saved_id: int | None, registry: Registry) -> Iterator[Match]:
    """Open a match of one saved game, in the folder where it began. With no id, take the latest."""
    with Store(scores_file()) as store:
        saved = saved_games.to_resume(store, saved_id)
    record = saved.record
    start = Position.at_end_of(record, registry=registry)
    folder = saved.folder if saved.folder and Path(saved.folder).is_dir() else "."
    with chdir(folder):
        sources = [
            replace(_saved_player(spec, registry), given_label=label)
            for spec, label in zip(saved.specs, saved.labels, strict=True)
        ]
        with Match(
            seats=[source.open(start.spec, registry, saved.settings) for source in sources],
            names=record.players,
            start=start,
            registry=registry,
            settings=saved.settings,
            seed=record.seed,
            listeners=observers_of(registry),
            resumed=saved,
        ) as match:
            yield match


def _saved_player(spec: str, registry: Registry) -> PlayerSource:
    """A name that was good when the game began is no slip of the hand, so no others are offered."""
    try:
        return resolve(spec, registry)
    except UnknownNameError:
        advice = how_to_give()
        raise SpecError(
            f"there is no player {quoted(spec)}; if it is a plugin's, {advice}"
        ) from None
