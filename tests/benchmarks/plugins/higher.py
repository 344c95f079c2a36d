"""A game in which a bot's true strength can be set exactly."""

from dataclasses import dataclass

from plyground import Board, Outcome, hookimpl

NUMBERS = [str(number) for number in range(1000)]


@dataclass(frozen=True)
class Higher(Board):
    """Each side names a number below 1,000, and the higher one wins."""

    named: tuple[int, ...] = ()

    def to_move(self):
        return len(self.named) % 2

    def legal_moves(self):
        return NUMBERS if len(self.named) < 2 else []

    def play(self, move):
        return Higher((*self.named, int(move)))

    def outcome(self):
        if len(self.named) < 2:
            return None
        first, second = self.named
        if first == second:
            return Outcome(None, "same_number")
        return Outcome(int(second > first), "higher_number")


@hookimpl
def register_boards(register):
    register("higher", lambda: Higher())
