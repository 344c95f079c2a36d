"""The line protocol, for bots in any language. The manual describes each of its lines."""

import json
import re
from collections.abc import Iterator, Mapping

from plyground import (
    Board,
    Choice,
    GameRecord,
    Program,
    RegisterProtocol,
    Side,
    SpecError,
    Turn,
    hookimpl,
)

_READY = r"ready(?P<answers_ends>\s+end)?"
_AMOUNT = re.compile(r"\+(?P<key>(?!remark=)\w+)=(?P<number>-?[0-9]{1,18}(\.[0-9]+)?)")
_REPLY = r"resign(?:\s+(?P<farewell>.*))?|move(?:\s+(?P<move>\S+)\s*(?P<remark>.*))?"


class Lines:
    """Plyground's own protocol: a few lines for each turn, and `move 3` in reply."""

    def __init__(self, program: Program, options: Mapping[str, str]) -> None:
        if options:
            raise SpecError("the line protocol has no options; put them in the command, after run=")
        self._program = program
        self._is_new_game = False
        program.send("plyground 1")
        self._answers_ends = bool(program.expect(_READY)["answers_ends"])

    def prepare(self, board: Board) -> None:
        """Begin a game. The program hears with its first turn, and is not woken just for this."""
        self._is_new_game = True

    def __call__(self, turn: Turn) -> Choice:
        lines = [*_describe(turn), "go"]
        if self._is_new_game:
            lines.insert(0, "newgame")
            self._is_new_game = False
        self._program.send(*lines)
        reply = self._program.expect(_REPLY)
        if reply[0].startswith("resign"):
            return Choice(None, _info(reply["farewell"]))
        return Choice(reply["move"] or "", _info(reply["remark"]))

    def on_game_end(self, record: GameRecord, side: Side) -> None:
        """Tell the program the result. One that greeted us with `ready end` is waited for."""
        result = "draw"
        if record.winner is not None:
            result = "win" if record.winner == side else "loss"
        reason = "_".join(record.reason.split()) or "-"
        words = ["end", result, reason, record.game_id or "-", str(side), *record.moves]
        self._program.send(" ".join(words))
        if self._answers_ends:
            self._program.expect(_READY)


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
    yield " ".join(["moves", *turn.history])
    rows = view.get("rows")
    if isinstance(rows, list | tuple) and rows and all(map(_is_one_word, rows)):
        yield " ".join(["rows", *rows])
    yield f"view {json.dumps(view)}"
    yield " ".join(["legal", *turn.board.legal_moves()])


def _is_one_word(row: object) -> bool:
    return isinstance(row, str) and row.split() == [row]


def _info(remark: str | None) -> dict[str, object]:
    if not remark:
        return {}
    info: dict[str, object] = {"remark": remark}
    for word in remark.split():
        if word == "out_of_time":
            info[word] = True
        elif amount := _AMOUNT.fullmatch(word):
            number = amount["number"]
            info[amount["key"]] = float(number) if "." in number else int(number)
    return info


@hookimpl
def register_protocols(register: RegisterProtocol) -> None:
    register("lines", Lines)
