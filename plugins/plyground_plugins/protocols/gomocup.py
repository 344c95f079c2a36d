"""The Gomocup protocol, as Petr Lastovicka's "Gomoku AI protocol" describes it."""

from collections.abc import Iterator, Mapping, Sequence
from string import ascii_lowercase

from plyground import (
    Board,
    Choice,
    Forfeit,
    Limit,
    Move,
    Program,
    RegisterProtocol,
    SpecError,
    Turn,
    hookimpl,
)
from plyground_plugins.games.in_a_row.board import InARow
from plyground_plugins.protocols.timing import usable

_UNLIMITED = 2**31 - 1
_SQUARE = r"(?P<suggest>SUGGEST\s+)?(?P<x>-?\d{1,9})\s*,\s*(?P<y>-?\d{1,9})(?:\s.*)?"
_REFUSAL = r"(?P<refusal>(?:ERROR|UNKNOWN)\b.*)"


class Gomocup:
    """Engines for five in a row, such as Rapfi. Each option.NAME=VALUE is sent as INFO."""

    def __init__(self, program: Program, options: Mapping[str, str]) -> None:
        self._program = program
        self._options = [f"INFO {name} {value}" for name, value in options.items()]
        self._size: tuple[int, int] | None = None
        self._known: Sequence[Move] = ()  # the moves on the engine's own board
        self._milliseconds: int | None = None

    def prepare(self, board: Board) -> None:
        """Give the engine an empty board."""
        rules = board.rules if isinstance(board, InARow) else None
        if not (rules and rules.k == 5 and rules.notation == "coordinates"):
            raise SpecError("a Gomocup engine plays five in a row; choose gomoku, or mnk with k=5")
        self._clear((rules.width, rules.height))

    def quit(self) -> None:
        """Let it delete its temporary files."""
        self._send("END")

    def __call__(self, turn: Turn) -> Choice:
        history = turn.history
        # TURN tells of one move, which must be the opponent's.
        continues = bool(history) and history[:-1] == tuple(self._known)
        if self._known and not continues:
            self._clear(self._size)
        self._send(*self._time_limits(turn.limit))
        if continues:
            self._send(f"TURN {self._square(history[-1])}")
        elif history:
            owners = (2 - (len(history) - ply + 1) % 2 for ply in range(len(history)))
            stones = (
                f"{self._square(m)},{owner}" for m, owner in zip(history, owners, strict=True)
            )
            self._send("BOARD", *stones, "DONE")
        else:
            self._send("BEGIN")
        choice = self._answer(turn)
        # Rapfi ignores what it is sent until a moment after it has printed its move.
        self._program.settle()
        self._known = (*history, choice.move or "")
        return choice

    def _clear(self, size: tuple[int, int] | None) -> None:
        assert size
        if self._size == size and not self._known:
            return
        if self._size and not (self._size == size and self._refusal("RESTART") is None):
            self.quit()  # RESTART is optional, and this is the protocol's way round it
            self._program.restart()
            self._size = None
        if not self._size:
            width, height = size
            command = f"START {width}" if width == height else f"RECTSTART {width},{height}"
            if refusal := self._refusal(command):
                raise SpecError(f"the engine cannot play on {width}x{height}: it says {refusal}")
        self._size, self._known, self._milliseconds = size, (), None

    def _refusal(self, command: str) -> str | None:
        self._send(command)
        return self._program.expect(rf"(?i)OK\b.*|{_REFUSAL}")["refusal"]

    def _time_limits(self, limit: Limit) -> Iterator[str]:
        """Under a game clock, the engine shares out its own time."""
        time_left = _milliseconds(limit.clock)
        for_this_move = _milliseconds(limit.seconds) if limit.clock is None else time_left
        if self._milliseconds is None:
            for_the_game = 0 if limit.clock is None else max(1, time_left)  # 0 is no limit
            yield "INFO rule 0"
            yield f"INFO timeout_match {for_the_game}"
            yield f"INFO timeout_turn {for_this_move}"
            yield from self._options
        elif for_this_move != self._milliseconds:
            yield f"INFO timeout_turn {for_this_move}"
        self._milliseconds = for_this_move
        yield f"INFO time_left {time_left}"

    def _answer(self, turn: Turn) -> Choice:
        info = {}
        while True:
            line = self._program.expect(rf"(?i){_SQUARE}|{_REFUSAL}|MESSAGE\s+(?P<message>.*)")
            if line["refusal"]:
                raise Forfeit("crash", f"answered {line['refusal'][:200]}")
            if line["message"]:
                info["message"] = line["message"]
            elif line["suggest"]:
                self._send(f"PLAY {line['x']},{line['y']}")
            elif line["x"]:
                return Choice(self._move(int(line["x"]), int(line["y"]), turn), info)

    def _square(self, move: Move) -> str:
        """The protocol counts from 0 at the top left."""
        assert self._size
        return f"{ascii_lowercase.index(move[0])},{self._size[1] - int(move[1:])}"

    def _move(self, x: int, y: int, turn: Turn) -> Move:
        assert self._size
        move = f"{ascii_lowercase[x]}{self._size[1] - y}" if 0 <= x < self._size[0] else ""
        if move not in turn.board.legal_moves():
            raise Forfeit("illegal_move", f"answered {x},{y}, which is taken or off the board")
        return move

    def _send(self, *lines: str) -> None:
        self._program.send(*(f"{line}\r" for line in lines))  # the manager ends lines with CR LF


def _milliseconds(seconds: float | None) -> int:
    """What the engine may be told of that time. Its move has yet to be read once it has gone."""
    if seconds is None:
        return _UNLIMITED
    return int(min(_UNLIMITED, usable(seconds) * 1000))


@hookimpl
def register_protocols(register: RegisterProtocol) -> None:
    register("gomocup", Gomocup)
