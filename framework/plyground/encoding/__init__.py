"""Boards as numbers: working out an `Encoding` from random games, and finding its symmetries."""
