"""The chess engine: its strength against Stockfish and Glaurung, and its speed."""

import os
import shutil

from plyground_plugins.engines.chess.plugin import ChessEngine
from tests.benchmarks.compiled_search import (
    SECONDS,
    match,
    memory,
    middlegames,
    openings,
    second_thread,
    speed,
)

# A UCI engine is told three quarters of a short move's time, so this gives it all of ours.
UCI_MOVE_TIME = SECONDS / 0.75
GLAURUNG = "uci:option.Threads=1,option.OwnBook=false,option.Hash=32,run=glaurung"


def stockfish(elo):
    return f"uci:option.UCI_LimitStrength=true,option.UCI_Elo={elo},option.Hash=32,run=stockfish"


OPPONENTS = {
    "Stockfish at 2000": stockfish(2000),
    "Glaurung": GLAURUNG,
    "Stockfish at 2500": stockfish(2500),
}


def installed(program):
    return shutil.which(program, path=os.environ["PATH"] + os.pathsep + "/usr/games")


def lines():
    return openings("chess", [], plies=2, count=100)


def against(name):
    program = OPPONENTS[name].partition("run=")[2]
    if installed(program):
        match("chess", OPPONENTS[name], name, lines(), move_time=UCI_MOVE_TIME)
    else:
        print(f"chess: the match against {name} was left out; install {program}")


def main():
    for name in OPPONENTS:
        against(name)
    second_thread("chess", lines())
    speed("chess", ChessEngine, middlegames("chess"))
    memory("chess")


if __name__ == "__main__":
    main()
