"""Tournament formats: who meets whom, and how the entrants are ranked."""
