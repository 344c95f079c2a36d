"""One board as JSON for the pages, whose `state.js` explains each field of a `Frame`.

The only markup is in pictures, and any text inside those is escaped.
"""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from timeit import timeit
from typing import Any

from plyground import Board, Move
from plyground.core.diagram import Cell
from plyground.drawing.picture import Picture, cell_id

_SLOW_PLAY_SECONDS = 0.01
_TIMINGS = 3  # a quick board may be slow once or twice, on a busy machine

_slow_games: dict[str, bool] = {}
"""Whether `play` is slow, by the `repr` of a game's first board."""


def frame(
    boards: Sequence[Board], moves: Sequence[Move], ply: int, better: Move | None = None
) -> dict[str, Any]:
    """Return the board after `ply` moves, both ways up, with what can be clicked on it.

    No move of the game is played again. A legal move is, if its cells cannot be told otherwise and
    `play` is quick.
    """
    may_play = cache(partial(_plays_quickly, boards[0]))
    before = last_move = None
    marked = []
    if ply > 0:
        before = Picture(boards[ply - 1], may_play=may_play)
        last_move = moves[ply - 1]
        if better is not None and better in before.board.legal_moves():
            marked = [better]
    draw = partial(Picture, boards[ply], before=before, last_move=last_move, may_play=may_play)
    picture = draw()
    grid = picture.grid
    drops = picture.board.view().get("gravity") is True
    turned = draw(turned=True) if grid and not drops else None
    cells = _cells(picture, turned)
    shown = {each["cell"] for each in cells}
    return {
        "ply": ply,
        "picture": picture.shapes(marked),
        "turnedPicture": turned.shapes(marked) if turned else None,
        "cells": cells,
        "outline": grid.layout.outline if grid else "",
        "legal": _legal_moves(picture, shown),
        "last": _ids(before.path(moves[ply - 1]), shown) if before else [],
        "drops": drops,
        "pits": bool(grid and grid.diagram.counts),
    }


def _plays_quickly(start: Board) -> bool:
    """A game is timed only once, by its first legal move."""
    game = repr(start)
    if game not in _slow_games:
        play = partial(start.play, start.legal_moves()[0])
        timings = (timeit(play, number=1) for _ in range(_TIMINGS))
        _slow_games[game] = all(seconds > _SLOW_PLAY_SECONDS for seconds in timings)
    return not _slow_games[game]


def _legal_moves(picture: Picture, shown: set[str]) -> list[dict[str, Any]]:
    """They are in the order of the diagram's paths, which is how promotions are offered."""
    clicks = picture.clicks()
    pieces = picture.telling_pieces()
    paths = picture.grid.diagram.paths if picture.grid else {}
    ranks = {move: rank for rank, move in enumerate(paths)}
    legal = []
    for move in sorted(clicks, key=lambda move: ranks.get(move, len(ranks))):
        fields = {
            "move": move,
            "name": picture.move_name(move),
            "path": _ids(picture.path(move), shown),
            "clicks": _ids(clicks[move], shown),
        }
        if move in pieces:
            fields["piece"] = pieces[move]
        legal.append(fields)
    return legal


def _ids(path: Iterable[Cell], shown: set[str]) -> list[str]:
    """A path may cross a gap, or a cell that its move takes off the board."""
    return [each for each in map(cell_id, path) if each in shown]


def _cells(picture: Picture, turned: Picture | None) -> list[dict[str, Any]]:
    if picture.grid is None:
        return []
    turned_places = turned.grid.places if turned and turned.grid else {}
    return [
        {
            "cell": button.id,
            "name": picture.grid.name(button.cell),
            "label": button.label,
            "at": (button.x, button.y),
            "turnedAt": turned_places.get(button.cell),
            "hasText": button.has_text,
        }
        for button in picture.buttons()
    ]
