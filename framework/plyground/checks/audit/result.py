"""What an audit found, and how much that shows."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

from plyground.core.board import Board, move_name, move_names, side_name
from plyground.core.moves import Move, Side, other
from plyground.core.record import Fault
from plyground.core.turn import ForfeitCode
from plyground.drawing import picture
from plyground.frontend import setting
from plyground.text import count, listing

Verdict: TypeAlias = Literal["unbeatable", "unbeaten", "inconclusive", "beatable"]


@dataclass(frozen=True, kw_only=True)
class Loss:
    """A game that the player lost by its own fault."""

    side: Side
    moves: tuple[Move, ...]
    boards: tuple[Board, ...]
    """The initial board, and the board after each move."""
    opening_plies: int
    wrong_ply: int
    would_have_held: tuple[Move, ...] = ()
    resigned: bool = False
    forfeit: ForfeitCode | None = None
    fault: Fault | None = None

    def headline(self) -> str:
        """How the game ended."""
        moves = list(move_names(self.boards[0], self.moves))
        given, rest = moves[: self.opening_plies], moves[self.opening_plies :]
        line = " ".join([f"(given {' '.join(given)})"] * bool(given) + rest) or "no moves"
        loser, winner = (side_name(self.boards[0], side) for side in (self.side, other(self.side)))
        if self.forfeit:
            return f"As {loser}, it forfeits ({self.forfeit}) after {line}."
        ending = "resigns after" if self.resigned else f"loses to {winner} by"
        return f"As {loser}, it {ending} {line}"

    def mistake(self) -> str:
        """Where it went wrong."""
        ply, name = self.wrong_ply, partial(move_name, self.boards[self.wrong_ply])
        held = [name(move) for move in self.would_have_held]
        deed = f"playing {name(self.moves[ply])}" if ply < len(self.moves) else "resigning"
        instead = f" Here, {listing(held, 9)} would have held:" if held else ""
        return f"It went wrong at move {ply + 1}, {deed}.{instead}"


@dataclass(frozen=True, kw_only=True, repr=False)
class AuditResult:
    """An audit's `verdict`, and its evidence. Counts are of distinct positions."""

    board: str
    player: str
    exhaustive: bool
    """Every line of play was walked."""
    sampled: bool
    out_of_time: bool
    randomness: tuple[str, ...] | None
    """The sources that the player uses; None where they cannot be seen."""
    random: bool
    doubts: tuple[str, ...] = ()
    """Whatever else it uses that could change its moves, such as files or its own state."""
    positions: int
    judged: int
    """In how many positions its reply could be compared with perfect play."""
    questions: int
    blunders: int
    missed_wins: int
    lost_by_force: Side | None
    _loss: Loss | None
    _too_big: bool
    _sides: tuple[str, str]

    @property
    def verdict(self) -> Verdict:
        """Only a whole walk of a player that was shown to be pure is a proof."""
        if self._loss:
            return "beatable"
        is_pure = self.randomness is not None and not self.random and not self.doubts
        if self.exhaustive and is_pure:
            return "unbeatable"
        return "unbeaten" if self.judged or self.exhaustive else "inconclusive"

    @property
    def passed(self) -> bool:
        """Whether there is evidence, and no loss."""
        return self.verdict in ("unbeatable", "unbeaten")

    def to_json(self) -> dict[str, Any]:
        """What `audit --json` prints."""
        loss = self._loss
        return {
            "board": self.board,
            "player": self.player,
            "verdict": self.verdict,
            "losing_line": loss and list(loss.moves),
            "side": loss and loss.side,
            "opening_plies": loss and loss.opening_plies,
            "wrong_ply": loss and loss.wrong_ply,
            "would_have_held": list(loss.would_have_held if loss else ()),
            "forfeit": loss and loss.forfeit,
            "fault": loss and loss.fault and loss.fault.to_json(),
            "randomness": None if self.randomness is None else list(self.randomness),
            "doubts": list(self.doubts),
        } | {key: getattr(self, key) for key in _AS_THEY_ARE}

    def __repr__(self) -> str:
        return f"<AuditResult {self._headline()}>"

    def _repr_html_(self) -> str:
        parts = [picture.paragraph(self._headline())]
        if loss := self._loss:
            parts += [picture.paragraph(loss.headline()), loss.boards[-1]._repr_html_()]
            if loss.fault:
                parts.append(picture.preformatted(str(loss.fault)))
            else:
                parts += [
                    picture.paragraph(loss.mistake()),
                    loss.boards[loss.wrong_ply]._repr_html_(),
                ]
        return "".join([*parts, *map(picture.paragraph, self._method())])

    def _headline(self) -> str:
        return f"{self.player} on {self.board}: {self.verdict}"

    def _method(self) -> list[str]:
        """What was checked, and what that does and does not show."""
        lines = [
            f"{self._coverage()}: {count(self.positions, 'position')}, "
            f"asked {count(self.questions, 'time')}."
        ]
        if self.verdict == "unbeatable":
            lines.append(
                "Its code uses no randomness, clock or file, and it remembers nothing between "
                "moves. So this is a proof."
            )
        elif self.verdict == "inconclusive":
            lines.append(
                "None of its moves could be compared with perfect play, so this shows nothing; "
                f"raise {setting('seconds')} or {setting('samples')}, or try a smaller board."
            )
        elif (self.random or self.doubts) and not self._loss:
            causes = [*(self.randomness or ()), *self.doubts]
            used = f"uses {listing(causes, 6)}" if causes else "changed its mind"
            lines.append(f"It {used}, so this is no proof: another run may find another move.")
        elif self.randomness is None and not self._loss:
            lines.append("Its use of randomness cannot be seen from here, so this is no proof.")
        elif self.doubts:
            lines.append(
                f"It uses {listing(self.doubts, 6)}, so it may play this line differently in a "
                "game by itself."
            )
        if self.lost_by_force is not None:
            lines.append(
                f"{self._sides[self.lost_by_force]} is lost by force, which is not held against it."
            )
        if self.judged:
            lines.append(
                f"Against perfect play: {count(self.blunders, 'blunder')}, "
                f"{count(self.missed_wins, 'missed win')}."
            )
        return lines

    def _coverage(self) -> str:
        if self.exhaustive:
            return "It met every possible opponent, from both sides"
        if self._too_big:
            late = f", until the time ({setting('seconds')}) ran out" * self.out_of_time
            return f"This board is too big to walk, so it was sampled where it can be solved{late}"
        if self.sampled:
            return f"There was no time ({setting('seconds')}) to map this board, so it was sampled"
        if self._loss and self._loss.forfeit:
            return "The walk was cut short by a forfeit"
        why = f"the time ({setting('seconds')})" if self.out_of_time else "the number of lines"
        return f"The walk was cut short by {why}"


_AS_THEY_ARE = (
    *("exhaustive", "sampled", "out_of_time", "random", "positions", "judged", "questions"),
    *("blunders", "missed_wins", "lost_by_force"),
)
