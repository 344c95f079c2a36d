"""Opening books: a file with an opening on each line, or an archive of games."""

import logging
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from plyground.archives.reading import Archive, is_archive
from plyground.core.moves import Move
from plyground.core.record import GameRecord
from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.files.inputs import naming
from plyground.frontend import progress, setting
from plyground.positions.file import PositionReader, lines_of
from plyground.positions.origin import require_board
from plyground.positions.position import Position, is_set_up
from plyground.registry.registry import Registry
from plyground.text import quoted

log = logging.getLogger("plyground")

MAX_OPENINGS = 20_000
_MAX_PLIES_OF_A_FINISHED_GAME = 40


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
    spec = Spec.parse_file(name)
    path = Path(spec.path)
    plies = _plies(spec)
    if not is_archive(path, registry):
        if plies is not None:
            raise SpecError(f":plies= is for an archive of games; give {path} without it")
        return _book_of_lines(spec.path, board, registry)
    if is_set_up(board, registry):
        raise _two_starts()
    openings = _openings_of_games(Archive(path, registry), board, plies, registry, strict)
    with progress("Reading openings"):
        book = tuple(islice(openings, min(wanted or MAX_OPENINGS, MAX_OPENINGS)))
    if not book:
        raise SpecError(f"none of the games in {path} can be used as an opening")
    return book


def used_by(book: tuple[Opening, ...], games: int) -> tuple[Opening, ...]:
    """The openings that so many games reach. Reading more of a file never changes them."""
    return book[: (games + 1) // 2]


def _plies(spec: Spec) -> int | None:
    for key in spec.options:
        if key != "plies":
            raise SpecError(f"a book has no option {quoted(key)}; write {spec.path}:plies=8")
    if "plies" not in spec.options:
        return None
    if not re.fullmatch("[0-9]{1,6}", spec.options["plies"]):
        raise SpecError(f"plies must be a whole number, as in {spec.path}:plies=8")
    return int(spec.options["plies"])


def _book_of_lines(name: str, board: str, registry: Registry) -> tuple[Opening, ...]:
    reader = PositionReader(board, registry, other_fields=False)
    book: list[Opening] = []
    for number, line in lines_of(name):
        with naming(f"{name}, line {number}"):
            if len(book) == MAX_OPENINGS:
                raise SpecError(f"a file may have at most {MAX_OPENINGS:,} openings")
            position = reader.read(line).position
            if position.board.outcome():
                raise SpecError("the game is already over there; take off a move")
            if position.spec != reader.start.spec and is_set_up(board, registry):
                raise _two_starts()
        book.append(Opening(position.spec, position.moves))
    if not book:
        raise SpecError(f"{name} has no openings; put the moves of one on each line")
    return tuple(book)


def _openings_of_games(
    archive: Archive, board: str, plies: int | None, registry: Registry, strict: bool
) -> Iterator[Opening]:
    """Each opening once, since many games begin alike and a repeat would add nothing."""
    seen: set[Opening] = set()
    for found in archive:
        if isinstance(found.content, GameRecord):
            _check_suitable(found.content, found.place, archive.path, board, plies)
            with naming(found.place):
                require_board(board, found.content.board_origin, registry)
        try:
            opening = _opening_of(found.as_written(), board, plies, registry)
        except SpecError as error:
            if strict:
                raise SpecError(found.complaint(error)) from None
            log.warning("%s", found.complaint(error))
            continue
        if opening not in seen:
            seen.add(opening)
            yield opening


def _check_suitable(
    game: GameRecord, place: str, path: Path, board: str, plies: int | None
) -> None:
    """Refuse a game which shows that the whole archive is the wrong one, or must be cut short."""
    ours = Spec.name_of(board)
    theirs = Spec.name_of(game.board)
    if ours != theirs:
        raise SpecError(
            f"{path} has games of {theirs}, not of {ours}; set {setting('board')} to {theirs}"
        )
    if plies is None and game.finished and len(game.moves) > _MAX_PLIES_OF_A_FINISHED_GAME:
        # From the position in which one side resigned, any two bots would seem level.
        raise SpecError(
            f"{place} is a whole game of {len(game.moves)} moves, and no opening; "
            f"say how many moves of each game to take, as in {path}:plies=8"
        )


def _opening_of(game: GameRecord, board: str, plies: int | None, registry: Registry) -> Opening:
    """The start of a game, on the match's board with the options that the game sets."""
    spec = Spec.parse(board).with_options(Spec.parse(game.board).options)
    position = Position.load(str(spec), game.moves[:plies], registry=registry)
    if position.board.outcome():
        raise SpecError("the game is over at its end, so it is no opening")
    return Opening(position.spec, position.moves)


def _two_starts() -> SpecError:
    return SpecError(f"the board's fen and {setting('openings')} both give the start; use one")
