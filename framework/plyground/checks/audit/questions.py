"""Asking the audited player for its move in any position, and judging that against perfect play."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace

from plyground.checks.audit.allowed import RANDOMNESS, SEED
from plyground.core.analysis import Solution, Value
from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.moves import Move, Side, other
from plyground.core.replies import accept
from plyground.core.seeds import derive, turn_seed
from plyground.core.turn import Forfeit
from plyground.positions.position import Position, turn_at
from plyground.search.solve import Prover
from plyground.seats.base import Seat

_PATIENCE = 5
"""A player that may be random is asked until this many replies in a row bring no new move."""


@dataclass(frozen=True, slots=True)
class Line:
    """A game so far, with the audited player on `side`."""

    side: Side
    moves: tuple[Move, ...]
    board: Board
    opening_plies: int = 0
    """How many of the moves were given, and not chosen by the player."""
    wrong_ply: int | None = None
    """The index of the player's latest blunder."""
    resigned: bool = False
    forfeit: Forfeit | None = None
    game_seed: int = 0
    """The seed of the game that it forfeited."""

    @property
    def is_players_turn(self) -> bool:
        """Whether the audited player is to move."""
        return self.board.to_move() == self.side

    def after(self, move: Move) -> "Line":
        """This line with one more move."""
        board = self.board.play(move)
        return Line(self.side, (*self.moves, move), board, self.opening_plies, self.wrong_ply)


@dataclass
class Findings:
    """What an audit has found so far. The sets of positions hold boards' keys."""

    loss: Line | None = None
    """The shortest game that the player lost by its own fault."""
    first_blunder: Line | None = None
    sampled: bool = False
    too_big: bool = False
    out_of_time: bool = False
    exhaustive: bool = False
    varies: bool = False
    """It read the turn's seed, or gave two replies to one question."""
    randomness: set[str] = field(default_factory=set)
    doubts: set[str] = field(default_factory=set)
    """Whatever else it uses that is not known to be pure."""
    questions: int = 0
    positions: set[Hashable] = field(default_factory=set)
    judged: set[Hashable] = field(default_factory=set)
    blunders: set[Hashable] = field(default_factory=set)
    missed_wins: set[Hashable] = field(default_factory=set)
    lost_by_force: Side | None = None

    def note_if_over(self, line: Line) -> bool:
        """Whether a game has ended. If the player lost it by its own fault, that is noted."""
        outcome = line.board.outcome()
        is_beaten = outcome is not None and outcome.winner == other(line.side)
        has_blundered = line.wrong_ply is not None
        if line.forfeit or (has_blundered and (is_beaten or line.resigned)):
            if self.loss is None or len(line.moves) < len(self.loss.moves):
                self.loss = line
            return True
        return outcome is not None or line.resigned


class PerfectPlay:
    """The exact value of positions: from `table` if the whole game is mapped, or else by search."""

    def __init__(self, prover: Prover, table: dict[Hashable, Solution]) -> None:
        self._prover = prover
        self._table = table

    def value(self, side: Side, board: Board) -> Value:
        """What the position is worth to `side`."""
        return self._solution(board).for_side(side, board).value

    def holding_moves(self, board: Board) -> tuple[Move, ...]:
        """The moves that are proven not to lose."""
        mover = board.to_move()
        moves = board.legal_moves()
        return tuple(m for m in moves if self.value(mover, board.play(m)) in ("win", "draw"))

    def winning_move(self, board: Board) -> Move | None:
        """The quickest win; or any, from a solver that does not count the plies to the end."""
        mover = board.to_move()
        plies = self._solution(board).plies
        for move in board.legal_moves():
            after = board.play(move)
            if plies == 1 and not after.outcome():
                continue  # a win in one needs no search, however large the board is
            if self.value(mover, after) != "win":
                continue
            if plies is None or self._solution(after).plies in (plies - 1, None):
                return move
        return None

    def _solution(self, board: Board) -> Solution:
        if not board.outcome() and board.key() in self._table:
            return self._table[board.key()]
        return self._prover.solve(board)


class Questions:
    """Puts positions to the player in `seat`, and adds what its replies show to `findings`."""

    def __init__(
        self, seat: Seat, spec: str, limit: Limit, seed: int, perfect_play: PerfectPlay
    ) -> None:
        self.findings = Findings()
        self._seat = seat
        self._spec = spec
        self._limit = limit
        self._seed = seed
        self._perfect_play = perfect_play
        self._read_its_seed = False
        self._replies: dict[tuple[Move, ...], list[Line]] = {}

    def every_reply(self, line: Line) -> list[Line]:
        """The line after each different reply that the player gives here. A forfeit comes last."""
        if line.moves in self._replies:
            return self._replies[line.moves]
        replies: dict[tuple[Move, ...], Line] = {}
        patience = 1
        repeats = attempt = 0
        while repeats < patience:
            attempt += 1
            reply = self.one_reply(line, attempt)
            if reply.forfeit:
                return [*replies.values(), reply]
            if reply.moves in replies:
                repeats += 1
            else:
                repeats = 0
            replies[reply.moves] = reply
            if self._read_its_seed or len(replies) > 1:
                self.findings.varies = True
                patience = _PATIENCE
            if self._seat.findings is None or self.findings.randomness - {SEED}:
                patience = _PATIENCE
        self._replies[line.moves] = list(replies.values())
        return self._replies[line.moves]

    def one_reply(self, line: Line, attempt: int = 1) -> Line:
        """The line after the player's reply. It meets the position as the first of a new game."""
        self.findings.positions.add(line.board.key())
        game_seed = derive(self._seed, attempt, *line.moves)
        try:
            self._seat.start(Position(self._spec, line.moves, line.board))
            return self.reply_in_game(line, game_seed)
        except Forfeit as forfeit:
            return replace(line, forfeit=forfeit, game_seed=game_seed)
        finally:
            self._seat.finish()

    def reply_in_game(self, line: Line, game_seed: int) -> Line:
        """The line after the player's reply, in a game that its seat has started."""
        self.findings.questions += 1
        seed = turn_seed(game_seed, len(line.moves))
        turn = turn_at(self._spec, line.moves, line.board, seed, self._limit, str(game_seed))
        reply = self._seat.ask(turn)
        self._note_what_it_used()
        move, _ = accept(reply, line.board.legal_moves(), line.board)
        return self._judged(line, move)

    def _note_what_it_used(self) -> None:
        used = self._seat.findings or set()
        self._read_its_seed = SEED in used
        self.findings.randomness |= used & RANDOMNESS
        self.findings.doubts |= used - RANDOMNESS
        used.clear()

    def _judged(self, line: Line, move: Move | None) -> Line:
        """The line after a reply, which is compared with perfect play. None is a resignation."""
        findings = self.findings
        key = line.board.key()
        before = self._perfect_play.value(line.side, line.board)
        if move is None:
            reply = replace(line, resigned=True)
            now = "loss"
        else:
            reply = line.after(move)
            now = self._perfect_play.value(line.side, reply.board)
        if "unknown" in (before, now):
            return reply
        findings.judged.add(key)
        if before == "win" and now != "win":
            findings.missed_wins.add(key)
        if before != "loss" and now == "loss":
            reply = replace(reply, wrong_ply=len(line.moves))
            findings.blunders.add(key)
            findings.first_blunder = findings.first_blunder or reply
        return reply
