"""The Universal Chess Interface, as Stefan Meyer-Kahlen's description of April 2006 has it.

Its moves, such as `e2e4` and `a7a8q`, are written just as our chess board's are.
"""

import math
import re
import threading
import time
from collections import deque
from collections.abc import Iterable, Mapping, Reversible
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from queue import SimpleQueue
from typing import TYPE_CHECKING, NamedTuple

from plyground import (
    Analysis,
    Board,
    Choice,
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
    load_board,
)
from plyground_plugins.games.chess.chances import centipawns_of, score_of
from plyground_plugins.protocols.failures import complaint
from plyground_plugins.protocols.timing import LARGEST_NUMBER, usable

if TYPE_CHECKING:
    from plyground import Caller, HostedPlayer

_USUAL_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
_DEFAULT_SECONDS = 1.0
_MOST_OF_A_CLOCK = 0.8  # the share that one move may take
_POLL_SECONDS = 0.05
_MAX_LINE_MOVES = 20
_MAX_INFOS, _MAX_INFO_CHARS = 1000, 2000  # of a search's `info` lines, so much is kept
_MOVE = re.compile(r"[a-h][1-8][a-h][1-8][qrbn]?")
_REPLY = r"bestmove(?:\s++(?P<move>\S++).*)?|info\s++(?!string\b)(?P<info>.*)"
# These are for `_facts`. A search is much quicker if its pattern begins with plain text.
_SCORE = re.compile(r" score +(cp|mate) +([-+]?[0-9]{1,9}) ")
_LATER_LINE = re.compile(r" multipv +(?![01] | )")  # any but the engine's best line of play
_EFFORT = re.compile(r" (depth|nodes) +([0-9]{1,18})(?= )")
_LINE = re.compile(rf" pv((?: +{_MOVE.pattern}(?= ))+)")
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
        _fen(board)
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
    times += f" winc {increment} binc {increment}"
    if turn.limit.moves_to_go:
        times += f" movestogo {turn.limit.moves_to_go}"
    return times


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
        line = [move] if _MOVE.fullmatch(move) else []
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


# The other direction: our player as the engine.


class _Spin(NamedTuple):
    """An option that is a whole number."""

    default: int
    least: int
    most: int


_HASH, _THREADS, _OVERHEAD = "Hash", "Threads", "Move Overhead"
_OUR_OPTIONS = {
    _HASH: _Spin(32, 1, 4096),  # megabytes
    _THREADS: _Spin(1, 1, 64),
    _OVERHEAD: _Spin(10, 0, 5000),  # the milliseconds that a move takes to reach the clock
}
_COMMAND = re.compile(
    r"(?:^|\s)(uci|debug|isready|setoption|register|ucinewgame|position|go|stop|ponderhit|quit)"
    r"(?:\s|$)(.*)",
    re.IGNORECASE,
)
_GO_NUMBER = re.compile(r"\b([wb]time|[wb]inc|movestogo|depth|nodes|mate|movetime)\b ?(\S*)")
_NO_MOVE = "0000"


class _Command(NamedTuple):
    name: str
    text: str
    stop: threading.Event
    """Set once a `stop` has followed it."""


class _UciServer:
    """One thread reads, so that it can stop a search. The other obeys the commands in order."""

    def __init__(self, caller: "Caller", player: "HostedPlayer") -> None:
        self._caller = caller
        self._player = player
        self._commands: SimpleQueue[_Command] = SimpleQueue()
        self._searches: list[_Command] = []
        """Each `go` that is not yet answered."""
        self._options = {name: spin.default for name, spin in _OUR_OPTIONS.items()}
        self._start = player.start_position()
        _fen(self._start.board)
        self._position: Position | None = self._start
        self._position_words: list[str] = []
        self._is_ready = False

    def run(self) -> None:
        threading.Thread(target=self._read, name="uci", daemon=True).start()
        while (command := self._commands.get()).name != "quit":
            try:
                self._obey(command)
            except PlygroundError as error:
                self._complain(complaint(error))

    def _read(self) -> None:
        """As the protocol asks, unknown words before a command are skipped."""
        for line in self._caller.lines():
            found = _COMMAND.search(" ".join(line.split()))
            if not found:
                if line:
                    self._complain(f"unknown command: {line[:100]}")
                continue
            command = _Command(found[1].lower(), found[2], threading.Event())
            if command.name in ("stop", "ponderhit", "quit"):
                for search in list(self._searches):
                    search.stop.set()
            if command.name == "go":
                self._searches.append(command)
            if command.name == "isready" and self._searches:
                self._caller.send("readyok")
            else:
                self._commands.put(command)

        # The input has ended. A search that has an end of its own may still finish.
        for search in list(self._searches):
            if _waits_for_stop(search) or not _GO_NUMBER.search(search.text):
                search.stop.set()
        self._commands.put(_Command("quit", "", threading.Event()))

    def _obey(self, command: _Command) -> None:
        match command.name:
            case "uci":
                self._introduce()
            case "setoption":
                self._set_option(command.text)
            case "ucinewgame":
                self._is_ready = False
            case "isready":
                try:
                    self._get_ready()
                finally:
                    self._caller.send("readyok")
            case "position":
                self._set_position(command.text.split())
            case "go":
                self._go(command)

    def _introduce(self) -> None:
        lines = [
            f"id name {self._player.name} (Plyground {__version__})",
            "id author Plyground",
        ]
        for name, (default, least, most) in _OUR_OPTIONS.items():
            lines.append(f"option name {name} type spin default {default} min {least} max {most}")
        self._caller.send(*lines, "uciok")

    def _set_option(self, text: str) -> None:
        given, _, value = text.lower().removeprefix("name ").partition(" value ")
        name = next((name for name in _OUR_OPTIONS if name.lower() == given), None)
        if name is None:
            raise SpecError(f"no option {given[:60]!r}; choose from {', '.join(_OUR_OPTIONS)}")
        _, least, most = _OUR_OPTIONS[name]
        if not (re.fullmatch(r"[0-9]{1,9}", value) and least <= int(value) <= most):
            raise SpecError(f"{name} must be from {least} to {most}, not {value[:60]!r}")
        if name == _HASH and int(value) != self._options[name]:
            self._is_ready = False
        self._options[name] = int(value)

    def _get_ready(self) -> None:
        """This is where an engine is compiled, the first time that it is used on a machine."""
        if not self._is_ready:
            self._player.new_game(self._start)
            self._is_ready = True
            self._player.new_tables(self._start, self._options[_HASH])

    def _set_position(self, words: list[str]) -> None:
        """A game's every move is sent each time, on the clock. So only the new ones are played."""
        if "moves" not in words:
            words = [*words, "moves"]
        position = self._position
        last_words = self._position_words
        self._position = None  # after a mistake, no move is better than one for an old position
        self._position_words = []

        if position and last_words and words[: len(last_words)] == last_words:
            new_moves = words[len(last_words) :]
        else:
            moves_at = words.index("moves")
            position = self._start_of(words[:moves_at])
            new_moves = words[moves_at + 1 :]
        for move in new_moves:
            position = self._played_on(position.after([position.parse_move(move)]))
        self._position = position
        self._position_words = words
        self._get_ready()
        self._player.get_ready(position)

    def _start_of(self, words: list[str]) -> Position:
        match words:
            case ["startpos"]:
                fen = _USUAL_START
            case ["fen", *fields]:
                fen = " ".join(fields)
            case _:
                raise SpecError("write `position startpos` or `position fen FEN`, and any `moves`")
        if fen == _fen(self._start.board):
            return self._start  # for which the player has got ready, off the clock
        return self._played_on(self._player.start_position({"fen": fen}))

    def _played_on(self, position: Position) -> Position:
        """Our board ends a game at a draw that must be claimed, where the caller may go on.

        So play starts afresh from that board, with no past and, if need be, no draw rules.
        """
        outcome = position.board.outcome()
        if outcome is None or outcome.reason in ("checkmate", "stalemate"):
            return position
        *placement, quiet_plies, number = _fen(position.board).split()
        if outcome.reason == "fifty_moves":
            quiet_plies = "0"
        options = {"fen": " ".join([*placement, quiet_plies, number])}
        if self._player.start_position(options).board.outcome():
            options["play_on"] = "true"
        return self._player.start_position(options)

    def _go(self, command: _Command) -> None:
        move = None
        try:
            move = self._search(command)
        except PlygroundError as error:
            self._complain(complaint(error))
        if _waits_for_stop(command):
            command.stop.wait()
        self._searches.remove(command)
        self._caller.send(f"bestmove {move or _NO_MOVE}")

    def _search(self, command: _Command) -> Move | None:
        position = self._position
        if position is None:
            raise IllegalMoveError("the last position could not be read; send another")
        if outcome := position.board.outcome():
            score = "cp 0" if outcome.winner is None else "mate 0"
            self._caller.send(f"info depth 0 score {score}")
        if "searchmoves" in command.text:
            self._complain("searchmoves is not supported, so every move is searched")
        self._get_ready()
        began = time.perf_counter()

        def report(found: Analysis) -> None:
            line = found.lines[found.moves[0]]
            facts = vars(found) | {"line": line}
            self._caller.send(_info_line(facts, line[0], time.perf_counter() - began))

        limit = replace(
            self._limit_of(command, is_white=position.board.to_move() == 0),
            threads=self._options[_THREADS],
            stop=command.stop,
            on_depth=report,
        )
        choice = self._player.choose(position, limit)
        if choice.move is None:
            self._complain(f"{self._player.name} resigns")
        else:
            self._caller.send(_info_line(choice.info, choice.move, time.perf_counter() - began))
        return choice.move

    def _limit_of(self, command: _Command, *, is_white: bool) -> Limit:
        numbers = {}
        for name, value in _GO_NUMBER.findall(command.text):
            if not re.fullmatch(r"[-+]?[0-9]{1,18}", value):
                self._complain(f"{name} must be a whole number, not {value[:60]!r}; taking it as 0")
                value = "0"
            numbers[name] = max(0, int(value))
        if "infinite" in command.text:
            return Limit()

        def seconds(name: str) -> float:
            return max(0, numbers[name] - self._options[_OVERHEAD]) / 1000

        limit = Limit()
        own, other = ("w", "b") if is_white else ("b", "w")
        if "movetime" in numbers:
            limit = Limit(seconds=seconds("movetime"))
        elif f"{own}time" in numbers:
            limit = Limit.on_the_clock(
                seconds(f"{own}time"),
                increment=numbers.get(f"{own}inc", 0) / 1000,
                opponent_clock=seconds(f"{other}time") if f"{other}time" in numbers else None,
                moves_to_go=numbers.get("movestogo"),
            )
        elif f"{other}time" in numbers:
            self._complain(f"{own}time is missing, so the move has one second")
            limit = Limit(seconds=_DEFAULT_SECONDS)
        if "mate" in numbers:  # with room to spare, as reductions can hide a mate for a while
            limit = replace(limit, depth=4 * numbers["mate"] + 4)
        if "depth" in numbers:
            limit = replace(limit, depth=max(1, numbers["depth"]))
        if "nodes" in numbers:
            limit = replace(limit, nodes=max(1, numbers["nodes"]))
        return limit

    def _complain(self, text: str) -> None:
        self._caller.send(f"info string {text}")


def _waits_for_stop(go: _Command) -> bool:
    """Whether its answer must be held back, however soon the search ends."""
    return "infinite" in go.text or "ponder" in go.text


def _info_line(facts: Mapping[str, object], move: Move, seconds: float) -> str:
    """Write what a search says of its move. A bot's facts may be missing, or of any type."""
    words = ["info"]
    match facts:
        case {"depth": int(depth)}:
            words.append(f"depth {depth:d}")
    match facts:
        case {"value": "win", "plies": int(plies)}:
            words.append(f"score mate {(plies + 1) // 2}")
        case {"value": "loss", "plies": int(plies)}:
            words.append(f"score mate {-(plies // 2)}")
        case {"centipawns": int(centipawns)}:
            words.append(f"score cp {centipawns:d}")
        case {"score": float(score) | int(score)} if -1 <= score <= 1:
            words.append(f"score cp {centipawns_of(score)}")
    match facts:
        case {"nodes": int(nodes)}:
            words.append(f"nodes {nodes:d} nps {int(min(nodes, 2**62) / max(seconds, 0.001))}")
    words.append(f"time {round(1000 * seconds)}")
    match facts:
        case {"line": [first, *rest]} if first == move:
            words += ["pv", move, *takewhile(_MOVE.fullmatch, map(str, rest))]
        case _:
            words += ["pv", move]
    return " ".join(words)


def serve(caller: "Caller", player: "HostedPlayer") -> None:
    """Answer a chess GUI, or any other program that drives UCI engines."""
    _UciServer(caller, player).run()


@hookimpl
def register_protocols(register: RegisterProtocol) -> None:
    register("uci", Uci, fixed_effort=_fixed_effort, serve=serve, usual_board="chess")
