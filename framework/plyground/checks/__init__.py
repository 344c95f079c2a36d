"""Checks of a board or a player."""
