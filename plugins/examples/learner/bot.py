"""A tic-tac-toe bot that starts out knowing nothing, and learns from the result of each game.

It keeps a value for each position that it has moved to, from -1 for a loss to 1 for a win.
Those last from run to run in your data folder, or in the file that LEARNER_FILE names.
"""

import atexit
import json
import os
from pathlib import Path
from typing import cast

from platformdirs import user_data_path

from plyground import Board, GameRecord, Move, Side, Turn, load_board
from plyground_plugins.games.views import GridView

FILE = Path(os.environ.get("LEARNER_FILE") or user_data_path("plyground-learner") / "values.json")
RATE = 0.5  # how far one game moves a value

values: dict[str, float] = json.loads(FILE.read_bytes()) if FILE.exists() else {}


def key(board: Board) -> str:
    return "".join(cast(GridView, board.view())["rows"])


def choose_move(turn: Turn) -> Move:
    moves = list(turn.board.legal_moves())
    turn.rng.shuffle(moves)  # so that it tries the moves that it knows nothing of
    return max(moves, key=lambda move: values.get(key(turn.board.play(move)), 0))


def on_game_end(record: GameRecord, side: Side) -> None:
    """Move its last position's value towards the result, and each earlier one towards the next."""
    positions = []
    board = load_board(record.board)
    for move in record.moves:
        mover = board.to_move()
        board = board.play(move)
        if mover == side:
            positions.append(key(board))

    target = 0.0
    if record.winner is not None:
        target = 1 if record.winner == side else -1
    for position in reversed(positions):
        value = values.get(position, 0)
        values[position] = value + RATE * (target - value)
        target = values[position]


@atexit.register
def save() -> None:
    FILE.parent.mkdir(parents=True, exist_ok=True)
    # The file is replaced whole, so a run that is killed now loses only its own games.
    draft = FILE.with_name(f"{FILE.name}.{os.getpid()}.tmp")
    draft.write_text(json.dumps(values))
    draft.replace(FILE)
