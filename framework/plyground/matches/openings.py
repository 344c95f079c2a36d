"""Where games start: a position that a caller gave, a line of a book, and seeded random moves."""

import os
import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

from plyground.core.book import Book, Excerpt, ListedBook, Opening
from plyground.core.seeds import derive
from plyground.core.settings import MAX_GAMES, MAX_OPENING_PLIES, check_count
from plyground.errors import SpecError, blaming_board
from plyground.frontend import setting
from plyground.positions.fen import with_fen
from plyground.positions.position import Position
from plyground.registry.registry import Registry

_MOST_TRIES = 1000
_MOST_PLIES_TO_CHECK = 25_000
_ENOUGH_OPENINGS = 1000
_SAMPLE_GAMES = 9
_SAMPLE_PLIES = 60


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
    """Each game opens with a line of the `book`, if there is one, and then `plies` random moves."""

    plies: int = 0
    book: Book | None = None

    @classmethod
    def given(
        cls,
        start: Position,
        plies: int | None,
        file: str | os.PathLike[str] | None,
        registry: Registry,
        games: int | None = None,
    ) -> Self:
        """Check what a caller asked for. Of an archive, no more is checked than `games` need.

        With neither `plies` nor a `file`, there are as many random moves as suit the board.
        """
        if plies is None:
            plies = _plies_to_suit(start) if file is None else 0
        plies = check_count("opening_plies", plies, 0, MAX_OPENING_PLIES)
        if plies:
            _check_that_games_last(start, plies)
        if file is None:
            return cls(plies)

        if not isinstance(file, str | os.PathLike):
            raise SpecError(f"{setting('openings')} is a file, with an opening on each line")
        if start.moves:
            raise SpecError(
                f"{setting('opening')} and {setting('openings')} both give the start; use one"
            )
        from plyground.archives.books import read_book  # slow to import, and seldom needed

        pairs = None if games is None else (check_count("games", games, 1, MAX_GAMES) + 1) // 2
        return cls(plies, read_book(os.fspath(file), start.spec, pairs, registry))

    @classmethod
    def listed(cls, openings: Sequence[Opening]) -> Self:
        """Return these openings, to be taken in turn. With none, games start at the beginning."""
        return cls(book=ListedBook(openings) if openings else None)

    def for_games(self, indexes: Iterable[int], seed: int) -> Self:
        """Return what a worker needs for the games with these indexes, and no more of the book."""
        if not self.book:
            return self
        pairs = {index // 2 for index in indexes}
        return replace(self, book=Excerpt({pair: self.book.opening(pair, seed) for pair in pairs}))

    def of_game(self, index: int, start: Position, seed: int, registry: Registry) -> Position:
        """Return the opening of the game with that index. Games 0 and 1 share one, and so on."""
        pair = index // 2
        if self.book:
            line = self.book.opening(pair, seed)
            start = Position.replay(line.board, line.moves, registry=registry)
        if not self.plies:
            return start
        rng = random.Random(derive(seed, "opening", pair))
        for _ in range(_MOST_TRIES):
            opening, is_over = _play_at_random(start, self.plies, rng)
            if not is_over:
                return opening
        raise _too_many(self.plies)


def _plies_to_suit(start: Position) -> int:
    """Return enough random moves for about 1,000 openings, but under a third of a random game."""
    from statistics import median  # slow to import, and a single game needs no openings

    rng = random.Random(0)
    games = [_choices_in_a_random_game(start, rng) for _ in range(_SAMPLE_GAMES)]
    most_plies = int(median(map(len, games)) / 3)
    plies = 0
    openings = 1.0
    while openings < _ENOUGH_OPENINGS and plies < most_plies:
        openings *= median(choices[plies] for choices in games if len(choices) > plies)
        plies += 1
    return plies


def _choices_in_a_random_game(start: Position, rng: random.Random) -> list[int]:
    """Return how many legal moves there were at each ply."""
    choices: list[int] = []
    board = start.board
    with blaming_board():
        while not board.outcome() and len(choices) < _SAMPLE_PLIES:
            moves = board.legal_moves()
            choices.append(len(moves))
            board = board.play(rng.choice(moves))
    return choices


def _check_that_games_last(start: Position, plies: int) -> None:
    """Refuse a number of random moves that ends every game of a short trial."""
    rng = random.Random(0)
    played = 0
    while played < _MOST_PLIES_TO_CHECK:
        opening, is_over = _play_at_random(start, plies, rng)
        if not is_over:
            return
        played += max(1, len(opening.moves) - len(start.moves))
    raise _too_many(plies)


def _play_at_random(start: Position, plies: int, rng: random.Random) -> tuple[Position, bool]:
    """Return the position after up to `plies` moves, and whether the game is over there."""
    board = start.board
    moves = list(start.moves)
    with blaming_board():
        for _ in range(plies):
            if board.outcome():
                break
            move = rng.choice(board.legal_moves())
            board = board.play(move)
            moves.append(move)
        return Position(start.spec, tuple(moves), board), bool(board.outcome())


def _too_many(plies: int) -> SpecError:
    return SpecError(
        f"random games end within {plies} moves here; lower {setting('opening_plies')}"
    )
