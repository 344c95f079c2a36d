"""The Othello engine and endgame solver, which use the search in `alphabeta`.

plugin        registers the engine
searcher      turns a plain board into a position, and the search's result into an analysis
game          what the search may prune, and when it goes straight for the end
endgame       the last few moves, searched exactly
evaluation    the patterns, whose weights are in weights.npz
patterns      how a position chooses its weights
bitboards     move generation and flips
"""
