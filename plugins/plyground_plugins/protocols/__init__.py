"""Adapters: each turns a protocol that programs speak into a player."""
