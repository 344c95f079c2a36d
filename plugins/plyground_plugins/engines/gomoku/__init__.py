"""An engine for five in a row, with a small neural network for its evaluation and its policy.

plugin      registers the engine, and decides which boards to take
searcher    turns a plain board into a state, and the search's result into an analysis
deepening   iterative deepening, and the principal variation
search      alpha-beta, with its reductions and its pruning
ordering    the moves to try, in the order of the network's policy
threats     threats that must be answered, and wins by continuous fours
state       one thread's record, and the search's settings
position    a board with make and unmake, which keep the network up to date
network     the network's weights
patterns    what the squares along a line mean
grid        the tables for one size of board
"""
