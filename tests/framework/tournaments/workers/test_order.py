from collections import Counter, OrderedDict
from itertools import combinations, product

import pytest

from plyground.storage.rows import Fixture
from plyground.tournaments.formats.results import Pairing
from plyground.tournaments.workers.order import GameQueue
from plyground.tournaments.workers.pool import MOST_RUNNING
from tests.framework.tournaments.formats.support import empty_results


def batches(pairs, games, played=(), whole_pairings=False):
    with empty_results() as results:
        for fixture in played:
            results.add(fixture, winner=0, forfeit=None)
        pairings = [Pairing(*pair, range(games)) for pair in pairs]
        queue = GameQueue(pairings, results, whole_pairings=whole_pairings)
        taken = list(iter(lambda: queue.take(7), []))
    assert queue.remaining == 0
    return taken


def order(*arguments):
    return [fixture for batch in batches(*arguments) for fixture in batch]


def all_games(pairs, games):
    return [Fixture(*pair, number) for pair, number in product(pairs, range(games))]


@pytest.mark.parametrize("entrants", [2, 5, 30, 45])
def test_every_game_that_is_missing_comes_once(entrants):
    pairs = list(combinations(range(entrants), 2))
    every = all_games(pairs, 5)
    assert Counter(order(pairs, 5, every[::3])) == Counter(set(every) - set(every[::3]))


@pytest.mark.parametrize("entrants", [30, 100])
def test_after_a_tenth_everyone_has_played_from_both_sides(entrants):
    fixtures = order(combinations(range(entrants), 2), 10)
    early = fixtures[: len(fixtures) // 10]
    seen = {(each, number % 2) for one, two, number in early for each in (one, two)}
    assert len(seen) == 2 * entrants


@pytest.mark.parametrize(
    "pairs",
    [list(combinations(range(30), 2)), list(product([0], range(1, 9)))],
    ids=["a class", "a gauntlet of 1 against 8"],
)
def test_every_pair_plays_two_games_before_any_plays_a_third(pairs):
    assert set(order(pairs, 10)[: 2 * len(pairs)]) == set(all_games(pairs, 2))


def test_an_update_of_one_entrant_starts_each_opponent_once():
    pairs = list(combinations(range(30), 2))
    kept = all_games([pair for pair in pairs if 0 not in pair], 10)
    opponents = [{fixture.two for fixture in batch} for batch in batches(pairs, 10, kept)]
    assert sum(map(len, opponents)) == 29


@pytest.mark.parametrize(("entrants", "most"), [(30, 30), (100, 320)])
def test_few_bots_are_restarted(entrants, most):
    running = OrderedDict()
    starts = 0
    for one, two, _ in order(combinations(range(entrants), 2), 10):
        for entrant in (one, two):
            if entrant not in running:
                starts += 1
                running[entrant] = None
            running.move_to_end(entrant)
            if len(running) > MOST_RUNNING:
                running.popitem(last=False)
    assert starts <= most


def test_whole_pairings_come_one_at_a_time_and_in_order():
    taken = batches(product((1, 2), (3, 4)), 70, whole_pairings=True)
    assert [[fixture.number for fixture in batch] for batch in taken] == [[*range(70)]] * 4


@pytest.mark.parametrize(("whole_pairings", "sizes"), [(False, [4, 2, 1, 1]), (True, [8])])
def test_the_last_games_are_shared_out_when_handed_back_unless_pairs_stay_whole(
    whole_pairings, sizes
):
    with empty_results() as results:
        queue = GameQueue([Pairing(1, 2, range(8))], results, whole_pairings=whole_pairings)
        queue.hand_back(queue.take(8))
        assert [len(batch) for batch in iter(lambda: queue.take(8), [])] == sizes
