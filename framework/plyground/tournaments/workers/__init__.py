"""Getting games played: on this machine's processors, or on a cluster."""
