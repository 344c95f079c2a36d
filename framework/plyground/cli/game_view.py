"""Showing a match on the screen, for `play` and the menu: moves, results, and lessons."""

import json
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass

from plyground.cli.output import explain
from plyground.core.board import Board, move_name, move_names, side_name
from plyground.core.moves import Side, other
from plyground.core.replies import json_ready
from plyground.core.turn import Choice
from plyground.matches.match import Match
from plyground.matches.referee import Listener, PlayedMove, RefereedGame
from plyground.search.losing_move import losing_move
from plyground.seats.base import Seat
from plyground.terminal import draw, say, who
from plyground.terminal.boards import draws_itself, name_sides
from plyground.text import listing

_REVIEW_SECONDS = 2.0


@dataclass
class BotOutput(Listener):
    """Passes on what bots print."""

    seats: Sequence[Seat]

    def moved(self, game: RefereedGame, move: PlayedMove) -> None:
        self.finished(game)

    def finished(self, game: RefereedGame) -> None:
        for seat in self.seats:
            for line in seat.output().splitlines():
                say(f"[{seat.name}] {line}", wrap=False, error=True)


@dataclass(frozen=True, kw_only=True)
class GameView(Listener):
    """How to show the games of a match."""

    match: Match
    mark: str | None = None
    """The mark of the first person, or with no person of the first player; else X starts."""
    watch: bool = False
    delay: float = 0.6
    explain: bool = False

    def started(self, game: RefereedGame) -> None:
        match, record = self.match, game.record()
        board = match.start.board
        chooser = next((i for i, seat in enumerate(match.seats) if seat.interactive), 0)
        swapped = (self.mark == "O") == (chooser == record.first)
        if self.mark is None or draws_itself(board) or side_name(board, 0) != "X":
            swapped = False
        people: list[Side] = [side for side in (0, 1) if side in game.people]
        name_sides(
            (record.name(0), record.name(1)),
            board,
            swap_marks=swapped,
            viewer=people[0] if len(people) == 1 else None,
        )
        say(f"\n{who(0)} against {who(1)}.")
        if match.has_people:
            say("Type a move, or hint, undo, resign, help or quit.")

    def moved(self, game: RefereedGame, move: PlayedMove) -> None:
        narrated = self.match.has_people or self.watch or self.explain
        before, after = game.boards[-2:]
        if narrated and move.side not in game.people:
            if self.watch and sys.stdout.isatty():
                time.sleep(self.delay)
            remarks = _remarks(move.choice, before) if self.explain else ""
            say(f"{who(move.side)} plays {move_name(before, str(move.choice.move))}.{remarks}")
        if self.watch and not game.outcome() and game.side not in game.people:
            draw(after, before=before)

    def finished(self, game: RefereedGame) -> None:
        record, boards = game.record(), game.boards
        if record.fault:
            explain(record.result((who(0), who(1))), record.fault)
            return
        draw(boards[-1], before=boards[-2] if record.moves else None)
        say(record.result((who(0), who(1))))
        if record.winner is not None and other(record.winner) in game.people:
            self._show_lesson(game, other(record.winner))

    def _show_lesson(self, game: RefereedGame, loser: Side) -> None:
        record, boards = game.record(), game.boards
        found = losing_move(
            boards[record.opening_plies :], loser, self.match.registry, _REVIEW_SECONDS
        )
        if found.ply is None:
            say("\nAgainst best play, that game was lost from the start.")
            return
        ply = record.opening_plies + found.ply
        better = listing([move_name(boards[ply], move) for move in found.better], 5)
        if ply == len(record.moves):
            if better:
                say(f"\nIt was not lost yet: {better} would have held.")
        else:
            played = move_name(boards[ply], record.moves[ply])
            move = f"move {ply + 1}, when {who(loser)} played {played}"
            if better:
                say(f"\nThe game was lost at {move}. Here, {better} would have held:")
                draw(boards[ply], notes=dict.fromkeys(found.better, "*"))
            else:
                say(f"\nThe game was lost by {move}; what came before is too deep to solve now.")


def _remarks(choice: Choice, board: Board) -> str:
    def told(value: object) -> str:
        if isinstance(value, list):
            return " ".join(map(told, value))
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    info = json_ready(choice.info)
    if isinstance(line := info.get("line"), list):
        info["line"] = list(move_names(board, line))
    remarks = ", ".join(f"{key}: {told(value)}" for key, value in info.items())
    return remarks and f" ({remarks})"
