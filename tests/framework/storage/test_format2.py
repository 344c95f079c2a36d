"""Stores of format 2 open whole, and go on."""

import json

from plyground.storage import saved_games
from plyground.storage.store import Store
from tests.framework.storage.test_format1 import COMMAND, SAMPLES, changes_from, restored
from tests.samples.printed import differences
from tests.support import run_json


def test_a_tournament_opens_and_has_nothing_left_to_play():
    restored("../format2/tournament")
    resumed = run_json(*COMMAND, "--games", 2)
    assert changes_from("../format2/tournament", resumed) == []
    assert resumed["played"] == 0


def test_scores_links_and_an_unfinished_game_open(home):
    restored("../format2/scores", home / "scores.db")
    released = json.loads((SAMPLES / "../format2/scores.json").read_text("utf-8"))
    assert list(differences(released, run_json("scores"))) == []
    with Store(home / "scores.db") as store:
        link = saved_games.link(store, "a-sample-link-for-watching")
        assert link.game_id == saved_games.to_resume(store, None).id
        assert len(saved_games.to_resume(store, None).record.game_id) == 24
    [game] = run_json("play", "--resume", input="resign\n")["games"]
    assert game["moves"][0] == "5"
    assert len(game["moves"]) == 2
    assert game["winner"] == 1
