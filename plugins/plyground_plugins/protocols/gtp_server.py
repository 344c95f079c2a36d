"""GTP in the other direction: our player as the engine. Refusals are in the protocol's words."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from inspect import signature
from typing import TYPE_CHECKING

from plyground import (
    IllegalMoveError,
    Limit,
    PlygroundError,
    Position,
    Side,
    SpecError,
    __version__,
)
from plyground_plugins.protocols.gtp_terms import COLOURS, move_at, vertex_of
from plyground_plugins.protocols.shared import complaint, usable

if TYPE_CHECKING:
    from plyground import Caller, HostedPlayer

_SIZE_OPTIONS = ("size", "board_size")


class _GtpServer:
    """It plays any board on which a move is one word. Black is the side that starts."""

    def __init__(self, player: "HostedPlayer") -> None:
        self._player = player
        self._options: dict[str, str] = {}
        self._position = player.start_position()
        self._earlier: list[Position] = []
        """The position before each `play` and `genmove`."""
        self._main_time = self._period = 0.0
        self._period_stones = 0
        self._limits = [Limit(), Limit()]
        self._commands: dict[str, Callable[..., str | None]] = {
            "protocol_version": lambda: "2",
            "name": lambda: f"{player.name} (Plyground)",
            "version": lambda: __version__,
            "known_command": lambda name: str(name in self._commands).lower(),
            "list_commands": lambda: "\n".join(self._commands),
            "quit": lambda: None,
            "boardsize": self._set_size,
            "clear_board": self._clear,
            "komi": self._set_komi,
            "play": self._play,
            "genmove": self._generate_move,
            "undo": self._undo,
            "showboard": lambda: f"\n{self._position.board}",
            "time_settings": self._set_time,
            "time_left": self._set_time_left,
        }

    def answer(self, name: str, arguments: Sequence[str]) -> str:
        """What to say after `=`. A `PlygroundError` is what to say after `?`."""
        if name not in self._commands:
            raise SpecError("unknown command")
        command = self._commands[name]
        try:
            signature(command).bind(*arguments)
        except TypeError:
            raise SpecError("syntax error") from None
        return command(*arguments) or ""

    def _set_size(self, size: str, height: str | None = None) -> None:
        """Programs for Hex send both a width and a height."""
        wanted = int(_number(size))
        option = next((name for name in _SIZE_OPTIONS if name in self._known_options()), None)
        if height not in (None, size):
            raise SpecError("unacceptable size")
        if option:
            try:
                self._player.start_position(self._options | {option: str(wanted)})
            except SpecError:
                raise SpecError("unacceptable size") from None
            self._options[option] = str(wanted)
        elif self._position.board.view().get("height") != wanted:
            raise SpecError("unacceptable size")
        self._clear()

    def _set_komi(self, komi: str) -> None:
        """The protocol has no refusal for this, so a game that has no komi ignores it."""
        points = _number(komi)
        if "komi" in self._known_options():
            start = self._player.start_position(self._options | {"komi": str(points)})
            self._position = start.after(self._position.moves)
            self._earlier = [start.after(each.moves) for each in self._earlier]
            self._options["komi"] = str(points)

    def _known_options(self) -> Mapping[str, object]:
        return self._player.registry.boards.describe(self._player.board).options

    def _clear(self) -> None:
        self._position = self._player.start_position(self._options)
        self._earlier = []
        self._start_clocks()
        self._player.new_game(self._position)

    def _play(self, colour: str, vertex: str) -> None:
        position = self._on_the_turn_of(_side(colour))
        if vertex.lower() == "pass" and (position is None or position.board.outcome()):
            self._go_to(self._position)  # our board has no need of this pass
            return
        vertex = vertex.lower().removesuffix("-pieces")  # programs for Hex say `swap-pieces`
        move = move_at(vertex, position.board.legal_moves()) if position else None
        if position is None or move is None:
            raise IllegalMoveError("illegal move")
        self._go_to(position.after([move]))

    def _generate_move(self, colour: str) -> str:
        side = _side(colour)
        position = self._on_the_turn_of(side)
        if position is None:
            raise IllegalMoveError(f"it is {COLOURS[1 - side]}'s move")
        if position.board.outcome():
            self._go_to(position)
            return "pass"
        began = time.perf_counter()
        limit = self._limits[side]
        move = self._player.choose(position, limit).move
        if limit.clock is not None:  # the caller need not send `time_left`
            seconds = limit.clock - (time.perf_counter() - began)
            stones = limit.moves_to_go - 1 if limit.moves_to_go else 0
            if limit.moves_to_go == 1:
                seconds, stones = self._period, self._period_stones
            self._limits[side] = self._limit_for(seconds, stones)
        if move is None:
            return "resign"
        self._go_to(position.after([move]))
        return "swap-pieces" if move == "swap" else vertex_of(move)

    def _on_the_turn_of(self, side: Side) -> Position | None:
        """The position in which a side moves, if there is one. Callers often leave out a pass."""
        board = self._position.board
        if board.outcome() or board.to_move() == side:
            return self._position
        passing = move_at("pass", board.legal_moves())
        return self._position.after([passing]) if passing else None

    def _go_to(self, position: Position) -> None:
        self._earlier.append(self._position)
        self._position = position

    def _undo(self) -> None:
        if not self._earlier:
            raise IllegalMoveError("cannot undo")
        self._position = self._earlier.pop()

    def _set_time(self, main_time: str, period: str, stones: str) -> None:
        self._main_time, self._period, self._period_stones = (
            max(0.0, _number(main_time)),
            max(0.0, _number(period)),
            max(0, int(_number(stones))),
        )
        self._start_clocks()

    def _start_clocks(self) -> None:
        is_untimed = not self._period_stones and (self._period or not self._main_time)
        if is_untimed:
            limit = Limit()
        elif self._main_time:
            limit = self._limit_for(self._main_time, 0)
        else:
            limit = self._limit_for(self._period, self._period_stones)
        self._limits = [limit, limit]

    def _set_time_left(self, colour: str, seconds: str, stones: str) -> None:
        self._limits[_side(colour)] = self._limit_for(_number(seconds), int(_number(stones)))

    def _limit_for(self, seconds: float, stones: int) -> Limit:
        """With no stones, these seconds are the main time, and any byo-yomi is still to come."""
        seconds = usable(max(0.0, seconds))
        if stones > 0 and self._period_stones > 1:
            return Limit.on_the_clock(seconds, moves_to_go=stones)
        if stones > 0:
            return Limit(seconds=seconds / stones)
        limit = Limit.on_the_clock(seconds)
        if self._period_stones:
            in_byo_yomi = usable(self._period / self._period_stones)
            if in_byo_yomi >= (limit.seconds or 0):
                return Limit(seconds=in_byo_yomi)
        return limit


def _side(colour: str) -> Side:
    if colour.lower() in ("b", "black"):
        return 0
    if colour.lower() in ("w", "white"):
        return 1
    raise SpecError("syntax error")


def _number(word: str) -> float:
    if not re.fullmatch(r"[-+]?[0-9]{1,10}(\.[0-9]*)?", word):
        raise SpecError("syntax error")
    return float(word)


def serve(caller: "Caller", player: "HostedPlayer") -> None:
    """Answer a program that drives GTP engines. A command's number, if any, is sent back."""
    server = _GtpServer(player)
    for line in caller.lines():
        words = line.partition("#")[0].split()
        number = words.pop(0) if words and words[0].isdecimal() else ""
        if not words:
            continue
        name = words[0].lower()
        try:
            response = f"={number} {server.answer(name, words[1:])}"
        except PlygroundError as error:
            response = f"?{number} {complaint(error)}"
        caller.send(*filter(str.strip, response.split("\n")), "")  # only its end is an empty line
        if name == "quit":
            return
