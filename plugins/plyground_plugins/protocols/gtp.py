"""The Go Text Protocol, version 2, by Gunnar Farnebäck. Engines for Othello speak it too."""

import math
import time
from collections.abc import Mapping
from typing import NamedTuple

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
from plyground_plugins.games.othello import Othello
from plyground_plugins.protocols.timing import usable

_COLOURS = ("black", "white")
_SET_UP = "grhino-setup_board"  # the protocol itself has no way to set up a position
_TIME_COMMANDS = ("time_settings", "time_left")
_RESPONSE = r"(?P<status>[=?])[0-9]*(?:\s+(?P<text>.*))?"
_MAX_SECONDS = 2**31 - 1


class _TooLittleTime(SpecError, NoResult):
    """The caller's mistake. It is found on the engine's turn, but is not the engine's loss."""


class _Rules(NamedTuple):
    game: str
    size: int
    komi: float | None = None


class _Response(NamedTuple):
    ok: bool
    text: str


class Gtp:
    """Engines for Othello and Go, such as GRhino. Each option.NAME=VALUE is sent as a command."""

    def __init__(self, program: Program, options: Mapping[str, str]) -> None:
        self._program = program
        self._options = [f"{name} {value}".strip() for name, value in options.items()]
        self._rules: _Rules | None = None
        self._known: tuple[Move, ...] = ()  # the moves on the engine's own board
        self._is_set_up = False
        self._time_settings = ""
        program.send("protocol_version")
        if not program.expect(rf"{_RESPONSE}|Unknown command: 'protocol_version'.*")["status"]:
            raise SpecError("the program does not speak GTP; its answer suggests uci")
        self._extensions = {
            command
            for command in ("set_game", "set_random_seed", _SET_UP, *_TIME_COMMANDS)
            if self._ask(f"known_command {command}").text == "true"
        }

    def prepare(self, board: Board) -> None:
        """Give the engine a new game."""
        self._clear(_rules_of(board))

    def quit(self) -> None:
        """Let it end by itself."""
        self._program.send("quit")

    def __call__(self, turn: Turn) -> Choice:
        rules, history, legal = _rules_of(turn.board), turn.history, turn.board.legal_moves()
        if rules.game == "Othello" and list(legal) == ["pass"]:
            return Choice("pass")  # some engines make such a pass unasked, and then refuse it
        is_set_up = bool(turn.board_spec) and "fen" in Spec.parse(turn.board_spec).options
        goes_on = history[: len(self._known)] == self._known and (is_set_up or not self._is_set_up)
        if rules != self._rules or not goes_on:
            self._clear(rules)  # `undo` is optional, and engines differ on whether it undoes a pass
        colour = _COLOURS[turn.side]
        self._tell_time(turn.limit, colour)
        if is_set_up:
            self._set_up(turn.board)
        else:
            self._catch_up(history)
        if "set_random_seed" in self._extensions:
            self._ask(f"set_random_seed {turn.seed % 2**31}")
        began = time.monotonic()
        ok, text = self._ask(f"genmove {colour}")
        if not ok:
            raise Forfeit("crash", f"refused genmove: it says {text[:200]!r}")
        vertex, *remark = text.split(maxsplit=1) or [""]
        info: dict[str, object] = {"remark": remark[0]} if remark else {}
        # The protocol has no way to say that the clock cut a search short.
        if turn.limit.seconds and time.monotonic() - began > turn.limit.seconds / 2:
            info["out_of_time"] = True
        move = next((move for move in legal if _vertex(move) == vertex.lower()), vertex)
        self._known = (*history, move)
        return Choice(None if vertex.lower() == "resign" else move, info)

    def _clear(self, rules: _Rules) -> None:
        commands = [f"set_game {rules.game}"] if "set_game" in self._extensions else []
        commands += [f"boardsize {rules.size}", "clear_board"]
        commands += [] if rules.komi is None else [f"komi {rules.komi:g}"]
        for command in (*commands, *self._options):
            ok, text = self._ask(command)
            if not ok:
                raise SpecError(f"the engine refuses `{command}`: it says {text[:200]!r}")
        self._rules, self._known, self._time_settings = rules, (), ""
        self._is_set_up = False

    def _set_up(self, board: Board) -> None:
        self._is_set_up = True
        if not (_SET_UP in self._extensions and self._ask(f"{_SET_UP} {board.view()['fen']}").ok):
            raise Forfeit("crash", f"cannot play from a set-up position, which needs {_SET_UP}")

    def _catch_up(self, history: tuple[Move, ...]) -> None:
        """Black starts, and then the colours take turns, since a pass is a move."""
        for ply in range(len(self._known), len(history)):
            command = f"play {_COLOURS[ply % 2]} {_vertex(history[ply])}"
            ok, text = self._ask(command)
            if not (ok or history[ply] == "pass"):
                raise Forfeit(
                    "crash", f"refused the legal move `{command}`: it says {text[:200]!r}"
                )

    def _tell_time(self, limit: Limit, colour: str) -> None:
        """The protocol has only whole seconds, and no increment. An engine need not know of time.

        A limit on each move is byo-yomi: no main time, and then so many seconds for 1 stone. With
        0 stones there is no limit.
        """
        if limit.clock is not None:
            left = _whole(limit.clock)
            if not self._time_settings:  # settings restart the engine's clock
                self._set_time(f"{left} 0 0", limit.clock)
            self._tell_time_left(f"{colour} {left} 0")
        elif limit.seconds is not None:
            left = _whole(limit.seconds)
            self._set_time(f"0 {left} 1", limit.seconds)
            self._tell_time_left(f"{colour} {left} 1")
        else:
            self._set_time("0 1 0", math.inf)

    def _set_time(self, settings: str, seconds: float) -> None:
        """Under a second cannot be said: 1 is too much, and engines take 0 to mean no limit."""
        if seconds < 1 and self._extensions.intersection(_TIME_COMMANDS):
            raise _TooLittleTime(
                f"GTP counts whole seconds, so an engine cannot be told that it has {seconds:g} s; "
                "give it a move time, or a clock, of 1 s or more"
            )
        if seconds >= 1 and settings != self._time_settings:
            self._ask(f"time_settings {settings}")
            self._time_settings = settings

    def _tell_time_left(self, left: str) -> None:
        if self._time_settings:
            self._ask(f"time_left {left}")

    def _ask(self, command: str) -> _Response:
        """The first line of the response. Any others go to the log."""
        self._program.send(command)
        response = self._program.expect(_RESPONSE)
        return _Response(response["status"] == "=", response["text"] or "")


def _rules_of(board: Board) -> _Rules:
    if isinstance(board, Othello):
        return _Rules("Othello", 8)
    view = board.view()
    parameters = view.get("parameters")
    if view.get("game") == "othello" and isinstance(parameters, dict):
        return _Rules("Othello", 8)
    if view.get("game") == "go" and isinstance(parameters, dict) and parameters["handicap"] < 2:
        return _Rules("Go", parameters["board_size"], parameters["komi"])
    raise SpecError(
        "a GTP engine plays Othello or Go; choose the board othello, or openspiel:game=go "
        "with no handicap"
    )


def _vertex(move: Move) -> str:
    """OpenSpiel's moves in Go begin with their colour: `B_d4`."""
    return move.rpartition("_")[2].lower()


def _whole(seconds: float) -> int:
    """Rounded down, but to 0 only if there is less than a second."""
    return max(int(usable(min(seconds, _MAX_SECONDS))), int(seconds >= 1))


@hookimpl
def register_protocols(register: RegisterProtocol) -> None:
    register("gtp", Gtp)
