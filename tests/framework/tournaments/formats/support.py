"""Results for a schedule, with no game played."""

from contextlib import contextmanager

from plyground import GameRecord
from plyground.storage.roster import StoredEntrant, write_roster
from plyground.storage.store import Store
from plyground.tournaments.formats.results import Results


@contextmanager
def empty_results():
    with Store(None, write=True) as store:
        yield Results(store)


class Scoreboard:
    """A store and its `results`, for two entrants with the ids 1 and 2."""

    def __init__(self, store):
        roster = [
            StoredEntrant(id=id, label=label, key=0, challenger=False, player="", files={})
            for id, label in enumerate(["new", "old"], 1)
        ]
        write_roster(store, roster)
        self.store = store
        self.results = Results(store)

    def add(self, fixture, **fields):
        players = ("old", "new") if fixture.number % 2 else ("new", "old")
        game = GameRecord(board="", players=players, seed=0, **fields)
        self.store.add_fixtures([(fixture, game)], {1: 1, 2: 1}, origin=game.board_origin)
        self.results.add(fixture, game.winner, game.forfeit)
