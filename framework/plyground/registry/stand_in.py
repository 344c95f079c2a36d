"""Under a plugin's name on a bot's PYTHONPATH, this lets any Python that the bot starts import it.

It loads the files in PLYGROUND_PLUGINS, and leaves the plugin's own module in its place.
"""

import importlib
import sys

from plyground.registry.registry import installed

if not __package__:
    del sys.modules[__name__]
    registry = installed()
    registry.take_over_process()
    if __name__ not in registry.modules.names():
        raise ModuleNotFoundError(f"No module named {__name__!r} among the plugins", name=__name__)
    importlib.import_module(__name__)
