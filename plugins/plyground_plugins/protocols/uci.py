"""The Universal Chess Interface, as Stefan Meyer-Kahlen's description of April 2006 has it.

Its moves, such as `e2e4` and `a7a8q`, are written just as our chess board's are.
"""

import math
import re
import time
from collections import deque
from collections.abc import Iterable, Mapping, Reversible
from functools import lru_cache

from plyground import (
    Board,
    Choice,
    Limit,
    Move,
    Program,
    RegisterProtocol,
    SpecError,
    Turn,
    hookimpl,
    load_board,
)
from plyground_plugins.games.chess.chances import score_of
from plyground_plugins.protocols.shared import LARGEST_NUMBER, usable
from plyground_plugins.protocols.uci_server import serve
from plyground_plugins.protocols.uci_terms import DEFAULT_SECONDS, MOVE, USUAL_START, fen_of

_MOST_OF_A_CLOCK = 0.8  # the share that one move may take
_POLL_SECONDS = 0.05
_MAX_LINE_MOVES = 20
_MAX_INFOS, _MAX_INFO_CHARS = 1000, 2000  # of a search's `info` lines, so much is kept
_REPLY = r"bestmove(?:\s++(?P<move>\S++).*)?|info\s++(?!string\b)(?P<info>.*)"
# These are for `_facts`. A search is much quicker if its pattern begins with plain text.
_SCORE = re.compile(r" score +(cp|mate) +([-+]?[0-9]{1,9}) ")
_LATER_LINE = re.compile(r" multipv +(?![01] | )")  # any but the engine's best line of play
_EFFORT = re.compile(r" (depth|nodes) +([0-9]{1,18})(?= )")
_LINE = re.compile(rf" pv((?: +{MOVE.pattern}(?= ))+)")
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
        self._efforts = {"depth": depth, "nodes": nodes}
        self._tell(*_option_commands(self._greet(), options))

    def prepare(self, board: Board) -> None:
        """Refuse any game but chess, and make the engine forget the last one."""
        fen_of(board)
        self._tell("ucinewgame")

    def quit(self) -> None:
        """Let it end by itself."""
        self._program.send("quit")

    def __call__(self, turn: Turn) -> Choice:
        began = time.monotonic()
        self._tell(_position_command(turn))
        effort = self._effort(turn.limit)
        limits, seconds = self._limits(turn, effort, spent=time.monotonic() - began)
        go = f"go {limits}"
        self._program.send(go)
        stop_at = time.monotonic() + seconds
        was_stopped = False
        infos: deque[str] = deque(maxlen=_MAX_INFOS)
        while True:
            reply = self._reply_before(stop_at, turn.limit, go)
            if not reply and not was_stopped:
                self._program.send("stop")
                was_stopped = True
            reply = reply or self._program.expect(_REPLY, "`bestmove`", to=go)
            if reply["info"] is None:
                break
            if "score" in reply["info"]:
                infos.append(reply["info"][:_MAX_INFO_CHARS])
        move = (reply["move"] or "").lower()
        info = _parse_info(_last_score(infos), move)
        if was_stopped or not effort:
            info["out_of_time"] = True
        return Choice(None if move == "resign" else move, info)

    def _reply_before(self, deadline: float, limit: Limit, go: str) -> re.Match[str] | None:
        """The next line of its search, or None once the time is up or the limit is stopped."""
        while (seconds := deadline - time.monotonic()) > 0 and not limit.is_stopped:
            if limit.stop is None:
                return self._program.poll(_REPLY, seconds, "`bestmove`", to=go)
            if reply := self._program.poll(_REPLY, min(seconds, _POLL_SECONDS), "`bestmove`", go):
                return reply
        return None

    def _greet(self) -> list[str]:
        """Return the lines in which the engine declares its options."""
        self._program.send("uci")
        declarations: list[str] = []
        while True:
            line = self._program.expect(r"uciok|option\s.*|\? unknown command", "`uciok`")[0]
            if line == "uciok":
                return declarations
            if line.startswith("?"):
                raise SpecError(
                    f"the program did not answer `uci` with `uciok`; it said `{line}`. "
                    "If it is a GTP engine, write gtp in place of uci"
                )
            declarations.append(line)

    def _tell(self, *lines: str) -> None:
        """Send lines, and wait until the engine has dealt with them."""
        self._program.send(*lines, "isready")
        self._program.expect("readyok", "`readyok`")

    def _effort(self, limit: Limit) -> str:
        """The depth and nodes for `go`: the lesser of its own and the turn's."""
        words = []
        for name, own in self._efforts.items():
            if given := [each for each in (own, getattr(limit, name)) if each]:
                words.append(f"{name} {min(given)}")
        return " ".join(words)

    def _limits(self, turn: Turn, effort: str, spent: float) -> tuple[str, float]:
        """Return what follows `go`, and the seconds after which to send `stop`."""
        limit = turn.limit
        if limit.clock is not None and not (effort or self._seconds):
            left = usable(limit.clock) - spent
            return _clocks(turn, left), left * _MOST_OF_A_CLOCK
        given = [each for each in (self._seconds, limit.seconds, limit.clock) if each is not None]
        seconds = usable(min(given, default=math.inf)) - spent
        if effort:
            return effort, seconds
        if not given:
            seconds = DEFAULT_SECONDS
        return f"movetime {_milliseconds(seconds)}", seconds


def _clocks(turn: Turn, own: float) -> str:
    """An engine expects both clocks, so an opponent that has none is said to have the same."""
    opponents = turn.limit.opponent_clock
    if opponents is None:
        opponents = own
    is_white = fen_of(turn.board).split()[1] == "w"
    white, black = (own, opponents) if is_white else (opponents, own)
    increment = round(turn.limit.increment * 1000)
    times = f"wtime {_milliseconds(white)} btime {_milliseconds(black)}"
    times += f" winc {increment} binc {increment}"
    if turn.limit.moves_to_go:
        times += f" movestogo {turn.limit.moves_to_go}"
    return times


def _milliseconds(seconds: float) -> int:
    """This is at least 1, since engines take 0 to mean no limit."""
    return max(1, int(min(seconds * 1000, LARGEST_NUMBER)))


def _position_command(turn: Turn) -> str:
    """Send the whole game where its start is known, so that the engine can see repetitions."""
    start = _initial_fen(turn.board_spec) if turn.history else None
    if start:
        return f"{_start_command(start)} moves {' '.join(turn.history)}"
    return _start_command(fen_of(turn.board))


def _start_command(fen: str) -> str:
    return "position startpos" if fen == USUAL_START else f"position fen {fen}"


@lru_cache(maxsize=16)
def _initial_fen(spec: str) -> str | None:
    try:
        return fen_of(load_board(spec))
    except SpecError:  # the board may be from a plugin that is not installed
        return None


def _last_score(infos: Reversible[str]) -> str:
    """The `_facts` of the last line that scores the best move. An exact score beats a bound."""
    last_bound = ""
    for text in map(_facts, reversed(infos)):
        if not _SCORE.search(text) or _LATER_LINE.search(text):
            continue
        if "bound " not in text:
            return text
        last_bound = last_bound or text
    return last_bound


def _facts(info: str) -> str:
    """An `info` line without its free text, and with a space on each side of every word."""
    return f" {info} ".replace("\t", " ").partition(" string ")[0] + " "


def _parse_info(text: str, move: Move) -> dict[str, object]:
    """Read the `_facts` of a line that has a score, for the move that was then played."""
    score = _SCORE.search(text)
    if not score:
        return {}
    report: dict[str, object] = {name: int(count) for name, count in _EFFORT.findall(text)}
    number = int(score[2])
    if score[1] == "cp":
        report["score"] = round(score_of(number), 3)
        report["centipawns"] = number
    else:
        report["score"] = 1.0 if number > 0 else -1.0
        report["mate"] = number
    if "bound " in text:
        report["bound"] = "lower" if " lowerbound " in text else "upper"
    elif score[1] == "mate":
        report["value"] = "win" if number > 0 else "loss"
        report["plies"] = 2 * number - 1 if number > 0 else -2 * number

    # There is always a line, which marks these numbers as a search's, and no costs.
    found = _LINE.search(text.lower())
    line = found[1].split() if found else []
    if line[:1] != [move]:  # it changed its mind at the last moment, or plays weakly on purpose
        line = [move] if MOVE.fullmatch(move) else []
    report["line"] = line[:_MAX_LINE_MOVES]
    return report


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
    register("uci", Uci, fixed_effort=_fixed_effort, serve=serve, usual_board="chess")
