"""Opening books: a file with an opening on each line, or an archive of games.

A book may have millions of openings, and to check one takes about a millisecond. So only its first
few are checked before play, and each of the others when a game needs it.
"""

import logging
import random
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from plyground.archives.reading import Archive, is_archive
from plyground.archives.shuffling import shuffled_parts
from plyground.core.book import Opening
from plyground.core.record import GameRecord
from plyground.core.seeds import derive
from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.files.textfiles import TextFile
from plyground.frontend import progress, setting
from plyground.positions.file import FILLED_LINE, PositionReader, filled_lines
from plyground.positions.origin import require_board
from plyground.positions.position import SET_UP_OPTION, Position, is_set_up
from plyground.registry.registry import Registry
from plyground.text import count, one_line, quoted

log = logging.getLogger("plyground")

CHECKED_BEFORE_PLAY = 500
"""How many of a book's first lines or games."""
_MOST_FLAWS_IN_A_ROW = 1000
_MOST_REPEATS_IN_A_ROW = 5000
_MAX_PLIES_OF_A_FINISHED_GAME = 40


class _Flaw(NamedTuple):
    """Why a line or a game gives no opening."""

    message: str
    refuses_the_book: bool
    """Whether it does so if it is found before play. Otherwise it is skipped, with a warning."""


class FileBook:
    """A file's openings, in its own order or shuffled. It is read as far as it is asked for."""

    def __init__(
        self, source: "_Lines | _Games", wanted: int | None, *, is_shuffled: bool, strict: bool
    ) -> None:
        self.is_shuffled = is_shuffled
        self._source = source
        self._strict = strict
        self._readings: dict[int, tuple[list[Opening], Iterator[Opening]]] = {}
        """For each seed, the openings that have been read, and the rest."""
        self._start = self._checked_start(wanted)

    def summary(self) -> object:
        """Its first openings, and if it is shuffled its size, on which the order depends."""
        return [*self._start, self._source.file.size] if self.is_shuffled else self._start

    def opening(self, pair: int, seed: int) -> Opening:
        """The opening of the pair of games with that number. A book that is used up starts over."""
        if seed not in self._readings:
            self._readings[seed] = [], self._openings(seed)
        known, rest = self._readings[seed]
        known += islice(rest, max(0, pair + 1 - len(known)))
        if not known:
            raise SpecError(f"{self._source.file.path} has changed during the run; start again")
        return known[pair % len(known)]

    def _checked_start(self, wanted: int | None) -> list[Opening]:
        openings: list[Opening] = []
        flaws: list[str] = []
        for found in self._without_repeats(islice(self._source.in_order(), CHECKED_BEFORE_PLAY)):
            if isinstance(found, Opening):
                openings.append(found)
            elif found.refuses_the_book or self._strict:
                raise SpecError(found.message)
            else:
                flaws.append(found.message)
            if self._source.is_archive and len(openings) == wanted:
                break
        if not openings:
            for message in flaws:
                log.warning("%s", message)
            raise SpecError(self._source.if_empty.format(self._source.file.path))
        return openings

    def _openings(self, seed: int) -> Iterator[Opening]:
        entries = self._shuffled(seed) if self.is_shuffled else self._source.in_order()
        flaws_in_a_row = 0
        for found in self._without_repeats(entries):
            if isinstance(found, Opening):
                flaws_in_a_row = 0
                yield found
                continue
            flaws_in_a_row += 1
            if self._strict or flaws_in_a_row == _MOST_FLAWS_IN_A_ROW:
                raise SpecError(found.message)
            log.warning("%s (it is skipped)", found.message)

    def _shuffled(self, seed: int) -> Iterator[Opening | _Flaw]:
        rng = random.Random(derive(seed, "book"))
        for first_line, lines in shuffled_parts(self._source.file, self._source.part_end, rng):
            entries = list(self._source.in_part(lines, first_line))
            rng.shuffle(entries)  # a part may have several games
            yield from entries

    def _without_repeats(self, entries: Iterable[Opening | _Flaw]) -> Iterator[Opening | _Flaw]:
        """Many games of an archive begin alike, and a repeat would add nothing."""
        seen: set[Opening] = set()
        repeats_in_a_row = 0
        for found in entries:
            repeats_in_a_row = repeats_in_a_row + 1 if found in seen else 0
            if repeats_in_a_row == _MOST_REPEATS_IN_A_ROW:
                log.info(
                    "%s gives %s and then only repeats, so it starts over.",
                    self._source.file.path,
                    count(len(seen), "opening"),
                )
                return  # to read all the rest could take minutes
            if repeats_in_a_row:
                continue
            if self._source.is_archive and isinstance(found, Opening):
                seen.add(found)
            yield found


def read_book(
    name: str, board: str, wanted: int | None, registry: Registry, *, strict: bool = False
) -> FileBook:
    """Open a file, of which about `wanted` openings will be used.

    `games.pgn:plies=8,order=random` stands for the first eight moves of each game, shuffled. With
    `strict`, what gives no opening is never skipped, but raises `SpecError`.
    """
    spec = Spec.parse_file(name)
    path = Path(spec.path)
    plies, order = _options(spec)
    with progress("Reading openings"):
        kind = _Games if is_archive(path, registry) else _Lines
        source = kind(path, board, plies, registry)
        return FileBook(source, wanted, is_shuffled=order == "random", strict=strict)


def _options(spec: Spec) -> tuple[int | None, str]:
    example = f"{spec.path}:plies=8,order=random"
    for key in spec.options:
        if key not in ("plies", "order"):
            raise SpecError(f"a book has no option {quoted(key)}; it has two, as in {example}")
    plies = spec.options.get("plies")
    if plies is not None and not re.fullmatch("[0-9]{1,6}", plies):
        raise SpecError(f"plies must be a whole number, as in {example}")
    order = spec.options.get("order", "sequential")
    if order not in ("sequential", "random"):
        raise SpecError(f"order must be sequential or random, as in {example}")
    return None if plies is None else int(plies), order


class _Lines:
    """A file with moves or a FEN on each line."""

    is_archive = False
    if_empty = "{} has no openings; put the moves of one on each line"
    part_end = FILLED_LINE

    def __init__(self, path: Path, board: str, plies: int | None, registry: Registry) -> None:
        self.file = TextFile(path)
        self._plies = plies
        self._registry = registry
        self._reader = PositionReader(board, registry, other_fields=False)
        self._board_is_set_up = is_set_up(board, registry)

    def in_order(self) -> Iterator[Opening | _Flaw]:
        return self.in_part(self.file.lines(), 1)

    def in_part(self, lines: Iterable[str], first_line: int) -> Iterator[Opening | _Flaw]:
        for number, line in filled_lines(lines, first_line):
            try:
                yield self._opening(line)
            except SpecError as error:
                yield _Flaw(f"{self.file.path}, line {number}: {error}", refuses_the_book=True)

    def _opening(self, line: str) -> Opening:
        position = self._reader.read(line).position
        if self._plies is not None:
            moves = position.moves[: self._plies]
            position = Position.replay(position.spec, moves, registry=self._registry)
        if position.board.outcome():
            raise SpecError("the game is already over there; take off a move")
        if position.spec != self._reader.start.spec and self._board_is_set_up:
            raise _two_starts()
        return Opening(position.spec, position.moves)


class _Games:
    """An archive, whose games are cut short after `plies` moves."""

    is_archive = True
    if_empty = "none of the games that {} starts with can be used as an opening"

    def __init__(self, path: Path, board: str, plies: int | None, registry: Registry) -> None:
        if is_set_up(board, registry):
            raise _two_starts()
        self._archive = Archive(path, registry)
        self.file = self._archive.file
        self.part_end = self._archive.game_end
        self._board = board
        self._plies = plies
        self._registry = registry

    def in_order(self) -> Iterator[Opening | _Flaw]:
        for found in self._archive.starts(self._plies):
            yield self._entry(found.place, found.content)

    def in_part(self, lines: Iterable[str], first_line: int) -> Iterator[Opening | _Flaw]:
        for line, game in self._archive.read(lines, self._plies, first_line):
            yield self._entry(f"{self.file.path}, line {line}", game)

    def _entry(self, place: str, game: GameRecord | str) -> Opening | _Flaw:
        if isinstance(game, str):
            return _Flaw(f"{place}: {one_line(game, 600)}", refuses_the_book=False)
        try:
            self._check_suitable(game)
        except SpecError as error:
            return _Flaw(f"{place}: {error}", refuses_the_book=True)
        try:
            return self._opening(game)
        except SpecError as error:
            return _Flaw(f"{place}: {one_line(str(error), 600)}", refuses_the_book=False)

    def _check_suitable(self, game: GameRecord) -> None:
        """Refuse a game which shows that the archive is the wrong one, or must be cut short."""
        ours = Spec.name_of(self._board)
        theirs = Spec.name_of(game.board)
        if ours != theirs:
            raise SpecError(
                f"the file has games of {theirs}, not of {ours}; set {setting('board')} to {theirs}"
            )
        require_board(self._board, game.board_origin, self._registry)
        if self._has_other_rules(game):
            board = one_line(game.board)
            raise SpecError(
                f"the file has games of {board}, not of {self._board}; "
                f"set {setting('board')} to {board}"
            )
        is_long = len(game.moves) > _MAX_PLIES_OF_A_FINISHED_GAME
        if self._plies is None and game.finished and is_long:
            # From the position in which one side resigned, any two bots would seem level.
            raise SpecError(
                f"that is a whole game of {len(game.moves)} plies, and no opening; "
                f"say how many plies of each game to take, as in {self.file.path}:plies=8"
            )

    def _has_other_rules(self, game: GameRecord) -> bool:
        """Whether its options differ from the match's, in more than its start and its draws."""
        ours = Spec.parse(self._board)
        entry = self._registry.boards[ours.name]
        ignored = (SET_UP_OPTION, *(entry.without_draws or ()))
        options = Spec.parse(game.board).options
        theirs = {key: text for key, text in options.items() if key not in ignored}
        return entry.values({**ours.options, **theirs}) != entry.values(ours.options)

    def _opening(self, game: GameRecord) -> Opening:
        """The start of a game, on the match's board, from any position that the game sets up."""
        spec = Spec.parse(self._board)
        if fen := Spec.parse(game.board).options.get(SET_UP_OPTION):
            spec = spec.with_options({SET_UP_OPTION: fen})
        position = Position.load(str(spec), game.moves[: self._plies], registry=self._registry)
        if position.board.outcome():
            raise SpecError("the game is over at its end, so it is no opening")
        return Opening(position.spec, position.moves)


def _two_starts() -> SpecError:
    return SpecError(f"the board's fen and {setting('openings')} both give the start; use one")
