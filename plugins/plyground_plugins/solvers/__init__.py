"""Exact solvers for particular games, which are asked before the generic search."""
