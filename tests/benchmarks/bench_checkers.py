"""The checkers engine: its strength against the player spec in CHECKERS_PEER, and its speed."""

import os

from plyground_plugins.engines.checkers.plugin import CheckersEngine
from tests.benchmarks.compiled_search import (
    match,
    memory,
    middlegames,
    openings,
    second_thread,
    speed,
)


def main():
    lines = openings("checkers", [], plies=3, count=100)
    if peer := os.environ.get("CHECKERS_PEER"):
        match("checkers", peer, "CHECKERS_PEER", lines)
    else:
        print("checkers: the match was left out; give an opponent's spec in CHECKERS_PEER")
    second_thread("checkers", lines)
    speed("checkers", CheckersEngine, middlegames("checkers"))
    memory("checkers")


if __name__ == "__main__":
    main()
