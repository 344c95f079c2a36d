"""Plyground: a referee, a plugin system and an AI service for two-player board games.

The public names are listed in `__init__.pyi`. Each is imported when it is first used, so a bot's
process loads no tournament code.
"""

import lazy_loader

from plyground.version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.append("__version__")
