"""The checkers engine: its strength against the player spec in CHECKERS_PEER, and its speed."""

import os

from plyground_plugins.engines.checkers.plugin import CheckersEngine
from tests.benchmarks.compiled_search import match, memory, middlegames, openings, speed


def main():
    if peer := os.environ.get("CHECKERS_PEER"):
        match("checkers", peer, "CHECKERS_PEER", openings("checkers", [], plies=3, count=100))
    else:
        print("checkers: the match was left out; give an opponent's spec in CHECKERS_PEER")
    speed("checkers", CheckersEngine, middlegames("checkers"))
    memory("checkers")


if __name__ == "__main__":
    main()
