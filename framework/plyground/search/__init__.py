"""Game-tree search that knows no particular game."""
