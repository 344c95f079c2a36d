"""Nim with three heaps, and a player that knows the winning strategy."""

from dataclasses import dataclass
from functools import reduce
from operator import xor
from typing import Self

from plyground import (
    Board,
    Move,
    Outcome,
    Player,
    RegisterBoard,
    RegisterPlayer,
    Side,
    Turn,
    hookimpl,
    other,
)


@dataclass(frozen=True)
class Nim(Board):
    """One position."""

    heaps: tuple[int, ...]
    side: Side = 0

    def to_move(self) -> Side:
        return self.side

    def legal_moves(self) -> list[Move]:
        named = zip("abc", self.heaps, strict=True)
        return [f"{name}{taken + 1}" for name, heap in named for taken in range(heap)]

    def play(self, move: Move) -> Self:
        heaps = list(self.heaps)
        heaps["abc".index(move[0])] -= int(move[1:])
        return type(self)(tuple(heaps), other(self.side))

    def outcome(self) -> Outcome | None:
        return None if any(self.heaps) else Outcome(other(self.side), "took_the_last_stone")

    def view(self) -> dict[str, object]:
        return {"heaps": list(self.heaps)}

    def __str__(self) -> str:
        return "\n".join(f"{name} {'o' * n}" for name, n in zip("abc", self.heaps, strict=True))


def nim(a: int = 3, b: int = 4, c: int = 5) -> Board:
    """Take stones from three heaps, and be the one to take the last.

    Take turns to remove as many stones as you like, but at least one, from a single heap. The heaps
    are a, b and c, so the move b2 takes two stones from heap b.
    """
    if not all(1 <= heap <= 30 for heap in (a, b, c)):
        raise ValueError("a heap has 1 to 30 stones")
    return Nim((a, b, c))


def nimbot(slips: float = 0.0) -> Player:
    """Leaves heaps whose sizes XOR to zero. `slips` is how often it plays at random instead."""

    def is_winning(board: Board) -> bool:
        return isinstance(board, Nim) and reduce(xor, board.heaps) == 0

    def choose_move(turn: Turn) -> Move:
        moves = turn.board.legal_moves()
        if slips and turn.rng.random() < slips:
            return turn.rng.choice(moves)
        return next((move for move in moves if is_winning(turn.board.play(move))), moves[0])

    return choose_move


@hookimpl
def register_boards(register: RegisterBoard) -> None:
    register("nim", nim, title="Nim")


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register("nimbot", nimbot, boards=["nim"])
