"""Reviewing a game: what each move was worth, and what would have been better."""

from collections.abc import Iterator
from dataclasses import dataclass

from plyground.core.analysis import Analysis, Solution, Value
from plyground.core.board import Board
from plyground.core.moves import Move, Side
from plyground.core.record import GameRecord
from plyground.errors import SpecError, blaming_board
from plyground.frontend import progress, setting
from plyground.positions.position import History, Position
from plyground.registry.registry import Registry, installed
from plyground.search.analyse import analyse
from plyground.search.solve import final_value, for_side

SECONDS = 0.2
_MAX_SECONDS = 3600
_VERDICTS = ((0.6, "blunder"), (0.3, "mistake"), (0.15, "inaccuracy"))


@dataclass(frozen=True, kw_only=True)
class ReviewedMove:
    """One move of a game. Its scores are for the side that made it, in [-1, 1]."""

    ply: int
    """Its index in the game's moves."""
    side: Side
    move: Move
    score: float
    value: Value
    """What the move leads to with best play, where that is proven."""
    better: Move | None
    """None if no move was found to score more."""
    cost: float
    """How much more `better` scores: 2 turns a sure win into a sure loss."""

    @property
    def verdict(self) -> str:
        """`blunder`, `mistake` or `inaccuracy`; empty for a move that cost little."""
        return next((word for least, word in _VERDICTS if self.cost >= least), "")

    def to_json(self) -> dict[str, object]:
        """The move as `replay --review --json` gives it."""
        rounded = {"score": round(self.score, 3), "cost": round(self.cost, 3)}
        return vars(self) | rounded | {"verdict": self.verdict}


def review_game(
    game: GameRecord | Position, *, seconds: float = SECONDS, registry: Registry | None = None
) -> list[ReviewedMove]:
    """Judge every move, searching each position for `seconds`, and again where it seems to err."""
    if not 0 < seconds <= _MAX_SECONDS:
        raise SpecError(f"{setting('seconds')} must be above 0 and up to {_MAX_SECONDS:,}")
    registry = registry or installed()
    spec = game.spec if isinstance(game, Position) else game.board
    end = Position.load(spec, game.moves, registry=registry, played=True)
    history = History(spec, end.moves, registry)
    registry.prepare_solvers(history.boards[0])
    reviewed = []
    with progress("Reviewing", len(history.moves)) as advance, blaming_board():
        for each in _backwards(history, seconds, registry):
            reviewed.append(each)
            advance(1)
    return reviewed[::-1]


def _backwards(history: History, seconds: float, registry: Registry) -> Iterator[ReviewedMove]:
    """From the end, so that an engine's table already knows how the game went on."""

    def judged(board: Board) -> Analysis:
        if ending := final_value(board):
            return Analysis(lines={})._proven(ending)
        return analyse(board, seconds=seconds, registry=registry)

    def worth(side: Side, board: Board, found: Analysis) -> tuple[float, Value]:
        score = found.score if board.to_move() == side else 0.0 - found.score
        return score, for_side(side, board, Solution(found.value))

    later = judged(history.boards[-1])
    for ply, move in reversed(list(enumerate(history.moves))):
        board, side = history.boards[ply], history.boards[ply].to_move()
        found = judged(board)
        score, value = worth(side, history.boards[ply + 1], later)
        is_settled = found.value == "loss" or (found.value != "unknown" and move in found.moves)
        if is_settled:
            score, value = found.score, found.value
        better, best = found.moves[0], score if move in found.moves else found.score
        if best - score >= _VERDICTS[-1][0] and found.value == "unknown":
            # A search sees one ply less of a move than of the board after it. Compare like with
            # like, or a loss that was already certain is blamed on this move.
            instead = board.play(better)
            best = worth(side, instead, judged(instead))[0]
        yield ReviewedMove(
            ply=ply,
            side=side,
            move=move,
            score=score,
            value=value,
            better=better if best > score else None,
            cost=max(0.0, best - score),
        )
        # A move that is proven to win proves the position before it too.
        later = found._proven(Solution("win")) if value == "win" else found
