"""Reviewing a game: what each move was worth, what was better, and where the game was lost.

A review goes backwards from the end, so that what is proven of a late position helps to judge the
move that led to it. It searches a fixed number of nodes, so it gives the same marks every time.
"""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace

from plyground.core.analysis import Analysis
from plyground.core.board import Board, move_name
from plyground.core.limit import Limit
from plyground.core.moves import Move
from plyground.core.record import GameRecord
from plyground.errors import SpecError, blaming_board
from plyground.frontend import progress, setting
from plyground.positions.numbering import move_number
from plyground.positions.position import History, Position
from plyground.registry.registry import Registry, installed
from plyground.reviews.judges import Judge, OwnJudge, analysis_of, judge_for
from plyground.reviews.reviewed import INACCURACY, ReviewedMove
from plyground.search.engines import PLAIN_NODES_PER_SECOND, until
from plyground.seats.resolving import PlayerLike

SECONDS = 0.2
DEFAULT_LIMIT = Limit(seconds=SECONDS)
_MAX_SECONDS = 3600
_AS_GOOD = INACCURACY / 2  # two scores that are closer than this may differ only by noise
_LINE_PLIES = 6  # enough to show an idea, and few enough to follow without a board


def review_game(
    game: GameRecord | Position,
    *,
    seconds: float = SECONDS,
    engine: PlayerLike | None = None,
    registry: Registry | None = None,
) -> list[ReviewedMove]:
    """Judge every move. Each position gets the nodes that take about `seconds` to search.

    An `engine` is a player to judge in place of our own search. It is given those `seconds`.
    """
    registry = registry or installed()
    if isinstance(game, Position):
        end = Position.replay(game.spec, game.moves, registry=registry)
    else:
        end = Position.at_end_of(game, registry=registry)
    with judge_for(end.spec, engine, registry) as judge:
        limit = Limit(seconds=seconds)
        return Review(end.spec, end.moves, registry, limit, judge=judge).all_moves()


class Review:
    """The review of one game. A move is judged only when it, or an earlier one, is asked for.

    The limit's `seconds` or `nodes` are for each position. Its `clock`, if it has one, is for the
    whole review, and moves that are not reached by then are not judged. The first `opening_plies`
    moves, which the players did not choose, are left out.
    """

    def __init__(
        self,
        spec: str,
        moves: Sequence[Move],
        registry: Registry,
        limit: Limit = DEFAULT_LIMIT,
        *,
        opening_plies: int = 0,
        judge: Judge | None = None,
    ) -> None:
        self.moves = tuple(moves)
        with blaming_board():
            self.boards = History(spec, moves, registry).boards
        self.opening_plies = opening_plies
        self._spec = spec
        self._registry = registry
        self._judge = judge or OwnJudge(spec, registry)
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
                    self._reviewed[ply] = self._review(ply)
            yield self._reviewed[ply]

    def position(self, ply: int) -> Analysis:
        """The analysis of the board before a ply, for the side to move there."""
        if ply not in self._positions:
            with blaming_board():
                self._positions[ply] = self._analyse(self._position_before(ply))
        return self._positions[ply]

    def holding_moves(self, ply: int) -> list[Move]:
        """The moves that are proven to win or draw, on the board before a ply."""
        return [
            move for move, each in self._each_move(ply).items() if each.value in ("win", "draw")
        ]

    def number(self, ply: int) -> str:
        """The number of a move, as the game's players write it."""
        return move_number(self._spec, self.boards[ply], ply, self._registry)

    def _time_left(self) -> float:
        """The first call starts the engines, and only then the clock."""
        if self._deadline is None:
            self._judge.prepare(self._position_before(0))
            self._deadline = time.perf_counter() + self._clock
        return max(0.0, self._deadline - time.perf_counter())

    def _position_before(self, ply: int) -> Position:
        return Position(self._spec, self.moves[:ply], self.boards[ply])

    def _limit_now(self) -> Limit:
        return until(time.perf_counter() + self._time_left(), self._limit)

    def _analyse(self, position: Position) -> Analysis:
        return analysis_of(position, self._judge, self._limit_now())

    def _each_move(self, ply: int) -> dict[Move, Analysis]:
        return self._judge.each_move(self._position_before(ply), self._limit_now())

    def _review(self, ply: int) -> ReviewedMove:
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
        reviewed = replace(
            reviewed,
            score=played.score,
            value=played.value,
            plies=played.plies,
            line=_legal_start(board, played.lines[reviewed.move]),
        )
        if len(board.legal_moves()) == 1:
            self._positions[ply] = played
            return reviewed
        if played.value == "win":
            # This proves the board before the move too, though a quicker win may be known there.
            self._positions[ply] = max(self.position(ply), played, key=lambda found: found.rank)
            return reviewed
        if not played.is_proven and not self._judge.has_opinion(board, played):
            return replace(reviewed, judged=False)

        before = self.position(ply)
        rival = self._best_rival(ply, played)
        if not before.is_proven:
            # The best of these two moves has been looked at more closely than the board was.
            if rival:
                self._positions[ply] = replace(before, score=rival.score, lines=rival.lines)
            elif abs(played.score - before.score) >= INACCURACY:
                self._positions[ply] = replace(before, score=played.score)
        if rival is None:
            return replace(
                reviewed, judged=before.is_proven or self._judge.has_opinion(board, before)
            )
        if not played.is_proven and self._was_borne_out(reviewed, rival):
            return replace(reviewed, judged=False)
        cost = rival.score - played.score
        if not rival.is_proven and not self._judge.has_opinion(board, rival):
            # All that is known of the rival is that it does not lose within the depth searched.
            if played.plies is None or played.plies > rival.depth:
                return replace(reviewed, judged=False)
            cost = 0.0
        return replace(
            reviewed,
            better=rival.moves[0],
            better_name=move_name(board, rival.moves[0]),
            better_line=_legal_start(board, rival.lines[rival.moves[0]]),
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
        elif before.score - played.score >= INACCURACY:
            # The search chose this move too, and saw its fault only afterwards.
            scored = self._each_move(ply)
            others = [found for other_move, found in scored.items() if other_move != move]
            rival = max(others, key=lambda found: found.rank)
        else:
            return None
        if not _is_better(rival, played):
            return None

        # A search sees one ply less of a move than it does of the board after that move. So look
        # at the rival as the played move was looked at. Otherwise a loss that was already certain
        # would be blamed on this move.
        is_in_doubt = not rival.is_proven and rival.score - played.score >= INACCURACY
        if is_in_doubt or rival.value == "loss":
            after = self._position_before(ply).after(rival.moves[:1])
            second_look = self._analyse(after).of_move(rival.moves[0], board.to_move(), after.board)
            if second_look.is_proven or not rival.is_proven:
                rival = second_look
        return rival if _is_better(rival, played) else None

    def _was_borne_out(self, reviewed: ReviewedMove, rival: Analysis) -> bool:
        """Whether a move that looks like an error led to as much as its rival promised.

        If it did so with no help from the opponent, the player saw further than the search can, as
        in a sound sacrifice.
        """
        if rival.score - reviewed.score < INACCURACY:
            return False
        gifts = 0.0  # what the opponent's moves have cost since
        for ply in range(reviewed.ply + 1, len(self.moves)):
            later = self._reviewed[ply]
            if later.side != reviewed.side:
                gifts += later.cost
                if later.verdict or not later.judged:
                    return False
            elif later.score - gifts > rival.score - _AS_GOOD:
                return True
        return False


def _nodes_for(limit: Limit) -> int:
    if limit.nodes is not None:
        return limit.nodes
    seconds = SECONDS if limit.seconds is None else limit.seconds
    if not 0 < seconds <= _MAX_SECONDS:
        raise SpecError(f"{setting('seconds')} must be above 0 and up to {_MAX_SECONDS:,}")
    return math.ceil(seconds * PLAIN_NODES_PER_SECOND)


def _legal_start(board: Board, line: Sequence[Move]) -> tuple[Move, ...]:
    """The first few moves of a line. An outside engine's may hold one that is not legal."""
    legal = []
    for move in line[:_LINE_PLIES]:
        if move not in board.legal_moves():
            break
        legal.append(move)
        board = board.play(move)
    return tuple(legal)


def _is_better(rival: Analysis, played: Analysis) -> bool:
    if rival.value == "loss" and played.value == "loss":
        return rival.plies is not None and played.plies is not None and rival.plies > played.plies
    return rival.score - played.score > math.hypot(rival.margin, played.margin)
