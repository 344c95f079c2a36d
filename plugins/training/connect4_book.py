"""Make the Connect Four opening book, with our own solver alone.

    python training/connect4_book.py WORK_FOLDER

It takes about 40 minutes on one core, 4 GB of memory and 4 GB of disk. Ctrl-C saves the work in
the folder, as does every tenth minute, and the same command goes on from there. Every limit is a
number of nodes, and the solver's table is saved too, so every run gives the same book.
"""

import argparse
import pickle
import signal
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import cast

from plyground import Move, load_board
from plyground_plugins.engines.connect4 import book
from plyground_plugins.engines.connect4.bounds import Bounds, Budget, centre_first
from plyground_plugins.engines.connect4.driver import Driver
from plyground_plugins.games.in_a_row.board import InARow

FIRST_PLIES = 2  # solved before all else, which fills the table with the best play
EXACT_PLIES = 4  # up to here, every board gets its score
ALL_PLIES = 10  # up to here, every board gets its winner
# A board costs several times as much with an empty table as it does in the course of this work.
KEPT_NODES = 30_000  # a deeper board that cost this much goes in the book
HARD_NODES = 100_000  # and one that cost this much has its children tried
EASY_NODES = 200_000  # with an empty table; `minimax` has time for this even at 0.1 s a move
TABLE_BITS, EASY_TABLE_BITS = 27, 17
SAVE_SECONDS = 600

Boards = dict[int, InARow]
"""By key, and so with only one of each mirrored pair."""


class Maker:
    """Solves each board only once, so a resumed run retraces its steps with no search."""

    def __init__(self, folder: Path) -> None:
        size = [(book.WIDTH, book.HEIGHT)]
        self._driver, self._fresh = Driver(size, TABLE_BITS), Driver(size, EASY_TABLE_BITS)
        self._file = folder / "connect4_book.progress"
        self._saved_at, self.stopping = time.monotonic(), False
        self.entries: dict[int, Bounds] = {}
        self.nodes: dict[int, int] = {}
        """What each board cost when it was first solved."""
        if self._file.exists():
            with self._file.open("rb") as file:
                self.entries, self.nodes = pickle.load(file)
                file.readinto(self._driver.table.data)

    def save(self) -> None:
        """Keep the results and the table, or else leave the last save whole."""
        unfinished = self._file.with_suffix(".unfinished")
        with unfinished.open("wb") as file:
            pickle.dump((self.entries, self.nodes), file)
            file.write(self._driver.table.data)
        unfinished.replace(self._file)
        self._saved_at = time.monotonic()

    def each(self, boards: Boards, task: str) -> Iterator[InARow]:
        """The boards, with news of the progress. Between two of them it may save, or stop."""
        for done, board in enumerate(boards.values()):
            if done % 25_000 == 0:
                seconds = time.process_time()
                print(f"{task}: {done:,} of {len(boards):,} boards, {seconds:.0f} s", flush=True)
            if self.stopping or time.monotonic() > self._saved_at + SAVE_SECONDS:
                self.save()
            if self.stopping:
                sys.exit("Stopped. Run the same command to go on.")
            yield board

    def solve(self, board: InARow, *, exact: bool = False) -> Bounds:
        """Find who wins, and a move that keeps a win or a draw; or the score and the best move."""
        key, mirrored = book.key_of(board)
        bounds, budget = self._known(board), Budget()
        if key in self.entries and (not exact or (bounds.exact and bounds.move)):
            return bounds
        bounds = (self._driver.narrow if exact else self._driver.decide)(board, bounds, budget)
        if bounds.least >= 0 or exact:
            bounds = bounds._replace(move=self._driver.move_for(board, bounds.least, budget))
        self.entries[key] = book.turned(bounds, mirrored)
        self.nodes.setdefault(key, budget.spent)
        return bounds

    def back_up(self, board: InARow) -> None:
        """As `solve`, for a board whose children have all been solved."""
        key, mirrored = book.key_of(board)
        if key not in self.entries:
            scores = {move: self.after(board, move) for move in centre_first(board)}
            best = max(scores, key=lambda move: scores[move].least)
            least, most = scores[best].least, max(bounds.most for bounds in scores.values())
            bounds = Bounds(least, most, best if least >= 0 else None)
            self.entries[key] = book.turned(bounds, mirrored)

    def after(self, board: InARow, move: Move) -> Bounds:
        """What is known of a move's score, for the side that makes it."""
        after = board.play(move)
        if after.outcome():  # a win, as no board here is nearly full
            return Bounds(Bounds.widest(board).most, Bounds.widest(board).most)
        reply = self._known(after)
        return Bounds(-reply.most, -reply.least)

    def is_easy(self, board: InARow) -> bool:
        """Can an empty table and `EASY_NODES` prove a win or a draw, or find the slowest loss?"""
        self._fresh.table.fill(0)
        budget = Budget(nodes=EASY_NODES)
        bounds = self._fresh.decide(board, Bounds.widest(board), budget)
        if bounds.most < 0:
            bounds = self._fresh.narrow(board, bounds, budget)
        return bounds.least > 0 or bounds.exact

    def _known(self, board: InARow) -> Bounds:
        key, mirrored = book.key_of(board)
        return book.turned(self.entries.get(key) or Bounds.widest(board), mirrored)


def children(boards: Iterable[InARow]) -> Boards:
    """The unfinished boards one ply on. Relatives stay together, which suits the table."""
    found: Boards = {}
    for board in boards:
        for after in map(board.play, centre_first(board)):
            if not after.outcome():
                found.setdefault(book.key_of(after)[0], after)
    return found


def add_exact(maker: Maker, layers: list[Boards]) -> None:
    """Deepest first, as a board whose children are in the table costs next to nothing."""
    for plies, boards in reversed(list(enumerate(layers))):
        for board in maker.each(boards, f"Scores at {plies} plies"):
            maker.solve(board, exact=True)


def add_openings(maker: Maker, layers: list[Boards]) -> None:
    """Find who wins every board. Only the last layer needs a search."""
    for plies, boards in reversed(list(enumerate(layers))):
        for board in maker.each(boards, f"Winners at {plies} plies"):
            (maker.solve if boards is layers[-1] else maker.back_up)(board)


def hard_boards(maker: Maker, boards: Boards, plies: int) -> Iterator[int]:
    """The keys of costly boards beyond these, looked for among the children of costly boards."""
    costs = {key: maker.nodes[key] for key in boards}
    while parents := {key: boards[key] for key in boards if costs[key] >= HARD_NODES}:
        # A child can seem cheap only because its proof was part of its parent's.
        inherited: dict[int, int] = {}
        for key, parent in parents.items():
            for child in children([parent]):
                inherited[child] = max(inherited.get(child, 0), costs[key] // 8)
        boards, plies = children(parents.values()), plies + 1
        for board in maker.each(boards, f"Hard boards at {plies} plies"):
            maker.solve(board)
        costs = {key: maker.nodes[key] + inherited[key] for key in boards}
        yield from (key for key in boards if costs[key] >= KEPT_NODES)


def own_games(maker: Maker, boards: Boards, plies: int) -> Iterator[int]:
    """The keys met by following the book's moves, and every reply, until the boards are easy."""
    while boards:
        played = []
        for key, board in boards.items():
            if plies <= ALL_PLIES or not maker.is_easy(board):
                bounds = maker.solve(board)
                if bounds.most < 0:  # when lost, the best hope is the longest game
                    bounds = maker.solve(board, exact=True)
                played += [
                    board.play(move)
                    for move in board.legal_moves()
                    if move == bounds.move or maker.after(board, move).least == bounds.most
                ]
                yield key
        print(f"Own games at {plies} plies: {len(boards):,} boards", flush=True)
        boards, plies = children(board for board in played if not board.outcome()), plies + 2


def make(maker: Maker) -> dict[int, Bounds]:
    """The book's entries."""
    empty = cast(InARow, load_board("connect4"))
    layers = [{book.key_of(empty)[0]: empty}]
    while len(layers) <= ALL_PLIES:
        layers.append(children(layers[-1].values()))
    add_exact(maker, layers[: FIRST_PLIES + 1])
    add_openings(maker, layers)
    kept = {key for boards in layers for key in boards}
    kept.update(hard_boards(maker, layers[-1], ALL_PLIES))
    add_exact(maker, layers[: EXACT_PLIES + 1])
    maker.save()  # for the last time, as the short last step could not be retraced
    for side in 0, 1:
        kept.update(own_games(maker, layers[side], side))
    return {key: maker.entries[key] for key in kept}


def main() -> None:
    """Make the book, or go on making it."""
    parser = argparse.ArgumentParser(description="Make the Connect Four opening book.")
    parser.add_argument("folder", type=Path, help="where to keep unfinished work")
    parser.add_argument("--output", type=Path, default=book.FILE, help="the .npz file to write")
    arguments = parser.parse_args()
    for folder in arguments.folder, arguments.output.parent:
        folder.mkdir(parents=True, exist_ok=True)
    maker = Maker(arguments.folder)
    for stop in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop, lambda *_: setattr(maker, "stopping", True))
    entries = make(maker)
    book.write(arguments.output, entries)
    print(f"Wrote {len(entries):,} boards to {arguments.output}.")


if __name__ == "__main__":
    main()
