import signal
from pathlib import Path

import pytest

from plyground import SpecError, play_match
from plyground.core.settings import MatchSettings
from plyground.matches.play import open_match
from plyground.registry.registry import installed
from plyground.tournaments.match import play_on_workers, stored_seed
from tests.support import bot, run_json

OUT = Path("m.db")


def played(players, games, *, workers=None, out=None, stop_after=None, isolate=None, **terms):
    settings = MatchSettings(isolate=isolate)
    terms = {"board": "tictactoe", "seed": 1} | terms
    records = []

    def keep(record):
        records.append(record)
        if len(records) == stop_after:
            signal.raise_signal(signal.SIGINT)

    with open_match(players, installed(), settings, games=games, **terms) as match:
        play_on_workers(match, games, keep, save=False, workers=workers, out=out)
    return records


@pytest.mark.parametrize(
    "terms", [{"opening_plies": 2, "first": "b"}, {"opening": "5 1", "swap": False, "first": "b"}]
)
def test_workers_play_the_games_of_the_match_in_its_order(terms):
    keywords = {name: value for name, value in terms.items() if name != "swap"}
    alone = play_match("random", "random", games=601, seed=1, no_swap="swap" in terms, **keywords)
    assert played(["random", "random"], 601, workers=2, **terms) == list(alone.games)


@pytest.mark.slow
def test_a_stored_match_goes_on_and_takes_no_other_games():
    players = [bot("b.py", "return random.choice(turn.board.legal_moves())"), "sensible"]
    assert stored_seed(OUT) is None
    with pytest.raises(KeyboardInterrupt):
        played(players, 30, out=OUT, stop_after=1)
    assert stored_seed(OUT) == 1
    assert played(players, 41, out=OUT) == list(play_match(*players, games=41, seed=1).games)
    assert run_json("report", OUT)["games"] == 41

    with pytest.raises(SpecError, match="different match"):
        played(players, 41, out=OUT, first="b")
    with pytest.raises(SpecError, match="its place among the arguments"):
        played(players[::-1], 41, out=OUT)
    bot("b.py", "")
    with pytest.raises(SpecError, match=r"b\.py has changed"):
        played(players, 41, out=OUT)


@pytest.mark.parametrize(
    ("player", "terms", "clue"),
    [
        ("human", {}, "two bots"),
        ("random", {"isolate": False}, "other processes"),
        ("random", {"game_seed": 3}, "one game"),
    ],
)
def test_what_needs_this_process_is_refused(player, terms, clue):
    with pytest.raises(SpecError, match=clue):
        played([player, "random"], 2, out=OUT, **terms)
    assert not OUT.exists()
