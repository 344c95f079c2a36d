"""Calling the hooks that hear of games, so that one plugin's failure spoils nothing else.

pluggy's own caller stops at the first exception. Calling each plugin alone would mend that, but a
wrapper would then no longer run around the other plugins. So these three hooks are called here.
"""

import logging
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pluggy

from plyground.errors import PlygroundError, headline

log = logging.getLogger("plyground")

HOOKS = ("game_started", "move_played", "game_finished")


def priority(hook: pluggy.HookImpl) -> int:
    """A number that sorts `tryfirst` before the others, and `trylast` after them."""
    if hook.tryfirst:
        return -1
    return 1 if hook.trylast else 0


def _is_wrapper(hook: pluggy.HookImpl) -> bool:
    return hook.wrapper or hook.hookwrapper


class Observers:
    """The plugins' functions for `HOOKS`. It is false if there are none."""

    def __init__(self) -> None:
        self._hooks: dict[str, list[pluggy.HookImpl]] = {}
        self._reported: set[pluggy.HookImpl] = set()

    def __bool__(self) -> bool:
        return bool(self._hooks)

    def __contains__(self, name: str) -> bool:
        return name in self._hooks

    def add(self, name: str, hook: pluggy.HookImpl) -> None:
        """Add a function for a hook. Wrappers come first, and ties keep the order of loading."""
        hooks = self._hooks.setdefault(name, [])
        hooks.append(hook)
        hooks.sort(key=lambda each: (not _is_wrapper(each), priority(each)))

    def tell(self, name: str, **arguments: object) -> None:
        """Call each function for a hook, with those of the arguments that it asks for."""
        waiting = []  # wrappers, which have run as far as their `yield`
        for hook in self._hooks.get(name, ()):
            wanted = hook.argnames + hook.kwargnames
            with self._reporting_failure(name, hook):
                result: Any = hook.function(**{k: v for k, v in arguments.items() if k in wanted})
                if _is_wrapper(hook):
                    next(result)
                    waiting.append((hook, result))
        for hook, wrapper in reversed(waiting):
            with self._reporting_failure(name, hook):
                _resume(hook, wrapper)

    @contextmanager
    def _reporting_failure(self, name: str, hook: pluggy.HookImpl) -> Iterator[None]:
        """Log a function's first failure, and go on."""
        try:
            yield
        except (Exception, SystemExit) as error:  # noqa: BLE001
            if hook not in self._reported:
                self._reported.add(hook)
                log.warning("%s in %s failed: %s", name, hook.plugin_name, headline(error))


def _resume(hook: pluggy.HookImpl, wrapper: Generator[None, object, object]) -> None:
    """Run the rest of a wrapper. Its `yield` gives the hook's results, of which there are none."""
    results: object = pluggy.Result([], None) if hook.hookwrapper else []
    with suppress(StopIteration):
        wrapper.send(results)
        raise PlygroundError("a wrapper may yield only once")
