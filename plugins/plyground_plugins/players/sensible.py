"""A player that looks one move ahead, as a careful beginner does."""

from collections.abc import Iterator, Sequence

from plyground import Board, BoardError, Choice, Player, RegisterPlayer, Side, Turn, hookimpl, other


def choose_move(turn: Turn) -> Choice:
    """Win, else block, else extend an open line, else play at random."""
    board, side = turn.board, turn.side
    after = {move: board.play(move) for move in board.legal_moves()}
    if wins := [move for move in after if _won_by(side, after[move])]:
        return Choice(turn.rng.choice(wins), {"rule": "win"})

    view = board.view()
    rows, k = view.get("rows"), view.get("k")
    if isinstance(rows, list | tuple) and isinstance(k, int) and not view.get("misere"):
        mine, theirs = "XO"[side], "XO"[other(side)]
        lines = {move: list(_lines_through(rows, after[move], k)) for move in after}
        rules = {
            "block": [m for m in after if any(x.count(theirs) == k - 1 for x in lines[m])],
            "extend": [m for m in after if any(mine in x and theirs not in x for x in lines[m])],
        }
        for rule, moves in rules.items():
            if moves:
                return Choice(turn.rng.choice(moves), {"rule": rule})
        return Choice(turn.rng.choice(list(after)), {"rule": "random"})

    # With no lines to go by, blocking means leaving the opponent no win in one.
    shuffled = turn.rng.sample(list(after), len(after))
    playable = [move for move in shuffled if not _won_by(other(side), after[move])] or shuffled
    move = next((m for m in playable if not _can_win(other(side), after[m])), playable[0])
    return Choice(move, {"rule": "random" if move == shuffled[0] else "block"})


def _won_by(side: Side, board: Board) -> bool:
    outcome = board.outcome()
    return outcome is not None and outcome.winner == side


def _can_win(side: Side, board: Board) -> bool:
    moves = board.legal_moves() if board.to_move() == side else ()
    try:
        return any(_won_by(side, board.play(move)) for move in moves)
    except Exception as error:  # this far ahead, the referee cannot tell that it was the board
        raise BoardError(f"the board failed with {error!r}; try `plyground check`") from error


def _lines_through(rows: Sequence[str], after: Board, k: int) -> Iterator[str]:
    """Each line of k, as it was before the move, through an empty square that the move filled."""
    now = after.view()["rows"]
    assert isinstance(now, list | tuple)
    for r, (old, new) in enumerate(zip(rows, now, strict=False)):
        for c in range(len(old) if old != new else 0):
            if old[c] == "." != new[c]:
                for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
                    cells = ((r + i * down, c + i * right) for i in range(1 - k, k))
                    ray = "".join(
                        rows[y][x] for y, x in cells if 0 <= y < len(rows) and 0 <= x < len(rows[y])
                    )
                    yield from (ray[i : i + k] for i in range(len(ray) - k + 1))


def sensible() -> Player:
    """Wins if it can, else blocks, else extends an open line. It can be beaten."""
    return choose_move


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register("sensible", sensible)
