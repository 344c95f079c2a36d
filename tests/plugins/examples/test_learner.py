import json
from pathlib import Path

import pytest

from plyground import play_match
from tests.support import ROOT, run

LEARNER = ROOT / "plugins/examples/learner/bot.py"


def losses(games):
    return sum(game.winner is not None and game.player_index(game.winner) == 1 for game in games)


def test_it_improves_and_keeps_what_it_learned(monkeypatch):
    monkeypatch.setenv("LEARNER_FILE", "values.json")
    games = play_match(LEARNER, "tactician", games=1000, seed=1).games
    assert losses(games[:100]) >= 70
    assert losses(games[-100:]) <= 10

    # This is another process, which has only the file to go by.
    assert losses(play_match(LEARNER, "tactician", games=100, seed=2).games) <= 10


@pytest.mark.slow
def test_it_saves_in_the_users_data_folder_and_nowhere_else(monkeypatch):
    user = Path("user").absolute()
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.delenv("XDG_DATA_HOME", raising=False)
    monkeypatch.delenv("LEARNER_FILE", raising=False)
    run("play", LEARNER, "random", "--seed", 1, "--no-save")
    [saved] = user.rglob("plyground-learner/*")
    assert json.loads(saved.read_text())
    assert [file.name for file in LEARNER.parent.iterdir() if file.is_file()] == ["bot.py"]

    learned = saved.read_text()
    assert "keeps the contract" in run("check", LEARNER).stdout
    assert saved.read_text() == learned
