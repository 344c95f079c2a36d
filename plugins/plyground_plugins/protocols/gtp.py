"""The Go Text Protocol, version 2, by Gunnar Farnebäck. Engines for Othello speak it too."""

import math
import re
import time
from collections.abc import Callable, Mapping, Sequence
from inspect import signature
from typing import TYPE_CHECKING, NamedTuple, Self

from plyground import (
    Board,
    Choice,
    Forfeit,
    IllegalMoveError,
    Limit,
    Move,
    NoResult,
    PlygroundError,
    Position,
    Program,
    RegisterProtocol,
    Side,
    Spec,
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

_COLOURS = ("black", "white")
_SET_UP = "grhino-setup_board"  # the protocol itself has no way to set up a position
_TIME_COMMANDS = ("time_settings", "time_left")
_OPTIONAL_COMMANDS = ("set_game", "set_random_seed", _SET_UP, *_TIME_COMMANDS)
_RESPONSE = r"(?P<status>[=?])[0-9]*(?:\s+(?P<text>.*))?"
_AWAITED = "a line that starts with `=` or `?`"


class Rules(NamedTuple):
    """What an engine is told of the game."""

    game: str
    size: int
    komi: float | None = None

    @classmethod
    def of(cls, board: Board) -> Self:
        """Accept any board whose view is like that of `othello`, or of OpenSpiel's two games."""
        match board.view():
            case {
                "game": "go",
                "parameters": {"handicap": 0 | 1, "board_size": size, "komi": komi},
            }:
                return cls("Go", size, komi)
            case {"game": "othello"}:
                return cls("Othello", 8)
            case {"width": int(size), "black": int(), "white": int()}:  # the counts of discs
                return cls("Othello", size)
        raise SpecError(
            "a GTP engine plays Othello or Go; choose the board othello, or openspiel:game=go "
            "with no handicap"
        )


def vertex_of(move: Move) -> str:
    """The protocol's name for a move. OpenSpiel's moves in Go begin with their colour: `B_d4`."""
    return move.rpartition("_")[2].lower()


def move_at(vertex: str, legal: Sequence[Move]) -> Move | None:
    """The legal move that the protocol calls `vertex`, if there is one."""
    return next((move for move in legal if vertex_of(move) == vertex.lower()), None)


class _TooLittleTime(SpecError, NoResult):
    """The user's mistake. It is found on the engine's turn, but is not the engine's loss."""


class _Response(NamedTuple):
    ok: bool
    text: str

    @property
    def quoted(self) -> str:
        return repr(self.text[:200])


class Gtp:
    """Engines for Othello and Go, such as GRhino. Each option.NAME=VALUE is sent as a command."""

    def __init__(self, program: Program, options: Mapping[str, str]) -> None:
        self._program = program
        self._options = [f"{name} {value}".strip() for name, value in options.items()]
        self._rules: Rules | None = None
        self._engines_moves: tuple[Move, ...] = ()  # the moves on the engine's own board
        self._is_set_up = False
        self._time_settings = ""
        program.send("protocol_version")
        greeting = program.expect(rf"{_RESPONSE}|Unknown command: 'protocol_version'.*", _AWAITED)
        if not greeting["status"]:
            raise SpecError(
                f"the program did not answer `protocol_version` with {_AWAITED}; it said "
                f"`{one_line(greeting[0])}`. If it is a UCI engine, write uci in place of gtp"
            )
        self._known_commands = {
            command
            for command in _OPTIONAL_COMMANDS
            if self._ask(f"known_command {command}").text == "true"
        }

    def prepare(self, board: Board) -> None:
        """Give the engine a new game."""
        self._clear(Rules.of(board))

    def quit(self) -> None:
        """Let it end by itself."""
        self._program.send("quit")

    def __call__(self, turn: Turn) -> Choice:
        rules = Rules.of(turn.board)
        if rules.game == "Othello" and list(turn.board.legal_moves()) == ["pass"]:
            return Choice("pass")  # some engines make such a pass unasked, and then refuse it
        needs_set_up = bool(turn.board_spec) and "fen" in Spec.parse(turn.board_spec).options
        is_same_game = rules == self._rules and (needs_set_up or not self._is_set_up)
        is_further_on = turn.history[: len(self._engines_moves)] == self._engines_moves
        if not (is_same_game and is_further_on):
            self._clear(rules)  # `undo` is optional, and engines differ on whether it undoes a pass
        self._tell_time(turn.limit, _COLOURS[turn.side])
        if needs_set_up:
            self._set_up(turn.board)
        else:
            self._catch_up(turn.history)
        if "set_random_seed" in self._known_commands:
            self._ask(f"set_random_seed {turn.seed % 2**31}")
        return self._generate_move(turn)

    def _generate_move(self, turn: Turn) -> Choice:
        began = time.monotonic()
        response = self._ask(f"genmove {_COLOURS[turn.side]}")
        if not response.ok:
            raise Forfeit("crash", f"refused genmove: it says {response.quoted}")
        vertex, _, remark = response.text.replace("\t", " ").partition(" ")
        info: dict[str, object] = {}
        if remark:
            info["remark"] = remark.strip()
        # The protocol has no way to say that the clock cut a search short.
        if turn.limit.seconds and time.monotonic() - began > turn.limit.seconds / 2:
            info["out_of_time"] = True
        move = move_at(vertex, turn.board.legal_moves()) or vertex
        self._engines_moves = (*turn.history, move)
        return Choice(None if vertex.lower() == "resign" else move, info)

    def _clear(self, rules: Rules) -> None:
        commands = [f"boardsize {rules.size}", "clear_board"]
        if "set_game" in self._known_commands:
            commands.insert(0, f"set_game {rules.game}")
        if rules.komi is not None:
            commands.append(f"komi {rules.komi:g}")
        for command in (*commands, *self._options):
            response = self._ask(command)
            if not response.ok:
                raise SpecError(f"the engine refuses `{command}`: it says {response.quoted}")
        self._rules = rules
        self._engines_moves = ()
        self._time_settings = ""
        self._is_set_up = False

    def _set_up(self, board: Board) -> None:
        self._is_set_up = True
        command = f"{_SET_UP} {board.view()['fen']}"
        if _SET_UP not in self._known_commands or not self._ask(command).ok:
            raise Forfeit("crash", f"cannot play from a set-up position, which needs {_SET_UP}")

    def _catch_up(self, history: Sequence[Move]) -> None:
        """Send the moves that the engine lacks. The colours take turns, since a pass is a move."""
        for ply in range(len(self._engines_moves), len(history)):
            command = f"play {_COLOURS[ply % 2]} {vertex_of(history[ply])}"
            response = self._ask(command)
            if not response.ok and history[ply] != "pass":
                raise Forfeit(
                    "crash", f"refused the legal move `{command}`: it says {response.quoted}"
                )

    def _tell_time(self, limit: Limit, colour: str) -> None:
        """Tell the engine its time, in whole seconds. The protocol has no increment.

        Time settings are a main time, and then *byo-yomi*: so many seconds for so many stones. So
        a limit on each move is byo-yomi for 1 stone, and byo-yomi for 0 stones means no limit.
        A clock's period is byo-yomi for its moves.
        """
        if limit.clock is not None:
            seconds = _whole_seconds(limit.clock)
            stones = limit.moves_to_go or 0
            settings = f"0 {seconds} {stones}" if stones else f"{seconds} 0 0"
            if not self._time_settings:  # settings restart the engine's clock
                self._set_time(settings, limit.clock)
        elif limit.seconds is not None:
            seconds = _whole_seconds(limit.seconds)
            stones = 1
            self._set_time(f"0 {seconds} 1", limit.seconds)
        else:
            self._set_time("0 1 0", math.inf)
            return
        if self._time_settings:
            self._ask(f"time_left {colour} {seconds} {stones}")

    def _set_time(self, settings: str, seconds: float) -> None:
        """Under a second cannot be said: 1 is too much, and engines take 0 to mean no limit."""
        if seconds < 1 and self._known_commands.intersection(_TIME_COMMANDS):
            raise _TooLittleTime(
                f"GTP counts whole seconds, so an engine cannot be told that it has {seconds:g} s; "
                "give it a move time, or a clock, of 1 s or more"
            )
        if seconds >= 1 and settings != self._time_settings:
            self._ask(f"time_settings {settings}")
            self._time_settings = settings

    def _ask(self, command: str) -> _Response:
        """Send a command, and return the first line of the response. Any others go to the log."""
        self._program.send(command)
        response = self._program.expect(_RESPONSE, _AWAITED)
        return _Response(response["status"] == "=", response["text"] or "")


def _whole_seconds(seconds: float) -> int:
    """Round down, but to 0 only if there is less than a second."""
    if seconds < 1:
        return 0
    return max(1, int(usable(min(seconds, LARGEST_NUMBER))))


# The other direction: our player as the engine. The refusals are in the protocol's own words.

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
            raise IllegalMoveError(f"it is {_COLOURS[1 - side]}'s move")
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


@hookimpl
def register_protocols(register: RegisterProtocol) -> None:
    register("gtp", Gtp, serve=serve, usual_board="othello")
