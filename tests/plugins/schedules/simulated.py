"""A Swiss whose games are decided by a function, so that none has to be played."""

import random

from plyground import PairingResult
from plyground_plugins.schedules.swiss import Swiss


def swiss_of(entrants, rounds, *, games=2, seed=0):
    return Swiss(
        entrants=range(1, entrants + 1), games=games, seed=seed, options={"rounds": rounds}
    )


def next_results(swiss, played, points_of):
    """The next round, played. `points_of(one, two)` gives what `one` scores."""
    pairings = []
    for players in swiss.next_round(played):
        points = (swiss.games,)
        if len(players) == 2:
            first = points_of(*players)
            points = (first, swiss.games - first)
        pairings.append(PairingResult(players, points))
    return pairings


def played_at_random(swiss):
    rng = random.Random(swiss.seed)
    played = []
    while len(played) < swiss.rounds:
        pairings = next_results(swiss, played, lambda *_: rng.randint(0, 2 * swiss.games) / 2)
        if not pairings:
            break
        played.append(pairings)
    return played
