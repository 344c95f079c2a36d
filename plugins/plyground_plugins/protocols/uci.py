"""The Universal Chess Interface, as Stefan Meyer-Kahlen's description of April 2006 has it."""

import contextlib
import math
import re
import time
from collections.abc import Mapping
from functools import lru_cache

from plyground import (
    Board,
    Choice,
    Move,
    Program,
    RegisterProtocol,
    SpecError,
    Turn,
    hookimpl,
    load_board,
)
from plyground_plugins.protocols import uci_options
from plyground_plugins.protocols.timing import usable

_DEFAULT_SECONDS = 1.0
_MOST_OF_A_CLOCK = 0.8  # what one move may take of it
_MAX_LINE = 20  # moves
_HALF_WON = 500  # centipawns, for a score of 0.5
_REPLY = r"bestmove(?:\s++(?P<move>\S++).*)?|info\s++(?!string\b)(?P<info>.*)"


class Uci:
    """Chess engines, such as Stockfish. Each option.NAME=VALUE is one of the engine's options.

    It thinks for as long as it may, unless it is limited by depth (plies), nodes or seconds.
    """

    def __init__(
        self,
        program: Program,
        options: Mapping[str, str],
        depth: int | None = None,
        nodes: int | None = None,
        seconds: float | None = None,
    ) -> None:
        for name, value in (("depth", depth), ("nodes", nodes), ("seconds", seconds)):
            if value is not None and not 0 < value < 2**31:
                raise SpecError(f"uci: {name} must be more than 0 and below 2**31, not {value}")
        self._program, self._seconds = program, seconds
        self._fixed = [f"{k} {n}" for k, n in (("depth", depth), ("nodes", nodes)) if n]
        program.send("uci")
        declared = []
        while (line := program.expect(r"uciok|option\s.*|\? unknown command")[0]) != "uciok":
            if line.startswith("?"):
                raise SpecError("the program does not speak UCI; its answer suggests gtp")
            declared.append(line)
        self._tell(*uci_options.commands(declared, options))

    def prepare(self, board: Board) -> None:
        """Make it forget the last game."""
        _fen(board)
        self._tell("ucinewgame")

    def quit(self) -> None:
        """Let it end by itself."""
        self._program.send("quit")

    def __call__(self, turn: Turn) -> Choice:
        began = time.monotonic()
        self._tell(_position(turn))
        limits, seconds = self._limits(turn, spent=time.monotonic() - began)
        self._program.send(f"go {limits}")
        stop_at, stopped, legal = time.monotonic() + seconds, False, turn.board.legal_moves()
        # By the move that each is about, as a weakened engine may not play its best line.
        reports: dict[Move | None, dict[str, object]] = {}
        while True:
            left = stop_at - time.monotonic()
            reply = self._program.poll(_REPLY, left) if left > 0 and not stopped else None
            if not (reply or stopped):
                self._program.send("stop")
                stopped = True
            reply = reply or self._program.expect(_REPLY)
            if reply["info"] is None:
                break
            about, report = _report(reply["info"])
            is_vaguer = "bound" in report and "bound" not in reports.get(about, report)
            if "score" in report and (about is None or about in legal) and not is_vaguer:
                reports[about] = report
        move = (reply["move"] or "").lower()
        info = reports.get(move) or reports.get(None, {})
        if stopped or not self._fixed:
            info["out_of_time"] = True
        return Choice(None if move == "resign" else move, info)

    def _tell(self, *lines: str) -> None:
        """Send lines, and wait until it has dealt with them."""
        self._program.send(*lines, "isready")
        self._program.expect("readyok")

    def _limits(self, turn: Turn, spent: float) -> tuple[str, float]:
        """What follows `go`, and the seconds after which to send `stop`."""
        limit = turn.limit
        if limit.clock is not None and not (self._fixed or self._seconds):
            # A player is not told the other clock, and an engine expects both.
            left = usable(limit.clock) - spent
            clock, increment = _milliseconds(left), round(limit.increment * 1000)
            times = f"wtime {clock} btime {clock} winc {increment} binc {increment}"
            return times, left * _MOST_OF_A_CLOCK
        given = [each for each in (self._seconds, limit.seconds, limit.clock) if each is not None]
        seconds = usable(min(given, default=math.inf)) - spent
        if self._fixed:
            return " ".join(self._fixed), seconds
        seconds = _DEFAULT_SECONDS if math.isinf(seconds) else seconds
        return f"movetime {_milliseconds(seconds)}", seconds


def _milliseconds(seconds: float) -> int:
    """At least 1, since engines take 0 to mean no limit."""
    return max(1, int(min(seconds * 1000, 2**31 - 1)))


def _fen(board: Board) -> str:
    fen = board.view().get("fen")
    if not (isinstance(fen, str) and fen.count("/") == 7):
        raise SpecError("a UCI engine plays chess; choose the board chess")
    return fen


def _position(turn: Turn) -> str:
    """The whole game where its start is known, so that the engine can see repetitions."""
    if turn.history and (start := _initial_fen(turn.board_spec)):
        fen, moves = start, " ".join([" moves", *turn.history])
    else:
        fen, moves = _fen(turn.board), ""
    is_usual = fen == "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
    return f"position startpos{moves}" if is_usual else f"position fen {fen}{moves}"


@lru_cache(maxsize=16)
def _initial_fen(spec: str) -> str | None:
    with contextlib.suppress(SpecError):  # the board may be from a plugin that is not installed
        return _fen(load_board(spec))
    return None


def _report(info: str) -> tuple[Move | None, dict[str, object]]:
    """The first move of an `info` line's variation, and its facts. Scores are the engine's own."""
    text = f" {' '.join(info.split())} ".partition(" string ")[0] + " "
    report: dict[str, object] = {
        name: int(found[1])
        for name in ("depth", "nodes")
        if (found := re.search(rf" {name} ([0-9]{{1,18}}) ", text))
    }
    if found := re.search(r" score (cp|mate) ([-+]?[0-9]{1,9}) ", text):
        number = int(found[2])
        if found[1] == "cp":
            report |= {"score": round(number / (abs(number) + _HALF_WON), 3), "centipawns": number}
        else:
            report |= {"score": 1.0 if number > 0 else -1.0, "mate": number}
    if found := re.search(r" (lower|upper)bound ", text):
        report["bound"] = found[1]
    if found := re.search(r" pv((?: [a-h][1-8][a-h][1-8][qrbn]?\b)+)", text.lower()):
        report["line"] = line = found[1].split()[:_MAX_LINE]
        return line[0], report
    return None, report


def _fixed_effort(depth: int | None, nodes: int | None, seconds: float | None) -> str:
    """Why an engine's moves would depend on the machine's speed; empty if they would not."""
    if (depth or nodes) and seconds is None:
        return ""
    return (
        "it thinks until its time is up; give it a depth or nodes and no seconds, "
        "as in uci:depth=8,run=stockfish"
    )


@hookimpl
def register_protocols(register: RegisterProtocol) -> None:
    register("uci", Uci, fixed_effort=_fixed_effort)
