"""Supervised child processes. They contain accidents; they are no sandbox."""

from plyground.game.player import Killed
from plyground.isolation.processors import cores
from plyground.isolation.worker import Worker

__all__ = ["Killed", "Worker", "cores"]
