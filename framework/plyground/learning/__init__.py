"""Learning a game by self-play, and environments for other people's learners."""
