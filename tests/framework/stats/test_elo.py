import itertools
import math
import random
import subprocess
import sys
from dataclasses import astuple
from statistics import fmean

import choix
import numpy as np
import pytest

from plyground import Score
from plyground.stats.elo import MEAN, Ratings, compare, rate, variety
from plyground.stats.many import fit_many
from plyground.stats.model import PRIOR_SD

from .simulation import covered, share_at, tournament

ELO = 400 / math.log(10)
BOTS = {
    "random": {},
    "random, one opening": {"openings": 1},
    "deterministic": {"openings": 9, "deterministic": True},
}


def score_of(wins, draws, losses, counted):
    return Score(wins, draws, losses, counted=counted)


@pytest.mark.parametrize("elos", [[0, 100, 250, -300, 900, 40], [0, 200]])
def test_ratings_agree_with_choix(elos):
    scores = tournament(elos, 12, random.Random(1), draws=0.4, openings=1)
    # choix knows no draws, so each game is told twice: a draw as one win each. That doubles the
    # likelihood, and so the penalty is doubled to match.
    wins = []
    for (i, j), score in scores.items():
        wins += [(i, j)] * (2 * score.wins + score.draws) + [(j, i)] * (
            2 * score.losses + score.draws
        )
    theirs = choix.opt_pairwise(len(elos), wins, alpha=(ELO / PRIOR_SD) ** 2, tol=1e-10)
    assert [r.elo for r in rate(len(elos), scores)] == pytest.approx(
        [MEAN + ELO * x for x in theirs], abs=0.01
    )


@pytest.mark.parametrize("bots", BOTS)
@pytest.mark.parametrize(("players", "games", "draws"), [(2, 40, 0), (6, 10, 0.3), (4, 30, 0.8)])
def test_intervals_cover_the_truth_about_95_times_in_100(players, games, draws, bots):
    rng, hits = random.Random(2), []
    while len(hits) < 1200:
        elos = [rng.gauss(0, 150) for _ in range(players)]
        hits += covered(elos, tournament(elos, games, rng, draws=draws, **BOTS[bots]))
    assert 0.93 <= fmean(hits) <= 0.985


@pytest.mark.parametrize(
    ("bots", "lead"), [*((bots, 1000) for bots in BOTS), ("deterministic", -1000)]
)
def test_intervals_cover_an_entrant_far_from_nine_others(bots, lead):
    rng, elos = random.Random(3), [lead] + [0] * 9
    runs = [covered(elos, tournament(elos, 10, rng, **BOTS[bots])) for _ in range(200)]
    assert fmean(run[0] for run in runs) >= 0.93
    assert fmean(itertools.chain(*runs)) >= 0.93


@pytest.mark.parametrize("games", [10, 20, 100])
@pytest.mark.parametrize("lead", [0, 200, 400, 600, 800, 1000])
def test_exact_coverage_of_a_match_without_draws(games, lead):
    share, coverage = share_at(lead), 0
    for wins in range(games + 1):
        rating = rate(2, {(0, 1): score_of(wins, 0, games - wins, games)})[0]
        chance = math.comb(games, wins) * share**wins * (1 - share) ** (games - wins)
        coverage += chance * (rating.low <= MEAN + lead / 2 <= rating.high)
    assert coverage >= 0.93


@pytest.mark.parametrize("results", [(5, 3, 4), (1, 2, 90), (40, 0, 0), (0, 9, 0), (30, 1, 0)])
def test_two_players_are_rated_alike_with_numpy_and_without(results):
    scores, rows = {(0, 1): score_of(*results, 12)}, {0: 0, 1: 1}
    plain, matrix = rate(2, scores), Ratings(2, rows, fit_many(rows, scores, {}))
    for player in rows:
        assert astuple(plain[player]) == pytest.approx(astuple(matrix[player]))
    assert plain.sureness(0, 1) == pytest.approx(matrix.sureness(0, 1))


def test_a_chain_of_level_players_matches_the_inverse_that_numpy_finds():
    # Each link is worth games / 4, and with no draws the covariance is the inverse of their sum.
    links, information = [2, 10**6, 40, 2, 1000] * 4, np.eye(21) * (ELO / PRIOR_SD) ** 2
    for i, games in enumerate(links):
        information[i : i + 2, i : i + 2] += np.array([[1, -1], [-1, 1]]) * games / 4
    centre = np.eye(21) - 1 / 21
    margins = 1.959964 * ELO * np.sqrt(np.diag(centre @ np.linalg.inv(information) @ centre))
    ratings = rate(21, {(i, i + 1): score_of(n // 2, 0, n // 2, n) for i, n in enumerate(links)})
    assert [rating.high - MEAN for rating in ratings] == pytest.approx(margins)


def test_a_match_is_rated_without_importing_numpy():
    code = (
        "import sys; from plyground.stats import elo, score, sprt;"
        "elo.compare('a', 'b', score.Score(3, 1, 1, counted=5)); sprt.estimate([1] * 5);"
        "assert 'numpy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_player_with_no_games_disturbs_nobody():
    scores = tournament([0, 100, 900], 10, random.Random(4))
    moved = {(i + 1, j + 1): score for (i, j), score in scores.items()} | {(0, 2): Score()}
    ratings = rate(4, moved)
    assert len(ratings) == 4
    assert list(ratings)[1:] == list(rate(3, scores))
    assert ratings[0].low < ratings[0].elo == MEAN < ratings[0].high
    assert ratings.sureness(0, 3) == ratings.sureness(3, 3) == 0.5
    assert [rating.elo for rating in rate(3, {})] == [MEAN] * 3


def test_it_does_not_matter_which_of_a_pair_is_named_first():
    scores = tournament([0, 900, 100, 950], 10, random.Random(5))
    turned = {
        (j, i): score_of(s.losses, s.draws, s.wins, s.counted) for (i, j), s in scores.items()
    }
    for one, two in zip(rate(4, scores), rate(4, turned), strict=True):
        assert astuple(one) == pytest.approx(astuple(two))


def test_a_difference_can_be_sure_though_the_intervals_overlap():
    ratings = rate(3, {(0, 1): score_of(550, 0, 450, 1000), (1, 2): score_of(2, 0, 2, 4)})
    assert ratings[0].low < ratings[1].elo < ratings[0].elo < ratings[1].high
    # 550 of 1,000 is 3.16 standard deviations above a half, which a normal table puts at 99.92%.
    assert ratings.sureness(0, 1) == pytest.approx(0.9992, abs=0.0002)
    assert ratings.sureness(1, 0) == pytest.approx(0.0008, abs=0.0002)


def test_a_class_of_300_is_rated_near_the_truth():
    rng = random.Random(6)
    elos = [rng.gauss(0, 300) for _ in range(300)]
    assert 0.92 <= fmean(covered(elos, tournament(elos, 2, rng))) <= 0.99


def test_repeating_the_same_games_narrows_nothing():
    assert (
        rate(2, {(0, 1): score_of(100, 0, 0, 2)})[0] == rate(2, {(0, 1): score_of(2, 0, 0, 2)})[0]
    )


def test_a_long_ladder_of_whitewashes_stays_finite_and_in_order():
    scores = {pair: score_of(10**5, 0, 0, 10**5) for pair in itertools.combinations(range(12), 2)}
    elos = [rating.elo for rating in rate(12, scores)]
    assert elos == sorted(elos, reverse=True)
    assert all(map(math.isfinite, elos))


@pytest.mark.parametrize(
    ("score", "words"),
    [
        (score_of(2, 0, 0, 2), "A is probably stronger than B"),
        (score_of(40, 0, 0, 2), "These games repeat too much to tell"),
        (score_of(10, 10, 80, 100), "B is stronger than A, by about 300"),
        (score_of(11, 0, 10, 21), "A may be stronger than B"),
        (score_of(0, 50, 0, 50), "Neither A nor B is stronger"),
    ],
)
def test_the_sentence(score, words):
    assert compare("A", "B", score).startswith(words)


def test_the_sentence_stretches_only_the_far_end_of_a_lopsided_score():
    # The normal interval is +312 to +1019.
    assert "665 Elo (95% interval +312 to +1285)" in compare("A", "B", score_of(1, 1, 98, 37))
    # 60 of 100 is 70 Elo, give or take 1.96 * 173.7 / sqrt(100 * 0.6 * 0.4), which is 69.5.
    assert "70 Elo (95% interval +1 to +140)" in compare("A", "B", score_of(60, 0, 40, 100))


def test_variety_says_what_was_counted_and_warns_when_that_is_half_or_less():
    assert variety(100, 100, 100) == "100 distinct games of 100."
    assert variety(80, 100, 51).endswith("they count as 51.")
    assert "they count as 50. Warning: most were repeats" in variety(80, 100, 50)
