"""Reviews of games.

review          goes through a game, and compares each move with its best rival
judges          who scores the positions: our own search, or another player such as an engine
reviewed        what is said of one move
turning_point   the one moment that a loser can learn most from
"""
