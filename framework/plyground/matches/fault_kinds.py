"""A player's forfeits, sorted into kinds: a `KeyError` and a `ZeroDivisionError` are two faults."""

import re
from dataclasses import dataclass, field

from plyground.core.moves import Side
from plyground.core.record import GameRecord
from plyground.text import count

MOST_CRASHES = 5
"""How many kinds of crash are explained for one player."""

_EXCEPTION = re.compile(r"\braised ([\w.<>]+)")
# What differs between two cases of one fault: numbers, and all from a quotation or a colon onwards.
_PARTICULARS = re.compile(r"""\d+|[:;('"`].*""", re.DOTALL)


def side_at_fault(game: GameRecord) -> Side:
    """Whose `fault` a forfeited game has. When both sides lose, it has only that of side 0."""
    return 1 if game.winner == 0 else 0


@dataclass
class FaultKind:
    """The games that a player forfeited in one way."""

    code: str
    exception: str
    """The name of the exception that it raised, if it did."""
    game: GameRecord
    """The first of those games."""
    game_id: int = field(compare=False)
    games: int = 0

    @property
    def name(self) -> str:
        """Such as `timeout`, or `crash (KeyError)`."""
        return f"{self.code} ({self.exception})" if self.exception else self.code

    def to_json(self) -> dict[str, object]:
        """One of a standing's `forfeit_kinds`. The message is that of its first game."""
        message = self.game.fault.message if self.game.fault else None
        return {"forfeit": self.code, "games": self.games, "message": message}


@dataclass
class FaultKinds:
    """One player's forfeits."""

    kinds: dict[tuple[str, str], FaultKind] = field(default_factory=dict)
    """By their code and cause, in the order in which they first happened."""

    def add(self, game: GameRecord, game_id: int = 0, *, games: int = 1) -> FaultKind:
        """Count a game that this player forfeited, or several like it, and return its kind."""
        assert game.forfeit
        cause = exception = ""
        if game.forfeit == "crash" and game.fault:
            raised = _EXCEPTION.search(game.fault.message)
            exception = raised[1] if raised else ""
            cause = exception or _PARTICULARS.sub("", game.fault.message)
        new = FaultKind(game.forfeit, exception, game, game_id)
        kind = self.kinds.setdefault((game.forfeit, cause), new)
        kind.games += games
        return kind

    def commonest(self) -> list[FaultKind]:
        """Every kind, with the most games first."""
        return sorted(self.kinds.values(), key=lambda kind: -kind.games)

    def shown(self) -> list[FaultKind]:
        """The kinds to explain: all but the rarer crashes."""
        rare = self._rare()
        return [kind for kind in self.commonest() if kind not in rare]

    def summary(self) -> str:
        """The counts in a line, such as `7 crash (KeyError), 2 timeout`."""
        counts = [f"{kind.games:,} {kind.name}" for kind in self.shown()]
        if rare := self._rare():
            counts.append(f"{sum(kind.games for kind in rare):,} of rarer kinds")
        return ", ".join(counts)

    def left_out(self) -> str:
        """A sentence about the kinds that are not `shown`, if there are any."""
        rare = self._rare()
        if not rare:
            return ""
        games = count(sum(kind.games for kind in rare), "more game")
        return (
            f"It crashed in {games}, in {count(len(rare), 'other way')}. "
            f"Only the {MOST_CRASHES} commonest kinds of crash are shown."
        )

    def _rare(self) -> list[FaultKind]:
        return [kind for kind in self.commonest() if kind.code == "crash"][MOST_CRASHES:]
