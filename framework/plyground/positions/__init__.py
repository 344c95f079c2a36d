"""Positions, and reading them: from stored moves, from pasted text and from files."""
