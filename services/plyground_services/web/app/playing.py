"""What a rules process does for a game. It is sent the whole game each time, and so holds none."""

import random
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from plyground import (
    Forfeit,
    Game,
    GameRecord,
    Move,
    Position,
    Registry,
    Side,
    SpecError,
    load_board,
)
from plyground.core.settings import MatchSettings
from plyground.drawing.grid import grid_of
from plyground.drawing.picture import Picture, Shape
from plyground.storage.saved_games import game_from_json, game_to_json
from plyground_services.web.app.frames import frame
from plyground_services.web.app.known_boards import KnownHistory

_MAX_SAMPLE_PLIES = 16
_MAX_SAMPLE_SECONDS = 0.5


def packed(record: GameRecord) -> dict[str, Any]:
    """Write a record as it travels to and from a rules process."""
    return {"game": game_to_json(record), "finished": record.finished, "movers": record.movers}


def unpacked(fields: dict[str, Any]) -> GameRecord:
    """Read what `packed` wrote."""
    record = game_from_json(fields["game"], finished=fields["finished"])
    return replace(record, movers=tuple(fields["movers"]))


def sample_picture(registry: Registry, spec: str) -> list[Shape]:
    """A game is easiest to recognise once it has begun, and before it is half over."""
    board = load_board(spec, registry=registry)
    boards = [board]
    plies = min(_MAX_SAMPLE_PLIES, len(board.legal_moves()) + 2) if grid_of(board) else 0
    rng = random.Random(4)
    deadline = time.monotonic() + _MAX_SAMPLE_SECONDS
    while len(boards) <= 2 * plies and not board.outcome() and time.monotonic() < deadline:
        board = board.play(rng.choice(board.promising_moves() or board.legal_moves()))
        boards.append(board)
    return Picture(boards[(len(boards) - 1) // 2]).shapes(brief=True)


def new_game(
    registry: Registry, board: str, moves: Sequence[str], settings: dict[str, Any]
) -> dict[str, Any]:
    """Return the `record` of a game that has no players yet, and the `side` to move."""
    limits = MatchSettings.from_json(settings)
    start = Position.load(board, moves, registry=registry)
    history = KnownHistory(start.spec, start.moves, registry)
    game = Game(history, registry=registry, settings=limits, set_up=bool(moves))
    if game.outcome():
        raise SpecError("the game is already over there")
    return {"record": packed(game.record()), "side": game.side}


def view(registry: Registry, board: str, moves: Sequence[Move]) -> dict[str, Any]:
    """Return all that a page is told of a game by its rules."""
    return _view_of(KnownHistory(board, moves, registry))


def earlier_frame(
    registry: Registry, board: str, moves: Sequence[Move], better: Move | None
) -> dict[str, Any]:
    """Return the board after these moves, with a move marked that was `better` than the last."""
    history = KnownHistory(board, moves, registry)
    return frame(history.boards, history.moves, len(moves), better)


def change(
    registry: Registry,
    fields: dict[str, Any],
    settings: dict[str, Any],
    name: str,
    arguments: Sequence[object],
) -> dict[str, Any]:
    """Make one of the `_CHANGES`. Return the new `record`, and a `view` if its moves differ."""
    before = unpacked(fields)
    history = KnownHistory(before.board, before.moves, registry)
    game = Game.from_record(before, registry, MatchSettings.from_json(settings), history)
    _CHANGES[name](game, *arguments)
    record = game.record()
    answer = {"record": packed(record)}
    if record.moves != before.moves:
        answer["view"] = _view_of(history)
    return answer


def _view_of(history: KnownHistory) -> dict[str, Any]:
    return history.to_json() | {"frame": frame(history.boards, history.moves, len(history.moves))}


def _forfeit(game: Game, fields: Sequence[Any], info: Mapping[str, object]) -> None:
    forfeit = Forfeit(*fields)
    forfeit.info = info
    game.forfeit(forfeit)


def _rename(game: Game, side: Side, name: str) -> None:
    game.players[side] = name


_CHANGES: dict[str, Callable[..., None]] = {
    "apply": Game.apply,
    "play": Game.play,
    "resign": Game.resign,
    "agree_draw": Game.agree_draw,
    "undo": Game.undo,
    "note_hint": Game.note_hint,
    "forfeit": _forfeit,
    "rename": _rename,
}
