"""Positions, boards and players, as the fields of the messages that describe them."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from plyground import Entry, Position, SpecError
from plyground.core.diagram import Cell
from plyground.drawing.grid import Grid, Square
from plyground.drawing.picture import Picture
from plyground.registry.options import REQUIRED, as_text


def describe(position: Position) -> dict[str, Any]:
    """Return the fields of a DescribeResponse."""
    board = position.board
    picture = Picture(board)
    fields: dict[str, Any] = {
        "position": {"board": position.spec, "moves": position.moves},
        "legal_moves": list(board.legal_moves()),
        "view_json": json.dumps(dict(board.view())),
        "text": str(board),
        "moves": [_move_info(picture, move) for move in board.legal_moves()],
    }
    if outcome := board.outcome():
        fields["outcome"] = {"winner": outcome.winner, "reason": outcome.reason}
    else:
        fields["side"] = board.to_move()
    if picture.grid:
        fields["diagram"] = _diagram(picture.grid)
    return fields


def option_infos(entry: Entry, allowed: Collection[str]) -> list[dict[str, Any]]:
    """Return the fields of an OptionInfo for each option. Of text, only the `allowed` are free."""
    return [
        {
            "name": name,
            "type": option.type.__name__ if option.type else "choice",
            "default_value": None if option.default is REQUIRED else as_text(option.default),
            "choices": [as_text(choice) for choice in option.choices],
            "settable": option.type is not str or f"{entry.name}.{name}" in allowed,
        }
        for name, option in entry.options.items()
    ]


def check_squares(facts: Mapping[str, object], most: int) -> None:
    """Refuse a board whose options, or whose view, give it more than `most` squares."""
    width, height = facts.get("width"), facts.get("height")
    squares = facts.get("squares")
    if isinstance(width, int) and isinstance(height, int):
        squares = width * height
    if isinstance(squares, int) and squares > most:
        raise SpecError(f"this server takes boards of at most {most} squares")


def _move_info(picture: Picture, move: str) -> dict[str, Any]:
    cells = [_cell(cell) for cell in picture.path(move)]
    return {"move": move, "name": picture.move_name(move), "cells": cells}


def _diagram(grid: Grid) -> dict[str, Any]:
    diagram = grid.diagram
    return {
        "rows": list(diagram.rows),
        "column_labels": list(diagram.column_labels),
        "row_labels": list(diagram.row_labels),
        "winning_cells": [_cell(cell) for cell in sorted(diagram.winning_cells)],
        "cells": [
            _cell_info(cell, square)
            for cell, square in grid.squares.items()
            if square.piece or square.label or square.is_shaded or square.is_dotted
        ],
        "sides": list(diagram.sides),
        "caption": diagram.caption,
        "bottom": diagram.bottom,
    }


def _cell_info(cell: Cell, square: Square) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "cell": _cell(cell),
        "label": square.label,
        "shaded": square.is_shaded,
        "dotted": square.is_dotted,
    }
    if piece := square.piece:
        fields.update(owner=piece.owner, glyph=piece.glyph, count=piece.number)
    return fields


def _cell(cell: Cell) -> dict[str, int]:
    row, column = cell
    return {"row": row, "column": column}
