"""Where games start: a position that a caller gave, and seeded random moves after it."""

import os
import random
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

from plyground.core.seeds import derive
from plyground.core.settings import MAX_GAMES, MAX_OPENING_PLIES, check_count
from plyground.errors import SpecError, blaming_board
from plyground.frontend import setting
from plyground.positions.fen import with_fen
from plyground.positions.position import Position
from plyground.registry.registry import Registry

if TYPE_CHECKING:
    from plyground.archives.books import Opening

_TRIES = 1000
_ENOUGH_OPENINGS = 1000
_EVIDENCE_GAMES, _EVIDENCE_PLIES = 12, 8000


def live_position(
    board: str, opening: str | Iterable[str], registry: Registry, fen: str | None = None
) -> Position:
    """Return the position that a caller asked to start from. It must leave something to play."""
    position = Position.load(with_fen(board, fen, registry), opening, registry=registry)
    with blaming_board():
        if position.board.outcome():
            raise SpecError("the game is already over in that position; start from an earlier one")
    return position


@dataclass(frozen=True)
class Openings:
    """A line of the `book`, if there is one, and then `plies` random moves."""

    plies: int = 0
    book: tuple["Opening", ...] = ()

    @classmethod
    def given(
        cls,
        start: Position,
        plies: int | None,
        file: str | os.PathLike[str] | None,
        registry: Registry,
        games: int | None = None,
    ) -> Self:
        """What a caller asked for, checked. Of an archive, only enough for `games` is read.

        With neither `plies` nor a `file`, there are as many random moves as suit the board.
        """
        if plies is None:
            plies = varied_plies(start) if file is None else 0
        check_opening_plies(start, plies)
        if file is None:
            return cls(int(plies))
        if not isinstance(file, str | os.PathLike):
            raise SpecError(f"{setting('openings')} is a file, with an opening on each line")
        if start.moves:
            raise SpecError(
                f"{setting('opening')} and {setting('openings')} both give the start; use one"
            )
        from plyground.archives.books import read_book

        wanted = None if games is None else (check_count("games", games, 1, MAX_GAMES) + 1) // 2
        return cls(int(plies), read_book(os.fspath(file), start.spec, wanted, registry))

    def of_game(self, index: int, start: Position, seed: int, registry: Registry) -> Position:
        """The opening of the `index`th game of every pair. Games 0 and 1 share one, and so on."""
        if self.book:
            start = Position.load(*self.book[index // 2 % len(self.book)], registry=registry)
        return _random_opening(start, self.plies, seed, index)


def varied_plies(start: Position) -> int:
    """Enough random moves for about a thousand openings, but under a third of a random game."""
    import statistics  # which is slow to import, and a single game needs no openings

    rng, games = random.Random(0), list[list[int]]()
    with blaming_board():
        for _ in range(9):
            board, choices = start.board, list[int]()
            while not board.outcome() and len(choices) < 60:
                choices.append(len(moves := board.legal_moves()))
                board = board.play(rng.choice(moves))
            games.append(choices)
    plies, openings = 0, 1.0
    while openings < _ENOUGH_OPENINGS and plies + 1 <= statistics.median(map(len, games)) / 3:
        openings *= statistics.median(each[plies] for each in games if len(each) > plies)
        plies += 1
    return plies


def _random_opening(start: Position, plies: int, seed: int, index: int) -> Position:
    if not plies:
        return start
    rng = random.Random(derive(seed, "opening", index // 2))
    for _ in range(_TRIES):
        opening, over = _random_moves(start, plies, rng)
        if not over:
            return opening
    raise _too_many(plies)


def check_opening_plies(start: Position, plies: int) -> None:
    """Refuse at once a number of random moves that games do not last."""
    check_count("opening_plies", plies, 0, MAX_OPENING_PLIES)
    if not plies:
        return
    rng, lengths = random.Random(0), list[int]()
    while len(lengths) < _TRIES:
        opening, over = _random_moves(start, plies, rng)
        if not over:
            return
        lengths.append(len(opening.moves) - len(start.moves))
        if len(lengths) >= _EVIDENCE_GAMES and sum(lengths) >= _EVIDENCE_PLIES:
            # A length that keeps coming up as the longest is a full board.
            longest = max(lengths)
            if lengths.count(longest) >= 3 or plies >= 2 * longest - min(lengths):
                break
    raise _too_many(plies)


def _random_moves(start: Position, plies: int, rng: random.Random) -> tuple[Position, bool]:
    """The position after up to `plies` moves, and whether the game is over there."""
    board, moves = start.board, list(start.moves)
    with blaming_board():
        while len(moves) < len(start.moves) + plies and not board.outcome():
            moves.append(rng.choice(board.legal_moves()))
            board = board.play(moves[-1])
        return Position(start.spec, tuple(moves), board), bool(board.outcome())


def _too_many(plies: int) -> SpecError:
    return SpecError(
        f"random games end within {plies} moves here; lower {setting('opening_plies')}"
    )
