"""Where a game was lost, as a review finds it."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from plyground.core.board import move_name
from plyground.core.moves import Move, Side
from plyground.reviews.review import Review
from plyground.reviews.reviewed import MISTAKE, ReviewedMove

_MAX_MOVES_NAMED = 5

Kind: TypeAlias = Literal["held", "looks_better", "holds_longer", "lost_from_start", "unjudged"]


@dataclass(frozen=True)
class TurningPoint:
    """The moment of a lost game that its loser can learn most from."""

    kind: Kind
    ply: int | None = None
    """The index of the move. It is the number of moves if the loser gave up, and may be None."""
    better: tuple[Move, ...] = ()

    def sentence(self, review: Review, who: str) -> str:
        """The turning point in words. `who` is the loser's name, or "you"."""
        if self.kind == "lost_from_start":
            return f"Against best play, this game was lost from the start for {who}."
        if self.ply is None:
            return "The search cannot judge where this game was lost."

        board = review.boards[self.ply]
        better = " or ".join(move_name(board, move) for move in self.better[:_MAX_MOVES_NAMED])
        if self.ply == len(review.moves):
            return f"It was not lost yet: {better} would have held."

        number = review.number(self.ply)
        name = move_name(board, review.moves[self.ply])
        if number == f"{self.ply + 1}.":
            moment = f"at move {self.ply + 1}, when {who} played {name}"
        else:
            moment = f"when {who} played {number} {name}"
        if self.kind == "held":
            return f"The game was lost {moment}; {better} would have held."
        if self.kind == "holds_longer":
            return f"The game was already lost {moment}, but {better} would have held out longer."
        if better:
            return f"The game seems to have turned {moment}; {better} looks better."
        return f"The game seems to have turned {moment}."


def turning_point(review: Review, side: Side) -> TurningPoint:
    """Where `side` lost the game: at its last real mistake, if the review finds one."""
    end = len(review.moves)
    if not review.boards[end].outcome() and review.boards[end].to_move() == side:
        last = review.position(end)
        if last.value in ("win", "draw"):
            return TurningPoint("held", end, tuple(review.holding_moves(end)) or last.moves)

    own_moves = []
    for each in review.backwards():
        if each.side != side:
            continue
        if each.cost >= MISTAKE or each.loses_sooner:
            return _at_error(review, each)
        own_moves.append(each)

    errors = [each for each in own_moves if each.verdict]
    if errors:
        return _at_error(review, max(errors, key=lambda each: each.cost))
    weak_defences = [each for each in own_moves if each.missed_best_defence]
    if weak_defences:
        weakest = max(weak_defences, key=_times_longer)
        assert weakest.better is not None
        return TurningPoint("holds_longer", weakest.ply, (weakest.better,))
    start = review.opening_plies
    if review.position(start).for_side(side, review.boards[start]).value == "loss":
        return TurningPoint("lost_from_start")
    return TurningPoint("unjudged")


def _at_error(review: Review, error: ReviewedMove) -> TurningPoint:
    assert error.better is not None
    if error.value == "loss" and error.better_value in ("win", "draw"):
        holding = tuple(review.holding_moves(error.ply))
        return TurningPoint("held", error.ply, holding or (error.better,))
    return TurningPoint("looks_better", error.ply, (error.better,))


def _times_longer(weak_defence: ReviewedMove) -> float:
    """How many times longer the best defence would have lasted."""
    assert weak_defence.better_plies and weak_defence.plies
    return weak_defence.better_plies / weak_defence.plies
