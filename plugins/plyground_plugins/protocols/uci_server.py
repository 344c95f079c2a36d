"""UCI in the other direction: one of our players as the engine."""

import re
import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from queue import SimpleQueue
from typing import TYPE_CHECKING, NamedTuple

from plyground import (
    Analysis,
    IllegalMoveError,
    Limit,
    Move,
    PlygroundError,
    Position,
    SpecError,
    __version__,
)
from plyground_plugins.games.chess.chances import centipawns_of
from plyground_plugins.protocols.shared import complaint
from plyground_plugins.protocols.uci_terms import DEFAULT_SECONDS, MOVE, USUAL_START, fen_of

if TYPE_CHECKING:
    from plyground import Caller, HostedPlayer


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
        fen_of(self._start.board)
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
                fen = USUAL_START
            case ["fen", *fields]:
                fen = " ".join(fields)
            case _:
                raise SpecError("write `position startpos` or `position fen FEN`, and any `moves`")
        if fen == fen_of(self._start.board):
            return self._start  # for which the player has got ready, off the clock
        return self._played_on(self._player.start_position({"fen": fen}))

    def _played_on(self, position: Position) -> Position:
        """Our board ends a game at a draw that must be claimed, where the caller may go on.

        So play starts afresh from that board, with no past and, if need be, no draw rules.
        """
        outcome = position.board.outcome()
        if outcome is None or outcome.reason in ("checkmate", "stalemate"):
            return position
        *placement, quiet_plies, number = fen_of(position.board).split()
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
            limit = Limit(seconds=DEFAULT_SECONDS)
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
            words += ["pv", move, *takewhile(MOVE.fullmatch, map(str, rest))]
        case _:
            words += ["pv", move]
    return " ".join(words)


def serve(caller: "Caller", player: "HostedPlayer") -> None:
    """Answer a chess GUI, or any other program that drives UCI engines."""
    _UciServer(caller, player).run()
