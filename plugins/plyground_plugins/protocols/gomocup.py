"""The Gomocup protocol, as Petr Lastovicka's "Gomoku AI protocol" describes it."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

from plyground import (
    Board,
    Choice,
    Forfeit,
    Limit,
    Move,
    Program,
    RegisterProtocol,
    SpecError,
    Turn,
    hookimpl,
)
from plyground.text import one_line
from plyground_plugins.protocols.gomocup_server import serve
from plyground_plugins.protocols.gomocup_terms import OPPONENTS_STONE, OWN_STONE, USUAL_BOARD, Grid
from plyground_plugins.protocols.shared import LARGEST_NUMBER, usable

_SQUARE = r"(?P<suggest>SUGGEST\s+)?(?P<x>[-+]?\d{1,9})\s*,\s*(?P<y>[-+]?\d{1,9})(?P<more>.*)"
_REPLY = rf"(?i){_SQUARE}|(?P<error>ERROR\b.*)|MESSAGE\s+(?P<message>.*)"
_A_MOVE = "a square such as `7,7`"
_OK = r"(?i)OK\b.*|(?P<refusal>(?:ERROR|UNKNOWN)\b.*)"
_PATIENCE_SECONDS = 3.0
"""How long to wait for a line that may never come."""
_GOMOCUPS_SIZE = 20
_LINE_ENDS = ("\r", "") if sys.platform == "win32" else ("", "\r")
"""What goes before the newline, in the order of trying. Piskvork, on Windows, ends its lines with
CR LF as the protocol says. c-gomoku-cli, elsewhere, sends LF. An engine may understand only one."""

_Answer = TypeVar("_Answer")


class Gomocup:
    """Engines for five in a row, such as Rapfi. Each option.NAME=VALUE is sent as INFO."""

    def __init__(self, program: Program, options: Mapping[str, str]) -> None:
        self._program = program
        self._options = [f"INFO {name} {value}" for name, value in options.items()]
        self._grid: Grid | None = None
        self._engines_moves: tuple[Move | None, ...] = ()  # the moves on the engine's own board
        self._move_time_told: int | None = None
        self._can_restart = True
        self._adds_to_its_moves = False
        self._line_end = _LINE_ENDS[0]
        self._commands_tried: set[str] = set()

    def prepare(self, board: Board) -> None:
        """Give the engine an empty board."""
        grid = Grid.of(board)
        self._with_either_line_end("START", lambda: self._clear(grid))

    def quit(self) -> None:
        """Let it delete its temporary files."""
        self._send("END")

    def __call__(self, turn: Turn) -> Choice:
        grid = self._grid
        assert grid
        name = self._move_command(turn.history, grid)[0].split()[0]
        x, y, info = self._with_either_line_end(name, lambda: self._ask(turn, grid))
        move = grid.move(x, y)
        if move not in turn.board.legal_moves():
            why = "taken" if move else f"off a board of {grid.width} by {grid.height}, from 0,0"
            raise Forfeit("illegal_move", f"answered `{name}` with `{x},{y}`, which is {why}")
        # Rapfi ignores what it is sent until a moment after it has printed its move.
        self._program.settle()
        self._engines_moves = (*turn.history, move)
        return Choice(move, info)

    def _with_either_line_end(self, command: str, exchange: Callable[[], _Answer]) -> _Answer:
        """If a command fails the first time that it is sent, try a new run with the other end.

        The new run must get the very same lines, or a crash in a game would be forgiven by luck.
        """
        is_new = command not in self._commands_tried and self._line_end == _LINE_ENDS[0]
        can_be_repeated = command != "TURN" or not self._engines_moves
        self._commands_tried.add(command)
        try:
            return exchange()
        except (Forfeit, SpecError):
            if is_new and can_be_repeated:
                self._line_end = _LINE_ENDS[1]
                self._run_again()
                with contextlib.suppress(Forfeit, SpecError):  # the first failure is the one told
                    return exchange()
                self._line_end = _LINE_ENDS[0]
            raise

    def _ask(self, turn: Turn, grid: Grid) -> tuple[int, int, dict[str, object]]:
        """Return the square that the engine plays, and what it says of it."""
        if not self._is_one_move_on(turn.history) or not self._grid:
            self._clear(grid)
        lines = self._move_command(turn.history, grid)
        self._send(*self._limits(turn.limit), *lines)
        return self._answer(lines[0], turn.limit.seconds or _PATIENCE_SECONDS)

    def _is_one_move_on(self, history: tuple[Move, ...]) -> bool:
        return bool(history) and history[:-1] == self._engines_moves

    def _move_command(self, history: tuple[Move, ...], grid: Grid) -> list[str]:
        if self._is_one_move_on(history):  # TURN tells of one move, which must be the opponent's
            return [f"TURN {grid.square(history[-1])}"]
        if history:
            return ["BOARD", *_stones(history, grid), "DONE"]
        return ["BEGIN"]

    def _clear(self, grid: Grid) -> None:
        if grid == self._grid and (not self._engines_moves or self._restart()):
            return
        if self._grid:  # an engine may be told START only once
            self.quit()
            self._run_again()
        self._start(grid)

    def _restart(self) -> bool:
        """Return whether the engine has cleared its board. RESTART is an optional command."""
        if self._can_restart:
            self._send("RESTART")
            try:
                answer = self._program.poll(_OK, _PATIENCE_SECONDS, "`OK`")
            except Forfeit:  # it has exited
                answer = None
            self._can_restart = bool(answer and not answer["refusal"])
        self._forget_game()
        return self._can_restart

    def _run_again(self) -> None:
        self._program.restart()
        self._grid = None
        self._forget_game()

    def _forget_game(self) -> None:
        self._engines_moves = ()
        self._move_time_told = None

    def _start(self, grid: Grid) -> None:
        width, height = grid
        command = f"START {width}" if width == height else f"RECTSTART {width},{height}"
        self._send(command)
        if refusal := self._program.expect(_OK, "`OK`")["refusal"]:
            message = f"the engine answered `{command}` with `{one_line(refusal)}`, and not `OK`"
            if refusal.upper().startswith("ERROR") and grid != (_GOMOCUPS_SIZE, _GOMOCUPS_SIZE):
                message += "; the protocol requires only the board mnk:width=20,height=20,k=5"
            raise SpecError(message)
        self._grid = grid

    def _limits(self, limit: Limit) -> Iterator[str]:
        time_left = _milliseconds(limit.clock)
        if limit.clock is None or limit.moves_to_go:  # the protocol has no periods
            game_time = 0  # which means no limit
            move_time = _milliseconds(limit.seconds)
        else:  # the engine shares out its own time
            game_time = max(1, time_left)
            move_time = time_left
        if self._move_time_told is None:
            yield "INFO rule 0"
            yield f"INFO timeout_match {game_time}"
            yield f"INFO timeout_turn {move_time}"
            if megabytes := self._program.memory:
                yield f"INFO max_memory {min(megabytes << 20, LARGEST_NUMBER)}"
            yield from self._options
        elif move_time != self._move_time_told:
            yield f"INFO timeout_turn {move_time}"
        self._move_time_told = move_time
        yield f"INFO time_left {time_left}"

    def _answer(self, command: str, seconds: float) -> tuple[int, int, dict[str, object]]:
        """An ERROR may be about an INFO line, so it counts only if no move follows it."""
        info: dict[str, object] = {}
        has_complained = False
        until = time.monotonic() + seconds
        while True:
            try:
                line = self._program.expect(_REPLY, _A_MOVE, to=command)
            except Forfeit as failure:
                if has_complained:
                    failure.code = "crash"
                raise
            has_complained = bool(line["error"])
            if line["message"]:
                info["message"] = line["message"]
            elif line["suggest"]:
                command = f"PLAY {line['x']},{line['y']}"
                self._send(command)
            elif line["x"]:
                break
        # To Piskvork `7,7 looks good` is the move, and to c-gomoku-cli a remark before the move.
        while line["more"] and not self._adds_to_its_moves:
            later = self._program.poll(_SQUARE, until - time.monotonic(), _A_MOVE, to=command)
            self._adds_to_its_moves = later is None
            line = later or line
        return int(line["x"]), int(line["y"]), info

    def _send(self, *lines: str) -> None:
        self._program.send(*(line + self._line_end for line in lines))


def _stones(history: Sequence[Move], grid: Grid) -> Iterator[str]:
    """Each stone and its owner. The engine is to move, so the last stone is its opponent's."""
    for ply, move in enumerate(history):
        is_own = (len(history) - ply) % 2 == 0
        yield f"{grid.square(move)},{OWN_STONE if is_own else OPPONENTS_STONE}"


def _milliseconds(seconds: float | None) -> int:
    if seconds is None:
        return LARGEST_NUMBER
    return int(min(LARGEST_NUMBER, usable(seconds) * 1000))


@hookimpl
def register_protocols(register: RegisterProtocol) -> None:
    register("gomocup", Gomocup, serve=serve, usual_board=USUAL_BOARD)
