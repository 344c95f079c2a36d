"""Supervised child processes. One that is not in a sandbox has all the user's permissions."""

from typing import TYPE_CHECKING

from plyground.errors import ChildError, Killed, Overdue
from plyground.isolation.processors import cores

if TYPE_CHECKING:
    from plyground.isolation.launch import Launch
    from plyground.isolation.worker import Worker
else:

    def __getattr__(name):
        """Import these on first use, as every child imports this package and needs neither."""
        if name not in ("Launch", "Worker"):
            raise AttributeError(f"module 'plyground.isolation' has no attribute {name!r}")
        from plyground.isolation import worker

        return getattr(worker, name)


__all__ = ["ChildError", "Killed", "Launch", "Overdue", "Worker", "cores"]
