"""The record of a game that was played."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import indent
from typing import Self

from plyground.core.board import Board
from plyground.core.moves import Move, Side
from plyground.core.turn import ForfeitCode
from plyground.drawing import picture
from plyground.text import listing


@dataclass(frozen=True, kw_only=True)
class Fault:
    """What went wrong in a forfeited game, with all that it takes to mend the bot."""

    message: str
    position: str = ""
    legal_moves: tuple[Move, ...] = ()
    traceback: str = ""
    output: str = ""
    reproduce: str = ""

    def __str__(self) -> str:
        sections = {
            "Position": self.position,
            "Legal moves": listing(self.legal_moves, 100),
            "Its traceback": self.traceback,
            "Its last output": self.output.rstrip(),
            "To reproduce": self.reproduce,
        }
        told = (f"{title}:\n{indent(text, '  ')}" for title, text in sections.items() if text)
        return "\n".join([f"It {self.message}.", *told])

    def to_json(self) -> dict[str, object]:
        """The fault as `--json` gives it."""
        return vars(self) | {"legal_moves": list(self.legal_moves)}


class _Pictured:
    """Room for a record's last board, which is no field: it is not compared, copied or stored."""

    __slots__ = ("_last_board",)

    def __getstate__(self) -> object:
        return self.__dict__


@dataclass(frozen=True, kw_only=True, repr=False)
class GameRecord(_Pictured):
    """One game. `first` and `second` index `players`; `winner` is a side, 0 being `first`."""

    board: str
    players: tuple[str, ...]
    first: int = 0
    second: int = 1
    seed: int
    moves: tuple[Move, ...] = ()
    opening_plies: int = 0
    winner: Side | None = None
    reason: str = ""
    forfeit: ForfeitCode | None = None
    fault: Fault | None = None
    assisted: bool = False
    """A person took a hint or took a move back."""
    finished: bool = field(default=True, compare=False)
    """False while the game goes on, when a `winner` of None is no draw."""
    times: tuple[float | None, ...] = field(default=(), compare=False)
    """The seconds that each move took; None where that is not known."""
    infos: tuple[Mapping[str, object] | None, ...] = field(default=(), compare=False)
    """What the player said of each move; None where it said nothing."""
    tags: Mapping[str, str] = field(default_factory=dict, compare=False)
    """What the archive that it was read from says of it, such as its `Event` and `Date`."""
    _movers: bytes = field(default=b"", compare=False)
    """The side that made each move, until the game is stored."""
    _people: int = field(default=0, compare=False)
    """A bit for each side that a person played: 1 for side 0, and 2 for side 1."""
    _helped: int = field(default=0, compare=False)
    """The same for the people who took a hint or a move back."""
    _set_up: bool = field(default=False, compare=False)
    """Somebody chose the opening moves."""

    def name(self, side: Side) -> str:
        """Who played `side`."""
        return self.players[self.second if side else self.first]

    def result(self, names: Sequence[str] = ()) -> str:
        """The ending as a sentence. `names` are for the two sides, in place of the players'."""
        names = names or (self.name(0), self.name(1))
        if not self.finished:
            return "The game is not over."
        why = f" ({self.reason.replace('_', ' ')})" if self.reason else ""
        if self.winner is None and self.forfeit:
            return "Both lose: neither could start."
        if self.winner is None:
            return f"It is a draw{why}."
        winner, loser = names[self.winner], names[1 - self.winner]
        if self.forfeit:
            return f"{winner} wins: {loser} forfeits ({self.forfeit})."
        if self.reason == "resignation":
            return f"{winner} wins: {loser} resigns."
        return f"{winner} wins{why}."

    def to_json(self) -> dict[str, object]:
        """The game as `play --json` gives it."""
        return {
            "first": self.first,
            "second": self.second,
            "seed": self.seed,
            "moves": list(self.moves),
            "opening_plies": self.opening_plies,
            "winner": self.winner,
            "reason": self.reason,
            "forfeit": self.forfeit,
            "fault": self.fault and self.fault.to_json(),
            "assisted": self.assisted,
        }

    def _timed_json(self) -> dict[str, object]:
        return self.to_json() | {
            "times": [each and round(each, 6) for each in self.times],
            "infos": list(self.infos),
        }

    def _stored_json(self, game_id: int) -> dict[str, object]:
        """As `replay` and `games` give it."""
        whose = {
            "id": game_id,
            "set_up": self._set_up,
            "board": self.board,
            "players": self.players,
        }
        return whose | self._timed_json() | {"finished": self.finished, "tags": dict(self.tags)}

    def __repr__(self) -> str:
        return f"<GameRecord {self._summary()}>"

    def _repr_html_(self) -> str:
        board: Board | None = getattr(self, "_last_board", None)
        return (
            ((board is not None and board._repr_html_()) or "")
            + picture.paragraph(self._summary())
            + (picture.preformatted(str(self.fault)) if self.fault else "")
        )

    def _showing(self, last_board: Board) -> Self:
        object.__setattr__(self, "_last_board", last_board)
        return self

    def _summary(self) -> str:
        moves = " ".join(self.moves) or "no moves"
        return f"{self.name(0)} against {self.name(1)} on {self.board}: {moves}. {self.result()}"
