"""A tic-tac-toe bot that plays by a small numpy model, which train.py made."""

from pathlib import Path

import numpy as np
from network import encode, hidden_layer

from plyground import Move, Turn

# A bot file's top level runs once, off the clock, however many games it then plays.
# An .npz file holds plain arrays. Loading a pickle could run any code.
with np.load(Path(__file__).with_name("model.npz"), allow_pickle=False) as model:
    HIDDEN = model["hidden"]
    OUTPUT = model["output"]


def choose_move(turn: Turn) -> Move:
    moves = turn.board.legal_moves()
    inputs = np.array([encode(turn.board.play(move), turn.side) for move in moves])
    scores = hidden_layer(inputs, HIDDEN) @ OUTPUT
    return moves[int(scores.argmax())]
