"""Supervised child processes. They contain accidents; they are no sandbox."""

from plyground.isolation.worker import Worker

__all__ = ["Worker"]
