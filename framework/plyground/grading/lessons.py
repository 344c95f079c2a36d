"""Finding the move that lost a student's game. It runs on a worker, and its answer is stored."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from plyground.core.board import Board, move_name
from plyground.core.moves import Move
from plyground.grading.marks import Played
from plyground.positions.position import History
from plyground.registry.registry import Registry
from plyground.search.analyse import analyse
from plyground.search.losing_move import losing_move
from plyground.tournaments import seat_pool

_SECONDS = 1.0
_DEPTH, _NODES = 6, 20_000


class Lesson(NamedTuple):
    """As in `LosingMove`, with `ply` an index of the game's moves."""

    ply: int | None
    better: list[Move]
    proven: bool = True
    """False if `better` are only moves that a short search finds no fault with."""

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Lesson":
        """As a store has it."""
        return cls(stored["ply"], stored["better"], stored["proven"])

    def to_json(self) -> dict[str, Any]:
        """For a store."""
        return {"ply": self.ply, "better": self.better, "proven": self.proven}


def find_lesson(conditions: seat_pool.Conditions, played: Played) -> Lesson:
    """Look back from the end of a lost game."""
    game = played.game
    with seat_pool.borrow(conditions) as pool:
        boards = History(game.board, game.moves, pool.registry).boards
        found = losing_move(boards[game.opening_plies :], played.side, pool.registry, _SECONDS)
        if found.ply is None:
            return Lesson(None, [])
        if found.better:
            return Lesson(game.opening_plies + found.ply, list(found.better))
        return _last_chance(boards, played, pool.registry)


def _last_chance(boards: Sequence[Board], played: Played, registry: Registry) -> Lesson:
    """Where the game is too deep to solve: the student's last turn with no forced loss in sight."""
    game = played.game
    for ply in reversed(range(game.opening_plies, len(boards))):
        if not boards[ply].outcome() and boards[ply].to_move() == played.side:
            found = analyse(boards[ply], depth=_DEPTH, nodes=_NODES, registry=registry)
            if found.value != "loss":
                better = [move for move in found.moves if (move,) != game.moves[ply : ply + 1]]
                return Lesson(ply, better, proven=False)
    return Lesson(None, [])


def explanation(boards: Sequence[Board], played: Played, lesson: Lesson) -> str:
    """The lesson in a sentence or two."""
    ply, moves = lesson.ply, played.game.moves
    if ply is None:
        return "Against best play, this game was lost from its opening."
    deed = f"played {move_name(boards[ply], moves[ply])}" if ply < len(moves) else "resigned"
    better = " or ".join(move_name(boards[ply], move) for move in lesson.better[:5])
    if lesson.proven:
        return f"It was lost at move {ply + 1}, when you {deed}. There, {better} would have held."
    instead = f" There, {better} looks better." * bool(better)
    return f"Until move {ply + 1}, when you {deed}, no forced loss was in sight.{instead}"
