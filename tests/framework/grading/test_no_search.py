import sys

from tests.support import run, strict_json

FORBIDDEN = [
    "from plyground import analyse; analyse(board, depth=1)",
    "plyground.solve(board)",
    "plyground.review_game(plyground.Position.load('tictactoe', ['1']))",
    "plyground.trained_search('hex')",
    "from plyground.models.finding import latest_model",
    "from plyground.search.guided.search import GuidedSearch",
    "loaded.players['learned']",
    "plyground.audit_player(first)",
    "plyground.choose_move('minimax:depth=1', plyground.Position.load('tictactoe'))",
    "plyground.play_game(first, 'sensible')",
    "plyground.run_tournament([first, 'sensible'])",
    "loaded.players['minimax']",
    "list(plyground.Registry.load().players)",
    "list(loaded.solvers)",
    "from plyground.search.alphabeta import Search",
    "from plyground import search",
    "from plyground_plugins.players.minimax import analyse",
    "from plyground_plugins import players",
    "import plyground_plugins.engines.connect4.plugin",
]
ALLOWED = [
    "from plyground import analyse, solve",
    "from plyground import Board, Choice, Turn, play_game",
    "board.evaluate(), board.promising_moves()",
    "plyground.load_board('checkers').evaluate()",
    "plyground.play_game(first, first, seed=1)",
]
TRY_EACH = """
import json, sys
import plyground
from plyground.bots.no_search import forbid_search

loaded = plyground.Registry.load()
forbid_search(loaded)
board = plyground.load_board("tictactoe")
first = lambda turn: turn.board.legal_moves()[0]
errors = {}
for line in sys.argv[1:]:
    try:
        exec(line)
    except Exception as error:
        errors[line] = str(error)
print(json.dumps(errors))
"""


def test_searches_and_players_are_refused_and_boards_are_not():
    done = run("-c", TRY_EACH, *FORBIDDEN, *ALLOWED, command=[sys.executable])
    errors = strict_json(done.stdout)
    assert list(errors) == FORBIDDEN
    assert [error for error in errors.values() if "allow-search = true" not in error] == []
