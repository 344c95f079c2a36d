"""Positions, boards and players, as the fields of the messages that describe them."""

import json
from collections.abc import Collection, Mapping
from typing import Any

from plyground import Board, Diagram, Entry, Position, SpecError
from plyground.core.diagram import Cell, cells, contents
from plyground.drawing.picture import whereabouts
from plyground.registry.options import REQUIRED, as_text


def described(position: Position) -> dict[str, Any]:
    """The fields of a DescribeResponse."""
    board = position.board
    outcome, diagram = board.outcome(), board.diagram()
    return {
        "position": {"board": position.spec, "moves": position.moves},
        "legal_moves": list(board.legal_moves()),
        "side": None if outcome else board.to_move(),
        "outcome": outcome and {"winner": outcome.winner, "reason": outcome.reason},
        "view_json": json.dumps(dict(board.view())),
        "text": str(board),
        "diagram": diagram and _diagram(diagram),
        "moves": move_infos(board, diagram),
    }


def move_infos(board: Board, diagram: Diagram | None) -> list[dict[str, Any]]:
    """The fields of a MoveInfo for each legal move."""
    return [
        {
            "move": move,
            "name": diagram.move_names.get(move, move) if diagram else move,
            "cells": [*map(_cell, whereabouts(board, diagram, move))] if diagram else [],
        }
        for move in board.legal_moves()
    ]


def option_infos(entry: Entry, allowed: Collection[str]) -> list[dict[str, Any]]:
    """The fields of an OptionInfo for each option. Of text, only the `allowed` can be set."""
    return [
        {
            "name": name,
            "type": option.type.__name__ if option.type else "choice",
            "default_value": None if option.default is REQUIRED else as_text(option.default),
            "choices": [*map(as_text, option.choices)],
            "settable": option.type is not str or f"{entry.name}.{name}" in allowed,
        }
        for name, option in entry.options.items()
    ]


def too_large(facts: Mapping[str, object], most: int) -> SpecError | None:
    """The error for a board whose options, or whose view, give it more than `most` squares."""
    width, height = facts.get("width"), facts.get("height")
    if isinstance(width, int) and isinstance(height, int) and width * height > most:
        return SpecError(f"this server takes boards of at most {most} squares")
    return None


def _diagram(diagram: Diagram) -> dict[str, Any]:
    held, shaded, dotted = contents(diagram), set(diagram.shaded), set(diagram.dotted)
    told = {*held, *diagram.cell_labels, *shaded, *dotted}
    return {
        "rows": list(diagram.rows),
        "column_labels": list(diagram.column_labels),
        "row_labels": list(diagram.row_labels),
        "winning_cells": [*map(_cell, sorted(diagram.winning_cells))],
        "cells": [
            {
                "cell": _cell(cell),
                "label": diagram.cell_labels.get(cell, ""),
                "owner": held[cell].owner if cell in held else None,
                "glyph": diagram.glyphs.get(cell, ""),
                "count": diagram.counts.get(cell),
                "shaded": cell in shaded,
                "dotted": cell in dotted,
            }
            for cell in cells(diagram)
            if cell in told
        ],
        "sides": list(diagram.sides),
        "caption": diagram.caption,
        "bottom": diagram.bottom,
    }


def _cell(cell: Cell) -> dict[str, int]:
    return {"row": cell[0], "column": cell[1]}
