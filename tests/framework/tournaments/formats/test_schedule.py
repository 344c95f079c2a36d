"""A plugin adds a format whose pairings depend on results, with a class and a hook."""

import json
from collections import Counter
from pathlib import Path

import pytest

from plyground import PlygroundError, Registry, SpecError, StoreError, run_tournament
from plyground.storage.queries import current_games
from plyground.storage.store import Store
from plyground.tournaments import tournament
from plyground.tournaments.tally import standings_in
from tests.support import run

FORMATS = """
from plyground import Schedule, hookimpl


class Knockout(Schedule):
    games_per_batch = 1

    def total(self):
        return (len(self.entrants) - 1) * self.games

    def next_round(self, played):
        beaten = self.round_lost_in(played)
        left = [entrant for entrant in self.entrants if entrant not in beaten]
        if len(left) == 1:
            return []
        return [left[place : place + 2] for place in range(0, len(left), 2)]

    def rank(self, played, ratings):
        beaten = self.round_lost_in(played)
        return {entrant: (beaten.get(entrant, len(played)),) for entrant in self.entrants}

    def round_lost_in(self, played):
        beaten = {}
        for number, pairings in enumerate(played):
            for players, points in pairings:
                if len(players) == 2:
                    beaten[players[0] if points[0] < points[1] else players[1]] = number
        return beaten


class BestOfFive(Schedule):
    "Two entrants meet again and again, but here never more than three times."

    def total(self):
        return 5 * self.games

    def next_round(self, played):
        return [] if len(played) == 3 else [tuple(self.entrants)]


def giving(answer):
    return type("Given", (BestOfFive,), {"next_round": lambda self, played: answer()})


@hookimpl
def register_schedules(register):
    register("best-of-five", BestOfFive)
    register("knockout", Knockout)
    register("both-ways", giving(lambda: [(1, 2), (2, 1)]))
    register("stranger", giving(lambda: [(1, 99)]))
    register("alone", giving(lambda: [(1, 1)]))
    register("flat", giving(lambda: [1, 2]))
    register("twice", giving(lambda: [(1, 2), (1, 2)]))
    register("raises", giving(lambda: 1 / 0))
    register("function", lambda: None)
    register("match", BestOfFive)
"""


@pytest.fixture(autouse=True)
def formats():
    Path("formats.py").write_text(FORMATS)


def bot_of_strength(strength):
    """It forfeits at its own move number `strength`, so of two such bots the weaker loses."""

    def choose_move(turn):
        if len(turn.history) // 2 == 2 * strength:
            return "nonsense"
        return turn.rng.choice(turn.board.legal_moves())

    choose_move.__name__ = f"s{strength}"
    return choose_move


def standings(file, strengths=(2, 4, 5, 1, 3), **options):
    usual = {"format": "knockout", "games": 2, "seed": 1, "opening_plies": 0, "move_time": 600}
    bots = map(bot_of_strength, strengths)
    registry = Registry.load("formats.py")
    return run_tournament(bots, board="gomoku", out=file, registry=registry, **usual | options)


def play(*arguments, **options):
    """Play or resume a knockout, and return how many games that took."""
    return standings(*arguments, **options).played


def interrupt(file, after):
    """Begin a knockout, and press Ctrl-C once so many games are stored."""
    stored = []

    def count_game(game, registry):
        stored.append(game)
        if len(stored) == after:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(tournament, "replay_to_observers", count_game)
        play(file)


def games_in(file):
    with Store(Path(file)) as store:
        return Counter((game.players, game.seed, game.moves) for _, game in current_games(store))


def ranks_in(file, plugins=("formats.py",)):
    with Store(Path(file)) as store:
        return {row.label: row.rank for row in standings_in(store, Registry.load(plugins)).rows}


def test_winners_go_on_and_the_format_ranks_them():
    assert play("t.db") == 8
    met = {" ".join(sorted(players)) for players, _, _ in games_in("t.db")}
    assert met == {"s2 s4", "s1 s5", "s4 s5", "s3 s5"}
    # s3 had two byes and won no game, so ratings alone would put s4 above it.
    assert ranks_in("t.db") == {"s5": 1, "s3": 2, "s4": 3, "s2": 4, "s1": 4}


@pytest.mark.parametrize("stop_after", [1, 4, 5, 7])
def test_it_resumes_in_a_round_or_between_two(stop_after):
    play("unbroken.db")
    interrupt("t.db", stop_after)
    assert play("t.db") == 8 - stop_after
    assert games_in("t.db") == games_in("unbroken.db")
    assert ranks_in("t.db") == ranks_in("unbroken.db")
    assert play("t.db") == 0


def test_it_is_not_updated_as_its_stored_games_might_no_longer_be_wanted():
    play("t.db")
    with pytest.raises(SpecError, match="`update` can only add rounds"):
        play("t.db", (2, 4, 5), update=True)
    with pytest.raises(SpecError, match="s1 is missing") as refusal:
        play("t.db", (2, 4, 5))
    assert "Add `update`" not in str(refusal.value)


def test_a_store_of_an_unknown_format_says_so():
    interrupt("t.db", 1)
    with pytest.raises(
        StoreError, match="format, 'knockout', is not known here; if it is a plugin's"
    ):
        ranks_in("t.db", plugins=())


def test_ranks_that_are_not_by_rating_are_not_called_close():
    assert not any(row.close_to_next for row in standings("t.db").rows)
    assert any(row.close_to_next for row in standings("all.db", format="round-robin").rows)


def test_a_rematch_is_new_games_and_a_format_may_end_early():
    table = standings("t.db", (4, 5), format="best-of-five")
    assert len({seed for _, seed, _ in games_in("t.db")}) == 6
    assert table.scheduled == table.games == 6
    assert play("t.db", (4, 5), format="best-of-five") == 0


def test_a_pair_that_meets_both_ways_round_counts_no_game_twice():
    def first_move(turn):
        return turn.board.legal_moves()[0]

    options = {"rounds": 1, "games": 4, "opening_plies": 0, "registry": Registry.load("formats.py")}
    table = run_tournament([first_move, first_move], format="both-ways", **options)
    assert (table.games, table.distinct, table.counted) == (8, 2, 2)


def test_the_command_takes_a_format_by_its_name():
    command = ("tournament", "random", "sensible", "random", "--games", 2, "--seed", 1, "--format")
    assert "1 entrant against 2 opponents, 4 games" in run(*command, "gauntlet").stderr
    assert "one of round-robin, gauntlet, swiss, not" in run(*command, "sequential", code=2).stderr
    with pytest.raises(SpecError, match="`gauntlet` is another format than knockout"):
        play("t.db", gauntlet=True)


def test_the_formats_are_listed_with_the_plugins():
    listed = json.loads(run("--plugin", "formats.py", "plugins", "--json").stdout)["schedules"]
    assert {"round-robin", "gauntlet", "swiss", "knockout"} < {each["name"] for each in listed}


def test_a_bye_is_a_line_of_its_round_and_those_who_are_out_have_none():
    rounds = standings("t.db").to_json()["rounds"]
    assert rounds[1] == [
        {"players": ["s4", "s5"], "points": [0, 2]},
        {"players": ["s3"], "points": [2]},
    ]


def test_rounds_that_have_begun_are_never_paired_again():
    interrupt("t.db", 1)
    with Store(Path("t.db")) as store, pytest.MonkeyPatch.context() as patch:
        registry = Registry.load("formats.py")
        patch.setattr(registry.schedules["knockout"].target, "next_round", lambda *_: 1 / 0)
        assert standings_in(store, registry).games == 1


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("stranger", r"gave \(1, 99\); each item must be two of its `entrants`"),
        ("alone", r"gave \(1, 1\);"),
        ("flat", "gave 1;"),
        ("twice", "twice in one round"),
        ("raises", r"(?s)format failed.*formats.py.*ZeroDivisionError"),
        ("function", "must be a subclass of plyground.Schedule"),
        ("match", "need the name match; give that format another"),
    ],
)
def test_a_faulty_format_is_blamed(name, words):
    with pytest.raises(PlygroundError, match=words):
        play("t.db", format=name)
