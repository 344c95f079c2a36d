"""Supervised child processes. They contain accidents, and only `sandbox.py` contains malice."""

from typing import TYPE_CHECKING

from plyground.errors import ChildError, Killed, Overdue
from plyground.isolation.processors import cores

if TYPE_CHECKING:
    from plyground.isolation.worker import Worker
else:

    def __getattr__(name):
        """Import `Worker` on first use. Every child imports this package, and starts sooner so."""
        if name != "Worker":
            raise AttributeError(f"module 'plyground.isolation' has no attribute {name!r}")
        from plyground.isolation.worker import Worker

        return Worker


__all__ = ["ChildError", "Killed", "Overdue", "Worker", "cores"]
