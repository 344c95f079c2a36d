"""What an audit found, and how much that shows."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from plyground.core.board import Board, move_name, move_names, side_name
from plyground.core.moves import Move, Side, other
from plyground.core.record import Fault
from plyground.core.turn import ForfeitCode
from plyground.drawing import html
from plyground.drawing.picture import Picture
from plyground.frontend import setting
from plyground.text import count, listing

Verdict: TypeAlias = Literal["unbeatable", "unbeaten", "inconclusive", "beatable"]
_PLAIN_FIELDS = (
    *("exhaustive", "sampled", "out_of_time", "random", "positions", "judged", "questions"),
    *("blunders", "missed_wins", "lost_by_force"),
)


@dataclass(frozen=True, kw_only=True)
class Loss:
    """A game that the player lost by its own fault."""

    side: Side
    moves: tuple[Move, ...]
    boards: tuple[Board, ...]
    """The initial board, and the board after each move."""
    opening_plies: int
    wrong_ply: int
    wrong_move_number: str
    """As the game's players count: `10.` or `19...`."""
    would_have_held: tuple[Move, ...] = ()
    resigned: bool = False
    forfeit: ForfeitCode | None = None
    fault: Fault | None = None

    def headline(self) -> str:
        """How the game ended."""
        start = self.boards[0]
        names = list(move_names(start, self.moves))
        words = names[self.opening_plies :]
        if self.opening_plies:
            words.insert(0, f"(given {' '.join(names[: self.opening_plies])})")
        line = " ".join(words) or "no moves"
        player, opponent = side_name(start, self.side), side_name(start, other(self.side))
        if self.forfeit:
            return f"As {player}, it forfeits ({self.forfeit}) after {line}."
        if self.resigned:
            return f"As {player}, it resigns after {line}"
        if not self.boards[-1].outcome():
            return f"As {player}, it is lost by force after {line}"
        return f"As {player}, it loses to {opponent} by {line}"

    def mistake(self) -> str:
        """Where it went wrong."""
        board = self.boards[self.wrong_ply]
        deed = "resigning"
        if self.wrong_ply < len(self.moves):
            deed = f"playing {move_name(board, self.moves[self.wrong_ply])}"
        sentence = f"It went wrong at move {self.wrong_move_number.rstrip('.')}, {deed}."
        if not self.would_have_held:
            return sentence
        held = [move_name(board, move) for move in self.would_have_held]
        return f"{sentence} Here, {listing(held, 9)} would have held:"


@dataclass(frozen=True, kw_only=True, repr=False)
class AuditResult:
    """An audit's `verdict`, and its evidence. Counts are of distinct positions."""

    board: str
    player: str
    side_names: tuple[str, str]
    loss: Loss | None
    exhaustive: bool
    """Every line of play was walked."""
    sampled: bool
    too_big: bool
    """It was sampled because of the board's size, and not for want of time."""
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

    @property
    def verdict(self) -> Verdict:
        """Only a whole walk of a player that was shown to be pure is a proof."""
        if self.loss:
            return "beatable"
        is_pure = self.randomness is not None and not self.random and not self.doubts
        if self.exhaustive and is_pure:
            return "unbeatable"
        if self.exhaustive or self.judged:
            return "unbeaten"
        return "inconclusive"

    @property
    def passed(self) -> bool:
        """Whether there is evidence, and no loss."""
        return self.verdict in ("unbeatable", "unbeaten")

    def to_json(self) -> dict[str, Any]:
        """What `audit --json` prints."""
        loss = self.loss
        return {
            "board": self.board,
            "player": self.player,
            "verdict": self.verdict,
            "losing_line": list(loss.moves) if loss else None,
            "side": loss.side if loss else None,
            "opening_plies": loss.opening_plies if loss else None,
            "wrong_ply": loss.wrong_ply if loss else None,
            "would_have_held": list(loss.would_have_held) if loss else [],
            "forfeit": loss.forfeit if loss else None,
            "fault": loss.fault.to_json() if loss and loss.fault else None,
            "randomness": None if self.randomness is None else list(self.randomness),
            "doubts": list(self.doubts),
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
        }

    def __repr__(self) -> str:
        return f"<AuditResult {headline_of(self)}>"

    def _repr_html_(self) -> str:
        parts = [html.paragraph(headline_of(self))]
        if loss := self.loss:
            parts += [html.paragraph(loss.headline()), Picture(loss.boards[-1]).html()]
            if loss.fault:
                parts.append(html.preformatted(str(loss.fault)))
            else:
                parts.append(html.paragraph(loss.mistake()))
                parts.append(Picture(loss.boards[loss.wrong_ply]).html(loss.would_have_held))
        parts += [html.paragraph(sentence) for sentence in method_of(self)]
        return "".join(parts)


def headline_of(result: AuditResult) -> str:
    """Who was audited, and the verdict."""
    return f"{result.player} on {result.board}: {result.verdict}"


def method_of(result: AuditResult) -> list[str]:
    """Sentences on what was checked, and on what that does and does not show."""
    asked = f"{count(result.positions, 'position')}, asked {count(result.questions, 'time')}"
    sentences = [f"{_coverage(result)}: {asked}."]
    if meaning := _meaning(result):
        sentences.append(meaning)
    if result.lost_by_force is not None:
        side = result.side_names[result.lost_by_force]
        sentences.append(f"{side} is lost by force, which is not held against it.")
    if result.judged:
        errors = f"{count(result.blunders, 'blunder')}, {count(result.missed_wins, 'missed win')}"
        sentences.append(f"Against perfect play: {errors}.")
    return sentences


def _coverage(result: AuditResult) -> str:
    the_time = f"the time ({setting('seconds')})"
    if result.exhaustive:
        return "It met every possible opponent, from both sides"
    if result.too_big:
        sampled = "This board is too big to walk, so it was sampled where it can be solved"
        return f"{sampled}, until {the_time} ran out" if result.out_of_time else sampled
    if result.sampled:
        return f"There was no time ({setting('seconds')}) to map this board, so it was sampled"
    if result.loss and result.loss.forfeit:
        return "The walk was cut short by a forfeit"
    if result.out_of_time:
        return f"The walk was cut short by {the_time}"
    return "The walk was cut short by the number of lines"


def _meaning(result: AuditResult) -> str | None:
    """Why the verdict is, or is not, a proof."""
    if result.verdict == "unbeatable":
        return (
            "Its code uses no randomness, clock or file, and it remembers nothing between moves. "
            "So this is a proof."
        )
    if result.verdict == "inconclusive":
        return (
            "None of its moves could be compared with perfect play, so this shows nothing; "
            f"raise {setting('seconds')} or {setting('samples')}, or try a smaller board."
        )
    if result.verdict == "beatable":
        if not result.doubts:
            return None
        uses = listing(result.doubts, 6)
        return f"It uses {uses}, so it may play this line differently in a game by itself."
    no_proof = "so this is no proof: another run may find another move."
    if causes := [*(result.randomness or ()), *result.doubts]:
        return f"It uses {listing(causes, 6)}, {no_proof}"
    if result.random:
        return f"It changed its mind, {no_proof}"
    if result.randomness is None:
        return "Its use of randomness cannot be seen from here, so this is no proof."
    return None
