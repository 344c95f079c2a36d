"""The checkers engine, which uses the search in `alphabeta`.

plugin        registers the engine
searcher      turns a plain board into a position, and the search's result into an analysis
game          the draw rules, and what the search may prune
evaluation    material, and a network whose weights are in weights.npz
bitboards     the bit layout, and move generation
"""
