"""One compiled search, which chess, checkers and Othello share.

searcher    the class through which Python runs it
deepening   iterative deepening, aspiration windows and the use of a clock
search      principal variation search, which is compiled anew for each game
ordering    killer moves and history
game        what a game supplies
state       what one thread of the search knows
network     the evaluation of chess and of checkers
"""
