"""Supervised child processes. They contain accidents; they are no sandbox."""

from typing import TYPE_CHECKING

from plyground.core.turn import Killed
from plyground.isolation.processors import cores

if TYPE_CHECKING:
    from plyground.isolation.worker import Worker
else:

    def __getattr__(name):
        """Every child imports this package, and has no use for the parent's end of a worker."""
        if name != "Worker":
            raise AttributeError(f"module 'plyground.isolation' has no attribute {name!r}")
        from plyground.isolation.worker import Worker

        return Worker


__all__ = ["Killed", "Worker", "cores"]
