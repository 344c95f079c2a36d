"""The record of a game that was played."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import indent
from typing import Literal, NamedTuple, TypeAlias

from plyground.core.board import Board
from plyground.core.moves import Move, Side, other
from plyground.core.turn import ForfeitCode
from plyground.text import listing, one_line

OriginKind: TypeAlias = Literal["unknown", "bundled", "file", "package", "plugin"]
"""`plugin` is a file or a package whose name an earlier release did not record."""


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
        lines = [f"It {self.message}."]
        for title, text in sections.items():
            if text:
                lines += [f"{title}:", indent(text, "  ")]
        return "\n".join(lines)

    def to_json(self) -> dict[str, object]:
        """Return the fault as `--json` prints it, and as a store holds it."""
        return {
            "message": self.message,
            "position": self.position,
            "legal_moves": list(self.legal_moves),
            "traceback": self.traceback,
            "output": self.output,
            "reproduce": self.reproduce,
        }


class BoardOrigin(NamedTuple):
    """Where a game's board came from. One that was read from a file may hold any text at all."""

    kind: OriginKind = "unknown"
    name: str = ""
    """The name of the file or the package."""
    folder: str = ""
    """Where the file was. This is only for the eyes of the store's owner."""

    @property
    def is_plugin(self) -> bool:
        """Whether the board is known not to be Plyground's own."""
        return self.kind not in ("unknown", "bundled")

    def without_folder(self) -> "BoardOrigin":
        """Return what anybody may be told."""
        return self._replace(folder="")

    def added_to(self, board: str) -> str:
        """Return a board's title or spec, followed by the plugin that it came from, if any."""
        if not self.is_plugin:
            return board
        return f"{board} from {one_line(self.name, 80) or 'a plugin'}"

    def to_json(self) -> dict[str, str]:
        """Return the `board_origin` that `--json` prints."""
        return {"kind": self.kind, "name": self.name}


@dataclass(frozen=True, kw_only=True, repr=False)
class GameRecord:
    """One game. `first` and `second` index `players`; `winner` is a side, 0 being `first`.

    The fields from `finished` onwards do not count in equality.
    """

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
    """Whether a person took a hint or took a move back."""
    finished: bool = field(default=True, compare=False)
    """False while the game goes on, when a `winner` of None is no draw."""
    times: tuple[float | None, ...] = field(default=(), compare=False)
    """The seconds that each move took; None where that is not known."""
    infos: tuple[Mapping[str, object] | None, ...] = field(default=(), compare=False)
    """What the player said of each move; None where it said nothing."""
    tags: Mapping[str, str] = field(default_factory=dict, compare=False)
    """What the archive that it was read from says of it, such as its `Event` and `Date`."""
    people: frozenset[Side] = field(default=frozenset(), compare=False)
    """The sides that a person played."""
    helped: frozenset[Side] = field(default=frozenset(), compare=False)
    """The sides that took a hint or took a move back. Old stores say only `assisted`."""
    set_up: bool = field(default=False, compare=False)
    """Whether somebody chose the opening moves."""
    movers: tuple[Side, ...] = field(default=(), compare=False)
    """The side that made each move. A record that was read from a store or a file has none."""
    final_board: Board | None = field(default=None, compare=False)
    """The board after the last move, if this process played the moves."""
    game_id: str = field(default="", compare=False)
    """The `game_id` of its turns. Of stored games, only one that can be continued has it."""
    last_info: Mapping[str, object] | None = field(default=None, compare=False)
    """The info of a reply that ended the game without a move, by resigning or forfeiting."""
    last_side: Side | None = field(default=None, compare=False)
    """The side that gave `last_info`."""
    spent: tuple[Mapping[str, float], Mapping[str, float]] | None = field(
        default=None, compare=False
    )
    """What a store noted that each side spent, as it may lack some `infos`. See `spent_in`."""
    board_origin: BoardOrigin = field(default=BoardOrigin(), compare=False)
    """Whether the board was Plyground's own or a plugin's, as the two may share a name."""
    time_control: str = field(default="", compare=False)
    """The game's clock as PGN writes it, such as `40/60+0.5`; empty if none is known."""
    date: str = field(default="", compare=False)
    """The local day on which a stored game ended, such as `2026-12-31`."""
    round: int | None = field(default=None, compare=False)
    """In a stored tournament, its round from 1; or with no rounds, which pair of games it is in."""

    def player_index(self, side: Side) -> int:
        """Return the index in `players` of whoever played `side`."""
        return self.first if side == 0 else self.second

    def name(self, side: Side) -> str:
        """Return the name of whoever played `side`."""
        return self.players[self.player_index(side)]

    def result(self, names: Sequence[str] = ()) -> str:
        """Describe the ending in a sentence. `names` are by side, in place of the players'."""
        if not self.finished:
            return "The game is not over."
        why = f" ({self.reason.replace('_', ' ')})" if self.reason else ""
        if self.winner is None and self.forfeit:
            return "Both lose: neither could start."
        if self.winner is None:
            return f"It is a draw{why}."
        names = names or (self.name(0), self.name(1))
        winner = names[self.winner]
        loser = names[other(self.winner)]
        if self.forfeit == "timeout" and other(self.winner) in self.people:
            return f"{winner} wins: {loser} ran out of time."
        if self.forfeit:
            return f"{winner} wins: {loser} forfeits ({self.forfeit})."
        if self.reason == "resignation":
            return f"{winner} wins: {loser} resigns."
        return f"{winner} wins{why}."

    def to_json(self, *, times: bool = False) -> dict[str, object]:
        """Return the game as `play --json` prints it. `times` adds each move's time and info."""
        written: dict[str, object] = {
            "first": self.first,
            "second": self.second,
            "seed": self.seed,
            "moves": list(self.moves),
            "opening_plies": self.opening_plies,
            "winner": self.winner,
            "reason": self.reason,
            "forfeit": self.forfeit,
            "fault": self.fault.to_json() if self.fault else None,
            "assisted": self.assisted,
        }
        if self.last_info:
            written["last_info"] = dict(self.last_info)
            written["last_side"] = self.last_side
        if times:
            written["times"] = [None if each is None else round(each, 6) for each in self.times]
            written["infos"] = list(self.infos)
        return written

    def to_full_json(self, game_id: int) -> dict[str, object]:
        """Return the game with all that it takes to stand alone, as `replay --json` prints it."""
        written = {
            "id": game_id,
            "set_up": self.set_up,
            "board": self.board,
            "board_origin": self.board_origin.to_json(),
            "players": list(self.players),
            **self.to_json(times=True),
            "finished": self.finished,
            "tags": dict(self.tags),
            # These follow from the rest, and are for programs that read the lines as a table.
            "first_player": self.name(0),
            "second_player": self.name(1),
            "winning_player": None if self.winner is None else self.name(self.winner),
            "plies": len(self.moves),
        }
        for name in ("time_control", "date", "round"):
            if value := getattr(self, name):
                written[name] = value
        if self.spent:
            written["spent"] = [dict(amounts) for amounts in self.spent]
        return written

    def __getstate__(self) -> dict[str, object]:
        # Records come back from workers in pickles, and a plugin's board need not be picklable.
        return vars(self) | {"final_board": None}

    def describe(self) -> str:
        """Give the players, the board, the moves and the result in one line."""
        moves = " ".join(self.moves) or "no moves"
        return f"{self.name(0)} against {self.name(1)} on {self.board}: {moves}. {self.result()}"

    def __repr__(self) -> str:
        return f"<GameRecord {self.describe()}>"

    def _repr_html_(self) -> str:
        from plyground.drawing import html  # only notebooks need it, and it is a higher layer

        parts = [html.paragraph(self.describe())]
        if self.final_board is not None:
            parts.insert(0, self.final_board._repr_html_())
        if self.fault:
            parts.append(html.preformatted(str(self.fault)))
        return "".join(parts)
