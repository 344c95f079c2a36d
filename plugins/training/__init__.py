"""The scripts that made the engines' weights and book, from nothing but the rules.

They are no part of an installed Plyground. Run them in a checkout, as `python -m training.NAME`.

connect4_book      makes the Connect Four opening book
train              trains chess, checkers or Othello, as `games` describes them. It plays with
                   `selfplay`, and fits with `fit_network` or `fit_patterns`
gomoku             trains the gomoku network with `gomoku_fit`, on games from `gomoku_play`
calibrate_scores   measures the result that an engine's score foretells
common             what those share

New weights or settings change an engine's moves, and so the node counts that the tests pin. Check
with `plyground compare` that they gain. Then run `python -m tests.plugins.engines.test_node_counts`
to pin the new counts, and raise the `revision` of the players that use the engine.
"""
