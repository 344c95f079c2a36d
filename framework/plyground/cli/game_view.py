"""Showing a match on the screen, for `play` and the menu: moves, results, and what lost a game."""

import json
import sys
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace

from plyground.cli.output import explain_ending
from plyground.core.board import Board, move_name, move_names, side_name
from plyground.core.limit import Limit
from plyground.core.moves import Side, other
from plyground.core.record import GameRecord
from plyground.core.replies import json_ready
from plyground.drawing.text import draws_itself
from plyground.matches.game import Game
from plyground.matches.match import Match
from plyground.matches.referee import Listener, PlayedMove
from plyground.terminal import draw, say, who
from plyground.terminal.boards import name_sides

_REVIEW_LIMIT = Limit(seconds=0.2, clock=5)


@dataclass(frozen=True, kw_only=True)
class GameView(Listener):
    """Shows the games of a match. Its fields are the flags of `play` that have their names."""

    match: Match
    mark: str | None = None
    """The mark of the first person, or with no person of the first player. By default X starts."""
    watch: bool = False
    delay: float = 0.6
    explain: bool = False

    def started(self, game: Game) -> None:
        record = game.record()
        name_sides(
            (record.name(0), record.name(1)),
            self.match.start.board,
            swap_marks=self._first_side_is_o(game),
            viewer=min(game.people) if len(game.people) == 1 else None,
        )
        say(f"\n{who(0)} against {who(1)}.")
        if game.people:
            say("Type a move, or hint, undo, resign, help or quit.")

    def moved(self, game: Game, move: PlayedMove) -> None:
        before, after = game.boards[-2:]
        is_followed = game.people or self.watch or self.explain
        if is_followed and move.side not in game.people:
            if self.watch and sys.stdout.isatty():
                time.sleep(self.delay)
            remarks = _remarks(move.info, before) if self.explain else ""
            say(f"{who(move.side)} plays {move_name(before, move.move)}.{remarks}")
        # A person's prompt draws the board itself, and so does the end of the game.
        if self.watch and not game.outcome() and game.side not in game.people:
            draw(after, before=before)

    def finished(self, game: Game) -> None:
        record = game.record()
        if record.fault:
            show_ending(record)
            return
        draw(game.boards[-1], before=game.boards[-2] if game.moves else None)
        show_ending(record)
        if record.winner is not None and other(record.winner) in game.people:
            _show_turning_point(game, other(record.winner))

    def _first_side_is_o(self, game: Game) -> bool:
        board = self.match.start.board
        if self.mark is None or draws_itself(board) or side_name(board, 0) != "X":
            return False
        people = [index for index, seat in enumerate(self.match.seats) if seat.interactive]
        chooser = people[0] if people else 0
        if chooser == game.first:
            return self.mark == "O"
        return self.mark == "X"


def show_ending(record: GameRecord) -> None:
    """Say how the game on show ended."""
    if record.last_side in record.people:
        record = replace(record, last_info=None)  # it only notes that the person took a hint
    explain_ending(record.result((who(0), who(1))), record)


def _show_turning_point(game: Game, loser: Side) -> None:
    # This is imported late, since a match between bots should start quickly and needs no review.
    from plyground.reviews.review import Review
    from plyground.reviews.turning_point import turning_point

    review = Review(
        game.position.spec,
        game.moves,
        game.registry,
        _REVIEW_LIMIT,
        opening_plies=game.opening_plies,
    )
    point = turning_point(review, loser)
    say(f"\n{point.sentence(review, who(loser))}")
    if point.better and point.ply is not None and point.ply < len(game.moves):
        draw(game.boards[point.ply], notes=dict.fromkeys(point.better, "*"))


def _remarks(info: Mapping[str, object], board: Board) -> str:
    """Put what a player said of its move on `board` in brackets, ready to follow a sentence."""
    remarks = []
    for key, value in json_ready(info).items():
        if key == "line" and isinstance(value, list):
            value = list(move_names(board, value))
        remarks.append(f"{key}: {_as_text(value)}")
    return f" ({', '.join(remarks)})" if remarks else ""


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(_as_text, value))
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)
