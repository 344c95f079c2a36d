"""Tic-tac-toe by rules alone: it counts marks on lines, and never plays a position out."""

from functools import cache
from typing import TypeAlias

from plyground import Board, Choice, RegisterPlayer, Side, SpecError, Turn, hookimpl, other

Squares: TypeAlias = frozenset[int]

_LINES = [
    frozenset(map(int, line)) for line in ("123", "456", "789", "147", "258", "369", "159", "357")
]
_ALL = frozenset(range(1, 10))
_CENTRE = frozenset({5})
_CORNERS = frozenset({1, 3, 7, 9})


class Tactician:
    """Unbeatable, by rules alone. They are: win, block, fork, stop forks, then attack."""

    def prepare(self, board: Board) -> None:
        """Refuse a game that its rules would lose."""
        if board.view()["misere"]:
            raise SpecError("tactician's rules are for making a line, not for misere; use minimax")

    def __call__(self, turn: Turn) -> Choice:
        rows = turn.board.view()["rows"]
        assert isinstance(rows, list)
        marks = "".join(rows)
        mine = _squares_of(turn.side, marks)
        theirs = _squares_of(other(turn.side), marks)
        rule, squares = rule_for(mine, theirs)
        choices = sorted(squares)
        square = choices[0] if len(choices) == 1 else turn.rng.choice(choices)
        return Choice(str(square), {"rule": rule})


def _squares_of(side: Side, marks: str) -> Squares:
    own_mark = "XO"[side]
    return frozenset(square for square, mark in enumerate(marks, 1) if mark == own_mark)


@cache  # there are only a few thousand positions
def rule_for(mine: Squares, theirs: Squares) -> tuple[str, Squares]:
    """The first rule that applies, and the squares that it allows."""
    free = _ALL - mine - theirs
    if wins := _completions(mine, theirs):
        return "win", wins
    if blocks := _completions(theirs, mine):
        return "block", blocks
    if forks := _forks(mine, theirs):
        return "fork", forks
    if not mine:
        # A corner sets the most traps, but it must be answered in the centre.
        if theirs and theirs != _CENTRE:
            return "open", _CENTRE
        return "open", _CORNERS
    safe = [square for square in free if not _allows_fork(mine | {square}, theirs)]
    strengths = {square: _attack_strength(mine | {square}, theirs) for square in safe or free}
    strongest = max(strengths.values())
    best = frozenset(square for square in strengths if strengths[square] == strongest)
    if _forks(theirs, mine):
        return "stop forks", best
    return "attack", best


def _gaps(mine: Squares, theirs: Squares, held: int) -> list[Squares]:
    """The empty squares of each line that has `held` of my marks and none of theirs."""
    return [line - mine for line in _LINES if not line & theirs and len(line & mine) == held]


def _completions(mine: Squares, theirs: Squares) -> Squares:
    """The squares on which I would complete a line."""
    return frozenset().union(*_gaps(mine, theirs, 2))


def _forks(mine: Squares, theirs: Squares) -> Squares:
    """Where two lines that I have begun cross: a mark there threatens both."""
    gaps = [square for gap in _gaps(mine, theirs, 1) for square in gap]
    return frozenset(square for square in gaps if gaps.count(square) > 1)


def _allows_fork(mine: Squares, theirs: Squares) -> bool:
    """Whether they can fork next. If I threaten a line, they can do so only with the block."""
    forks = _forks(theirs, mine)
    if blocks := _completions(mine, theirs):
        return bool(forks & blocks)
    return bool(forks)


def _attack_strength(mine: Squares, theirs: Squares) -> tuple[bool, bool, bool]:
    """A key to compare attacks by, once my mark is made.

    Best is a threat whose block leaves me a fork. Next is a threat that I can follow with another,
    then any threat, and last no threat at all.
    """
    blocks = _completions(mine, theirs)
    if not blocks:
        return False, False, False
    blocked = theirs | blocks
    # If their block is itself a threat, my next mark has only one place to go.
    choices = _completions(blocked, mine) or _ALL
    leaves_fork = bool(choices & _forks(mine, blocked))
    leaves_threat = any(choices & gap for gap in _gaps(mine, blocked, 1))
    return True, leaves_fork, leaves_threat


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register("tactician", Tactician, title="Tactician", order=40, boards=["tictactoe"])
