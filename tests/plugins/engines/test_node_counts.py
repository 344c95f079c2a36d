"""Each search's signature: what it finds from an empty table, and in how many nodes.

A refactoring leaves all of these alone. After a change that is meant to alter a search, pin anew:

    python -m tests.plugins.engines.test_node_counts
"""

import json
from pathlib import Path

import pytest

from plyground import Limit, load_board
from plyground_plugins.engines.checkers.searcher import CheckersSearcher
from plyground_plugins.engines.chess.searcher import ChessSearcher
from plyground_plugins.engines.connect4.bounds import Bounds, Budget
from plyground_plugins.engines.connect4.null_window import NullWindowSolver
from plyground_plugins.engines.gomoku.searcher import GomokuSearcher
from plyground_plugins.engines.jit.table import Table
from plyground_plugins.engines.othello.searcher import OthelloSearcher
from plyground_plugins.games.checkers import checkers
from plyground_plugins.games.othello import othello
from tests.plugins.engines.support import FFO_1, after

PINS = Path(__file__).with_name("node_counts.json")
ROOK_ENDING = "chess:fen=8/5pk1/6p1/R7/5P2/6PK/r7/8 w"


def search_with(searcher_class, board, limit):
    found = searcher_class().analyse(board, limit)
    return signature(found, found.moves[0])


def search_gomoku(board, limit):
    found = GomokuSearcher().analyse(board, limit, Table(14))
    return signature(found, found.moves[0])


def solve_connect4(board):
    budget = Budget()
    bounds = NullWindowSolver([(7, 6)]).narrow(board, Bounds.widest(board), budget)
    return {"nodes": budget.spent, "score": bounds.lower}


def signature(found, move):
    return {
        "depth": found.depth,
        "move": move,
        "nodes": found.nodes,
        "score": round(found.score, 3),
    }


SEARCHES = {
    "chess opening": lambda: search_with(ChessSearcher, after("chess", ["e2e4"]), Limit(depth=12)),
    "chess ending": lambda: search_with(ChessSearcher, load_board(ROOK_ENDING), Limit(depth=14)),
    "checkers opening": lambda: search_with(CheckersSearcher, checkers(), Limit(nodes=200_000)),
    "checkers ending": lambda: search_with(CheckersSearcher, checkers("B:WK29:BK10,K11"), Limit()),
    "othello opening": lambda: search_with(
        OthelloSearcher, othello().play("f5"), Limit(nodes=200_000)
    ),
    "othello ending": lambda: search_with(OthelloSearcher, othello(FFO_1), Limit()),
    "gomoku": lambda: search_gomoku(
        after("gomoku", ["h8", "i9", "j8", "i7", "g11"]), Limit(nodes=20_000)
    ),
    "connect4": lambda: solve_connect4(after("connect4", "44444435")),
}


@pytest.mark.parametrize("name", SEARCHES)
def test_the_search_is_unchanged(name):
    assert SEARCHES[name]() == json.loads(PINS.read_text())[name], __doc__


if __name__ == "__main__":
    PINS.write_text(json.dumps({name: run() for name, run in SEARCHES.items()}, indent=2) + "\n")
    print(f"Wrote {PINS}")
