"""Archives: files of games in a plugin's format, known by the suffix, or in our own JSON Lines."""

import json
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from plyground.archives.formats import BookFormat
from plyground.core.board import Outcome
from plyground.core.record import GameRecord
from plyground.core.spec import Spec
from plyground.errors import IllegalMoveError, SpecError, StoreError
from plyground.files.textfiles import TextFile, is_packed, suffix_of
from plyground.files.writing import SQLITE_MARK, is_store, written
from plyground.frontend import setting
from plyground.positions.file import FILLED_LINE
from plyground.positions.origin import board_problem, require_board
from plyground.positions.position import Position
from plyground.registry.hooks import GameFormat
from plyground.registry.registry import Registry
from plyground.text import count, listing, one_line

log = logging.getLogger("plyground")

_EXPORT_START = b'{"id": '
_MOST_BOARDS_NAMED = 20


def is_archive(path: Path, registry: Registry) -> bool:
    """Whether a plugin knows files with this suffix, or the file is our own export."""
    return suffix_of(path) in registry.formats or _is_export(path)


def archive_or_none(path: Path | None, registry: Registry) -> "Archive | None":
    """The archive that a user named; or None, if it is for `Store` to open."""
    if path is None:
        return None
    if is_archive(path, registry):
        return Archive(path, registry)
    if is_store(path):
        return None
    raise StoreError(
        f"{path} is no kind of file that Plyground reads games from; "
        f"it reads its own stores, and files of {_known_suffixes(registry)}, "
        "which may be packed as .gz or .zip"
    )


@dataclass(frozen=True)
class ArchivedGame:
    """A game that has been found, but not yet played through. `number` counts bad games too."""

    number: int
    place: str
    content: GameRecord | str
    """The game, or why the format could not read one."""

    def as_written(self) -> GameRecord:
        """The game, with its moves spelt as in the file."""
        if isinstance(self.content, str):
            raise SpecError(self.content)
        return self.content

    def checked(self, registry: Registry) -> GameRecord:
        """The game, with its moves and its ending as the board has them."""
        game = self.as_written()
        require_board(game.board, game.board_origin, registry)
        position, outcome = _played_through(game, registry)
        ending: dict[str, Any] = {}
        if outcome:
            if game.finished and game.winner != outcome.winner:
                log.warning("%s: its result is not what the rules give, and is ignored", self.place)
            ending = {"winner": outcome.winner, "reason": outcome.reason, "finished": True}
        unknown = (None,) * len(position.moves)
        return replace(
            game,
            board=position.spec,
            moves=position.moves,
            final_board=position.board,
            times=game.times if len(game.times) == len(unknown) else unknown,
            infos=game.infos if len(game.infos) == len(unknown) else unknown,
            **ending,
        )

    def complaint(self, error: SpecError) -> str:
        """What is wrong, and where."""
        return f"{self.place}: {one_line(str(error), 600)}"


class _Sieve:
    """Leaves out the games whose board this run lacks, and says so once for each board."""

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._counts = Counter[str]()
        self._first_places: dict[str, str] = {}

    def passes(self, game: GameRecord, place: str) -> bool:
        problem = board_problem(game.board, game.board_origin, self._registry)
        if problem:
            self._counts[problem] += 1
            self._first_places.setdefault(problem, place)
        return not problem

    def report(self, *, none_left: bool) -> None:
        """Warn of the games that were left out; or, if no others are left, raise `SpecError`."""
        lines = []
        for problem, games in self._counts.most_common(_MOST_BOARDS_NAMED):
            more = f" and {count(games - 1, 'more game')}" if games > 1 else ""
            lines.append(f"left out {self._first_places[problem]}{more}: {problem}")
        if others := len(self._counts) - len(lines):
            lines.append(f"left out the games of {count(others, 'other board')} too")
        if lines and none_left:
            raise SpecError("\n".join(lines))
        for line in lines:
            log.warning("%s", line)


class Archive:
    """One file. It is read as a stream, so a plain file's size does not matter."""

    def __init__(self, path: Path, registry: Registry) -> None:
        self.path = path
        self._registry = registry
        if not is_archive(path, registry):
            known = _known_suffixes(registry)
            raise SpecError(f"{path} is in no format that is known; choose a file of {known}")
        self.file = TextFile(path)
        self._format = _plugin_format(path, registry)
        self.game_end: re.Pattern[str] | None = None
        """As in `BookFormat`, if it is known."""
        if isinstance(self._format, BookFormat):
            self.game_end = self._format.game_end
        elif self._format is None:
            self.game_end = FILLED_LINE

    def __iter__(self) -> Iterator[ArchivedGame]:
        return self.starts(None)

    def starts(self, plies: int | None) -> Iterator[ArchivedGame]:
        """Every game. What follows its first `plies` moves need not be right."""
        number = 0
        for number, (line, game) in enumerate(self.read(self.file.lines(), plies), 1):
            yield ArchivedGame(number, f"{self.path}, line {line} (game {number})", game)
        if not number:
            raise SpecError(f"{self.path} has no games; is it {suffix_of(self.path).upper()} text?")

    def read(
        self, lines: Iterable[str], plies: int | None, first_line: int = 1
    ) -> Iterator[tuple[int, GameRecord | str]]:
        """The games on some of the file's lines, as in `BookFormat.read_starts`."""
        if isinstance(self._format, BookFormat):
            yield from self._format.read_starts(lines, plies, first_line)
            return
        from plyground.archives import jsonl  # it imports msgspec, which would slow every command

        for line, game in (self._format or jsonl).read(lines):
            if isinstance(game, GameRecord) and game.winner not in (0, 1, None):
                game = f"its format gave the winner {game.winner!r}, which must be 0, 1 or None"
            yield first_line - 1 + line, game

    def games(self, player: str | None = None) -> Iterator[tuple[int, GameRecord]]:
        """The good games with their numbers: all of them, or one player's."""
        good = 0
        bad = 0
        sieve = _Sieve(self._registry)
        for found in self:
            try:
                game = found.as_written()
                if player is not None and player not in game.players:
                    continue
                if not sieve.passes(game, found.place):
                    continue
                game = found.checked(self._registry)
            except SpecError as error:
                log.warning("%s", found.complaint(error))
                bad += 1
            else:
                good += 1
                yield found.number, game
        sieve.report(none_left=not good)
        if bad and not good:
            raise SpecError(f"none of the games in {self.path} can be read")
        if bad:
            log.warning(
                "left out %s of %s, and read %s", count(bad, "game"), self.path, f"{good:,}"
            )

    def game(self, number: int | None) -> tuple[int, GameRecord]:
        """A game and its number; with no number, the last."""
        for found in self:
            if found.number == number:
                break
        if number and found.number != number:
            raise SpecError(f"there is no game {number}; the ids run from 1 to {found.number}")
        try:
            return found.number, found.checked(self._registry)
        except SpecError as error:
            raise SpecError(found.complaint(error)) from None

    def players(self) -> set[str]:
        """Everyone who is named in it."""
        names: set[str] = set()
        for found in self:
            if isinstance(found.content, GameRecord):
                names.update(found.content.players)
        return names


def export(
    games: Iterable[tuple[int, GameRecord]], path: Path, registry: Registry, *, force: bool = False
) -> int:
    """Write games in the suffix's format, or else as JSON Lines, and give how many were written."""
    _refuse_packed(path)
    game_format = _plugin_format(path, registry)
    total = 0
    other_boards = Counter[str]()
    sieve = _Sieve(registry)
    # JSON Lines hold all that a store does, bots' tracebacks and output included.
    with written(path, force=force, private=game_format is None) as out:
        for number, game in games:
            if game_format is None:
                text: str | None = f"{json.dumps(game.to_full_json(number))}\n"
            elif sieve.passes(game, f"game {number}"):
                text = game_format.write(game)
            else:
                continue
            if text is None:
                other_boards[Spec.name_of(game.board)] += 1
            else:
                out.write(text.encode(errors="replace"))
                total += 1
        sieve.report(none_left=not total)
        left_out = listing([f"{count(n, 'game')} of {board}" for board, n in other_boards.items()])
        advice = f"which a {path.suffix} file cannot hold; a .jsonl file holds games of any board"
        if other_boards and not total:
            raise SpecError(f"nothing was written: there are only {left_out}, {advice}")
        if not total and path.is_file() and path.stat().st_size:
            raise SpecError(f"there are no games to export, so {path} is left as it was")
    if other_boards:
        log.warning("left out %s, %s", left_out, advice)
    return total


def review_writer(game: GameRecord, path: Path, registry: Registry) -> Callable[[Any], str]:
    """What makes the text of a file from a game's reviewed moves, if its format can hold them."""
    _refuse_packed(path)
    able = {
        entry.name: entry.target(registry) for entry in registry.formats if entry.writes_reviews
    }
    fitting = [suffix for suffix, each in able.items() if each.write(game) is not None]
    if not fitting:
        raise SpecError(
            f"no format holds a review of {Spec.name_of(game.board)}; use {setting('json')}"
        )
    if suffix_of(path) not in fitting:
        suffixes = " or ".join(f".{suffix}" for suffix in fitting)
        raise SpecError(f"{path} cannot hold this game's review; end its name with {suffixes}")
    return partial(able[suffix_of(path)].write, game)


def _played_through(game: GameRecord, registry: Registry) -> tuple[Position, Outcome | None]:
    """A game's last position. People may play on past a draw that they could have claimed."""
    spec = Spec.parse(game.board)
    without_draws = registry.boards[spec.name].without_draws
    try:
        position = Position.load(game.board, game.moves, registry=registry, played=True)
        outcome = position.board.outcome()
        is_drawn = outcome is not None and outcome.winner is None
        if not (without_draws and is_drawn and game.winner is not None):
            return position, outcome
    except IllegalMoveError:
        if not without_draws:
            raise
    board = str(spec.with_options(without_draws))
    position = Position.load(board, game.moves, registry=registry, played=True)
    return position, position.board.outcome()


def _refuse_packed(path: Path) -> None:
    if is_packed(path):
        raise SpecError(f"games are written as plain text; take {path.suffix} off the name {path}")


def _known_suffixes(registry: Registry) -> str:
    names = {"jsonl", *(entry.name for entry in registry.formats)}
    return listing([f".{name}" for name in sorted(names)])


def _is_export(path: Path) -> bool:
    """An export may have been given any name, so one that is not .jsonl is known by its start."""
    start = b""
    with suppress(OSError):  # whoever opens it will say why it cannot be read
        if path.is_file():
            with path.open("rb") as opened:
                start = opened.read(len(SQLITE_MARK))
    if suffix_of(path) == "jsonl":
        return start != SQLITE_MARK
    return start.startswith(_EXPORT_START)


def _plugin_format(path: Path, registry: Registry) -> GameFormat | None:
    """The format that a plugin registered for this suffix. Any other file is JSON Lines."""
    if suffix_of(path) not in registry.formats:
        return None
    game_format: GameFormat = registry.formats[suffix_of(path)].target(registry)
    return game_format
