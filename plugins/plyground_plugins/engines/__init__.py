"""Searches that each know one game. Numba compiles them, so they need the `fast` extra.

chess, connect4, checkers, othello, gomoku    one engine each; start with its `plugin.py`
alphabeta   the search that chess, checkers and Othello share
jit         the parts that all five share
lazy        the `Engine` that loads such a search only when it is needed

docs/engines.md introduces them, and the scripts in plugins/training made their weights and book.
Every command imports each `plugin.py`, so those files import Numba and NumPy only inside functions.
"""
