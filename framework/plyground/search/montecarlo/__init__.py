"""Monte Carlo tree search, which judges a position by random games and needs no evaluation."""
