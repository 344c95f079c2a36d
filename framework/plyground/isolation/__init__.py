"""Supervised child processes. They contain accidents; they are no sandbox."""

from plyground.isolation.processors import cores
from plyground.isolation.worker import Killed, Worker

__all__ = ["Killed", "Worker", "cores"]
