"""What the page's script is given. An entrant is its row's index."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from plyground.core.record import Fault, GameRecord
from plyground.drawing.picture import Shape
from plyground.text import plain
from plyground.tournaments.report.boards import Drawing
from plyground.tournaments.report.choosing import FirstGames, losers
from plyground.tournaments.report.public import without_folders
from plyground.tournaments.report.reproducing import Reproduction, bot_in, in_own_folder
from plyground.tournaments.standings import Standing, Standings

_WHAT_HAPPENED = {
    "illegal_move": "gave a move that is not legal",
    "crash": "crashed, or could not be started",
    "timeout": "ran out of time",
    "disconnect": "could not be reached",
}


def entrants(standings: Standings) -> list[dict[str, Any]]:
    """Each entrant's name, its score against each opponent that it met, and its faults."""
    place = _places(standings)
    return [
        {
            "name": plain(row.label),
            "scores": {
                place[opponent]: (score.wins, score.draws, score.losses)
                for opponent, score in row.against.items()
            },
            "faults": list(_faults(row)),
            "otherFaults": row.faults.left_out(),
        }
        for row in standings.rows
    ]


def rounds(standings: Standings, firsts: FirstGames) -> list[list[tuple[Any, ...]]]:
    """For each pairing of each round: its entrants, their points, and the id of its first game."""
    place = _places(standings)
    written: list[list[tuple[Any, ...]]] = []
    for pairings, ids in zip(standings.rounds or (), firsts, strict=True):
        written.append([])
        for (labels, points), game_id in zip(pairings, ids, strict=True):
            written[-1].append(([place[label] for label in labels], points, game_id))
    return written


def replays(
    standings: Standings, games: Mapping[int, GameRecord], drawings: Mapping[int, Drawing]
) -> dict[str, Any]:
    """The games that have been drawn, and their pictures.

    To keep the page small, `markup` holds each distinct piece of SVG once, and `shapes` each
    distinct shape: a layer, an x, a y and an index of `markup`. For each of its boards, a
    game has the indexes of the shapes that come or go.
    """
    place = _places(standings)
    shape_indexes: dict[Shape, int] = {}
    written = []
    for game_id, drawing in sorted(drawings.items()):
        game = games[game_id]
        changes = [
            [shape_indexes.setdefault(shape, len(shape_indexes)) for shape in shapes]
            for shapes in drawing.changes
        ]
        written.append(
            {
                "id": game_id,
                "players": (place[game.name(0)], place[game.name(1)]),
                "losers": losers(game),
                "forfeit": game.forfeit,
                "result": plain(game.result()),
                "moves": drawing.moves,
                "numbers": drawing.numbers,
                "opening": game.opening_plies,
                "ms": [None if time is None else round(1000 * time) for time in game.times],
                "changes": changes,
            }
        )

    markup_indexes: dict[str, int] = {}
    shapes = []
    for layer, x, y, markup in shape_indexes:
        shapes.append((layer, x, y, markup_indexes.setdefault(markup, len(markup_indexes))))
    return {"games": written, "shapes": shapes, "markup": list(markup_indexes)}


def _places(standings: Standings) -> dict[str, int]:
    return {row.label: index for index, row in enumerate(standings.rows)}


def _faults(row: Standing) -> Iterator[dict[str, Any]]:
    """An account of each kind of forfeit. Where there is no `Fault` to show, it names the kind."""
    for kind in row.faults.shown():
        account = {
            "game": kind.game_id,
            "kind": plain(kind.name),
            "count": kind.games,
            "message": _WHAT_HAPPENED[kind.code],
        }
        if kind.game.fault:
            fault, folder = _reproduction(kind.game.fault, row)
            account["message"] = plain(fault.message)
            account["details"] = plain(str(replace(fault, reproduce="")))
            account["command"] = plain(fault.reproduce)
            account["folder"] = plain(without_folders(folder))
        yield account


def _reproduction(fault: Fault, row: Standing) -> Reproduction:
    if row.copied_files and bot_in(fault.reproduce):
        return in_own_folder(fault, row.copied_files)
    return Reproduction(fault, "the folder where the tournament was run")
