"""The Go Text Protocol, version 2, by Gunnar Farnebäck. Engines for Othello speak it too."""

import math
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from plyground import (
    Board,
    Choice,
    Forfeit,
    Limit,
    Move,
    NoResult,
    Program,
    RegisterProtocol,
    Spec,
    SpecError,
    Turn,
    hookimpl,
)
from plyground.text import one_line
from plyground_plugins.protocols.gtp_server import serve
from plyground_plugins.protocols.gtp_terms import COLOURS, move_at, vertex_of
from plyground_plugins.protocols.shared import LARGEST_NUMBER, usable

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
        self._tell_time(turn.limit, COLOURS[turn.side])
        if needs_set_up:
            self._set_up(turn.board)
        else:
            self._catch_up(turn.history)
        if "set_random_seed" in self._known_commands:
            self._ask(f"set_random_seed {turn.seed % 2**31}")
        return self._generate_move(turn)

    def _generate_move(self, turn: Turn) -> Choice:
        began = time.monotonic()
        response = self._ask(f"genmove {COLOURS[turn.side]}")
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
            command = f"play {COLOURS[ply % 2]} {vertex_of(history[ply])}"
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


@hookimpl
def register_protocols(register: RegisterProtocol) -> None:
    register("gtp", Gtp, serve=serve, usual_board="othello")
