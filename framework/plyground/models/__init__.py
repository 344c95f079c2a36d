"""Trained models: what a network takes and gives, the network itself, and its file."""
