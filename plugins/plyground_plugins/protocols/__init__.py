"""The protocols by which engines talk.

The first class in `uci.py` makes a player of another program, and `uci_server.py` makes an engine
of our player. So it is for the others too, but that `lines.py` has both directions.
"""
