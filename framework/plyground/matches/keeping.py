"""Storing a person's game after every move, and taking it up again."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from plyground.core.settings import GameClock, MatchSettings
from plyground.errors import StoreError
from plyground.matches.match import Match
from plyground.matches.observers import observers_of
from plyground.matches.referee import Listener, PlayedMove, RefereedGame
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.sources import resolve
from plyground.storage import kept
from plyground.storage.store import Store, scores_file

log = logging.getLogger("plyground")

_PLAIN_SETTINGS = (
    *("move_time", "grace", "startup_time", "max_plies", "memory"),
    *("isolate", "sandbox", "forfeit_unreachable"),
)
"""With `clock` and `private`, these are the keys of a kept game's settings in the store."""


class Keeper(Listener):
    """Keeps the games of a match in the user's scores. A store that fails is named once."""

    def __init__(self, match: Match) -> None:
        self._match, self._kept, self._enabled = match, match.resumed, True
        self._folder = str(Path.cwd())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._kept and self._enabled:
            log.info("The game is kept. To continue it: plyground play --resume %s", self._kept.id)

    def moved(self, game: RefereedGame, move: PlayedMove) -> None:
        if not game.outcome():
            self._write(game)

    def took_back(self, game: RefereedGame) -> None:
        self._write(game)

    def left(self, game: RefereedGame) -> None:
        record = game.record()
        is_whole = len(record.moves) == len(record.times) and not record.finished
        if is_whole and (record._helped != self._kept.game._helped if self._kept else record.moves):
            self._write(game)
        elif not self._kept:
            log.info("No move was made, so there is nothing to keep.")

    def finished(self, game: RefereedGame) -> None:
        self._write(game)
        self._kept = None

    def _write(self, game: RefereedGame) -> None:
        if not self._enabled:
            return
        seating = kept.Seating(
            specs=tuple(seat.spec for seat in game.seats),
            folder=self._folder,
            settings=_written(self._match.settings),
        )
        new = kept.Kept(game=game.record(), seating=seating)
        try:
            with Store(scores_file(), write=True) as store:
                try:
                    self._kept = kept.write(store, replace(self._kept or new, game=new.game))
                except kept.Stale:  # it was also continued elsewhere, so now there are two
                    self._kept = kept.write(store, new)
        except StoreError as error:
            self._enabled = False
            log.warning("games are not being saved: %s", error)


@contextmanager
def resumed(kept_id: int | None, registry: Registry) -> Iterator[Match]:
    """A match of one game, which goes on from where it was left, in the folder where it began."""
    with Store(scores_file()) as store:
        found = kept.to_resume(store, kept_id)
    game, seating = found.game, found.seating
    settings = _read(seating.settings)
    start = Position.load(game.board, game.moves, registry=registry, played=True)
    with (
        chdir(seating.folder if seating.folder and Path(seating.folder).is_dir() else "."),
        Match(
            seats=[
                resolve(s, registry).open(start.spec, registry, settings) for s in seating.specs
            ],
            names=game.players,
            start=start,
            registry=registry,
            settings=settings,
            seed=game.seed,
            listeners=observers_of(registry),
            resumed=found,
        ) as match,
    ):
        yield match


def _written(settings: MatchSettings) -> dict[str, object]:
    written: dict[str, object] = {key: getattr(settings, key) for key in _PLAIN_SETTINGS}
    written["clock"] = str(settings.clock) if settings.clock else None
    written["private"] = list(settings.private)
    return written


def _read(written: Mapping[str, Any]) -> MatchSettings:
    return MatchSettings(
        **{key: written[key] for key in _PLAIN_SETTINGS if key in written},
        clock=GameClock.parse(written.get("clock")),
        private=tuple(written.get("private", ())),
    )
