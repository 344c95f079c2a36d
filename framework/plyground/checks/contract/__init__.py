"""Whether a board or a player keeps the contract."""
