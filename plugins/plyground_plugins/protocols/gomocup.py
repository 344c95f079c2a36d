"""The Gomocup protocol, as Petr Lastovicka's "Gomoku AI protocol" describes it."""

from collections.abc import Iterator, Mapping, Sequence
from string import ascii_lowercase
from typing import NamedTuple, Self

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
from plyground_plugins.protocols.timing import LARGEST_NUMBER, usable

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


@hookimpl
def register_protocols(register: RegisterProtocol) -> None:
    register("gomocup", Gomocup)
