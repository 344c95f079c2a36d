"""The board that tic-tac-toe, m,n,k games, gomoku and Connect Four share."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any, Self

from plyground import Board, Diagram, IllegalMoveError, Move, Outcome, Side, other
from plyground_plugins.games.in_a_row.notation import read_move
from plyground_plugins.games.in_a_row.rules import Rules, bits
from plyground_plugins.games.views import InARowView

_WINS = (Outcome(0, "made_a_line"), Outcome(1, "made_a_line"))  # by side
_FULL = Outcome(None, "full_board")
_SMALL = 25  # on boards with more squares than this, only moves near the stones are promising
_SHORTLIST = 10


@dataclass(frozen=True, init=False, repr=False)
class InARow(Board):
    """Whoever first has k or more in a line wins, or under `misere` loses. See `Rules` for bits."""

    rules: Rules
    side: Side
    mine: int
    """The stones of the side to move."""
    theirs: int
    my_tally: int = field(compare=False)
    their_tally: int = field(compare=False)
    free: int = field(compare=False)
    """The squares that can be played now: none once the game is over."""

    def __init__(
        self,
        rules: Rules,
        side: Side,
        mine: int,
        theirs: int,
        my_tally: int,
        their_tally: int,
        free: int,
    ) -> None:
        # The __init__ that a frozen dataclass would write takes longer than all the rest of `play`.
        fields = self.__dict__
        fields["rules"] = rules
        fields["side"] = side
        fields["mine"] = mine
        fields["theirs"] = theirs
        fields["my_tally"] = my_tally
        fields["their_tally"] = their_tally
        fields["free"] = free

    @classmethod
    def empty(cls, rules: Rules) -> Self:
        """The initial board."""
        return cls(rules, 0, 0, 0, 0, 0, rules.bottom if rules.gravity else rules.squares)

    def __repr__(self) -> str:
        mover = f"{'XO'[self.side]} to move" if self.free else "over"
        return f"<{self.rules.k} in a row, {mover}: {'/'.join(self._rows())}>"

    def to_move(self) -> Side:
        return self.side

    def legal_moves(self) -> Sequence[Move]:
        return [*self.rules.moves_onto(self.free)]

    def play(self, move: Move) -> Self:
        rules = self.rules
        bit = rules.moves.get(move, 0) & self.free
        if not bit:
            # An integer or "B2" still means a move. Otherwise this says why it does not.
            return self.play(self.parse_move(str(move)))
        tally = self.my_tally + rules.steps[bit]
        free = self.free ^ bit
        if (tally + rules.reach[-1]) & rules.tops:
            free = 0  # the stone has completed a line
        elif rules.gravity:
            free |= (bit << 1) & rules.squares
        return type(self)(
            rules,
            0 if self.side else 1,
            self.theirs,
            self.mine | bit,
            self.their_tally,
            tally,
            free,
        )

    def outcome(self) -> Outcome | None:
        if self.free:
            return None
        if self._won_lines():
            if self.rules.misere:
                return Outcome(self.side, "opponent_made_a_line")
            return _WINS[other(self.side)]
        return _FULL

    def key(self) -> Hashable:
        return self.rules.id, self.mine, self.theirs

    def parse_move(self, text: str) -> Move:
        if not self.free:
            raise IllegalMoveError("the game is already over")
        return read_move(self.rules, self.free, text.strip().lower())

    def evaluate(self) -> float:
        """Lines that only one side can still complete count for it, the fuller the more."""
        rules = self.rules
        my_open, their_open = self._open_lines()
        lead = 0
        for n in range(max(1, rules.k - 3), rules.k):
            mine = (self.my_tally + rules.reach[n]) & my_open
            theirs = (self.their_tally + rules.reach[n]) & their_open
            lead += (mine.bit_count() - theirs.bit_count()) * 4 ** (n + 3 - rules.k)
        guess: float = lead / (abs(lead) + 150) * 0.9
        if rules.misere or rules.k == 1:
            return -guess
        # The loop ended on the lines that lack one stone.
        if mine and rules.squares_on(mine) & self.free:
            return 0.99
        if theirs and (rules.squares_on(theirs) & self.free).bit_count() > 1:
            return -0.98
        return guess

    def promising_moves(self) -> Sequence[Move]:
        """A win; else a block; else the squares on the most and the fullest open lines."""
        rules = self.rules
        if rules.misere or not self.free:
            return ()
        my_open, their_open = self._open_lines()
        one_short = rules.reach[-2]
        my_threats = (self.my_tally + one_short) & my_open
        their_threats = (self.their_tally + one_short) & their_open
        for threats in (my_threats, their_threats):
            if threats and (urgent := rules.squares_on(threats) & self.free):
                return [rules.names[bit] for bit in bits(urgent)]

        if rules.gravity or len(rules.names) <= _SMALL:
            return [rules.names[bit] for bit in self._ranked(self.free, my_open, their_open)]
        stones = self.mine | self.theirs
        if not stones:
            return [rules.centre]
        ranked = self._ranked(self.free & rules.around(stones), my_open, their_open)
        return [rules.names[bit] for bit in ranked[:_SHORTLIST]]

    def view(self) -> InARowView:
        rules = self.rules
        return {
            "width": rules.width,
            "height": rules.height,
            "k": rules.k,
            "rows": self._rows(),
            "gravity": rules.gravity,
            "misere": rules.misere,
        }

    def diagram(self) -> Diagram:
        rules = self.rules
        targets = {rules.names[bit]: rules.cell(bit) for bit in bits(self.free)}
        labels: dict[str, Any]
        if rules.notation == "squares":
            labels = {"cell_labels": {cell: move for move, cell in targets.items()}}
        elif rules.notation == "columns":
            labels = {"column_labels": list(rules.moves), "colours": ("Red", "Yellow")}
        else:
            labels = {
                "column_labels": list(ascii_lowercase[: rules.width]),
                "row_labels": [str(row) for row in range(rules.height, 0, -1)],
                "colours": ("Black", "White"),
            }
        return Diagram(
            rows=self._rows(),
            targets=targets,
            winning_cells=[rules.cell(bit) for bit in bits(rules.squares_on(self._won_lines()))],
            ground="blue" if rules.gravity else "wood",
            holes=rules.gravity,
            **labels,
        )

    def _ranked(self, squares: int, my_open: int, their_open: int) -> list[int]:
        """The bits of these squares, best first. Each stone makes a line worth five times more."""
        rules = self.rules
        worth = dict.fromkeys(bits(squares), 0)
        for level, stones in enumerate(range(max(0, rules.k - 4), rules.k - 1)):
            attack = (self.my_tally + rules.reach[stones]) & my_open
            defence = (self.their_tally + rules.reach[stones]) & their_open
            # Shifted down, a lane's top bit lines up with what a stone adds to that lane.
            lanes = (attack | defence) >> (rules.lane - 1)
            weight = 5**level
            for bit in worth:
                worth[bit] += (rules.steps[bit] & lanes).bit_count() * weight
        return sorted(worth, key=worth.__getitem__, reverse=True)

    def _won_lines(self) -> int:
        return (self.their_tally + self.rules.reach[-1]) & self.rules.tops

    def _open_lines(self) -> tuple[int, int]:
        """The lines free of the opponent's stones, for the mover and for the opponent."""
        tops, one = self.rules.tops, self.rules.reach[1]
        touched_by_them = (self.their_tally + one) & tops
        touched_by_me = (self.my_tally + one) & tops
        return tops ^ touched_by_them, tops ^ touched_by_me

    def _rows(self) -> list[str]:
        x, o = (self.theirs, self.mine) if self.side else (self.mine, self.theirs)
        rows = []
        for squares in self.rules.grid:
            row = ""
            for bit in squares:
                if bit & x:
                    row += "X"
                elif bit & o:
                    row += "O"
                else:
                    row += "."
            rows.append(row)
        return rows
