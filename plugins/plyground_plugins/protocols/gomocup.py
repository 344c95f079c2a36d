"""The Gomocup protocol, as Petr Lastovicka's "Gomoku AI protocol" describes it."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import takewhile
from string import ascii_lowercase
from typing import TYPE_CHECKING, NamedTuple, Self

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
from plyground_plugins.protocols.failures import complaint
from plyground_plugins.protocols.timing import LARGEST_NUMBER, usable

if TYPE_CHECKING:
    from plyground import Caller, HostedPlayer

_SQUARE = r"(?P<suggest>SUGGEST\s+)?(?P<x>-?\d{1,9})\s*,\s*(?P<y>-?\d{1,9})(?:\s.*)?"
_REFUSAL = r"(?P<refusal>(?:ERROR|UNKNOWN)\b.*)"
_OWN_STONE = 1
_OPPONENTS_STONE = 2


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

    def prepare(self, board: Board) -> None:
        """Give the engine an empty board."""
        self._clear(Grid.of(board))

    def quit(self) -> None:
        """Let it delete its temporary files."""
        self._send("END")

    def __call__(self, turn: Turn) -> Choice:
        grid = self._grid
        assert grid
        history = turn.history
        # TURN tells of one move, which must be the opponent's.
        is_one_move_on = bool(history) and history[:-1] == self._engines_moves
        if not is_one_move_on:
            self._clear(grid)
        self._send(*self._time_limits(turn.limit))
        if is_one_move_on:
            self._send(f"TURN {grid.square(history[-1])}")
        elif history:
            self._send("BOARD", *_stones(history, grid), "DONE")
        else:
            self._send("BEGIN")
        choice = self._answer(turn.board, grid)
        # Rapfi ignores what it is sent until a moment after it has printed its move.
        self._program.settle()
        self._engines_moves = (*history, choice.move)
        return choice

    def _clear(self, grid: Grid) -> None:
        if grid == self._grid and not self._engines_moves:
            return
        has_restarted = grid == self._grid and self._refusal("RESTART") is None
        if not has_restarted:
            self._start(grid)
        self._engines_moves = ()
        self._move_time_told = None

    def _start(self, grid: Grid) -> None:
        if self._grid:  # an engine may be told START only once
            self.quit()
            self._program.restart()
            self._grid = None
        width, height = grid
        command = f"START {width}" if width == height else f"RECTSTART {width},{height}"
        if refusal := self._refusal(command):
            raise SpecError(f"the engine cannot play on {width}x{height}: it says {refusal}")
        self._grid = grid

    def _refusal(self, command: str) -> str | None:
        """Send a command. Return None if the engine agrees, or else what it says."""
        self._send(command)
        return self._program.expect(rf"(?i)OK\b.*|{_REFUSAL}")["refusal"]

    def _time_limits(self, limit: Limit) -> Iterator[str]:
        time_left = _milliseconds(limit.clock)
        if limit.clock is None:
            game_time = 0  # which means no limit
            move_time = _milliseconds(limit.seconds)
        else:  # the engine shares out its own time
            game_time = max(1, time_left)
            move_time = time_left
        if self._move_time_told is None:
            yield "INFO rule 0"
            yield f"INFO timeout_match {game_time}"
            yield f"INFO timeout_turn {move_time}"
            yield from self._options
        elif move_time != self._move_time_told:
            yield f"INFO timeout_turn {move_time}"
        self._move_time_told = move_time
        yield f"INFO time_left {time_left}"

    def _answer(self, board: Board, grid: Grid) -> Choice:
        info = {}
        while True:
            line = self._program.expect(rf"(?i){_SQUARE}|{_REFUSAL}|MESSAGE\s+(?P<message>.*)")
            if line["refusal"]:
                raise Forfeit("crash", f"answered {line['refusal'][:200]}")
            if line["message"]:
                info["message"] = line["message"]
            elif line["suggest"]:
                self._send(f"PLAY {line['x']},{line['y']}")
            elif line["x"]:
                break
        x, y = int(line["x"]), int(line["y"])
        move = grid.move(x, y)
        if move not in board.legal_moves():
            raise Forfeit("illegal_move", f"answered {x},{y}, which is taken or off the board")
        return Choice(move, info)

    def _send(self, *lines: str) -> None:
        self._program.send(*(f"{line}\r" for line in lines))  # this protocol's lines end in CR LF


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
