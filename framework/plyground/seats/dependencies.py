"""What decides a bot's games besides its own files, and how to tell that it has changed."""

from collections.abc import Callable

from plyground.registry.registry import Registry


def watch(tell: Callable[[str], None]) -> None:
    """In a bot's process: from now on, name to `tell` each thing that it uses or lacks."""


def fingerprint(name: str, registry: Registry) -> str:
    """How the thing of that name stands on this machine."""
    raise NotImplementedError
