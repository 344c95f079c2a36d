"""Catalogs: the boards, players, engines and other things that plugins have named."""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from plyground.core.playout import Playout
from plyground.core.spec import Spec
from plyground.errors import SpecError, UnknownNameError
from plyground.registry.options import REQUIRED, Option, as_text
from plyground.text import quoted, suggestion

LAST_IN_MENU = 1000


def is_bundled(origin: str) -> bool:
    """Whether a plugin comes with Plyground. An installed one's origin starts with its package."""
    return origin.startswith("plyground ")


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One thing that a plugin registered. `hooks.py` explains the keywords that it came with."""

    name: str
    origin: str
    """The package or the file that it came from."""
    target: Any
    """The thing itself: a factory, a function or an engine."""
    priority: int = 0
    """Entries with a lower number are tried first."""
    fallback: bool = False

    # For boards and players:
    options: Mapping[str, Option] = field(default_factory=dict)
    wants_registry: bool = False
    title: str = ""
    order: int = LAST_IN_MENU
    revision: int = 1

    # For boards:
    later_options: Collection[str] = ()
    check: Callable[..., None] | None = None
    can_win: Callable[..., bool] | None = None
    playout: Playout | None = None
    move_number: Callable[..., str] | None = None
    split_fen: Callable[[str], tuple[str, str]] | None = None
    without_draws: Mapping[str, str] | None = None

    # For players:
    boards: Collection[str] | None = None
    interactive: bool = False
    reuse: bool = False
    levels: Mapping[int, str] = field(default_factory=dict)
    fixed_effort: Callable[..., str] | None = None  # protocols have this too

    # For commands:
    menu: str = ""

    @property
    def help(self) -> str:
        """The docstring of what was registered."""
        return inspect.cleandoc(self.target.__doc__ or "")

    @property
    def summary(self) -> str:
        """The first paragraph of the help, on one line."""
        first_paragraph = self.help.partition("\n\n")[0]
        return " ".join(first_paragraph.split())

    @property
    def is_bundled(self) -> bool:
        """Whether it comes with Plyground."""
        return is_bundled(self.origin)

    def at_level(self, level: int) -> str:
        """The spec of this player at one of its `levels`."""
        return f"{self.name}:level={level}"

    def values(self, given: Mapping[str, str]) -> dict[str, object]:
        """Every option's value: read from `given`, or else its default."""
        values = {name: option.default for name, option in self.options.items()}
        for key, text in given.items():
            if key not in self.options:
                advice = suggestion(key, self.options) if self.options else "it takes none"
                raise SpecError(f"{self.name} has no option {quoted(key)}; {advice}")
            try:
                values[key] = self.options[key].read(text)
            except ValueError as error:
                raise SpecError(f"{self.name}: {error}") from None
        for key, value in values.items():
            if value is REQUIRED:
                raise SpecError(f"{self.name} needs an option: write {self.name}:{key}=VALUE")
        return values

    def canonical(self, values: Mapping[str, object]) -> str:
        """The spec with its options written out, so that a later default cannot change it."""
        written = {
            key: as_text(value)
            for key, value in values.items()
            if key not in self.later_options or value != self.options[key].default
        }
        return str(Spec(name=self.name, options=written))

    def build(self, values: Mapping[str, object], registry: object) -> Any:
        """Call the factory with these options. It may refuse one by raising ValueError."""
        try:
            if self.wants_registry:
                return self.target(**values, registry=registry)
            return self.target(**values)
        except ValueError as error:
            raise SpecError(f"{self.name}: {error}") from error


class Catalog:
    """The entries of one kind. Iterate for all of them, or index by name."""

    def __init__(self, kind: str, broken: Mapping[str, str]) -> None:
        self.kind = kind
        self._broken = broken
        self._entries: list[Entry] = []
        self._by_name: dict[str, list[Entry]] = {}

    def add(self, entry: Entry) -> None:
        """Add an entry, unless another has a stronger claim to its name.

        Equal claims are both kept. That is an error only once the name is used.
        """
        rivals = self._by_name.setdefault(entry.name, [])
        if rivals and _claim(rivals[0]) > _claim(entry):
            return
        if rivals and _claim(rivals[0]) < _claim(entry):
            self._entries = [each for each in self._entries if each.name != entry.name]
            rivals.clear()
        rivals.append(entry)
        self._entries.append(entry)
        self._entries.sort(key=lambda each: each.priority)

    def in_menu_order(self) -> list[Entry]:
        """The entries as a list of choices shows them."""
        return sorted(self, key=lambda entry: (entry.order, entry.title.lower()))

    def is_contested(self, name: str) -> bool:
        """Whether two plugins have an equal claim to this name, so that it cannot be used."""
        return len(self._by_name[name]) > 1

    def __iter__(self) -> Iterator[Entry]:
        return iter(self._entries)

    def __repr__(self) -> str:
        return f"<Catalog of {self.kind}s: {', '.join(self._by_name)}>"

    def __contains__(self, name: str) -> bool:
        return name in self._by_name

    def __getitem__(self, name: str) -> Entry:
        found = self._by_name.get(name)
        if not found:
            message = f"there is no {self.kind} {quoted(name)}; {suggestion(name, self._by_name)}"
            if self._broken:
                message += ". `plyground plugins` shows a plugin that failed to load"
            raise UnknownNameError(message)
        if len(found) > 1:
            origins = " and ".join(entry.origin for entry in found)
            raise SpecError(
                f"the {self.kind} '{name}' is claimed by {origins}; rename or uninstall one"
            )
        return found[0]


def _claim(entry: Entry) -> int:
    """How strong an entry's claim to its name is. Any plugin's beats a bundled one's."""
    if entry.is_bundled:
        return 0
    return 1 if entry.fallback else 2
