"""The app's workers, and the bots that they run, have the plugin."""

import pytest

from tests.framework.registry.test_plugin_files import IMPORTS_HEAP, USES_HEAP, heap
from tests.services.web.app.support import YOU, a_bot, start
from tests.services.web.support import App
from tests.support import bot, sandbox, wait_until


@pytest.mark.slow
def test_a_sandboxed_bot_imports_the_plugin():
    ada = bot("bots/ada.py", USES_HEAP + "return '2'", IMPORTS_HEAP)
    with App(sandbox(), "--player", f"ada={ada}", "--plugin", heap()) as app:
        game = start(app, a_bot("ada"), YOU, board="heap")
        wait_until(lambda: game.state()["moves"])
        assert len(game.state()["moves"]) == 1
        assert "stones=5" in str(game.state())
