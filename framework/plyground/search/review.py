"""Reviewing a game: what each move was worth, what was better, and where the game was lost.

A review goes backwards from the end, so that what is proven of a late position helps to judge the
move that led to it. It searches a fixed number of nodes, so it gives the same marks every time.
"""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from plyground.core.analysis import Analysis, Value
from plyground.core.board import Board, defines_evaluate, move_name
from plyground.core.limit import Limit
from plyground.core.moves import Move, Side, other
from plyground.core.record import GameRecord
from plyground.errors import SpecError, blaming_board
from plyground.frontend import progress, setting
from plyground.positions.numbering import move_number
from plyground.positions.position import History, Position
from plyground.registry.registry import Registry, installed
from plyground.search.adviser import Adviser
from plyground.search.engines import PLAIN_NODES_PER_SECOND, until
from plyground.search.solve import final_value

SECONDS = 0.2
DEFAULT_LIMIT = Limit(seconds=SECONDS)
_MAX_SECONDS = 3600
_MAX_MOVES_NAMED = 5

# The least that a move must cost to earn each verdict.
_BLUNDER = 0.6
_MISTAKE = 0.3
_INACCURACY = 0.15
_MARKS = {"blunder": "??", "mistake": "?", "inaccuracy": "?!", "": ""}


@dataclass(frozen=True, kw_only=True)
class ReviewedMove:
    """One move of a game. Its scores are for the side that made it, from -1 to 1."""

    ply: int
    """Its index in the game's moves."""
    side: Side
    move: Move
    number: str
    name: str
    """With `number`, how the game's players write it: "19..." and "Qxd7"."""
    score: float = 0.0
    value: Value = "unknown"
    """What the move leads to with best play, where that is proven."""
    plies: int | None = None
    """How soon, where that is known. The move itself is counted."""
    judged: bool = True
    """False if the search could not tell whether the move was good."""
    better: Move | None = None
    """A move that scores more or, in a lost position, that holds out longer."""
    better_name: str = ""
    better_value: Value = "unknown"
    better_plies: int | None = None
    cost: float = 0.0
    """How much more `better` scores. A cost of 2 turns a sure win into a sure loss."""

    @property
    def verdict(self) -> str:
        """`blunder`, `mistake` or `inaccuracy`. It is empty for a move that cost little."""
        if self.cost >= _BLUNDER:
            return "blunder"
        if self.cost >= _MISTAKE:
            return "mistake"
        if self.cost >= _INACCURACY:
            return "inaccuracy"
        return ""

    @property
    def mark(self) -> str:
        """The verdict as it is written after a move: `??`, `?` or `?!`."""
        return _MARKS[self.verdict]

    @property
    def worth(self) -> str:
        """The move's value in brief, as `Analysis.worth` has it."""
        return Analysis(score=self.score, value=self.value, plies=self.plies).worth

    @property
    def missed_best_defence(self) -> bool:
        """Whether the position was lost, but `better` would have held out longer."""
        return self.better is not None and self.better_value == "loss"

    @property
    def loses_sooner(self) -> bool:
        """Whether the move loses, and all that is known of `better` is that it lasts longer."""
        has_better = self.better is not None and self.cost == 0
        return has_better and self.value == "loss" and self.better_value == "unknown"

    @property
    def comment(self) -> str:
        """What there is to say of the move, in a sentence. It is empty for a good move."""
        if not self.judged:
            return "This move cannot be judged."
        if self.verdict:
            return f"{self.verdict.capitalize()}: {self.better_name} was better."
        if self.missed_best_defence:
            return f"Lost anyway, but {self.better_name} holds out longer."
        if self.loses_sooner:
            return f"This loses by force; {self.better_name} holds out longer."
        return ""

    def to_json(self) -> dict[str, object]:
        """The move as `replay --review --json` gives it."""
        return {
            "ply": self.ply,
            "side": self.side,
            "move": self.move,
            "number": self.number,
            "name": self.name,
            "score": round(self.score, 3),
            "value": self.value,
            "plies": self.plies,
            "worth": self.worth,
            "judged": self.judged,
            "better": self.better,
            "cost": round(self.cost, 3),
            "verdict": self.verdict,
            "mark": self.mark,
            "comment": self.comment,
        }


def review_game(
    game: GameRecord | Position, *, seconds: float = SECONDS, registry: Registry | None = None
) -> list[ReviewedMove]:
    """Judge every move. Each position gets the nodes that take about `seconds` to search."""
    registry = registry or installed()
    if isinstance(game, Position):
        end = Position.replay(game.spec, game.moves, registry=registry)
    else:
        end = Position.at_end_of(game, registry=registry)
    return Review(end.spec, end.moves, registry, Limit(seconds=seconds)).all_moves()


class Review:
    """The review of one game. A move is judged only when it, or an earlier one, is asked for.

    The limit's `seconds` or `nodes` are for each position. Its `clock`, if it has one, is for the
    whole review, and moves that are not reached by then are not judged. The first `opening_plies`
    moves, which the players did not choose, are left out. `use_model` is as for `Adviser`.
    """

    def __init__(
        self,
        spec: str,
        moves: Sequence[Move],
        registry: Registry,
        limit: Limit = DEFAULT_LIMIT,
        *,
        opening_plies: int = 0,
        use_model: bool = True,
    ) -> None:
        self.moves = tuple(moves)
        with blaming_board():
            self.boards = History(spec, moves, registry).boards
        self.opening_plies = opening_plies
        self._spec = spec
        self._registry = registry
        self._adviser = Adviser(spec, registry=registry, use_model=use_model)
        self._limit = Limit(nodes=_nodes_for(limit), stop=limit.stop)
        self._clock = math.inf if limit.clock is None else limit.clock
        self._deadline: float | None = None
        self._positions: dict[int, Analysis] = {}
        """What is known of the board before each ply."""
        self._reviewed: dict[int, ReviewedMove] = {}

    def all_moves(self) -> list[ReviewedMove]:
        """Every move after the opening, in the order of play."""
        reviewed = []
        with progress("Reviewing", len(self.moves) - self.opening_plies) as advance:
            for each in self.backwards():
                reviewed.append(each)
                advance(1)
        return reviewed[::-1]

    def backwards(self) -> Iterator[ReviewedMove]:
        """The same moves from the last to the first, each judged as it is reached."""
        for ply in reversed(range(self.opening_plies, len(self.moves))):
            if ply not in self._reviewed:
                with blaming_board():
                    self._reviewed[ply] = self._judge(ply)
            yield self._reviewed[ply]

    def position(self, ply: int) -> Analysis:
        """The analysis of the board before a ply, for the side to move there."""
        if ply not in self._positions:
            with blaming_board():
                self._positions[ply] = self._analyse(self.boards[ply])
        return self._positions[ply]

    def holding_moves(self, ply: int) -> list[Move]:
        """The moves that are proven to win or draw, on the board before a ply."""
        found = self._search(self.boards[ply], each_move=True)
        return [move for move, each in found.each_move.items() if each.value in ("win", "draw")]

    def number(self, ply: int) -> str:
        """The number of a move, as the game's players write it."""
        return move_number(self._spec, self.boards[ply], ply, self._registry)

    def _time_left(self) -> float:
        """The first call starts the engines, and only then the clock."""
        if self._deadline is None:
            self._registry.prepare_solvers(self.boards[0])
            self._deadline = time.perf_counter() + self._clock
        return max(0.0, self._deadline - time.perf_counter())

    def _search(self, board: Board, *, each_move: bool = False) -> Analysis:
        limit = until(time.perf_counter() + self._time_left(), self._limit)
        return self._adviser.analyse(board, limit, each_move=each_move)

    def _analyse(self, board: Board) -> Analysis:
        if ending := final_value(board):
            return Analysis.proven(ending.value, ending.plies)
        return self._search(board)

    def _judge(self, ply: int) -> ReviewedMove:
        board = self.boards[ply]
        move = self.moves[ply]
        reviewed = ReviewedMove(
            ply=ply,
            side=board.to_move(),
            move=move,
            number=self.number(ply),
            name=move_name(board, move),
        )
        if not self._must_stop():
            compared = self._compare_with_rivals(reviewed)
            if not self._must_stop():  # or else its searches may have been cut short
                return compared
        return replace(reviewed, judged=False)

    def _must_stop(self) -> bool:
        return self._time_left() == 0 or self._limit.is_stopped

    def _compare_with_rivals(self, reviewed: ReviewedMove) -> ReviewedMove:
        """Fill in a move's worth and any better move, and note what that tells of its board."""
        ply = reviewed.ply
        board = self.boards[ply]
        played = self._played(ply)
        reviewed = replace(reviewed, score=played.score, value=played.value, plies=played.plies)
        if len(board.legal_moves()) == 1:
            self._positions[ply] = played
            return reviewed
        if played.value == "win":
            # This proves the board before the move too, though a quicker win may be known there.
            self._positions[ply] = max(self.position(ply), played, key=lambda found: found.rank)
            return reviewed
        if not played.is_proven and not _has_opinion(board, played):
            return replace(reviewed, judged=False)

        before = self.position(ply)
        rival = self._best_rival(ply, played)
        if not before.is_proven:
            # The best of these two moves has been looked at more closely than the board was.
            closer = rival or played
            if abs(closer.score - before.score) >= _INACCURACY:
                self._positions[ply] = replace(before, score=closer.score)
        if rival is None:
            return replace(reviewed, judged=before.is_proven or _has_opinion(board, before))
        if not played.is_proven and self._was_borne_out(reviewed, rival):
            return replace(reviewed, judged=False)
        cost = rival.score - played.score
        if not rival.is_proven and not _has_opinion(board, rival):
            # All that is known of the rival is that it does not lose within the depth searched.
            if played.plies is None or played.plies > rival.depth:
                return replace(reviewed, judged=False)
            cost = 0.0
        return replace(
            reviewed,
            better=rival.moves[0],
            better_name=move_name(board, rival.moves[0]),
            better_value=rival.value,
            better_plies=rival.plies,
            cost=cost,
        )

    def _played(self, ply: int) -> Analysis:
        """What the move that was played is worth, from the boards before and after it."""
        board = self.boards[ply]
        move = self.moves[ply]
        played = self.position(ply + 1).of_move(move, board.to_move(), self.boards[ply + 1])
        if played.is_proven:
            return played
        before = self.position(ply)
        if before.is_proven and move in before.moves:
            return Analysis.proven(before.value, before.plies, lines=played.lines)
        if before.value == "loss":
            return Analysis.proven("loss", lines=played.lines)
        return played

    def _best_rival(self, ply: int, played: Analysis) -> Analysis | None:
        """The analysis of a move that is better than the one played, if the search finds one."""
        board = self.boards[ply]
        move = self.moves[ply]
        before = self.position(ply)
        if move not in before.moves:
            rival = replace(before, lines={before.moves[0]: before.lines[before.moves[0]]})
        elif before.score - played.score >= _INACCURACY:
            # The search chose this move too, and saw its fault only afterwards.
            scored = self._search(board, each_move=True).each_move
            others = [found for other_move, found in scored.items() if other_move != move]
            rival = max(others, key=lambda found: found.rank)
        else:
            return None
        if not _is_better(rival, played):
            return None

        # A search sees one ply less of a move than it does of the board after that move. So look
        # at the rival as the played move was looked at. Otherwise a loss that was already certain
        # would be blamed on this move.
        is_in_doubt = not rival.is_proven and rival.score - played.score >= _INACCURACY
        if is_in_doubt or rival.value == "loss":
            after = board.play(rival.moves[0])
            second_look = self._analyse(after).of_move(rival.moves[0], board.to_move(), after)
            if second_look.is_proven or not rival.is_proven:
                rival = second_look
        return rival if _is_better(rival, played) else None

    def _was_borne_out(self, reviewed: ReviewedMove, rival: Analysis) -> bool:
        """Whether a move that looks like an error led to as much as its rival promised.

        If it did so with no error by the opponent, the player saw further than the search can, as
        in a sound sacrifice.
        """
        if rival.score - reviewed.score < _INACCURACY:
            return False
        for ply in range(reviewed.ply + 1, len(self.moves)):
            later = self._reviewed[ply]
            if later.side == other(reviewed.side) and later.verdict:
                return False
            if later.side == reviewed.side and later.score > rival.score - _INACCURACY:
                return True
        return False


def _nodes_for(limit: Limit) -> int:
    if limit.nodes is not None:
        return limit.nodes
    seconds = SECONDS if limit.seconds is None else limit.seconds
    if not 0 < seconds <= _MAX_SECONDS:
        raise SpecError(f"{setting('seconds')} must be above 0 and up to {_MAX_SECONDS:,}")
    return math.ceil(seconds * PLAIN_NODES_PER_SECOND)


def _has_opinion(board: Board, found: Analysis) -> bool:
    """Whether an unproven score means anything. With no `evaluate`, the plain search gives 0."""
    if found.margin:
        return found.margin < _MISTAKE
    return found.score != 0 or defines_evaluate(board)


def _is_better(rival: Analysis, played: Analysis) -> bool:
    if rival.value == "loss" and played.value == "loss":
        return rival.plies is not None and played.plies is not None and rival.plies > played.plies
    return rival.score - played.score > math.hypot(rival.margin, played.margin)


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
            return "Against best play, this game was lost from the start."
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
        if each.cost >= _MISTAKE or each.loses_sooner:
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
