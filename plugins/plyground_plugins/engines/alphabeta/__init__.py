"""One compiled search and one kind of evaluation, which checkers and Othello share.

deepening   iterative deepening, and the searcher that Python calls
search      principal variation search, which is compiled anew for each game
state       what a game supplies, and what one thread of the search knows
patterns    the evaluation, as a sum of fitted weights
"""
