"""The line protocol, for bots in any language. docs/programs.md describes it."""

import json
from collections.abc import Iterator, Mapping

from plyground import Board, Choice, Program, RegisterProtocol, SpecError, Turn, hookimpl


class Lines:
    """Plyground's own protocol: a few lines for each turn, and `move 3` in reply."""

    def __init__(self, program: Program, options: Mapping[str, str]) -> None:
        if options:
            raise SpecError("the line protocol has no options; put them in the command, after run=")
        self._program = program
        self._news: list[str] = []
        program.send("plyground 1")
        program.expect("ready")

    def prepare(self, board: Board) -> None:
        """Sent with the first turn, as a paused program would be woken only to wait again."""
        self._news = ["newgame"]

    def __call__(self, turn: Turn) -> Choice:
        self._program.send(*self._news, *_describe(turn), "go")
        self._news = []
        reply = self._program.expect(r"resign(?:\s+(.*))?|move(?:\s+(\S+)\s*(.*))?")
        remark = reply[1] or reply[3]
        move = None if reply[0].startswith("resign") else reply[2] or ""
        info: dict[str, object] = {"remark": remark} if remark else {}
        if remark and "out_of_time" in remark.split():
            info["out_of_time"] = True
        return Choice(move, info)


def _describe(turn: Turn) -> Iterator[str]:
    view = dict(turn.board.view())
    yield f"board {turn.board_spec}"
    yield f"side {turn.side}"
    yield f"seed {turn.seed}"
    if turn.limit.seconds is not None:
        yield f"seconds {float(turn.limit.seconds)}"
    if turn.limit.clock is not None:
        yield f"clock {float(turn.limit.clock)} {float(turn.limit.increment)}"
    yield " ".join(["moves", *turn.history])
    rows = view.get("rows")
    if isinstance(rows, list | tuple) and rows and all(str(row).split() == [row] for row in rows):
        yield " ".join(["rows", *rows])
    yield f"view {json.dumps(view)}"
    yield " ".join(["legal", *turn.board.legal_moves()])


@hookimpl
def register_protocols(register: RegisterProtocol) -> None:
    register("lines", Lines)
