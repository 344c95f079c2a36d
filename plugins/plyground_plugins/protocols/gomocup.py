"""The Gomocup protocol, as Petr Lastovicka's "Gomoku AI protocol" describes it."""

import contextlib
import re
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from string import ascii_lowercase
from typing import TYPE_CHECKING, NamedTuple, Self, TypeVar

from plyground import (
    Board,
    Choice,
    Forfeit,
    IllegalMoveError,
    Limit,
    Move,
    PlygroundError,
    Position,
    Program,
    RegisterProtocol,
    SpecError,
    Turn,
    __version__,
    hookimpl,
)
from plyground.text import one_line
from plyground_plugins.protocols.failures import complaint
from plyground_plugins.protocols.timing import LARGEST_NUMBER, usable

if TYPE_CHECKING:
    from plyground import Caller, HostedPlayer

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
_OWN_STONE = 1
_OPPONENTS_STONE = 2

_Answer = TypeVar("_Answer")


class Grid(NamedTuple):
    """A board's size. Moves count from a1 at the bottom left, and squares from 0,0 at the top."""

    width: int
    height: int

    @classmethod
    def of(cls, board: Board) -> Self:
        """Accept any board whose view has `width`, `height` and a `k` of 5, with moves like h8."""
        match board.view():
            case {"width": int(width), "height": int(height), "k": 5}:
                grid = cls(width, height)
                moves = {grid.move(x, y) for x in range(width) for y in range(height)}
                if moves.issuperset(board.legal_moves()):
                    return grid
        raise SpecError("a Gomocup engine plays five in a row; choose gomoku, or mnk with k=5")

    def square(self, move: Move) -> str:
        """The protocol's `x,y` for a move."""
        return f"{ascii_lowercase.index(move[0])},{self.height - int(move[1:])}"

    def move(self, x: int, y: int) -> Move | None:
        """The move for a square, or None if that is off the board."""
        if 0 <= x < min(self.width, len(ascii_lowercase)) and 0 <= y < self.height:
            return f"{ascii_lowercase[x]}{self.height - y}"
        return None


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
        yield f"{grid.square(move)},{_OWN_STONE if is_own else _OPPONENTS_STONE}"


def _milliseconds(seconds: float | None) -> int:
    if seconds is None:
        return LARGEST_NUMBER
    return int(min(LARGEST_NUMBER, usable(seconds) * 1000))


# The other direction: our player as the engine.

_USUAL_BOARD = "gomoku"
_LEAST_SIZE, _MOST_SIZE = 5, 26


class _GomocupServer:
    """It plays freestyle, in which five or more in a row wins."""

    def __init__(self, player: "HostedPlayer", lines: Iterator[str]) -> None:
        self._player = player
        self._lines = lines
        self._start = self._position = player.start_position()
        self._grid = Grid.of(self._start.board)
        self._infos: dict[str, int] = {}

    def answer(self, command: str, text: str) -> str | None:
        """What to send back, if anything. A `PlygroundError` is what to send after `ERROR`."""
        match command:
            case "START":
                (size,) = _numbers(text, 1)
                return self._restart(Grid(size, size))
            case "RECTSTART":
                return self._restart(Grid(*_numbers(text, 2)))
            case "RESTART":
                return self._restart(self._grid)
            case "INFO":
                if found := re.fullmatch(r"(\w+)\s+(-?[0-9]{1,18})", text):
                    self._infos[found[1].lower()] = max(0, int(found[2]))
                return None
            case "BEGIN":
                return self._reply_to(self._position)
            case "TURN":
                return self._reply_to(self._after_stone_at(*_numbers(text, 2)))
            case "BOARD":
                stones = list(takewhile(lambda line: line.upper() != "DONE", self._lines))
                return self._reply_to(self._start.after(self._moves_for(stones)))
            case "TAKEBACK":
                return self._take_back(self._move_at(*_numbers(text, 2)))
            case "ABOUT":
                name = self._player.name.replace('"', "'")
                return f'name="{name}", version="{__version__}", author="Plyground"'
        return f"UNKNOWN there is no command {command[:60]}"

    def _restart(self, grid: Grid) -> str:
        start = self._start_on(grid)
        self._player.new_game(start)
        self._start = self._position = start
        self._grid = grid
        return "OK"

    def _start_on(self, grid: Grid) -> Position:
        """Only the usual board gives way to another size. The user's own may have other rules."""
        start = self._player.start_position()
        if grid == Grid.of(start.board):
            return start
        if self._player.board != _USUAL_BOARD:
            raise SpecError(f"{self._player.board} has another size; change or drop --board")
        if not all(_LEAST_SIZE <= length <= _MOST_SIZE for length in (grid.width, grid.height)):
            raise SpecError(f"the board's size must be from {_LEAST_SIZE} to {_MOST_SIZE}")
        spec = f"mnk:width={grid.width},height={grid.height},k=5"
        return Position.load(spec, registry=self._player.registry)

    def _move_at(self, x: int, y: int) -> Move:
        move = self._grid.move(x, y)
        if move is None:
            raise IllegalMoveError(f"{x},{y} is off the board")
        return move

    def _after_stone_at(self, x: int, y: int) -> Position:
        move = self._move_at(x, y)
        if self._position.board.outcome():
            raise IllegalMoveError("the game is already over; send RESTART")
        if move not in self._position.board.legal_moves():
            raise IllegalMoveError(f"{x},{y} is taken")
        return self._position.after([move])

    def _moves_for(self, stones: Sequence[str]) -> list[Move]:
        """An order in which these stones could have been played, to leave us to move."""
        owned: dict[int, list[Move]] = {_OWN_STONE: [], _OPPONENTS_STONE: []}
        for stone in filter(None, stones):
            x, y, owner = _numbers(stone, 3)
            if owner not in owned:
                raise SpecError(f"a stone's owner is 1 or 2, not {owner}")
            owned[owner].append(self._move_at(x, y))
        first, second = owned[_OWN_STONE], owned[_OPPONENTS_STONE]
        if len(second) == len(first) + 1:
            first, second = second, first
        elif len(first) != len(second):
            raise SpecError("the opponent must have as many stones as the engine, or one more")
        moves = first + second
        moves[0::2] = first
        moves[1::2] = second
        return moves

    def _take_back(self, move: Move) -> str:
        if self._position.moves[-1:] != (move,):
            raise IllegalMoveError("only the last move can be taken back")
        self._position = self._start.after(self._position.moves[:-1])
        return "OK"

    def _reply_to(self, position: Position) -> str:
        if self._infos.get("rule"):
            raise SpecError("only freestyle is played, which is `INFO rule 0`")
        began = time.perf_counter()
        move = self._player.choose(position, self._limit()).move
        if move is None:
            raise IllegalMoveError(f"{self._player.name} resigns")
        if "time_left" in self._infos:  # the caller need not say it again
            spent = round(1000 * (time.perf_counter() - began))
            self._infos["time_left"] = max(0, self._infos["time_left"] - spent)
        self._position = position.after([move])
        return self._grid.square(move)

    def _limit(self) -> Limit:
        """A `timeout_match` of 0 means that there is no clock."""
        move_time = self._infos.get("timeout_turn")
        game_time = self._infos.get("timeout_match")
        time_left = self._infos.get("time_left", game_time)
        times = []
        if move_time is not None:
            times.append(usable(move_time / 1000))
        if time_left is not None and game_time != 0 and time_left < LARGEST_NUMBER:
            times.append(Limit.on_the_clock(usable(time_left / 1000)).seconds or 0.0)
        return Limit(seconds=min(times, default=None))


def _numbers(text: str, count: int) -> list[int]:
    words = text.replace(",", " ").split()
    if len(words) != count or not all(re.fullmatch(r"-?[0-9]{1,9}", word) for word in words):
        raise SpecError(f"{text[:60]!r} is not {count} whole numbers with commas between them")
    return [int(word) for word in words]


def serve(caller: "Caller", player: "HostedPlayer") -> None:
    """Answer a manager of Gomocup's, such as Piskvork."""
    lines = caller.lines()
    server = _GomocupServer(player, lines)
    for line in filter(None, lines):
        command, _, text = " ".join(line.split()).partition(" ")
        if command.upper() == "END":
            return
        try:
            answer = server.answer(command.upper(), text)
        except PlygroundError as error:
            answer = f"ERROR {complaint(error)}"
        if answer:
            caller.send(answer)


@hookimpl
def register_protocols(register: RegisterProtocol) -> None:
    register("gomocup", Gomocup, serve=serve, usual_board=_USUAL_BOARD)
