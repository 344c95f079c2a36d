"""Meeting a player with every possible opponent, or with a sample on a large board.

The player is shown positions one at a time, each as the first turn of a new game. That is a proof
only for a player that is shown to depend on its turn alone. One that may remember earlier moves
then plays each line again as a real game.
"""

import random
import time
from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace

from plyground.core.analysis import Solution, Value
from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.moves import Move, Side, other
from plyground.core.randomness import RANDOMNESS, SEED
from plyground.core.replies import accept
from plyground.core.seeds import derive, turn_seed
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit
from plyground.errors import blaming_board
from plyground.positions.position import Position, turn_at
from plyground.registry.registry import Registry
from plyground.search.retrograde import solve_backwards
from plyground.search.solve import Prover, for_side
from plyground.seats.base import Seat

WALKABLE_POSITIONS = 200_000
_SAMPLE_NODES = 20_000
_SAMPLE_SECONDS = 1.0
_PATIENCE = 5  # a player that may be random is asked until this many replies running are not new


@dataclass(frozen=True, slots=True)
class Line:
    """A game so far, with the audited player on `side`."""

    side: Side
    moves: tuple[Move, ...]
    board: Board
    opening_plies: int = 0
    wrong_ply: int | None = None
    """The index of its latest move that turned a position that it could hold into a lost one."""
    resigned: bool = False
    forfeit: Forfeit | None = None
    game_seed: int = 0


@dataclass
class Findings:
    """What an audit found. Counts are of distinct positions."""

    loss: Line | None = None
    sampled: bool = False
    too_big: bool = False
    out_of_time: bool = False
    exhaustive: bool = False
    varies: bool = False
    """It read the turn's seed, or gave two replies to one question."""
    randomness: set[str] = field(default_factory=set)
    doubts: set[str] = field(default_factory=set)
    """Whatever else it uses that is not known to be pure."""
    judged: set[Hashable] = field(default_factory=set)
    positions: set[Hashable] = field(default_factory=set)
    questions: int = 0
    blunders: set[Hashable] = field(default_factory=set)
    missed_wins: set[Hashable] = field(default_factory=set)
    lost_by_force: Side | None = None


class Walk:
    """One audit of the player in `seat`, which is being watched, for up to `seconds`."""

    def __init__(
        self,
        seat: Seat,
        start: Position,
        registry: Registry,
        settings: MatchSettings,
        seed: int,
        seconds: float,
    ) -> None:
        self.findings = Findings()
        self._seat = seat
        self._limit = Limit(seconds=settings.move_time)
        self._start = start
        self._settings = settings
        self._seed = seed
        self._seconds = seconds
        self._deadline = 0.0
        self._prover = Prover(registry, Limit(seconds=_SAMPLE_SECONDS), nodes=_SAMPLE_NODES)
        self._values: dict[Hashable, Solution] = {}
        self._replies: dict[tuple[Move, ...], list[Line]] = {}
        self._whole_games: list[Line] = []

    def run(self, samples: int) -> Findings:
        """Audit both sides. `samples` is how many positions to try on a large board."""
        findings, root = self.findings, self._start.board
        with blaming_board():
            self._prover.start_clock(root)  # solvers compile off the clock
            self._deadline = time.perf_counter() + self._seconds
            halfway = self._deadline - self._seconds / 2
            self._values = solve_backwards(root, WALKABLE_POSITIONS, halfway) or {}
            plies = len(self._start.moves)
            starts = [Line(side, self._start.moves, root, plies) for side in (0, 1)]
            if not self._values:
                findings.sampled, findings.too_big = True, time.perf_counter() <= halfway
                self._sample(starts, samples)
                return findings
            for start in starts:
                if self._value(start.side, root) == "loss":
                    findings.lost_by_force = start.side
            whole = self._walk(starts, by_history=False)
            # A player may look at the history, so a proof needs every path to each position.
            if whole and not findings.loss and not findings.varies:
                whole = self._walk(starts, by_history=True)
            findings.exhaustive = whole
            if whole and findings.doubts:
                self._play_in_order(starts)
        return findings

    def _walk(self, starts: list[Line], *, by_history: bool) -> bool:
        """Breadth first, so that the first loss is a shortest one. False if it was cut short."""
        queue, seen, whole = deque(starts), set[Hashable](), True
        while queue:
            line = queue.popleft()
            if self._is_over(line):
                self._whole_games.append(line)
                continue
            if not by_history:
                identity = line.side, line.board.key(), line.wrong_ply is None
                if identity in seen:
                    continue
                seen.add(identity)
            too_many = len(queue) > WALKABLE_POSITIONS or len(line.moves) > self._settings.max_plies
            if too_many or self._is_late() or (by_history and self.findings.varies):
                return False
            if line.board.to_move() != line.side:
                queue += (self._after(line, move) for move in line.board.legal_moves())
                continue
            replies = self._ask(line)
            if replies[-1].forfeit:
                # Each further hang would cost a whole move's time, and prove no more.
                self._is_over(replies[-1])
                queue, whole = deque(each for each in queue if each.side != line.side), False
            else:
                queue += replies
        return whole

    def _play_in_order(self, starts: list[Line]) -> None:
        """Play each line that was walked as one game, so that its early moves can leave a mark."""
        for side, moves in dict.fromkeys((game.side, game.moves) for game in self._whole_games):
            if self.findings.loss or self._is_late():
                return
            self._play_one_game(starts[side], moves)

    def _play_one_game(self, line: Line, script: tuple[Move, ...]) -> None:
        """The opponent follows `script` for as long as the player does, and punishes a blunder."""
        game_seed = derive(self._seed, *script)
        try:
            self._seat.start(self._start)
            while not self._is_over(line):
                if line.board.to_move() == line.side:
                    line = self._judged(line, self._reply(line, game_seed)[0])
                elif line.moves == script[: len(line.moves)]:
                    line = self._after(line, script[len(line.moves)])
                elif line.wrong_ply is not None and (move := self._quickest_win(line.board)):
                    line = self._after(line, move)
                else:
                    return
        except Forfeit as forfeit:
            self._is_over(replace(line, forfeit=forfeit, game_seed=game_seed))
        finally:
            self._seat.finish()

    def _sample(self, starts: list[Line], samples: int) -> None:
        """Show the player late positions of random games, and punish any blunder perfectly."""
        rng = random.Random(self._seed)
        for attempt in range(samples * 20):
            findings = self.findings
            forfeited = findings.loss and findings.loss.forfeit
            # The first two are real openings, where most bots that crash do so. They are always
            # tried, however little time there is.
            enough = findings.judged and len(findings.positions) >= samples
            if forfeited or (attempt >= 2 and (enough or self._is_late())):
                return
            game = list(self._random_game(starts[attempt % 2], rng))
            turns = [line for line in game if line.board.to_move() == line.side]
            if turns and attempt < 2:
                self._is_over(self._ask(turns[0], once=True)[-1])
            elif turns:
                line = rng.choice(turns[-6:])
                if self._value(line.side, line.board) in ("win", "draw"):
                    self._play_out(replace(line, opening_plies=len(line.moves)))

    def _is_late(self) -> bool:
        self.findings.out_of_time |= time.perf_counter() > self._deadline
        return self.findings.out_of_time

    def _random_game(self, line: Line, rng: random.Random) -> Iterator[Line]:
        persistence = rng.randint(1, 4)  # games that put off their end reach richer positions
        while not line.board.outcome() and len(line.moves) < self._settings.max_plies:
            yield line
            tries = rng.choices(line.board.legal_moves(), k=persistence)
            move = next((m for m in tries if not line.board.play(m).outcome()), tries[0])
            line = self._after(line, move)

    def _play_out(self, line: Line) -> None:
        line = self._ask(line, once=True)[-1]
        while not self._is_over(line) and line.wrong_ply is not None:
            if line.board.to_move() == line.side:
                line = self._ask(line, once=True)[-1]
            elif move := self._quickest_win(line.board):
                line = self._after(line, move)
            else:
                return

    def _quickest_win(self, board: Board) -> Move | None:
        plies = self._solution(board).plies or 0
        # Wins in one need no search, however large the board is.
        for move in board.legal_moves():
            after = board.play(move)
            wins = (plies > 1 or after.outcome()) and self._value(board.to_move(), after) == "win"
            if wins and self._solution(after).plies == plies - 1:
                return move
        return None

    def _is_over(self, line: Line) -> bool:
        """Whether the game has ended; a loss that was the player's own fault is noted."""
        outcome = line.board.outcome()
        lost = line.resigned or (outcome and outcome.winner == other(line.side))
        if line.forfeit or (lost and line.wrong_ply is not None):
            self.findings.loss = min(self.findings.loss or line, line, key=lambda x: len(x.moves))
        return bool(outcome or line.resigned or line.forfeit)

    def _ask(self, line: Line, *, once: bool = False) -> list[Line]:
        """The line after each different reply that the player gives here. A forfeit comes last."""
        if not once and line.moves in self._replies:
            return self._replies[line.moves]
        findings, board = self.findings, line.board
        findings.positions.add(board.key())
        replies: dict[Move | None, Line] = {}
        unsure, stale, attempt = self._seat.randomness is None, 0, 0
        while not replies or (not once and stale < (_PATIENCE if unsure else 1)):
            attempt += 1
            game_seed = derive(self._seed, attempt, *line.moves)
            try:
                move, drew = self._question(line, game_seed)
            except Forfeit as forfeit:
                return [*replies.values(), replace(line, forfeit=forfeit, game_seed=game_seed)]
            stale = stale + 1 if move in replies else 0
            if move not in replies:
                replies[move] = self._judged(line, move)
            if drew or len(replies) > 1:
                findings.varies = True
            unsure = unsure or drew or len(replies) > 1 or bool(findings.randomness - {SEED})
        self._replies[line.moves] = list(replies.values())
        return self._replies[line.moves]

    def _question(self, line: Line, game_seed: int) -> tuple[Move | None, bool]:
        try:
            self._seat.start(Position(self._start.spec, line.moves, line.board))
            return self._reply(line, game_seed)
        finally:
            self._seat.finish()

    def _reply(self, line: Line, game_seed: int) -> tuple[Move | None, bool]:
        """The player's move, and whether it read the turn's seed for that."""
        findings, seat = self.findings, self._seat
        findings.questions += 1
        seed = turn_seed(game_seed, len(line.moves))
        reply = seat.ask(turn_at(self._start.spec, line.moves, line.board, seed, self._limit))
        drew = False
        if seat.randomness:
            drew = SEED in seat.randomness
            findings.randomness |= seat.randomness & RANDOMNESS
            findings.doubts |= seat.randomness - RANDOMNESS
            seat.randomness.clear()
        return accept(reply, line.board.legal_moves(), line.board)[0], drew

    def _judged(self, line: Line, move: Move | None) -> Line:
        """The line after the player's reply, which is compared with perfect play."""
        side, board = line.side, line.board
        before = self._value(side, board)
        after = replace(line, resigned=True) if move is None else self._after(line, move)
        now = "loss" if move is None else self._value(side, after.board)
        if "unknown" not in (before, now):
            self.findings.judged.add(board.key())
        if before == "win" and now in ("draw", "loss"):
            self.findings.missed_wins.add(board.key())
        if now == "loss" and before in ("win", "draw"):
            self.findings.blunders.add(board.key())
            return replace(after, wrong_ply=len(line.moves))
        return after

    def _after(self, line: Line, move: Move) -> Line:
        board = line.board.play(move)
        return Line(line.side, (*line.moves, move), board, line.opening_plies, line.wrong_ply)

    def _solution(self, board: Board) -> Solution:
        return (not board.outcome() and self._values.get(board.key())) or self._prover.solve(board)

    def _value(self, side: Side, board: Board) -> Value:
        return for_side(side, board, self._solution(board))
