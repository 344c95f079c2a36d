"""What the page's script is given, ready for JSON. An entrant is its index in the standings."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from plyground.core.board import move_names
from plyground.core.record import GameRecord
from plyground.core.turn import FORFEIT_CODES
from plyground.drawing import picture
from plyground.drawing.scene import Shape
from plyground.positions.position import History, Position
from plyground.registry.registry import Registry
from plyground.text import abbreviations, plain
from plyground.tournaments.report.selection import losers
from plyground.tournaments.standings import Standing, Standings

_SHORT_NAME = 18  # characters
_WHAT_HAPPENED = {
    "illegal_move": "gave a move that is not legal",
    "crash": "crashed, or could not be started",
    "timeout": "ran out of time",
    "disconnect": "could not be reached",
}


def entrants(standings: Standings) -> list[dict[str, Any]]:
    """Each entrant's names, its wins, draws and losses against every other, and its faults."""
    labels = [row.label for row in standings.rows]
    short = abbreviations(labels, _SHORT_NAME)
    return [
        {
            "name": plain(row.label),
            "short": plain(short[row.label]),
            "scores": [
                (score.wins, score.draws, score.losses) if score and score.games else None
                for score in map(row.against.get, labels)
            ],
            "faults": list(_faults(row)),
        }
        for row in standings.rows
    ]


def replays(
    standings: Standings, games: Mapping[int, GameRecord], registry: Registry
) -> dict[str, Any]:
    """The games, and their pictures.

    `faces` holds each distinct piece of markup once. Each of `shapes` is a layer, a row, a column
    and a face. For each of its boards, a game lists the shapes that come or go.
    """
    start = Position.load(standings.board, registry=registry, played=True)
    sides = picture.side_keys(start.board.diagram())
    place = {row.label: index for index, row in enumerate(standings.rows)}
    shapes: dict[Shape, int] = {}
    told = []
    for number, game in games.items():
        boards = History(game.board, game.moves, registry).boards
        told.append(
            {
                "id": number,
                "players": (place[game.name(0)], place[game.name(1)]),
                "losers": losers(game),
                "forfeit": game.forfeit,
                "result": plain(game.result()),
                "moves": [plain(move) for move in move_names(boards[0], game.moves)],
                "opening": game.opening_plies,
                "ms": [None if time is None else round(1000 * time) for time in game.times],
                "changes": list(_changes(picture.game_shapes(boards, game.moves), shapes)),
            }
        )
    faces: dict[str, int] = {}
    placed = [(layer, *cell, faces.setdefault(face, len(faces))) for layer, cell, face in shapes]
    return {"games": told, "shapes": placed, "faces": list(faces), "sides": sides}


def _changes(pictures: Iterable[list[Shape]], numbers: dict[Shape, int]) -> Iterator[list[int]]:
    """How each picture differs from the one before. A new shape is added to `numbers`."""
    shown: set[Shape] = set()
    for shapes in map(set, pictures):
        yield [numbers.setdefault(shape, len(numbers)) for shape in sorted(shapes ^ shown)]
        shown = shapes


def _faults(row: Standing) -> Iterator[dict[str, Any]]:
    """One for each kind of forfeit. A game with no `fault` is told by its kind alone."""
    examples = {game.forfeit: (number, game.fault) for number, game in row._faults}
    for kind in FORFEIT_CODES:
        if not row.forfeit_codes[kind]:
            continue
        number, fault = examples.get(kind, (None, None))
        told = {"game": number, "kind": kind, "count": row.forfeit_codes[kind]}
        if fault is None:
            yield told | {"message": _WHAT_HAPPENED[kind], "details": "", "command": ""}
            continue
        fault = row._own(fault)
        yield told | {
            "message": plain(fault.message),
            "details": plain(str(replace(fault, reproduce=""))),
            "command": plain(fault.reproduce),
        }
