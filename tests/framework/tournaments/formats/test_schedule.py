"""A format whose pairings depend on results needs only a class, and a line in `FORMATS`."""

from collections import Counter
from pathlib import Path

import pytest

from plyground import SpecError, StoreError, run_tournament
from plyground.storage.queries import current_games
from plyground.storage.store import Store
from plyground.tournaments import tournament
from plyground.tournaments.formats import FORMATS
from plyground.tournaments.formats.schedule import Schedule
from plyground.tournaments.tally import standings_in
from tests.support import run


class Knockout(Schedule):
    """Neighbours meet, and the one with fewer points is out. An odd one out has a bye."""

    games_per_batch = 1

    def total(self):
        return self.games * (len(self.entrants) - 1)

    def next_round(self, results):
        beaten = self.round_lost_in(results)
        left = [entrant for entrant in self.entrants if entrant not in beaten]
        return list(zip(left[::2], left[1::2], strict=False))

    def rank(self, results, ratings):
        beaten = self.round_lost_in(results)
        return {entrant: (beaten.get(entrant, len(results.rounds)),) for entrant in self.entrants}

    def round_lost_in(self, results):
        beaten = {}
        for number, pairings in enumerate(results.rounds):
            for pairing in pairings:
                one, two = results.points(pairing)
                beaten[pairing.one if one < two else pairing.two] = number
        return beaten


class BestOfFive(Schedule):
    """Two entrants meet again and again, but here never more than three times."""

    def total(self):
        return 5 * self.games

    def next_round(self, results):
        return [] if len(results.rounds) == 3 else [tuple(self.entrants)]


@pytest.fixture(autouse=True)
def formats(monkeypatch):
    monkeypatch.setitem(FORMATS, "best-of-five", BestOfFive)
    monkeypatch.setitem(FORMATS, "knockout", Knockout)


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
    return run_tournament(bots, board="gomoku", out=file, **usual | options)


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


def ranks_in(file):
    with Store(Path(file)) as store:
        return {row.label: row.rank for row in standings_in(store).rows}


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
    with pytest.raises(SpecError, match="cannot be updated"):
        play("t.db", (2, 4, 5), update=True)
    with pytest.raises(SpecError, match="s1 is missing") as refusal:
        play("t.db", (2, 4, 5))
    assert "update" not in str(refusal.value)


def test_a_store_of_an_unknown_format_says_so(monkeypatch):
    interrupt("t.db", 1)
    monkeypatch.delitem(FORMATS, "knockout")
    with pytest.raises(StoreError, match="format, knockout, is not known"):
        ranks_in("t.db")


def test_ranks_that_are_not_by_rating_are_not_called_close():
    assert not any(row.close_to_next for row in standings("t.db").rows)
    assert any(row.close_to_next for row in standings("all.db", format="round-robin").rows)


def test_a_rematch_is_new_games_and_a_format_may_end_early():
    table = standings("t.db", (4, 5), format="best-of-five")
    assert len({seed for _, seed, _ in games_in("t.db")}) == 6
    assert table.scheduled == table.games == 6
    assert play("t.db", (4, 5), format="best-of-five") == 0


def test_the_command_takes_a_format_by_its_name():
    command = ("tournament", "random", "sensible", "random", "--games", 2, "--seed", 1, "--format")
    assert "1 entrant against 2 opponents, 4 games" in run(*command, "gauntlet").stderr
    assert "one of round-robin, gauntlet, not" in run(*command, "sequential", code=2).stderr
    with pytest.raises(SpecError, match="`gauntlet` is another format than knockout"):
        play("t.db", gauntlet=True)
