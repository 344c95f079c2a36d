"""Other people's bots as files: what belongs to one, and how it is loaded."""
