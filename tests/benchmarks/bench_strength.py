"""`minimax` against other programs. Each game's own benchmark also measures its engine."""

import sys
from importlib import import_module

if __name__ == "__main__":
    for game in sys.argv[1:] or ("chess", "checkers", "othello", "gomoku"):
        import_module(f"tests.benchmarks.bench_{game}").main()
