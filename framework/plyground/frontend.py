"""What the library leaves to the program that uses it: naming settings, and showing progress.

The defaults suit a script or a notebook. The command line installs its own.
"""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TypeAlias

Advance: TypeAlias = Callable[[int], None]

_IN_PYTHON = {
    "plugin": "Registry.load",
    "in_process": "isolate=False",
    "no_sandbox": "sandbox=False",
}
"""The flags whose keyword has another name."""


class FrontEnd:
    """A caller that passes keywords, and wants nothing shown."""

    def setting(self, keyword: str) -> str:
        """How this caller wrote the setting that the library knows as `keyword`."""
        return f"`{_IN_PYTHON.get(keyword, keyword)}`"

    def again_with(self, keyword: str) -> str:
        """What this caller types to do the same again, with a switch turned on."""
        return self.setting(keyword)

    def progress(self, what: str, total: int | None, done: int) -> AbstractContextManager[Advance]:
        """Around slow work: gives a function to call with each amount done."""
        return nullcontext(lambda _: None)


_current = FrontEnd()


@contextmanager
def using(front_end: FrontEnd) -> Iterator[None]:
    """Within this, that is the front end of this process."""
    global _current
    before = _current
    _current = front_end
    try:
        yield
    finally:
        _current = before


def setting(keyword: str) -> str:
    """A setting's name for a message, such as `--move-time` on the command line."""
    return _current.setting(keyword)


def again_with(keyword: str) -> str:
    """For a message: the user's own command with one more flag; or, in a script, the keyword."""
    return _current.again_with(keyword)


def progress(what: str, total: int | None = None, done: int = 0) -> AbstractContextManager[Advance]:
    """Report on slow work. `total` is None when it is not known."""
    return _current.progress(what, total, done)
