"""Othello's games, which clubs and the world federation keep in .pgn files that do not say so."""

import re

from plyground import GameRecord, Side, Spec
from plyground_plugins.archives.syntax import WrittenGame

_FEWEST_DISCS = 13  # at the end of the shortest game
_DISCS = re.compile(r"([0-9]{1,2})-([0-9]{1,2})")
# Every game of Othello starts in one of these ways, and no game of chess can.
_START = re.compile(r"(f5|e6)( [a-h][1-8]|$)|(c4|d3) ([ce]3|c5 [b-f]6)", re.IGNORECASE)


def is_othello(written: WrittenGame) -> bool:
    """Whether its tags, its result or its first moves show that."""
    tags = written.plain_tags
    if tags.get("variant", "").lower() in ("othello", "reversi"):
        return True
    discs = _DISCS.fullmatch(tags.get("result", ""))
    if discs and int(discs[1]) + int(discs[2]) >= _FEWEST_DISCS:
        return True
    return "fen" not in tags and bool(_START.match(" ".join(written.moves[:3])))


def othello_record(written: WrittenGame) -> GameRecord:
    """The game. Its result is each side's discs, or its points, with Black's first."""
    tags = written.plain_tags
    moves = list(written.moves)
    result = written.result
    if moves and _DISCS.fullmatch(moves[-1]):
        result = moves.pop()
    result = tags.get("result", "").strip("*?") or result
    winner: Side | None = None
    score = _DISCS.fullmatch(result)
    if score and int(score[1]) != int(score[2]):
        winner = 0 if int(score[1]) > int(score[2]) else 1
    options = {"fen": tags["fen"]} if tags.get("fen") else {}
    return GameRecord(
        board=str(Spec(name="othello", options=options)),
        players=(written.player("Black"), written.player("White")),
        seed=0,
        moves=tuple(moves),
        tags=written.tags,
        winner=winner,
        finished=bool(score) or result == "1/2-1/2",
    )
