"""A bot beside its own package gets that, and not an installed plugin of the same name."""

from pathlib import Path

import pytest

from tests.framework.registry.samples import imports, install
from tests.framework.tournaments.workers.test_cluster import cluster  # noqa: F401
from tests.support import ROOT, bot, run, run_json, sandbox, strict_json, write

pytestmark = pytest.mark.slow

OLD = """
    def old(turn):
        from mine import weights
        return turn.board.legal_moves()[weights.PICK]

    @hookimpl
    def register_players(register): register("old", lambda: old)
"""
NEW = "from mine import weights\nreturn turn.board.legal_moves()[weights.PICK]"


def old_and_new():
    """The installed `mine` plays the first legal move, and the bot's own plays the last."""
    env = install("mine", OLD)
    write("site/mine/weights.py", "PICK = 0")
    write("work/mine/__init__.py", "")
    write("work/mine/weights.py", "PICK = -1")
    return bot("work/new.py", NEW, "import mine"), env


@pytest.mark.parametrize("place", ["--isolate", "--in-process", "--sandbox"])
def test_each_of_two_versions_plays_its_own_moves(place):
    new, env = old_and_new()
    if place == "--sandbox":
        sandbox()
    match = run_json("play", new, "old", "--games", 2, "--seed", 1, place, env=env)
    assert ["".join(game["moves"]) for game in match["games"]] == ["91827", "19283"]


@pytest.mark.parametrize("place", ["--isolate", "--in-process", "--sandbox"])
def test_a_bot_beside_the_installed_game_itself_shares_its_classes(place):
    env = install("mine", (ROOT / "plugins/examples/nim/plyground_nim.py").read_text())
    if place == "--sandbox":
        sandbox()
    file = bot("site/b.py", "assert isinstance(turn.board, mine.Nim)", "import mine")
    match = run_json("play", file, "random", "--board", "nim", "--seed", 1, place, env=env)
    assert match["games"][0]["forfeit"] is None


def test_a_plugin_that_a_bot_has_imported_is_not_run_again():
    _, env = old_and_new()
    run("plugins", env=env)
    imports()
    run("play", bot("site/b.py", "", "import mine"), "old", "--in-process", env=env)
    assert imports() == ["mine"]


def test_a_plugin_that_is_imported_during_a_move_finds_none_of_the_bots_modules():
    source = (ROOT / "plugins/examples/nim/plyground_nim.py").read_text()
    env = install("game", source + "\nimport helpers\nassert helpers.OWNER == 'plugin'")
    write("site/helpers.py", "OWNER = 'plugin'")
    write("work/helpers.py", "OWNER = 'bot'")
    body = "plyground.load_board('nim')\nimport helpers\nassert helpers.OWNER == 'bot'"
    file = bot(Path("work/b.py"), body, "import helpers, plyground")
    assert run_json("play", file, "random", "--seed", 1, env=env)["games"][0]["forfeit"] is None


def test_on_a_cluster_a_bot_has_its_own_package_and_a_plugin_can_be_left_out(cluster):  # noqa: F811
    new, env = old_and_new()
    install("unwanted", "@hookimpl\ndef game_finished(): ...")
    cluster.worker(**env)
    contest = "tournament", new, "old", "--games", 2, "--opening-plies", 0, "--out", "t.db"
    run(*contest, "--seed", 1, "--no-plugin", "unwanted", *cluster.flags, env=env)
    assert "unwanted" not in imports()
    games = run("games", "--file", "t.db", "--json").stdout.splitlines()
    assert sorted("".join(strict_json(game)["moves"]) for game in games) == ["19283", "91827"]
