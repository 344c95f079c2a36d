"""The Othello engine: its strength against the spec in OTHELLO_PEER, its speed, and endgames.

FFO_POSITIONS names a folder of the FFO's problems, in files such as fforum-40-59.obf. A line has
the squares, the mover, and each move with its final lead, best first: `... X; A2:+38; C7:+36;`.
"""

import os
import re
import time
from pathlib import Path

import numpy as np

from plyground import Limit, load_board
from plyground_plugins.engines.alphabeta.searcher import Root
from plyground_plugins.engines.othello.evaluation import DISC
from plyground_plugins.engines.othello.plugin import OthelloEngine
from plyground_plugins.engines.othello.searcher import (
    MOVE_NAMES,
    OthelloSearcher,
    empties_of,
    position_of,
)
from tests.benchmarks.compiled_search import (
    match,
    memory,
    middlegames,
    openings,
    second_thread,
    speed,
)
from tests.benchmarks.measure import report

MOST_EMPTIES = 24  # each further square takes two or three times as long


def problems(folder):
    """Each problem's number, board and moves' final leads."""
    for path in sorted(Path(folder).glob("fforum-*.obf")):
        lines = filter(None, path.read_text().splitlines())
        for number, line in enumerate(lines, int(path.stem.split("-")[1])):
            leads = {move.lower(): int(n) for move, n in re.findall(r"(\w\d):([+-]\d+)", line)}
            yield number, load_board(f"othello:fen={line.partition(';')[0]}"), leads


def timed_search(board, limit):
    """The result of a search from an empty table, and its processor time."""
    searcher = OthelloSearcher()
    began = time.process_time()
    found = searcher.search(Root(position_of(board), 0), limit)
    return found, time.process_time() - began


def endgames(folder):
    for number, board, leads in problems(folder):
        if empties_of(board) > MOST_EMPTIES:
            print(f"FFO {number}: left out, with {empties_of(board)} empty squares")
            continue
        lead = max(leads.values())
        winner, winner_seconds = timed_search(board, Limit(exact=True))
        assert np.sign(winner.score) == np.sign(lead), number
        found, seconds = timed_search(board, Limit())
        assert found.score == DISC * lead, number
        assert leads[MOVE_NAMES[found.pv[0]]] == lead, number
        name = f"FFO {number}: {empties_of(board)} empty squares, exact lead {lead:+}"
        detail = f"{found.nodes / 1e6:.1f} M nodes; the winner alone in {winner_seconds:.2f} s"
        report(name, seconds, "s", detail=detail)


def main():
    # The four first moves are mirror images, so one of them gives openings that really differ.
    lines = openings("othello", ["f5"], plies=5, count=100)
    if peer := os.environ.get("OTHELLO_PEER"):
        match("othello", peer, "OTHELLO_PEER", lines)
    else:
        print("othello: the match was left out; give an opponent's spec in OTHELLO_PEER")
    second_thread("othello", lines)
    speed("othello", OthelloEngine, middlegames("othello"))
    memory("othello")
    if folder := os.environ.get("FFO_POSITIONS"):
        endgames(folder)
    else:
        print("othello: the FFO problems were left out; give their folder in FFO_POSITIONS")


if __name__ == "__main__":
    main()
