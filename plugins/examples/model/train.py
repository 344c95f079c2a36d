"""Make model.npz, by `python train.py`. The network learns the solver's value of each position."""

from pathlib import Path

import numpy as np
from network import encode, hidden_layer

from plyground import load_board, other, solve

boards = []
level = [load_board("tictactoe")]
while level:
    level = list(dict.fromkeys(each.play(move) for each in level for move in each.legal_moves()))
    boards += level

# The bot scores a position for the side that has just moved, and the solver for the other.
inputs = np.array([encode(board, other(board.to_move())) for board in boards], dtype=float)
targets = np.array([{"loss": 1, "draw": 0, "win": -1}[solve(board).value] for board in boards])

rng = np.random.default_rng(1)
hidden = rng.normal(scale=0.3, size=(19, 64))
output = np.zeros(64)
for _ in range(40_000):  # gradient descent on the squared error, 32 positions at a time
    batch = rng.integers(len(boards), size=32)
    units = hidden_layer(inputs[batch], hidden)
    errors = (units @ output - targets[batch]) / len(batch)
    hidden -= 0.1 * inputs[batch].T @ (np.outer(errors, output) * (units > 0))
    output -= 0.1 * units.T @ errors

np.savez(Path(__file__).with_name("model.npz"), hidden=hidden, output=output)
