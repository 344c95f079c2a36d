"""The gomoku engine: its strength against the player spec in GOMOKU_PEER, and its speed.

The openings are seeded random ones of four to six stones, kept where Rapfi found them near even.
Nothing was trained or tuned on them.
"""

import os
from pathlib import Path

from plyground import Position
from plyground_plugins.engines.gomoku.plugin import GomokuEngine
from tests.benchmarks.compiled_search import match, memory, speed

OPENINGS = Path(__file__).with_name("gomoku_openings.txt").read_text().splitlines()


def main():
    if peer := os.environ.get("GOMOKU_PEER"):
        match("gomoku", peer, "GOMOKU_PEER", [line.split() for line in OPENINGS])
    else:
        print("gomoku: the match was left out; give an opponent's spec in GOMOKU_PEER")
    speed("gomoku", GomokuEngine, [Position.load("gomoku", line).board for line in OPENINGS[:40]])
    memory("gomoku")


if __name__ == "__main__":
    main()
