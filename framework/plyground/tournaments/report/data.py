"""Which games the page holds, and what its script is given. An entrant is its row's index."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from plyground.core.board import Board
from plyground.core.moves import Move
from plyground.core.record import GameRecord
from plyground.core.turn import FORFEIT_CODES
from plyground.drawing.picture import Picture, Shape, key_to_sides
from plyground.positions.origin import require_board
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.storage import queries
from plyground.storage.store import Store
from plyground.text import abbreviations, plain
from plyground.tournaments.report.public import folder_of, in_own_folder
from plyground.tournaments.standings import Standing, Standings

MOST_GAMES = 1000
MOST_MOVES = 25_000
_SHORT_NAME = 18  # characters
_WHAT_HAPPENED = {
    "illegal_move": "gave a move that is not legal",
    "crash": "crashed, or could not be started",
    "timeout": "ran out of time",
    "disconnect": "could not be reached",
}


def chosen_games(standings: Standings, store: Store) -> dict[int, GameRecord]:
    """The games that a reader will look for, and then others until a limit is reached, by id.

    The former are kept whatever the limits. They are the faults that the page explains, a loss of
    each entrant to each opponent who beat it, and a game of each pair that only drew.
    """
    chosen: dict[int, GameRecord] = {}
    wanted = set()  # of an entrant, its opponent and its result
    for row in standings.rows:
        chosen |= row.first_forfeits
        for opponent, score in row.against.items():
            if score.losses:
                wanted.add((row.label, opponent, "loss"))
            elif not score.wins:
                wanted.add((row.label, opponent, "draw"))

    spare: dict[int, GameRecord] = {}
    for game_id, game in queries.current_games(store):
        examples = _examples_in(game)
        if wanted & examples:
            wanted -= examples
            chosen[game_id] = game
        elif len(spare) < MOST_GAMES:
            spare[game_id] = game
        elif not wanted:
            break

    moves = sum(len(game.moves) for game in chosen.values())
    for game_id, game in spare.items():
        if game_id in chosen:
            continue
        moves += len(game.moves)
        if len(chosen) >= MOST_GAMES or moves > MOST_MOVES:
            break
        chosen[game_id] = game
    return dict(sorted(chosen.items()))


def entrants(standings: Standings) -> list[dict[str, Any]]:
    """Each entrant's names, its score against every other, and its faults."""
    labels = [row.label for row in standings.rows]
    short = abbreviations(labels, _SHORT_NAME)
    return [
        {
            "name": plain(row.label),
            "short": plain(short[row.label]),
            "scores": [_score_against(opponent, row) for opponent in labels],
            "faults": list(_faults(row)),
        }
        for row in standings.rows
    ]


def replays(
    standings: Standings, games: Mapping[int, GameRecord], registry: Registry
) -> dict[str, Any]:
    """The games, and their pictures.

    To keep the page small, `markup` holds each distinct piece of SVG once, and `shapes` each
    distinct shape: a layer, an x, a y and an index of `markup`. For each of its boards, a
    game has the indexes of the shapes that come or go.
    """
    require_board(standings.board, standings.board_origin, registry)
    start = Position.replay(standings.board, registry=registry)
    place = {row.label: index for index, row in enumerate(standings.rows)}
    shape_indexes: dict[Shape, int] = {}
    written = []
    for game_id, game in games.items():
        board = Position.replay(game.board, registry=registry).board
        names, changes = _replayed(board, game.moves, shape_indexes)
        written.append(
            {
                "id": game_id,
                "players": (place[game.name(0)], place[game.name(1)]),
                "losers": _losers(game),
                "forfeit": game.forfeit,
                "result": plain(game.result()),
                "moves": names,
                "opening": game.opening_plies,
                "ms": [None if time is None else round(1000 * time) for time in game.times],
                "changes": changes,
            }
        )

    markup_indexes: dict[str, int] = {}
    shapes = []
    for layer, x, y, markup in shape_indexes:
        shapes.append((layer, x, y, markup_indexes.setdefault(markup, len(markup_indexes))))
    sides = [{"name": key.name, "icon": key.icon} for key in key_to_sides(start.board)]
    return {"games": written, "shapes": shapes, "markup": list(markup_indexes), "sides": sides}


def _replayed(
    board: Board, moves: Sequence[Move], indexes: dict[Shape, int]
) -> tuple[list[str], list[list[int]]]:
    """The moves' names, and how each picture differs from the last. New shapes join `indexes`."""
    pictures = [Picture(board)]
    names = []
    for move in moves:
        names.append(plain(pictures[-1].move_name(move)))
        pictures.append(pictures[-1].after(move))

    changes = []
    shown: set[Shape] = set()
    for picture in pictures:
        shapes = set(picture.shapes(brief=True))
        changes.append([indexes.setdefault(each, len(indexes)) for each in sorted(shapes ^ shown)])
        shown = shapes
    return names, changes


def _losers(game: GameRecord) -> list[int]:
    """The sides that lost: none in a draw, and both if both forfeited."""
    if game.winner is None:
        return [0, 1] if game.forfeit else []
    return [1 - game.winner]


def _examples_in(game: GameRecord) -> set[tuple[str, str, str]]:
    names = (game.name(0), game.name(1))
    losers = _losers(game)
    if losers:
        return {(names[side], names[1 - side], "loss") for side in losers}
    return {(names[side], names[1 - side], "draw") for side in (0, 1)}


def _score_against(opponent: str, row: Standing) -> tuple[int, int, int] | None:
    if opponent not in row.against:
        return None
    score = row.against[opponent]
    return score.wins, score.draws, score.losses


def _faults(row: Standing) -> Iterator[dict[str, Any]]:
    """An account of each kind of forfeit. Where there is no `Fault` to show, it names the kind."""
    game_ids = {game.forfeit: game_id for game_id, game in row.first_forfeits.items()}
    for kind in FORFEIT_CODES:
        if not row.forfeit_codes[kind]:
            continue
        account = {
            "game": game_ids.get(kind),
            "kind": kind,
            "count": row.forfeit_codes[kind],
            "message": _WHAT_HAPPENED[kind],
            "details": "",
            "command": "",
        }
        fault = row.first_forfeits[game_ids[kind]].fault if kind in game_ids else None
        if fault:
            fault = in_own_folder(fault, folder_of(row.player))
            account["message"] = plain(fault.message)
            account["details"] = plain(str(replace(fault, reproduce="")))
            account["command"] = plain(fault.reproduce)
        yield account
