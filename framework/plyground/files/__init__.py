"""Reading a user's file, and writing ours without harming theirs."""
