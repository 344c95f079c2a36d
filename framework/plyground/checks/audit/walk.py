"""Meeting a player with every possible opponent, or with a sample of them on a large board.

The player is shown positions one at a time, each as the first turn of a new game. That is a proof
only for a player that is shown to depend on its turn alone. One that may remember earlier moves
then plays each line again as a real game.
"""

import random
import time
from collections import deque
from collections.abc import Hashable
from dataclasses import replace

from plyground.checks.audit.questions import Findings, Line, PerfectPlay, Questions
from plyground.core.limit import Limit
from plyground.core.moves import Move
from plyground.core.seeds import derive
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit
from plyground.matches.referee import Clocks
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.search.retrograde import solve_backwards
from plyground.search.solve import Prover
from plyground.seats.base import Seat

WALKABLE_POSITIONS = 200_000
_LIMIT_FOR_A_SAMPLE = Limit(seconds=1.0, nodes=20_000)
_LATE_TURNS = 6
"""A sample is one of the player's last turns in a random game, where it can be solved."""
_GAMES_A_SAMPLE = 20
"""How many random games to try for each sample, since many give no position that can be held."""


class Walk:
    """One audit of the player in `seat`, for up to `seconds`. Making it maps the game."""

    def __init__(
        self,
        seat: Seat,
        start: Position,
        registry: Registry,
        settings: MatchSettings,
        seed: int,
        seconds: float,
    ) -> None:
        self._seat = seat
        self._start = start
        self._max_plies = settings.max_plies
        self._seed = seed
        self._starts = [Line(side, start.moves, start.board, len(start.moves)) for side in (0, 1)]
        self._finished_lines: list[Line] = []

        prover = Prover(registry, _LIMIT_FOR_A_SAMPLE)
        prover.prepare(start.board)  # solvers compile off the clock
        self._deadline = time.perf_counter() + seconds
        halfway = self._deadline - seconds / 2
        table = solve_backwards(start.board, WALKABLE_POSITIONS, halfway) or {}
        self.perfect_play = PerfectPlay(prover, table)
        limit = Limit(seconds=settings.move_time)
        if settings.clock:  # every question is put as if no time had been spent yet
            limit = Clocks(settings.clock).limit(0)
        self._questions = Questions(seat, start.spec, limit, seed, self.perfect_play)
        self._findings = self._questions.findings
        if not table:
            self._findings.sampled = True
            self._findings.too_big = time.perf_counter() <= halfway

    def run(self, samples: int) -> Findings:
        """Audit both sides. `samples` is how many positions to try on a large board."""
        findings = self._findings
        if findings.sampled:
            self._try_samples(samples)
        else:
            self._try_every_line()
        # A blunder leaves a proven loss, even if there was no time or no solver to play it out.
        findings.loss = findings.loss or findings.first_blunder
        return findings

    def _try_every_line(self) -> None:
        findings = self._findings
        for start in self._starts:
            if self.perfect_play.value(start.side, start.board) == "loss":
                findings.lost_by_force = start.side
        findings.exhaustive = self._walk(every_path=False)
        # A player may look at the history, so a proof needs every path to each position.
        if findings.exhaustive and not findings.loss and not findings.varies:
            findings.exhaustive = self._walk(every_path=True)
        if findings.exhaustive and findings.doubts:
            self._play_lines_as_games()

    def _walk(self, *, every_path: bool) -> bool:
        """Breadth first, so that the first loss is a shortest one. False if it was cut short."""
        queue = deque(self._starts)
        seen: set[Hashable] = set()
        is_whole = True
        while queue:
            line = queue.popleft()
            if self._findings.note_if_over(line):
                self._finished_lines.append(line)
                continue
            if not every_path:
                situation = line.side, line.board.key(), line.wrong_ply is None
                if situation in seen:
                    continue
                seen.add(situation)
            if len(queue) > WALKABLE_POSITIONS or len(line.moves) > self._max_plies:
                return False
            if self._is_late() or (every_path and self._findings.varies):
                return False
            if not line.is_players_turn:
                queue.extend(line.after(move) for move in line.board.legal_moves())
                continue
            replies = self._questions.every_reply(line)
            if replies[-1].forfeit:
                # Give up this side: each further hang would cost a move's time, and prove no more.
                self._findings.note_if_over(replies[-1])
                queue = deque(each for each in queue if each.side != line.side)
                is_whole = False
            else:
                queue.extend(replies)
        return is_whole

    def _play_lines_as_games(self) -> None:
        """Play each line that was walked as one game, so that its early moves can leave a mark."""
        scripts = dict.fromkeys((line.side, line.moves) for line in self._finished_lines)
        for side, script in scripts:
            if self._findings.loss or self._is_late():
                return
            self._play_one_game(self._starts[side], script)

    def _play_one_game(self, line: Line, script: tuple[Move, ...]) -> None:
        """The opponent follows `script` for as long as the player does, and punishes a blunder."""
        game_seed = derive(self._seed, *script)
        try:
            self._seat.start(self._start)
            while not self._findings.note_if_over(line):
                if line.is_players_turn:
                    line = self._questions.reply_in_game(line, game_seed)
                elif line.moves == script[: len(line.moves)]:
                    line = line.after(script[len(line.moves)])
                elif move := self._punishment(line):
                    line = line.after(move)
                else:
                    return
        except Forfeit as forfeit:
            self._findings.note_if_over(replace(line, forfeit=forfeit, game_seed=game_seed))
        finally:
            self._seat.finish()

    def _try_samples(self, samples: int) -> None:
        """Show the player late positions of random games, and punish any blunder perfectly."""
        findings = self._findings
        rng = random.Random(self._seed)
        # Most bots that crash do so at once, so its first turns are tried however late it is.
        for start in self._starts:
            turns = self._turns_of_a_random_game(start, rng)
            if turns and not self._has_forfeited():
                findings.note_if_over(self._questions.one_reply(turns[0]))
        for game in range(samples * _GAMES_A_SAMPLE):
            has_enough = findings.judged and len(findings.positions) >= samples
            if has_enough or self._has_forfeited() or self._is_late():
                return
            turns = self._turns_of_a_random_game(self._starts[game % 2], rng)
            if not turns:
                continue
            line = rng.choice(turns[-_LATE_TURNS:])
            if self.perfect_play.value(line.side, line.board) in ("win", "draw"):
                self._try_sample(replace(line, opening_plies=len(line.moves)))

    def _turns_of_a_random_game(self, line: Line, rng: random.Random) -> list[Line]:
        """Each line of a random game in which the player is to move."""
        # Games that put off their end reach richer positions, so some try for a move that does.
        tries = rng.randint(1, 4)
        turns = []
        while not line.board.outcome() and len(line.moves) < self._max_plies:
            if line.is_players_turn:
                turns.append(line)
            moves = rng.choices(line.board.legal_moves(), k=tries)
            going_on = (move for move in moves if not line.board.play(move).outcome())
            line = line.after(next(going_on, moves[0]))
        return turns

    def _try_sample(self, line: Line) -> None:
        """Ask for one move. If it is a blunder, play the game to its end."""
        line = self._questions.one_reply(line)
        while not self._findings.note_if_over(line) and line.wrong_ply is not None:
            if line.is_players_turn:
                line = self._questions.one_reply(line)
            elif move := self._punishment(line):
                line = line.after(move)
            else:
                return

    def _punishment(self, line: Line) -> Move | None:
        """The opponent's winning move, if the player has blundered."""
        if line.wrong_ply is None or len(line.moves) >= self._max_plies:
            return None
        return self.perfect_play.winning_move(line.board)

    def _has_forfeited(self) -> bool:
        loss = self._findings.loss
        return loss is not None and loss.forfeit is not None

    def _is_late(self) -> bool:
        if time.perf_counter() > self._deadline:
            self._findings.out_of_time = True
        return self._findings.out_of_time
