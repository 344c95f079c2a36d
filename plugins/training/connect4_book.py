"""Make the Connect Four opening book, with our own solver alone.

    python -m training.connect4_book WORK_FOLDER

It takes about 40 minutes on one core, 4 GB of memory and 4 GB of disk, and replaces the engine's
book.npz. Ctrl-C saves the work in the folder, as does every tenth minute, and the same command goes
on from there. Every limit is a number of nodes, and the solver's table is saved too, so every run
gives the same book.

1. It solves every board of 10 plies, with one table of 2 GB, so that each proof helps the next.
   Shorter games then need no search, because their moves lead to boards that are known.
2. Hard boards have hard neighbours. So it tries every move from the costly ones, keeps those that
   are costly too, and goes on from them until none is left.
3. It finds the exact scores of the first 4 plies.
4. It follows the book's own moves, as either side and against every reply, and adds each board that
   is not easy to solve with an empty table.
"""

import pickle
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeAlias, cast

from plyground import Move, load_board
from plyground_plugins.engines.connect4.book import (
    BOOK_FILE,
    HEIGHT,
    WIDTH,
    key_of,
    mirror_move,
    write_book,
)
from plyground_plugins.engines.connect4.bounds import Bounds, Budget, centre_first
from plyground_plugins.engines.connect4.null_window import NullWindowSolver
from plyground_plugins.games.in_a_row.board import InARow
from training.common import argument_parser, saving

FIRST_PLIES = 2  # solved before all else, which fills the table with the best play
EXACT_PLIES = 4  # up to here, every board gets its score
ALL_PLIES = 10  # up to here, every board gets its winner
# A board costs several times as much with an empty table as it does in the course of this work.
KEPT_NODES = 30_000  # a deeper board that cost this much goes in the book
HARD_NODES = 100_000  # and one that cost this much has its children tried
EASY_NODES = 200_000  # with an empty table; `minimax` has time for this even at 0.1 s a move
TABLE_BITS, EASY_TABLE_BITS = 27, 17
SAVE_SECONDS = 600

Boards: TypeAlias = dict[int, InARow]
"""Boards by key, and so with only one of each mirrored pair."""


class BookMaker:
    """Solves each board only once, so a resumed run retraces its steps with no search."""

    def __init__(self, folder: Path) -> None:
        self.entries: dict[int, Bounds] = {}
        self.nodes: dict[int, int] = {}
        """What each board cost when it was first solved."""
        self._solver = NullWindowSolver([(WIDTH, HEIGHT)], TABLE_BITS)
        self._easy_solver = NullWindowSolver([(WIDTH, HEIGHT)], EASY_TABLE_BITS)
        self._file = folder / "connect4_book.progress"
        self._saved_at = time.monotonic()
        self._must_stop = False
        if self._file.exists():
            with self._file.open("rb") as file:
                self.entries, self.nodes = pickle.load(file)
                file.readinto(self._solver.table.data)

    def save(self) -> None:
        """Keep the results and the table."""
        with saving(self._file) as file:
            pickle.dump((self.entries, self.nodes), file)
            file.write(self._solver.table.data)
        self._saved_at = time.monotonic()

    def stop(self) -> None:
        """Save and exit, once the current board is solved."""
        self._must_stop = True

    def each(self, boards: Boards, task: str) -> Iterator[InARow]:
        """The boards, while it prints the progress. Between two of them it may save, or stop."""
        for done, board in enumerate(boards.values()):
            if done % 25_000 == 0:
                seconds = time.process_time()
                print(f"{task}: {done:,} of {len(boards):,} boards, {seconds:.0f} s", flush=True)
            if self._must_stop or time.monotonic() > self._saved_at + SAVE_SECONDS:
                self.save()
            if self._must_stop:
                sys.exit("Stopped. Run the same command to go on.")
            yield board

    def solve(self, board: InARow, *, exact: bool = False) -> Bounds:
        """Find who wins, and a move that keeps a win or a draw; or the score and the best move."""
        key, _ = key_of(board)
        bounds = self._known(board)
        has_best_move = bounds.is_exact and bounds.move is not None
        if key in self.entries and (has_best_move or not exact):
            return bounds
        budget = Budget()
        if exact:
            bounds = self._solver.narrow(board, bounds, budget)
        else:
            bounds = self._solver.decide(board, bounds, budget)
        if bounds.lower >= 0 or exact:
            bounds = bounds._replace(move=self._solver.move_for(board, bounds.lower, budget))
        self._keep(board, bounds)
        self.nodes.setdefault(key, budget.spent)
        return bounds

    def back_up(self, board: InARow) -> None:
        """As `solve`, for a board whose children have all been solved."""
        key, _ = key_of(board)
        if key in self.entries:
            return
        scores = {move: self.bounds_of_move(board, move) for move in centre_first(board)}
        best = max(scores, key=lambda move: scores[move].lower)
        lower = scores[best].lower
        upper = max(bounds.upper for bounds in scores.values())
        self._keep(board, Bounds(lower, upper, best if lower >= 0 else None))

    def bounds_of_move(self, board: InARow, move: Move) -> Bounds:
        """What is known of a move's score, for the side that makes it."""
        after = board.play(move)
        if after.outcome():  # a win, as no board here is nearly full
            win = Bounds.widest(board).upper
            return Bounds(win, win)
        reply = self._known(after)
        return Bounds(-reply.upper, -reply.lower)

    def is_easy(self, board: InARow) -> bool:
        """Whether `EASY_NODES` and an empty table prove a win or a draw, or the slowest loss."""
        self._easy_solver.table.fill(0)
        budget = Budget(nodes=EASY_NODES)
        bounds = self._easy_solver.decide(board, Bounds.widest(board), budget)
        if bounds.upper < 0:
            bounds = self._easy_solver.narrow(board, bounds, budget)
        return bounds.lower > 0 or bounds.is_exact

    def _known(self, board: InARow) -> Bounds:
        key, is_mirrored = key_of(board)
        bounds = self.entries.get(key) or Bounds.widest(board)
        return mirror_move(bounds) if is_mirrored else bounds

    def _keep(self, board: InARow, bounds: Bounds) -> None:
        key, is_mirrored = key_of(board)
        self.entries[key] = mirror_move(bounds) if is_mirrored else bounds


def children(boards: Iterable[InARow]) -> Boards:
    """The unfinished boards one ply on. Relatives stay together, which suits the table."""
    found: Boards = {}
    for board in boards:
        for move in centre_first(board):
            after = board.play(move)
            if not after.outcome():
                key, _ = key_of(after)
                found.setdefault(key, after)
    return found


def solve_exactly(maker: BookMaker, layers: list[Boards]) -> None:
    """Find every board's score. The deepest go first, as their parents then cost little."""
    for plies in reversed(range(len(layers))):
        for board in maker.each(layers[plies], f"Scores at {plies} plies"):
            maker.solve(board, exact=True)


def solve_winners(maker: BookMaker, layers: list[Boards]) -> None:
    """Find who wins every board. Only the last layer needs a search."""
    last = len(layers) - 1
    for board in maker.each(layers[last], f"Winners at {last} plies"):
        maker.solve(board)
    for plies in reversed(range(last)):
        for board in maker.each(layers[plies], f"Winners at {plies} plies"):
            maker.back_up(board)


def hard_boards(maker: BookMaker, boards: Boards, plies: int) -> Iterator[int]:
    """The keys of costly boards beyond these, looked for among the children of costly boards."""
    costs = {key: maker.nodes[key] for key in boards}
    while parents := {key: boards[key] for key in boards if costs[key] >= HARD_NODES}:
        # A child can seem cheap only because its proof was part of its parent's.
        inherited: dict[int, int] = {}
        for key, parent in parents.items():
            for child in children([parent]):
                inherited[child] = max(inherited.get(child, 0), costs[key] // 8)
        boards = children(parents.values())
        plies += 1
        for board in maker.each(boards, f"Hard boards at {plies} plies"):
            maker.solve(board)
        costs = {key: maker.nodes[key] + inherited[key] for key in boards}
        yield from (key for key in boards if costs[key] >= KEPT_NODES)


def own_games(maker: BookMaker, boards: Boards, plies: int) -> Iterator[int]:
    """The keys met by following the book's moves, and every reply, until the boards are easy."""
    while boards:
        played = []
        for key, board in boards.items():
            if plies > ALL_PLIES and maker.is_easy(board):
                continue
            bounds = maker.solve(board)
            if bounds.upper < 0:  # when lost, the best hope is the longest game
                bounds = maker.solve(board, exact=True)
            for move in board.legal_moves():
                if move == bounds.move or maker.bounds_of_move(board, move).lower == bounds.upper:
                    played.append(board.play(move))
            yield key
        print(f"Own games at {plies} plies: {len(boards):,} boards", flush=True)
        boards = children(board for board in played if not board.outcome())
        plies += 2


def make_entries(maker: BookMaker) -> dict[int, Bounds]:
    """The book's entries, by key."""
    empty = cast(InARow, load_board("connect4"))
    layers = [{key_of(empty)[0]: empty}]  # the boards after each number of plies
    while len(layers) <= ALL_PLIES:
        layers.append(children(layers[-1].values()))
    solve_exactly(maker, layers[: FIRST_PLIES + 1])
    solve_winners(maker, layers)
    kept = {key for boards in layers for key in boards}
    kept.update(hard_boards(maker, layers[-1], ALL_PLIES))
    solve_exactly(maker, layers[: EXACT_PLIES + 1])
    maker.save()  # for the last time, as the short last step could not be retraced
    for side in (0, 1):
        kept.update(own_games(maker, layers[side], side))
    return {key: maker.entries[key] for key in kept}


def main() -> None:
    """Make the book, or go on making it."""
    parser = argument_parser(__doc__)
    parser.add_argument("folder", type=Path, help="where to keep unfinished work")
    parser.add_argument("--output", type=Path, default=BOOK_FILE, help="the .npz file to write")
    given = parser.parse_args()
    given.folder.mkdir(parents=True, exist_ok=True)
    given.output.parent.mkdir(parents=True, exist_ok=True)
    maker = BookMaker(given.folder)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: maker.stop())
    entries = make_entries(maker)
    write_book(given.output, entries)
    print(f"Wrote {len(entries):,} boards to {given.output}.")


if __name__ == "__main__":
    main()
