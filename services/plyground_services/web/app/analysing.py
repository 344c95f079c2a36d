"""What a rules process does for the analysis board. `trial-board.js` explains the fields."""

from collections.abc import Sequence
from typing import Any

from plyground import GameRecord, IllegalMoveError, Move, Position, Registry
from plyground.text import plain
from plyground_services.web.app.frames import frame
from plyground_services.web.app.known_boards import KnownHistory

MAX_MOVES = 2000
_LINE_PLIES = 10


def overview(
    registry: Registry, board: str, moves: Sequence[Move], players: Sequence[str]
) -> dict[str, Any]:
    """Return a game that was set up or pasted, with the same fields as one that was played."""
    game = _history(registry, board, moves).to_json()
    for side, player in zip(game["sides"], players, strict=True):
        side["player"] = plain(player)
    return game | {"board": board}


def step(registry: Registry, board: str, moves: Sequence[Move], text: str) -> dict[str, Any]:
    """Return the position after these moves, and after any further one that `text` gives."""
    history = _history(registry, board, moves)
    if text:
        if history.boards[-1].outcome():
            raise IllegalMoveError("the game is over here; step back to try another move")
        move = text
        if move not in history.boards[-1].legal_moves():
            move = Position(board, tuple(moves), history.boards[-1]).parse_move(text)
        history = _history(registry, board, [*moves, move])
    game = history.to_json()
    outcome = history.boards[-1].outcome()
    result = ""
    if outcome:
        names = tuple(side["name"] for side in game["sides"])
        ended = GameRecord(
            board=board, players=names, seed=0, winner=outcome.winner, reason=outcome.reason
        )
        result = plain(ended.result())
    return {
        "frame": frame(history.boards, history.moves, len(history.moves)),
        "side": game["movers"][-1],
        "winner": outcome.winner if outcome else None,
        "result": result,
        "last": _named_moves(game, len(history.moves) - 1)[0] if history.moves else None,
    }


def require_unfinished(registry: Registry, board: str, moves: Sequence[Move]) -> None:
    """Refuse a position in which there is nothing to search."""
    if _history(registry, board, moves).boards[-1].outcome():
        raise IllegalMoveError("the game is over there")


def named_lines(
    registry: Registry, board: str, moves: Sequence[Move], lines: Sequence[Sequence[Move]]
) -> list[list[dict[str, Any]]]:
    """Return the start of each line from a position. An engine's may have a move that is wrong."""
    history = _history(registry, board, moves)
    named = []
    for line in lines:
        history.rewind(len(moves))
        for move in line[:_LINE_PLIES]:
            if history.boards[-1].outcome() or move not in history.boards[-1].legal_moves():
                break
            history.play(move)
        named.append(_named_moves(history.to_json(), len(moves)))
    return named


def _history(registry: Registry, board: str, moves: Sequence[Move]) -> KnownHistory:
    if len(moves) > MAX_MOVES:
        raise IllegalMoveError(f"the analysis board takes at most {MAX_MOVES:,} moves")
    try:
        return KnownHistory(board, moves, registry)
    except IllegalMoveError:  # its own words have the board's spec, which a guest may not see
        raise IllegalMoveError("those moves cannot be played; set the position up again") from None


def _named_moves(game: dict[str, Any], first_ply: int) -> list[dict[str, Any]]:
    return [
        {
            "move": game["played"][ply],
            "name": game["moves"][ply],
            "number": game["numbers"][ply],
            "side": game["movers"][ply],
        }
        for ply in range(first_ply, len(game["played"]))
    ]
