"""The protocols by which engines talk. Each module has both directions.

Its first class makes a player of another program, and its `serve` makes an engine of our player.
"""
