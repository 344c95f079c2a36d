"""One board as JSON for the pages, whose `state.js` explains each field of a `Frame`.

The only markup is in pictures, and any text inside those is escaped.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from plyground import Board, Move
from plyground.core.diagram import Cell
from plyground.drawing.picture import Picture, cell_id


def frame(
    boards: Sequence[Board], moves: Sequence[Move], ply: int, better: Move | None = None
) -> dict[str, Any]:
    """Return the board after `ply` moves, both ways up, with what can be clicked on it."""
    before = Picture(boards[max(0, ply - 1)])
    picture = before
    last_path = []
    marked = []
    if ply > 0:
        picture = before.after(moves[ply - 1])
        last_path = before.path(moves[ply - 1])
        marked = [move for move in before.board.legal_moves() if move == better]
    grid = picture.grid
    drops = picture.board.view().get("gravity") is True
    turned = _turned_picture(boards, moves, ply) if grid and not drops else None
    cells = _cells(picture, turned)
    shown = {each["cell"] for each in cells}

    def ids(path: Iterable[Cell]) -> list[str]:
        """A path may cross a gap, or a cell that its move takes off the board."""
        return [each for each in map(cell_id, path) if each in shown]

    legal = [
        {
            "move": move,
            "name": picture.move_name(move),
            "path": ids(picture.path(move)),
            "clicks": ids(clicks),
        }
        for move, clicks in picture.clicks().items()
    ]
    return {
        "ply": ply,
        "picture": picture.shapes(marked),
        "turnedPicture": turned.shapes(marked) if turned else None,
        "cells": cells,
        "outline": grid.layout.outline if grid else "",
        "legal": legal,
        "last": ids(last_path),
        "drops": drops,
        "pits": bool(grid and grid.diagram.counts),
    }


def _turned_picture(boards: Sequence[Board], moves: Sequence[Move], ply: int) -> Picture:
    if ply == 0:
        return Picture(boards[0], turned=True)
    return Picture(boards[ply - 1], turned=True).after(moves[ply - 1])


def _cells(picture: Picture, turned: Picture | None) -> list[dict[str, Any]]:
    if picture.grid is None:
        return []
    names = {cell_id(cell): picture.grid.name(cell) for cell in picture.grid.places}
    turned_places = {}
    if turned and turned.grid:
        turned_places = {cell_id(cell): place for cell, place in turned.grid.places.items()}
    return [
        {
            "cell": button.id,
            "name": names[button.id],
            "label": button.label,
            "at": (button.x, button.y),
            "turnedAt": turned_places.get(button.id),
            "hasText": button.has_text,
        }
        for button in picture.buttons()
    ]
