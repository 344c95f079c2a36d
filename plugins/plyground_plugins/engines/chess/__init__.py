"""The chess engine, which uses the search in `alphabeta`.

plugin        registers the engine
searcher      turns a plain board into a position, and the search's result into an analysis
game          the draw rules, the order of moves, and what the search may prune
quiescence    the captures that are searched after the depth has run out
exchange      who wins a series of captures on one square
evaluation    material, and a network whose weights are in weights.npz
moves         move generation
position      what a position and a move hold, and making a move
bitboards     the bit layout, and the squares that each piece attacks
"""

MAX_PIECES = 16
"""The most that a side may have. The lists of moves have room for no more."""
