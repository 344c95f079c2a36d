"""About how strong each level of `computer` is at chess, on the scale of Stockfish's `UCI_Elo`.

Each level plays one opponent whose rating is known. That is Stockfish, as far down as it goes, and
below that the level above. Level 10 is `minimax`, whose matches are in `bench_chess`.
"""

import math
import statistics

from tests.benchmarks.bench_chess import installed, stockfish
from tests.benchmarks.matches import points_of, strength
from tests.benchmarks.measure import report

GAMES = 40
STOCKFISH_ELOS = {9: 2200, 8: 1800, 7: 1500, 6: 1350}
STOCKFISH_SECONDS = 0.067  # of which a UCI engine is told three quarters


def lead(games):
    """In Elo. One draw is added, so that a clean sweep has a finite lead."""
    share = statistics.mean([*map(points_of, games), 0.5])
    return 400 * math.log10(share / (1 - share))


def main():
    if not installed("stockfish"):
        print("the levels' Elo was left out; install stockfish")
        return
    elos = {}
    for level in range(9, 0, -1):
        player = f"computer:level={level}"
        if level in STOCKFISH_ELOS:
            elo = STOCKFISH_ELOS[level]
            opponent = stockfish(elo).replace("uci:", f"uci:seconds={STOCKFISH_SECONDS},")
            name = f"level {level} against Stockfish at {elo}"
        else:
            elo = elos[level + 1]
            opponent = f"computer:level={level + 1}"
            name = f"level {level} against {level + 1}"
        terms = {"games": GAMES, "seconds": 10, "opening_plies": 2, "name": name}
        elos[level] = elo + lead(strength("chess", player, opponent, **terms).games)
        report(f"chess: level {level}", elos[level], "Elo")


if __name__ == "__main__":
    main()
