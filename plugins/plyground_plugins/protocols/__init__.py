"""Adapters, each of which makes a player of a bot that speaks somebody's protocol."""
