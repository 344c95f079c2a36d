"""Made-up matches and tournaments between players whose true strengths are known."""

import itertools
import random
from collections import Counter

from plyground import Score
from plyground.stats.elo import MEAN, rate
from plyground.stats.repeats import effective_size


def share_at(lead):
    return 1 / (1 + 10 ** (-lead / 400))


def chances(share, draws, edge):
    """Of a win, a draw and a loss. An `edge` (-1 to 1) and its opposite average to `share`."""
    share += edge * min(share, 1 - share)
    drawn = draws * 2 * min(share, 1 - share)
    return share - drawn / 2, drawn, 1 - share - drawn / 2


def tournament(elos, games, rng, *, draws=0.2, openings=1000, deterministic=False):
    """Every pair plays the same openings, picked with replacement, once from each side.

    Each opening favours a side. Deterministic bots have one game for each set-up. Random bots
    have 300 for each result, so they repeat games too.
    """
    edges = [rng.uniform(-0.2, 0.6) for _ in range(min(openings, 50))]
    picked = rng.choices(range(openings), k=games // 2)
    setups = Counter(itertools.product(picked, (1, -1)))
    scores = {}
    for i, j in itertools.combinations(range(len(elos)), 2):
        share, results, lines = share_at(elos[i] - elos[j]), [], []
        for (opening, side), times in setups.items():
            win, draw, _ = chances(share, draws, side * edges[opening % 50])
            rolls = (
                [rng.random()] * times if deterministic else [rng.random() for _ in range(times)]
            )
            played = [
                ((roll >= win) + (roll >= win + draw), int(roll * 1e6) % 300) for roll in rolls
            ]
            results += [result for result, _ in played]
            lines += Counter(played).values()
        counted = effective_size(games, sum(size**2 for size in lines))
        scores[i, j] = Score(*map(results.count, range(3)), len(lines), counted=counted)
    return scores


def covered(elos, scores):
    """For each player, whether its interval holds its true rating."""
    shift = MEAN - sum(elos) / len(elos)
    ratings = rate(len(elos), scores)
    return [r.low <= elo + shift <= r.high for elo, r in zip(elos, ratings, strict=True)]


def pair_chances(lead, draws, edge):
    """Of each of a pair's five scores, when the opening gives one side an `edge`."""
    one, two = (chances(share_at(lead), draws, side * edge) for side in (1, -1))
    weights = [0.0] * 5
    for a, b in itertools.product(range(3), repeat=2):
        weights[4 - a - b] += one[a] * two[b]
    return weights


def sequential_tests(test, weights, runs, seed):
    """The verdict and the final counts of each run."""
    rng = random.Random(seed)
    totals = list(itertools.accumulate(weights))
    for _ in range(runs):
        pairs = [0] * 5
        while (verdict := test.verdict(pairs)) == "undecided":
            pairs[rng.choices(range(5), cum_weights=totals)[0]] += 1
        yield verdict, pairs
