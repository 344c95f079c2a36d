"""The Gomocup protocol in the other direction: our player as the engine."""

import re
import time
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from plyground import (
    IllegalMoveError,
    Limit,
    Move,
    PlygroundError,
    Position,
    SpecError,
    __version__,
)
from plyground_plugins.protocols.gomocup_terms import OPPONENTS_STONE, OWN_STONE, USUAL_BOARD, Grid
from plyground_plugins.protocols.shared import LARGEST_NUMBER, complaint, usable

if TYPE_CHECKING:
    from plyground import Caller, HostedPlayer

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
        if self._player.board != USUAL_BOARD:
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
        owned: dict[int, list[Move]] = {OWN_STONE: [], OPPONENTS_STONE: []}
        for stone in filter(None, stones):
            x, y, owner = _numbers(stone, 3)
            if owner not in owned:
                raise SpecError(f"a stone's owner is 1 or 2, not {owner}")
            owned[owner].append(self._move_at(x, y))
        first, second = owned[OWN_STONE], owned[OPPONENTS_STONE]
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
