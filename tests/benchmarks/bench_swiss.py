"""How well a Swiss ranks bots of known strength, beside a round robin, and how fast it pairs."""

import math
import random
import statistics
import time
from pathlib import Path

from plyground import Registry, run_tournament
from tests.benchmarks.measure import report
from tests.plugins.schedules.simulated import next_results, swiss_of

BOTS = 100
ELO_SPREAD = 200  # the standard deviation of the true ratings
FIELDS = 20
ELO_A_NUMBER = 5
FORMATS = {
    "Swiss of 7 rounds, 2 games": {"format": "swiss", "rounds": 7, "games": 2},
    "Swiss of 7 rounds, 10 games": {"format": "swiss", "rounds": 7, "games": 10},
    "round robin, 2 games": {"games": 2},
    "round robin, 10 games": {"games": 10},
}


def bot_rated(elo, name):
    """It names its rating plus Gumbel noise, so any two score just as Elo's formula says."""

    def choose_move(turn):
        noise = -400 * math.log10(turn.rng.expovariate(1))
        return str(min(999, max(0, round(300 + (elo + noise) / ELO_A_NUMBER))))

    choose_move.__name__ = name
    return choose_move


def accuracy(found, truth):
    """For two orders of the labels: Spearman's rho, the mean error, and the top ten in common."""
    places = [truth.index(label) for label in found]
    errors = [abs(place - true_place) for place, true_place in enumerate(places)]
    rho = statistics.correlation(list(range(len(places))), places)
    return rho, statistics.mean(errors), len(set(found[:10]) & set(truth[:10]))


def ranking():
    registry = Registry.load(Path(__file__).with_name("plugins") / "higher.py")
    for name, settings in FORMATS.items():
        figures = {"": [], ", ordered by Elo": []}
        for seed in range(FIELDS):
            rng = random.Random(seed)
            elos = {f"bot{number}": rng.gauss(0, ELO_SPREAD) for number in range(BOTS)}
            bots = [bot_rated(elo, label) for label, elo in elos.items()]
            table = run_tournament(
                bots, board="higher", seed=seed, opening_plies=0, registry=registry, **settings
            )
            truth = sorted(elos, key=elos.get, reverse=True)
            by_elo = sorted(table.rows, key=lambda row: row.elo, reverse=True)
            figures[""].append(accuracy([row.label for row in table.rows], truth))
            figures[", ordered by Elo"].append(accuracy([row.label for row in by_elo], truth))
        for order, rows in figures.items():
            rho, error, top = map(statistics.mean, zip(*rows, strict=True))
            detail = f"{table.games:,} games; rho {rho:.3f}; {top:.1f} of the top ten"
            report(f"{name}{order}: mean error", error, "places", detail=detail)


def pairing(entrants, games):
    seconds = []
    for seed in range(5):
        rng = random.Random(seed)
        elos = [rng.gauss(0, ELO_SPREAD) for _ in range(entrants + 1)]

        def points_of(one, two, rng=rng, elos=elos):
            chance = 1 / (1 + 10 ** ((elos[two] - elos[one]) / 400))
            return sum(rng.random() < chance for _ in range(games))

        swiss, played = swiss_of(entrants, 10, games=games, seed=seed), []
        for _ in range(swiss.rounds):
            began = time.perf_counter()
            played.append(next_results(swiss, played, points_of))
            seconds.append(time.perf_counter() - began)
    name = f"pairing {entrants:,} entrants at {games} games: the longest of 50 rounds"
    report(name, max(seconds), "s", detail=f"median {statistics.median(seconds):.2f} s")


def main():
    for entrants in (1000, 2000):
        for games in (1, 2, 10):
            pairing(entrants, games)
    ranking()


if __name__ == "__main__":
    main()
