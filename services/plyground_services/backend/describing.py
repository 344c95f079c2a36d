"""Positions, boards and players, as the fields of the messages that describe them."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from plyground import Entry, GameInfo, Position, SpecError
from plyground.core.diagram import Cell
from plyground.drawing.grid import Grid
from plyground.drawing.picture import Picture
from plyground.drawing.text import board_as_text, draws_itself
from plyground.registry.options import as_text


def describe(position: Position) -> dict[str, Any]:
    """Return the fields of a DescribeResponse."""
    board = position.board
    picture = Picture(board)
    fields: dict[str, Any] = {
        "position": {"board": position.spec, "moves": position.moves},
        "legal_moves": list(board.legal_moves()),
        "view_json": json.dumps(dict(board.view())),
        "text": str(board) if draws_itself(board) else board_as_text(board, picture.grid),
        "moves": [_move_info(picture, move, clicks) for move, clicks in picture.clicks().items()],
    }
    if outcome := board.outcome():
        fields["outcome"] = {"winner": outcome.winner, "reason": outcome.reason}
    else:
        fields["side"] = board.to_move()
    if picture.grid:
        fields["diagram"] = _diagram(picture.grid)
    return fields


def option_infos(entry: Entry | GameInfo, allowed: Collection[str]) -> list[dict[str, Any]]:
    """Return the fields of an OptionInfo for each option. Of text, only the `allowed` are free."""
    return [
        {
            "name": name,
            "type": option.type_name,
            "default_value": None if option.is_required else as_text(option.default),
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


def _move_info(picture: Picture, move: str, clicks: list[Cell]) -> dict[str, Any]:
    path = picture.path(move)
    fields: dict[str, Any] = {"move": move, "name": picture.move_name(move), "cells": _cells(path)}
    if clicks != path:
        fields["clicks"] = {"cells": _cells(clicks)}
    return fields


def _diagram(grid: Grid) -> dict[str, Any]:
    diagram = grid.diagram
    detailed = {*grid.pieces, *grid.labels, *grid.shaded, *grid.dotted}
    return {
        "rows": list(diagram.rows),
        "column_labels": list(diagram.column_labels),
        "row_labels": list(diagram.row_labels),
        "winning_cells": _cells(sorted(grid.winning)),
        "cells": [_cell_info(grid, cell) for cell in grid.places if cell in detailed],
        "sides": list(diagram.sides),
        "caption": diagram.caption,
        "bottom": diagram.bottom,
        "shape": grid.layout.shape,
        "points": [_point(grid, name) for name in diagram.points],
        "lines": [{"cells": _cells(line)} for line in diagram.lines],
        "edges": grid.edges,
        "regions": [{"cells": _cells(sorted(cells)), "mark": mark} for cells, mark in grid.regions],
    }


def _point(grid: Grid, name: str) -> dict[str, Any]:
    x, y = grid.places[name]
    return {"name": name, "x": x, "y": y, "character": grid.character(name)}


def _cell_info(grid: Grid, cell: Cell) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "cell": _cell(cell),
        "label": grid.labels.get(cell, ""),
        "shaded": cell in grid.shaded,
        "dotted": cell in grid.dotted,
    }
    if piece := grid.pieces.get(cell):
        fields.update(owner=piece.owner, glyph=piece.glyph, count=piece.number)
    return fields


def _cells(cells: Iterable[Cell]) -> list[dict[str, Any]]:
    return [_cell(cell) for cell in cells]


def _cell(cell: Cell) -> dict[str, Any]:
    if isinstance(cell, str):
        return {"point": cell}
    row, column = cell
    return {"row": row, "column": column}
