from collections import Counter
from itertools import combinations

import pytest

from plyground import PairingResult, SpecError

from .simulated import next_results, played_at_random, swiss_of


def points_in(played):
    totals = Counter()
    for pairings in played:
        for players, points in pairings:
            totals.update(dict(zip(players, points, strict=True)))
    return totals


def meetings_in(played):
    return Counter(frozenset(each.players) for pairings in played for each in pairings)


def all_matchings(entrants):
    if not entrants:
        yield []
    for partner in entrants[1:]:
        for rest in all_matchings([each for each in entrants[1:] if each != partner]):
            yield [(entrants[0], partner), *rest]


def rounds_of(text):
    """Rounds such as "AB CD/AC BD", in which the first of each pair wins both games."""
    return [
        [
            PairingResult(tuple(ord(letter) - 64 for letter in word), (2, 0)[: len(word)])
            for word in line.split()
        ]
        for line in text.split("/")
    ]


@pytest.mark.parametrize(("entrants", "rounds"), [(2, 1), (3, 3), (7, 4), (16, 8), (101, 9)])
@pytest.mark.parametrize("games", [1, 2])
def test_everyone_is_in_each_round_once_with_no_rematch_and_no_second_bye(entrants, rounds, games):
    played = played_at_random(swiss_of(entrants, rounds, games=games))
    assert len(played) == rounds
    for pairings in played:
        present = [entrant for each in pairings for entrant in each.players]
        assert sorted(present) == list(range(1, entrants + 1))
        assert sum(len(each.players) == 1 for each in pairings) == entrants % 2
    assert set(meetings_in(played).values()) == {1}


@pytest.mark.parametrize(("entrants", "rounds"), [(4, 3), (5, 5), (6, 5), (7, 7), (8, 7)])
def test_a_small_swiss_can_go_on_until_everyone_has_met(entrants, rounds):
    for seed in range(30):
        played = played_at_random(swiss_of(entrants, rounds, seed=seed))
        pairs = {frozenset(pair) for pair in combinations(range(1, entrants + 1), 2)}
        assert len(played) == rounds
        assert pairs <= set(meetings_in(played))


@pytest.mark.parametrize(("entrants", "rounds"), [(5, 5), (9, 5), (101, 7)])
def test_the_bye_goes_to_the_lowest_who_has_had_none(entrants, rounds):
    for seed in range(1 + 100 // entrants):
        played = played_at_random(swiss_of(entrants, rounds, seed=seed))
        without = set(range(1, entrants + 1))
        for number, pairings in enumerate(played):
            points = points_in(played[:number])
            (rested,) = pairings[-1].players
            assert points[rested] == min(points[each] for each in without)
            without.remove(rested)


def test_no_other_pairing_has_smaller_gaps_in_points():
    for seed in range(20):
        *before, last = played_at_random(swiss_of(10, 4, seed=seed))
        points, met = points_in(before), meetings_in(before)

        def gaps(pairs, points=points):
            return sum((points[one] - points[two]) ** 2 for one, two in pairs)

        allowed = [
            pairs
            for pairs in all_matchings(list(range(1, 11)))
            if not any(frozenset(pair) in met for pair in pairs)
        ]
        assert gaps(each.players for each in last) == min(map(gaps, allowed))


@pytest.mark.parametrize("entrants", [9, 20, 101])
@pytest.mark.parametrize("first_wins", [False, True])
def test_nobody_starts_over_two_games_more_or_fewer_than_the_opponents(entrants, first_wins):
    swiss = swiss_of(entrants, 7, games=1)
    played, starts = [], Counter()
    for _ in range(7):
        played.append(next_results(swiss, played, lambda one, two: first_wins or one < two))
        for players, _ in played[-1]:
            if len(players) == 2:
                starts.update({players[0]: 1, players[1]: -1})
        assert max(map(abs, starts.values())) <= 2


def test_the_first_round_is_drawn_by_lot():
    byes = {swiss_of(5, 3, seed=seed).next_round([])[-1] for seed in range(40)}
    assert len(byes) == 5
    assert swiss_of(50, 3, seed=7).next_round([]) == swiss_of(50, 3, seed=7).next_round([])


def test_at_a_dead_end_it_stops_and_says_why():
    swiss, played = swiss_of(6, 5), rounds_of("AD BE CF/AE BF CD/AF BD CE")
    assert swiss.next_round(played) == []
    assert "ended after round 3, as any other would have a rematch" in swiss.note(played)
    assert "ended" not in swiss.note(played[:2])


def test_ties_go_by_the_opponents_points_and_then_by_rating():
    # A has 4 points; B, C and E have 2; D has 2, from its bye.
    swiss, played = swiss_of(5, 2), rounds_of("AB CD E/AC BE D")
    assert swiss.tie_breaks(played) == {"Buchholz": {1: 4, 2: 6, 3: 6, 4: 4, 5: 4}}
    merits = swiss.rank(played, {1: 0, 2: 10, 3: 20, 4: 99, 5: 30})
    assert sorted(merits, key=merits.get, reverse=True) == [1, 3, 2, 4, 5]


def test_more_rounds_than_opponents_are_refused():
    with pytest.raises(SpecError, match="4 entrants can play at most 3 rounds"):
        swiss_of(4, 4)
