"""What a review says of one move.

A score is the result to expect, so a move is judged by the winning chances that it gives up. To
lose a knight costs much in a level game, and little in one that is won or lost anyway.
"""

from dataclasses import dataclass

from plyground.core.analysis import Analysis, Value
from plyground.core.moves import Move, Side

# The least that a move must cost to earn each verdict.
BLUNDER = 0.6
MISTAKE = 0.3
INACCURACY = 0.15
_MARKS = {"blunder": "??", "mistake": "?", "inaccuracy": "?!", "": ""}


@dataclass(frozen=True, kw_only=True)
class ReviewedMove:
    """One move of a game. Its scores are for the side that made it, from -1 to 1."""

    ply: int
    """Its index in the game's moves."""
    side: Side
    move: Move
    number: str
    name: str
    """With `number`, how the game's players write it: "19..." and "Qxd7"."""
    score: float = 0.0
    value: Value = "unknown"
    """What the move leads to with best play, where that is proven."""
    plies: int | None = None
    """How soon, where that is known. The move itself is counted."""
    line: tuple[Move, ...] = ()
    """The move, and the play that is expected after it. For an error, that is its refutation."""
    judged: bool = True
    """False if the search could not tell whether the move was good."""
    better: Move | None = None
    """A move that scores more or, in a lost position, that holds out longer."""
    better_name: str = ""
    better_line: tuple[Move, ...] = ()
    better_value: Value = "unknown"
    better_plies: int | None = None
    cost: float = 0.0
    """How much more `better` scores. A cost of 2 turns a sure win into a sure loss."""

    @property
    def verdict(self) -> str:
        """`blunder`, `mistake` or `inaccuracy`. It is empty for a move that cost little."""
        if self.cost >= BLUNDER:
            return "blunder"
        if self.cost >= MISTAKE:
            return "mistake"
        if self.cost >= INACCURACY:
            return "inaccuracy"
        return ""

    @property
    def mark(self) -> str:
        """The verdict as it is written after a move: `??`, `?` or `?!`."""
        return _MARKS[self.verdict]

    @property
    def worth(self) -> str:
        """The move's value in brief, as `Analysis.worth` has it."""
        return Analysis(score=self.score, value=self.value, plies=self.plies).worth

    @property
    def missed_best_defence(self) -> bool:
        """Whether the position was lost, but `better` would have held out longer."""
        return self.better is not None and self.better_value == "loss"

    @property
    def loses_sooner(self) -> bool:
        """Whether the move loses, and all that is known of `better` is that it lasts longer."""
        has_better = self.better is not None and self.cost == 0
        return has_better and self.value == "loss" and self.better_value == "unknown"

    @property
    def comment(self) -> str:
        """What there is to say of the move, in a sentence. It is empty for a good move."""
        if not self.judged:
            return "This move cannot be judged."
        if self.verdict:
            return f"{self.verdict.capitalize()}: {self.better_name} was better."
        if self.missed_best_defence:
            return f"Lost anyway, but {self.better_name} holds out longer."
        if self.loses_sooner:
            return f"This loses by force; {self.better_name} holds out longer."
        return ""

    @property
    def lost_chances(self) -> str:
        """What an error cost, in a sentence. Chances are the share of the points to expect."""
        if not self.verdict:
            return ""
        before = (self.score + self.cost + 1) / 2
        after = (self.score + 1) / 2
        return f"The chances fell from {before:.0%} to {after:.0%}."

    def to_json(self) -> dict[str, object]:
        """The move as `replay --review --json` gives it."""
        return {
            "ply": self.ply,
            "side": self.side,
            "move": self.move,
            "number": self.number,
            "name": self.name,
            "score": round(self.score, 3),
            "value": self.value,
            "plies": self.plies,
            "worth": self.worth,
            "judged": self.judged,
            "line": list(self.line),
            "better": self.better,
            "better_line": list(self.better_line),
            "cost": round(self.cost, 3),
            "verdict": self.verdict,
            "mark": self.mark,
            "comment": self.comment,
        }
