"""Opening stored games whose plugin the app lacks."""

import pytest

from plyground.storage import saved_games
from plyground.storage.store import Store
from tests.services.web.support import App, request
from tests.support import ROOT, run, write

HEXGAME = ROOT / "tests/samples/plugins/hexgame.py"


@pytest.mark.slow
def test_a_plugins_hex_is_not_opened_on_ours_and_only_the_owner_is_told_where_it_was(home):
    plugin = write("secret/hexgame.py", HEXGAME.read_text("utf-8"))
    flags = ("--board", "hex:size=3", "--seed", 1)
    run("--plugin", plugin, "play", "human", "random", *flags, input="b2\nquit\n")
    run("--plugin", plugin, "play", "sensible", "random", *flags)
    run("play", "sensible", "random", *flags)
    with Store(home / "scores.db", write=True) as store:
        link = saved_games.add_link(store, 1, "watch")

    with App() as app:
        ours, theirs = app("/past").json["games"]
        assert (ours["title"], ours["problem"]) == ("Hex", "")
        assert "--plugin hexgame.py" in theirs["problem"]
        assert "secret" in theirs["problem"]
        assert [table["title"] for table in app("/scores").json] == ["hex from hexgame.py", "Hex"]
        assert app(f"/games/{ours['id']}").status == 200
        assert "--plugin hexgame.py" in app(f"/games/{theirs['id']}").json["message"]
        assert "--plugin hexgame.py" in app("/unfinished/1/resume", {}).json["message"]
        told = request(app.url, f"/api/games/{link.token}").json["message"]
        assert "--plugin hexgame.py" in told
        assert "secret" not in told
