"""Learning a game by self-play, and environments for other people's learners.

The public names are listed in `__init__.pyi`. Each is imported when it is first used, so that an
environment loads no JAX, and a bot needs none of the extra `learn`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
