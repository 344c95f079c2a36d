"""The Universal Chess Interface, as Stefan Meyer-Kahlen's description of April 2006 has it.

Its moves, such as `e2e4` and `a7a8q`, are written just as our chess board's are.
"""

import math
import re
import time
from collections.abc import Iterable, Mapping, Sequence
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
from plyground_plugins.protocols.timing import LARGEST_NUMBER, usable

_USUAL_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
_DEFAULT_SECONDS = 1.0
_MOST_OF_A_CLOCK = 0.8  # the share that one move may take
_MAX_LINE_MOVES = 20
_CENTIPAWNS_FOR_HALF = 500  # the lead that is a score of 0.5
_REPLY = r"bestmove(?:\s++(?P<move>\S++).*)?|info\s++(?!string\b)(?P<info>.*)"
_OPTION = re.compile(r"option name (?P<name>.+?) type (?P<type>\w+)(?P<rest>.*)")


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
            if value is not None and not 0 < value <= LARGEST_NUMBER:
                raise SpecError(f"uci: {name} must be more than 0 and below 2**31, not {value}")
        self._program = program
        self._seconds = seconds
        self._fixed_limits = []
        if depth:
            self._fixed_limits.append(f"depth {depth}")
        if nodes:
            self._fixed_limits.append(f"nodes {nodes}")
        self._tell(*_option_commands(self._greet(), options))

    def prepare(self, board: Board) -> None:
        """Refuse any game but chess, and make the engine forget the last one."""
        _fen(board)
        self._tell("ucinewgame")

    def quit(self) -> None:
        """Let it end by itself."""
        self._program.send("quit")

    def __call__(self, turn: Turn) -> Choice:
        began = time.monotonic()
        self._tell(_position_command(turn))
        limits, seconds = self._limits(turn, spent=time.monotonic() - began)
        self._program.send(f"go {limits}")
        stop_at = time.monotonic() + seconds
        was_stopped = False
        legal = turn.board.legal_moves()
        reports: dict[Move | None, dict[str, object]] = {}
        while True:
            seconds = stop_at - time.monotonic()
            reply = self._program.poll(_REPLY, seconds) if seconds > 0 else None
            if not reply and not was_stopped:
                self._program.send("stop")
                was_stopped = True
            reply = reply or self._program.expect(_REPLY)
            if reply["info"] is None:
                break
            _add_report(reports, reply["info"], legal)
        move = (reply["move"] or "").lower()
        info = reports.get(move) or reports.get(None, {})
        if info and move in legal:
            info.setdefault("line", [move])  # which marks its numbers as a search's, and no costs
        if was_stopped or not self._fixed_limits:
            info["out_of_time"] = True
        return Choice(None if move == "resign" else move, info)

    def _greet(self) -> list[str]:
        """Return the lines in which the engine declares its options."""
        self._program.send("uci")
        declarations: list[str] = []
        while True:
            line = self._program.expect(r"uciok|option\s.*|\? unknown command")[0]
            if line == "uciok":
                return declarations
            if line.startswith("?"):
                raise SpecError("the program does not speak UCI; its answer suggests gtp")
            declarations.append(line)

    def _tell(self, *lines: str) -> None:
        """Send lines, and wait until the engine has dealt with them."""
        self._program.send(*lines, "isready")
        self._program.expect("readyok")

    def _limits(self, turn: Turn, spent: float) -> tuple[str, float]:
        """Return what follows `go`, and the seconds after which to send `stop`."""
        limit = turn.limit
        if limit.clock is not None and not (self._fixed_limits or self._seconds):
            left = usable(limit.clock) - spent
            return _clocks(turn, left), left * _MOST_OF_A_CLOCK
        given = [each for each in (self._seconds, limit.seconds, limit.clock) if each is not None]
        seconds = usable(min(given, default=math.inf)) - spent
        if self._fixed_limits:
            return " ".join(self._fixed_limits), seconds
        if not given:
            seconds = _DEFAULT_SECONDS
        return f"movetime {_milliseconds(seconds)}", seconds


def _clocks(turn: Turn, own: float) -> str:
    """An engine expects both clocks, so an opponent that has none is said to have the same."""
    opponents = turn.limit.opponent_clock
    if opponents is None:
        opponents = own
    is_white = _fen(turn.board).split()[1] == "w"
    white, black = (own, opponents) if is_white else (opponents, own)
    increment = round(turn.limit.increment * 1000)
    times = f"wtime {_milliseconds(white)} btime {_milliseconds(black)}"
    return f"{times} winc {increment} binc {increment}"


def _milliseconds(seconds: float) -> int:
    """This is at least 1, since engines take 0 to mean no limit."""
    return max(1, int(min(seconds * 1000, LARGEST_NUMBER)))


def _fen(board: Board) -> str:
    fen = board.view().get("fen")
    if not (isinstance(fen, str) and fen.count("/") == 7):
        raise SpecError("a UCI engine plays chess; choose the board chess")
    return fen


def _position_command(turn: Turn) -> str:
    """Send the whole game where its start is known, so that the engine can see repetitions."""
    start = _initial_fen(turn.board_spec) if turn.history else None
    if start:
        return f"{_start_command(start)} moves {' '.join(turn.history)}"
    return _start_command(_fen(turn.board))


def _start_command(fen: str) -> str:
    return "position startpos" if fen == _USUAL_START else f"position fen {fen}"


@lru_cache(maxsize=16)
def _initial_fen(spec: str) -> str | None:
    try:
        return _fen(load_board(spec))
    except SpecError:  # the board may be from a plugin that is not installed
        return None


def _add_report(
    reports: dict[Move | None, dict[str, object]], info: str, legal: Sequence[Move]
) -> None:
    """Keep the last score for each move, as a weakened engine may not play its best line."""
    move, report = _parse_info(info)
    if "score" not in report or (move and move not in legal):
        return
    earlier = reports.get(move)
    if earlier and "bound" in report and "bound" not in earlier:
        return  # an exact score says more than a later bound does
    reports[move] = report


def _parse_info(info: str) -> tuple[Move | None, dict[str, object]]:
    """Return the first move of the line's principal variation, and the line's facts."""
    words = f" {' '.join(info.split())} "
    text = words.partition(" string ")[0] + " "  # the rest is free text
    report: dict[str, object] = {}
    for name in ("depth", "nodes"):
        if found := re.search(rf" {name} ([0-9]{{1,18}}) ", text):
            report[name] = int(found[1])
    if found := re.search(r" score (cp|mate) ([-+]?[0-9]{1,9}) ", text):
        number = int(found[2])
        if found[1] == "cp":
            report["score"] = round(number / (abs(number) + _CENTIPAWNS_FOR_HALF), 3)
            report["centipawns"] = number
        else:
            report["score"] = 1.0 if number > 0 else -1.0
            report["mate"] = number
    if found := re.search(r" (lower|upper)bound ", text):
        report["bound"] = found[1]
    if found := re.search(r" pv((?: [a-h][1-8][a-h][1-8][qrbn]?\b)+)", text.lower()):
        line = found[1].split()[:_MAX_LINE_MOVES]
        report["line"] = line
        return line[0], report
    return None, report


def _option_commands(declarations: Iterable[str], options: Mapping[str, str]) -> list[str]:
    """Write the `setoption` lines. An engine ignores a bad option, so each is checked here."""
    declared = {}
    for line in declarations:
        if option := _OPTION.fullmatch(" ".join(line.split())):
            declared[_option_key(option["name"])] = option
    commands = []
    for name, value in options.items():
        option = declared.get(_option_key(name))
        if not option:
            names = ", ".join(each["name"] for each in declared.values())
            advice = f"choose from {names[:2000]}" if names else "it takes none"
            raise SpecError(f"the engine has no option {name!r}; {advice}")
        if _option_key(name) == "uci chess960" and value.lower() == "true":
            raise SpecError("UCI_Chess960 changes how castling is written; leave it out")
        if option["type"] == "button":
            commands.append(f"setoption name {option['name']}")
        else:
            commands.append(f"setoption name {option['name']} value {_option_value(option, value)}")
    return commands


def _option_key(name: str) -> str:
    """`skill_level` stands for `Skill Level`, which a shell would need quotes for."""
    return name.lower().replace("_", " ")


def _option_value(option: re.Match[str], value: str) -> str:
    """Return a value as the engine spells it."""
    if option["type"] in ("check", "combo"):
        choices = option["rest"].split(" var ")[1:] or ["true", "false"]
        for choice in choices:
            if choice.lower() == value.lower():
                return choice
        wanted = " or ".join(choices)
    elif option["type"] == "spin":
        bounds = dict(re.findall(r" (min|max) (-?[0-9]{1,20})", option["rest"]))
        least = int(bounds.get("min", -(2**63)))
        most = int(bounds.get("max", 2**63))
        if re.fullmatch(r"-?[0-9]{1,20}", value) and least <= int(value) <= most:
            return value
        wanted = f"a whole number from {least} to {most}"
    else:
        return value or "<empty>"
    raise SpecError(f"the engine's option {option['name']} must be {wanted}, not {value!r}")


def _fixed_effort(depth: int | None, nodes: int | None, seconds: float | None) -> str:
    """Say why an engine's moves would depend on the machine's speed, or "" if they would not."""
    if (depth or nodes) and seconds is None:
        return ""
    return (
        "it thinks until its time is up; give it a depth or nodes and no seconds, "
        "as in uci:depth=8,run=stockfish"
    )


@hookimpl
def register_protocols(register: RegisterProtocol) -> None:
    register("uci", Uci, fixed_effort=_fixed_effort)
