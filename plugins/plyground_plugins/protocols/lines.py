"""The line protocol, for bots in any language. The manual describes each of its lines."""

import json
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from plyground import (
    Board,
    Choice,
    Game,
    GameRecord,
    Limit,
    PlygroundError,
    Position,
    Program,
    RegisterProtocol,
    Side,
    SpecError,
    Turn,
    hookimpl,
    other,
)
from plyground_plugins.protocols.shared import complaint

if TYPE_CHECKING:
    from plyground import Caller, HostedPlayer

log = logging.getLogger("plyground")

_READY = r"ready(?P<answers_ends>\s+end)?"
_NUMBER = r"(?P<number>[-+]?[0-9]{1,18}(?P<fraction>(\.[0-9]+)?(e-[0-9]{1,3})?))"
_AMOUNT = re.compile(rf"\+(?P<key>(?!remark=)\w+)={_NUMBER}")
_OF_A_SEARCH = re.compile(rf"(?P<key>score|depth)={_NUMBER}")
_REPLY = r"resign(?:\s+(?P<farewell>.*))?|move(?:\s+(?P<move>\S+)\s*(?P<remark>.*))?"


class Lines:
    """Plyground's own protocol: a few lines for each turn, and `move 3` in reply."""

    def __init__(self, program: Program, options: Mapping[str, str]) -> None:
        if options:
            raise SpecError("the line protocol has no options; put them in the command, after run=")
        self._program = program
        self._is_new_game = False
        program.send("plyground 1")
        self._answers_ends = bool(program.expect(_READY, "`ready`")["answers_ends"])

    def prepare(self, board: Board) -> None:
        """Begin a game. The program hears with its first turn, and is not woken just for this."""
        self._is_new_game = True

    def __call__(self, turn: Turn) -> Choice:
        lines = [*_describe(turn), "go"]
        if self._is_new_game:
            lines.insert(0, "newgame")
            self._is_new_game = False
        self._program.send(*lines)
        reply = self._program.expect(_REPLY, "`move` and a move")
        if reply[0].startswith("resign"):
            return Choice(None, _info(reply["farewell"]))
        return Choice(reply["move"] or "", _info(reply["remark"], reply["move"]))

    def on_game_end(self, record: GameRecord, side: Side) -> None:
        """Tell the program the result. One that greeted us with `ready end` is waited for."""
        result = "draw"
        if record.winner is not None:
            result = "win" if record.winner == side else "loss"
        reason = "_".join(record.reason.split()) or "-"
        words = ["end", result, reason, record.game_id or "-", str(side), *record.moves]
        self._program.send(" ".join(words))
        if self._answers_ends:
            self._program.expect(_READY, "`ready`", to="end")


def _describe(turn: Turn) -> Iterator[str]:
    view = dict(turn.board.view())
    if turn.game_id:
        yield f"id {turn.game_id}"
    yield f"board {turn.board_spec}"
    yield f"side {turn.side}"
    yield f"seed {turn.seed}"
    if turn.limit.seconds is not None:
        yield f"seconds {float(turn.limit.seconds)}"
    if turn.limit.clock is not None:
        yield f"clock {float(turn.limit.clock)} {float(turn.limit.increment)}"
    if turn.limit.moves_to_go:
        yield f"togo {turn.limit.moves_to_go}"  # a bot might take `movestogo` for `moves`
    yield " ".join(["moves", *turn.history])
    rows = view.get("rows")
    if isinstance(rows, list | tuple) and rows and all(map(_is_one_word, rows)):
        yield " ".join(["rows", *rows])
    yield f"view {json.dumps(view)}"
    yield " ".join(["legal", *turn.board.legal_moves()])


def _is_one_word(row: object) -> bool:
    return isinstance(row, str) and row.split() == [row]


def _info(remark: str | None, move: str | None = None) -> dict[str, object]:
    if not remark:
        return {}
    info: dict[str, object] = {"remark": remark}
    for word in remark.split():
        if word == "out_of_time":
            info[word] = True
        elif amount := _AMOUNT.fullmatch(word):
            info[amount["key"]] = _number_in(amount)
        elif move and (fact := _OF_A_SEARCH.fullmatch(word)):
            info[fact["key"]] = _number_in(fact)
            info["line"] = [move]  # which marks these numbers as a search's, and no costs
    return info


def _number_in(word: re.Match[str]) -> float:
    return float(word["number"]) if word["fraction"] else int(word["number"])


# The other direction: our player as the bot.


class _LinesServer:
    """Each turn names its board, so it plays any. The user's is the one that it gets ready for."""

    def __init__(self, player: "HostedPlayer") -> None:
        self._player = player
        self._position = player.start_position()
        self._turn: dict[str, str] = {}
        """The rest of each line since the last `go`, by its first word."""

    def answer(self, word: str, text: str) -> str | None:
        """What to send back, if anything."""
        if word == "go":
            return self._go()
        if word not in ("plyground", "end"):
            self._turn[word] = text
            return None
        try:
            if word == "end":
                self._end(text.split())
            else:
                self._player.new_game(self._position)
        except PlygroundError as error:
            log.warning("%s", error)
        return "ready" if word == "end" else "ready end"

    def _go(self) -> str:
        turn, self._turn = self._turn, {}
        try:
            self._go_to(turn.get("board", self._position.spec), turn.get("moves", "").split())
            if "newgame" in turn:
                self._player.new_game(self._position, turn.get("id", ""))
            seed = _numbers(turn, "seed")
            choice = self._player.choose(
                self._position, _limit(turn), int(seed[0]) if seed else None
            )
        except PlygroundError as error:
            return f"resign {complaint(error)}"
        words = ["resign"] if choice.move is None else ["move", choice.move]
        return " ".join([*words, *_remark(choice.info)])

    def _go_to(self, board: str, moves: Sequence[str]) -> None:
        position = self._position
        if board != position.spec or tuple(moves[: len(position.moves)]) != position.moves:
            position = Position.replay(board, registry=self._player.registry)
        self._position = position.after(moves[len(position.moves) :])

    def _end(self, words: Sequence[str]) -> None:
        match words:
            case ["win" | "draw" | "loss" as result, reason, game_id, "0" | "1" as digit, *moves]:
                side: Side = 0 if digit == "0" else 1
            case _:
                raise SpecError("`end` needs a result, a reason, an id, a side and the moves")
        self._go_to(self._position.spec, moves)
        record = replace(
            Game(self._position, registry=self._player.registry).record(),
            winner={"win": side, "draw": None, "loss": other(side)}[result],
            reason=reason.strip("-"),
            game_id=game_id,
            opening_plies=0,
            finished=True,
        )
        self._player.end_game(record, side)


def _numbers(turn: Mapping[str, str], word: str) -> list[float]:
    """The numbers on one of a turn's lines. There are none if it was not sent."""
    numbers = turn.get(word, "").split()
    if not all(re.fullmatch(r"[0-9]{1,18}(\.[0-9]*)?(e-[0-9]+)?", each) for each in numbers):
        raise SpecError(f"the line `{word}` needs numbers from 0, not {turn[word][:60]!r}")
    return [float(each) for each in numbers]


def _limit(turn: Mapping[str, str]) -> Limit:
    limit = Limit()
    if clock := _numbers(turn, "clock"):
        to_go = _numbers(turn, "togo")
        limit = Limit.on_the_clock(
            clock[0],
            increment=clock[1] if len(clock) > 1 else 0.0,
            moves_to_go=int(to_go[0]) if to_go else None,
        )
    if seconds := _numbers(turn, "seconds"):
        limit = replace(limit, seconds=seconds[0])
    return limit


def _remark(info: Mapping[str, object]) -> Iterator[str]:
    """The words from which `_info` reads back what counts: a cut-off search, a score, costs."""
    if info.get("out_of_time"):
        yield "out_of_time"
    is_a_search = "line" in info
    for key, value in info.items():
        word = f"+{key}={value}"
        if _AMOUNT.fullmatch(word) and not isinstance(value, str):
            yield word.removeprefix("+") if is_a_search else word


def serve(caller: "Caller", player: "HostedPlayer") -> None:
    """Answer another Plyground, or any program that sends these lines."""
    server = _LinesServer(player)
    for line in caller.lines():
        word, _, text = line.partition(" ")
        if answer := server.answer(word, text.strip()):
            caller.send(answer)


@hookimpl
def register_protocols(register: RegisterProtocol) -> None:
    register("lines", Lines, serve=serve)
