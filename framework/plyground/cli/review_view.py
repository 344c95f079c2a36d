"""Showing a game's review in the terminal."""

from collections import Counter
from collections.abc import Sequence

from plyground.core.board import Board, move_name
from plyground.search.review import ReviewedMove
from plyground.terminal import draw, say, who
from plyground.text import count

_MARKS = {"blunder": "??", "mistake": "?", "inaccuracy": "?!", "": ""}
_PLURALS = {"blunder": "blunders", "mistake": "mistakes", "inaccuracy": "inaccuracies"}
_HALF_BAR = 6


def show_review(boards: Sequence[Board], review: Sequence[ReviewedMove]) -> None:
    """A line for each move, each side's count of errors, and the board before the worst."""
    if not review:
        say("There are no moves to review.")
        return
    names = [move_name(boards[each.ply], each.move) + _MARKS[each.verdict] for each in review]
    room = max(map(len, names))
    say(f"\nScores are for {who(0)}: +1 is a win, and -1 a loss. W, D and L are proven.\n")
    for each, name in zip(review, names, strict=True):
        score = -each.score if each.side else each.score
        told = f"{score + 0.0:+.2f}" if each.value == "unknown" else "LDW"[round(score) + 1]
        line = f"{each.ply + 1:>4}  {name:<{room}}  {told:>5}  {_bar(score)}"
        if each.verdict and each.better:
            better = move_name(boards[each.ply], each.better)
            line += f"  {each.verdict}: cost {each.cost:.2f}; {better} was better"
        say(line.rstrip(), wrap=False)
    say()
    for side in (0, 1):
        errors = Counter(each.verdict for each in review if each.side == side)
        counts = (count(errors[word], word, plural) for word, plural in _PLURALS.items())
        say(f"{who(side)}: {', '.join(counts)}.")
    worst = max(review, key=lambda each: each.cost)
    if worst.verdict and worst.better:
        board = boards[worst.ply]
        say(
            f"\nThe costliest was move {worst.ply + 1}, when {who(worst.side)} played "
            f"{move_name(board, worst.move)}. Here, {move_name(board, worst.better)} was better:"
        )
        draw(board, notes={worst.better: "*"})


def _bar(score: float) -> str:
    """It grows to the right of the middle line for side 0, and to the left for side 1."""
    length = round(abs(score) * _HALF_BAR)
    left, right = ("#" * length, "") if score < 0 else ("", "#" * length)
    return f"{left:>{_HALF_BAR}}|{right:<{_HALF_BAR}}"
