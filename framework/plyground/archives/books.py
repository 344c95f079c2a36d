"""Opening books: a file with the moves of an opening on each line, or an archive of games."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from plyground.archives.reading import Archive, ArchivedGame, is_archive
from plyground.core.moves import Move
from plyground.core.record import GameRecord
from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.frontend import progress, setting
from plyground.positions.file import MAX_OPENINGS, openings_in
from plyground.positions.position import Position
from plyground.registry.registry import Registry

log = logging.getLogger("plyground")

_LONG_OPENING = 40


class Opening(NamedTuple):
    """Where a pair of games starts. `board` is the match's, unless the book sets up a position."""

    board: str
    moves: tuple[Move, ...]


def read_book(
    name: str, board: str, wanted: int | None, registry: Registry, *, strict: bool = False
) -> tuple[Opening, ...]:
    """A file's openings. Of an archive, only as many as are `wanted` are read.

    `games.pgn:plies=8` stands for the first eight moves of each game in that archive. A game that
    gives no opening is skipped with a warning; or, if `strict`, refused.
    """
    file, cut, depth = name.rpartition(":plies=")
    path = Path(file if cut else name)
    if not is_archive(path, registry):
        if cut:
            raise SpecError(f":plies= is for an archive of games; give {file} without it")
        return tuple(Opening(board, moves) for moves in openings_in(name, board, registry))
    if cut and not re.fullmatch("[0-9]{1,6}", depth):
        raise SpecError(f"plies must be a whole number, as in {file}:plies=8")
    plies = int(depth) if cut else None
    found = _distinct(Archive(path, registry), board, plies, registry, strict)
    with progress("Reading openings"):
        book = tuple(islice(found, min(wanted or MAX_OPENINGS, MAX_OPENINGS)))
    if not book:
        raise SpecError(f"none of the games in {path} can be used as an opening")
    return book


def used_by(book: tuple[Opening, ...], games: int) -> tuple[Opening, ...]:
    """The openings that so many games reach. Reading more of a file never changes them."""
    return book[: (games + 1) // 2]


def _distinct(
    archive: Archive, board: str, plies: int | None, registry: Registry, strict: bool
) -> Iterator[Opening]:
    """Many games begin alike, and to play one opening twice would add nothing."""

    def skip(found: ArchivedGame, error: SpecError) -> None:
        if strict:
            raise SpecError(found.complaint(error)) from None
        log.warning("%s", found.complaint(error))

    seen: set[Opening] = set()
    for found in archive:
        try:
            game = found.as_written()
        except SpecError as error:
            skip(found, error)
            continue
        spec = _board_for(game, board, archive.path, registry)
        if plies is None and game.finished and len(game.moves) > _LONG_OPENING:
            # From the position in which one side resigned, any two bots would seem level.
            raise SpecError(
                f"{found.place} is a whole game of {len(game.moves)} moves, and no opening; "
                f"say how many moves of each game to take, as in {archive.path}:plies=8"
            )
        try:
            position = Position.load(spec, game.moves[:plies], registry=registry)
            if position.board.outcome():
                raise SpecError("the game is over at its end, so it is no opening")
        except SpecError as error:
            skip(found, error)
            continue
        if (opening := Opening(position.spec, position.moves)) not in seen:
            seen.add(opening)
            yield opening


def _board_for(game: GameRecord, board: str, path: Path, registry: Registry) -> str:
    """The match's board, with the options that the game sets, such as its position."""
    ours, theirs = Spec.parse(board), Spec.parse(game.board)
    if ours.name != theirs.name:
        raise SpecError(
            f"{path} has games of {theirs.name}, not of {ours.name}; "
            f"set {setting('board')} to {theirs.name}"
        )
    entry = registry.boards[ours.name]
    start = entry.values(ours.options).get("fen")
    if start != entry.values({}).get("fen"):
        raise SpecError(f"the board's fen and {setting('openings')} both give the start; use one")
    return str(replace(ours, options={**ours.options, **theirs.options}))
