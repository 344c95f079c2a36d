"""All that the page needs a board's rules for: its names for things, and its pictures."""

import math
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from plyground.core.board import Board
from plyground.core.record import BoardOrigin, GameRecord
from plyground.core.spec import Spec
from plyground.drawing.picture import Picture, Shape, key_to_sides
from plyground.positions.numbering import move_number
from plyground.positions.origin import board_problem
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.text import plain


class Drawing(NamedTuple):
    """One game, as the page shows it."""

    moves: list[str]
    numbers: list[str]
    changes: list[list[Shape]]
    """For each board, the shapes that come or go."""


class Drawings:
    """Draws games, for about `seconds` at a time. It keeps each for as long as it is asked for."""

    def __init__(self, registry: Registry, seconds: float = math.inf) -> None:
        self._registry = registry
        self._seconds = seconds
        self._kept: dict[tuple[str, ...], Drawing] = {}

    def of(self, games: Mapping[int, GameRecord]) -> dict[int, Drawing]:
        """The drawings of as many of these games as there is time for, the first ones first."""
        keys = {game_id: (game.board, *game.moves) for game_id, game in games.items()}
        self._kept = {key: self._kept[key] for key in keys.values() if key in self._kept}
        deadline = time.process_time() + self._seconds
        for game_id, key in keys.items():
            if key not in self._kept and time.process_time() < deadline:
                self._kept[key] = _draw(games[game_id], self._registry)
        return {game_id: self._kept[key] for game_id, key in keys.items() if key in self._kept}


def sides_of(spec: str, registry: Registry) -> list[dict[str, str]]:
    """The name of each side, and a picture of its piece."""
    start = Position.replay(spec, registry=registry)
    return [{"name": key.name, "icon": key.icon} for key in key_to_sides(start.board)]


def variant_of(spec: str, origin: BoardOrigin, registry: Registry) -> str:
    """What the board's title leaves unsaid, such as "width 9, height 7"; often nothing."""
    options = Spec.parse(spec).options
    if not board_problem(spec, origin, registry):
        game = registry.boards.describe(spec)
        changed = Spec.parse(game.spec_with(options)).options
        in_the_title = Spec.parse(game.spec).options
        options = {key: value for key, value in changed.items() if key not in in_the_title}
    return ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in options.items())


def _draw(game: GameRecord, registry: Registry) -> Drawing:
    picture = Picture(Position.replay(game.board, registry=registry).board)
    shown = set(picture.shapes(brief=True))
    boards, names, changes = [], [], [sorted(shown)]
    for move in game.moves:
        boards.append(picture.board)
        names.append(plain(picture.move_name(move)))
        picture = picture.after(move)
        shapes = set(picture.shapes(brief=True))
        changes.append(sorted(shapes ^ shown))
        shown = shapes
    return Drawing(names, own_numbers(game.board, boards, registry), changes)


def own_numbers(spec: str, boards: Sequence[Board], registry: Registry) -> list[str]:
    """The number of the move from each board; or none, if they just count up from 1."""
    numbers = [plain(move_number(spec, board, ply, registry)) for ply, board in enumerate(boards)]
    if numbers == [f"{ply + 1}." for ply in range(len(boards))]:
        return []
    return numbers
