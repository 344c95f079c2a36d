import itertools
import math
import random
from statistics import fmean

import pytest

from plyground import SpecError
from plyground.stats.sprt import Sprt, estimate

from .simulation import pair_chances, sequential_tests


# "logistic pentanomial 1" and "2" in app/tests/sprt_test.cpp of github.com/Disservin/fastchess, at
# 0cbac498. It counts a win and a loss apart from two draws; both are one point.
@pytest.mark.parametrize(
    ("elo0", "elo1", "pairs", "llr"),
    [
        (0.5, 2.5, (223, 9863, 20279 + 1000, 10037, 246), -3.07),
        (0, 2, (871, 26175, 55003 + 980, 26678, 821), -4.98),
    ],
)
def test_the_statistic_agrees_with_fastchess(elo0, elo1, pairs, llr):
    assert Sprt(elo0=elo0, elo1=elo1).llr(pairs) == pytest.approx(llr, abs=0.005)


def test_the_bounds_are_walds():
    assert Sprt().bounds == pytest.approx((-math.log(19), math.log(19)))
    assert Sprt(alpha=0.05, beta=0.1).bounds == pytest.approx((-2.25, 2.89), abs=0.005)


@pytest.mark.parametrize(("draws", "edge"), [(0.3, 0.3), (0.9, 0), (0, 0.9)])
@pytest.mark.parametrize(("lead", "wrong"), [(0, "stronger"), (60, "not_stronger")])
def test_a_wrong_verdict_comes_about_5_times_in_100_at_most(lead, wrong, draws, edge):
    runs = sequential_tests(Sprt(elo1=60), pair_chances(lead, draws, edge), 300, seed=1)
    # The allowance is two standard errors of 300 runs.
    assert fmean(verdict == wrong for verdict, _ in runs) <= 0.075


@pytest.mark.parametrize(
    ("weights", "verdict", "games"),
    [
        ((0, 0, 0, 0, 1), "stronger", range(20, 37)),
        ((1, 0, 0, 0, 0), "not_stronger", range(20, 37)),
        ((0, 0, 1, 0, 0), "not_stronger", range(100, 151)),
    ],
)
def test_a_run_of_equal_pairs_ends_but_not_at_once(weights, verdict, games):
    [(found, pairs)] = sequential_tests(Sprt(), weights, 1, seed=1)
    assert found == verdict
    assert 2 * sum(pairs) in games


def test_a_handful_of_pairs_decides_nothing_however_loose_the_test():
    loose = Sprt(elo0=-500, elo1=500, alpha=0.4, beta=0.4)
    assert {loose.verdict(pairs) for pairs in itertools.product((0, 1), repeat=5)} == {"undecided"}
    assert loose.llr([0] * 5) == 0


@pytest.mark.parametrize(
    "settings",
    [
        *({name: math.nan} for name in ("elo0", "elo1", "alpha", "beta")),
        *({"elo1": elo} for elo in (0, -5, 1e-9, 1e6, math.inf)),
        *({"alpha": rate} for rate in (0, -0.1, 1e-320, 0.5, 5)),
        {"elo0": -1e6},
        {"beta": 1},
    ],
)
def test_a_bad_setting_is_named(settings):
    [name] = settings
    with pytest.raises(SpecError, match=name):
        Sprt(**settings)


def test_the_estimate_is_the_elo_of_the_score():
    # Three quarters of the points is 400 * log10(3).
    assert estimate((0, 10, 20, 30, 40)).elo == pytest.approx(190.85, abs=0.01)


def test_the_estimate_is_always_finite_and_inside_its_interval():
    for pairs in itertools.product((0, 1, 10**6), repeat=5):
        lead = estimate(pairs)
        assert -5000 < lead.low < lead.elo < lead.high < 5000


@pytest.mark.parametrize(("lead", "draws", "size"), [(0, 0.3, 100), (50, 0.8, 200), (300, 0, 50)])
def test_the_estimate_covers_the_truth_when_the_games_run_out(lead, draws, size):
    rng, weights, hits = random.Random(2), pair_chances(lead, draws, 0.3), []
    for _ in range(1000):
        played = rng.choices(range(5), weights, k=size)
        found = estimate([played.count(score) for score in range(5)])
        hits.append(found.low <= lead <= found.high)
    assert 0.95 <= fmean(hits) < 1


@pytest.mark.slow
@pytest.mark.parametrize("lead", [-100, -25, 0, 12, 25, 38, 50, 75, 200])
def test_the_estimate_covers_the_truth_once_the_test_has_stopped(lead):
    runs = sequential_tests(Sprt(elo1=50), pair_chances(lead, 0.3, 0.3), 600, seed=3)
    found = [estimate(pairs) for _, pairs in runs]
    assert fmean(each.low <= lead <= each.high for each in found) >= 0.945
