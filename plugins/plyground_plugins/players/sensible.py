"""A player that looks one move ahead, as a careful beginner does."""

from collections.abc import Iterator, Mapping, Sequence

from plyground import (
    Board,
    BoardError,
    Choice,
    Move,
    Player,
    RegisterPlayer,
    Turn,
    has_won,
    hookimpl,
    is_safe,
    other,
)

_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))  # rows down, and columns to the right


def choose_move(turn: Turn) -> Choice:
    """Win, else block, else extend an open line, else play at random."""
    board = turn.board
    after = {move: board.play(move) for move in board.legal_moves()}
    if wins := [move for move in after if has_won(turn.side, after[move])]:
        return Choice(turn.rng.choice(wins), {"rule": "win"})

    view = board.view()
    rows = view.get("rows")
    k = view.get("k")
    if isinstance(rows, list | tuple) and isinstance(k, int) and not view.get("misere"):
        return _choose_by_lines(turn, after, rows, k)
    return _choose_by_safety(turn, after)


def _choose_by_lines(
    turn: Turn, after: Mapping[Move, Board], rows: Sequence[str], k: int
) -> Choice:
    """For games that are won by k in a row."""
    mine = "XO"[turn.side]
    theirs = "XO"[other(turn.side)]
    blocks = []
    extensions = []
    for move, board in after.items():
        lines = list(_lines_through_new_marks(rows, board, k))
        if any(line.count(theirs) == k - 1 for line in lines):
            blocks.append(move)
        if any(mine in line and theirs not in line for line in lines):
            extensions.append(move)
    if blocks:
        return Choice(turn.rng.choice(blocks), {"rule": "block"})
    if extensions:
        return Choice(turn.rng.choice(extensions), {"rule": "extend"})
    return Choice(turn.rng.choice(list(after)), {"rule": "random"})


def _choose_by_safety(turn: Turn, after: Mapping[Move, Board]) -> Choice:
    """With no lines to go by, blocking means leaving the opponent no win in one."""
    shuffled = turn.rng.sample(list(after), len(after))
    not_losing = [move for move in shuffled if not has_won(other(turn.side), after[move])]
    candidates = not_losing or shuffled
    try:
        move = next((move for move in candidates if is_safe(turn.board, move)), candidates[0])
    except Exception as error:  # this far ahead, the referee cannot tell that it was the board
        raise BoardError(f"the board failed with {error!r}; try `plyground check`") from error
    return Choice(move, {"rule": "random" if move == shuffled[0] else "block"})


def _lines_through_new_marks(rows: Sequence[str], after: Board, k: int) -> Iterator[str]:
    """Each line of k squares through a square that a move filled, as it was before the move."""
    new_rows = after.view()["rows"]
    assert isinstance(new_rows, list | tuple)
    for row, (old, new) in enumerate(zip(rows, new_rows, strict=False)):
        if old == new:
            continue
        for column, mark in enumerate(old):
            if mark == "." and new[column] != ".":
                yield from _lines_through(rows, row, column, k)


def _lines_through(rows: Sequence[str], row: int, column: int, k: int) -> Iterator[str]:
    for down, right in _DIRECTIONS:
        ray = ""
        for step in range(1 - k, k):
            y = row + step * down
            x = column + step * right
            if 0 <= y < len(rows) and 0 <= x < len(rows[y]):
                ray += rows[y][x]
        for start in range(len(ray) - k + 1):
            yield ray[start : start + k]


def sensible() -> Player:
    """Wins if it can, else blocks, else extends an open line. It can be beaten."""
    return choose_move


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register("sensible", sensible, title="Sensible", order=30)
