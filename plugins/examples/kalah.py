"""Kalah, as a plugin in one file: plyground --plugin kalah.py play --board kalah

The pits are numbered in the order in which they are sown. 6 and 13 are the stores.

        12 11 10  9  8  7          North, side 1
    13                     6
         0  1  2  3  4  5          South, side 0
"""

from dataclasses import dataclass

from plyground import Board, Diagram, Outcome, hookimpl, other

PITS = (range(0, 6), range(7, 13))
STORES = (6, 13)
CELLS = [
    *[(2, column) for column in range(1, 7)],
    (1, 7),
    *[(0, column) for column in range(6, 0, -1)],
    (1, 0),
]
"""Where each pit and store is drawn."""


@dataclass(frozen=True)
class Kalah(Board):
    seeds: tuple[int, ...]
    side: int = 0

    def to_move(self):
        return self.side

    def legal_moves(self):
        return [move for move in "123456" if self.seeds[self._pit(move)]]

    def play(self, move):
        seeds = list(self.seeds)
        store = STORES[self.side]
        start, *sown = self._path(move)
        seeds[start] = 0
        for pit in sown:
            seeds[pit] += 1

        last = sown[-1]
        opposite = 12 - last
        if last in PITS[self.side] and seeds[last] == 1 and seeds[opposite]:
            seeds[store] += seeds[last] + seeds[opposite]
            seeds[last] = 0
            seeds[opposite] = 0

        if not any(seeds[:6]) or not any(seeds[7:13]):
            for side in (0, 1):
                for pit in PITS[side]:
                    seeds[STORES[side]] += seeds[pit]
                    seeds[pit] = 0
        next_side = self.side if last == store else other(self.side)
        return Kalah(tuple(seeds), next_side)

    def outcome(self):
        if self.legal_moves():
            return None
        south, north = self.seeds[6], self.seeds[13]
        if south == north:
            return Outcome(None, "equal_stores")
        return Outcome(0 if south > north else 1, "more_seeds")

    def evaluate(self):
        lead = (self.seeds[6] - self.seeds[13]) / sum(self.seeds)
        return -lead if self.side else lead

    def diagram(self):
        paths = {move: [CELLS[pit] for pit in self._path(move)] for move in self.legal_moves()}
        return Diagram(
            rows=[" ...... ", ".      .", " ...... "],
            column_labels=" 123456 ",
            row_labels=["N", "", "S"],
            sides=("South", "North"),
            owners={cell: pit // 7 for pit, cell in enumerate(CELLS)},
            counts=dict(zip(CELLS, self.seeds, strict=True)),
            shaded=[CELLS[6], CELLS[13]],
            paths=paths,
            bottom=0,
        )

    def _pit(self, move):
        return 13 - int(move) if self.side else int(move) - 1

    def _path(self, move):
        """The pit that is emptied, and then those that get a seed: all but the rival's store."""
        pit = self._pit(move)
        path = [pit]
        for _ in range(self.seeds[pit]):
            pit = (pit + 1) % 14
            if pit == STORES[other(self.side)]:
                pit = (pit + 1) % 14
            path.append(pit)
        return path


def kalah(seeds: int = 4):
    """Sow seeds round the board, and gather the most in your store.

    Each side has a row of six pits, and a store on its right. Empty one of your pits, and drop its
    seeds one by one anticlockwise, leaving out your opponent's store. End in your store to move
    again. End in an empty pit of yours to store that seed and those opposite, if there are any.
    When one row is empty, the other side stores what it has left, and the fuller store wins.

    A move is a column's number.
    """
    if not 1 <= seeds <= 12:
        raise ValueError("seeds must be from 1 to 12")
    one_side = (seeds,) * 6 + (0,)
    return Kalah(one_side + one_side)


@hookimpl
def register_boards(register):
    register("kalah", kalah, title="Kalah")
