"""Catalogs: the boards, players, engines and other things that plugins have named."""

import copy
import inspect
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from plyground.core.encoding import Encoding
from plyground.core.playout import Playout
from plyground.core.spec import Spec
from plyground.errors import SpecError, UnknownNameError, headline
from plyground.registry.families import GameInfo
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
    encoding: Callable[..., Encoding] | None = None
    models: Sequence[Path] = ()
    move_number: Callable[..., str] | None = None
    split_fen: Callable[[str], tuple[str, str]] | None = None
    parses_strictly: bool = False
    without_draws: Mapping[str, str] | None = None
    family: Callable[[], Sequence[GameInfo]] | None = None

    # For players:
    boards: Collection[str] | None = None
    interactive: bool = False
    reuse: bool = False
    in_menus: bool = True
    files: Callable[..., Sequence[Path]] | None = None
    levels: Mapping[int, str] = field(default_factory=dict)
    fixed_effort: Callable[..., str] | None = None  # protocols have this too

    # For protocols:
    serve: Callable[..., None] | None = None
    usual_board: str | None = None

    # For formats:
    writes_reviews: bool = False

    # For commands:
    menu: str = ""

    import_seconds: float = 0.0
    """About how long `loaded` will take. It is 0 once the entry's plugin has been imported."""

    @cached_property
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

    @property
    def needs_options(self) -> bool:
        """Whether its name alone is not enough to build it."""
        return any(option.is_required for option in self.options.values())

    def games(self) -> Sequence[GameInfo]:
        """The games of a board's family, or else its one game. If `family` fails, that says why."""
        if not self.family:
            return [self._itself()]
        try:
            return list(self.family())
        except Exception as error:  # noqa: BLE001
            return [self._itself(f"{self.name} failed to list its games: {headline(error)}")]

    def game(self, given: Mapping[str, str]) -> GameInfo:
        """The game of a board's family that these options choose, or else the board itself."""
        return next((game for game in self.games() if game.is_chosen_by(given)), self._itself())

    def _itself(self, problem: str = "") -> GameInfo:
        return GameInfo(
            spec=self.name, title=self.title, rules=self.help, options=self.options, problem=problem
        )

    def at_level(self, level: int) -> str:
        """The spec of this player at one of its `levels`."""
        return f"{self.name}:level={level}"

    def listed_as(self, name: str, options: Mapping[str, Option]) -> "Entry":
        """A copy to list, or to check options against. Making it imports no plugin."""
        entry = copy.copy(self)
        vars(entry).update(name=name, options=options)
        return entry

    def loaded(self) -> "Entry":
        """The entry with its code, for which its plugin may have to be imported."""
        return self

    def values(self, given: Mapping[str, str]) -> dict[str, object]:
        """Every option's value, to `build` with: read from `given`, or else its default."""
        return self.loaded().listed_values(given)

    def listed_values(self, given: Mapping[str, str]) -> dict[str, object]:
        """The same without importing the plugin, so only fit for checking what was given."""
        values = {name: option.default for name, option in self.options.items()}
        for key, text in given.items():
            if key not in self.options:
                game = self.game(given)
                advice = suggestion(key, game.options) if game.options else "it takes none"
                raise SpecError(f"{game.spec} has no option {quoted(key)}; {advice}")
            try:
                values[key] = self.options[key].read(text)
            except ValueError as error:
                raise SpecError(f"{self.name}: {error}") from None
        for key, value in values.items():
            if value is REQUIRED:
                advice = f"write {self.name}:{key}=VALUE"
                if self.family:
                    advice += f" (`plyground plugins {self.name}` lists its games)"
                raise SpecError(f"{self.name} needs an option: {advice}")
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
    """The entries of one kind. Iterate for all of them, or index by name.

    `on_miss` is called for a name that is not here. It may `fill` the catalog again, and it gives
    whatever the error should add.
    """

    def __init__(self, kind: str, on_miss: Callable[[], str]) -> None:
        self.kind = kind
        self._on_miss = on_miss
        self._entries: list[Entry] = []
        self._by_name: dict[str, list[Entry]] = {}

    def fill(self, entries: Iterable[Entry]) -> None:
        """Hold just these entries, less those whose name another has a stronger claim to.

        Equal claims are both kept. That is an error only once the name is used.
        """
        offered = list(entries)
        strongest: dict[str, int] = {}
        for entry in offered:
            strongest[entry.name] = max(strongest.get(entry.name, 0), _claim(entry))
        kept = [entry for entry in offered if _claim(entry) == strongest[entry.name]]
        by_name: dict[str, list[Entry]] = {}
        for entry in kept:
            by_name.setdefault(entry.name, []).append(entry)
        # New objects, since a loop over the old ones may be what has imported a plugin.
        self._by_name = by_name
        self._entries = sorted(kept, key=lambda entry: entry.priority)

    def in_menu_order(self) -> list[Entry]:
        """The entries as a list of choices shows them."""
        return sorted(self, key=lambda entry: (entry.order, entry.title.lower()))

    def describe(self, spec: str) -> GameInfo:
        """The game that a board's spec plays. One that no plugin offers has its name for a title.

        A family's game whose title another board has too is told apart: "Whist (Cards)".
        """
        name = Spec.name_of(spec)
        if name in self and not self.is_contested(name):
            with suppress(SpecError):  # the spec is malformed, or the plugin is broken
                entry = self[name]
                game = entry.game(Spec.parse(spec).options)
                taken = {_letters(other.title) for other in self if other.name != name}
                if game.spec != name and _letters(game.title) in taken:
                    return replace(game, title=f"{game.title} ({entry.title})")
                return game
        return GameInfo(spec=spec, title=name or spec, rules="")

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
        advice = "" if name in self._by_name else self._on_miss()
        found = self._by_name.get(name)
        if not found:
            choices = suggestion(name, self._by_name)
            raise UnknownNameError(f"there is no {self.kind} {quoted(name)}; {choices}{advice}")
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


def _letters(title: str) -> str:
    """A title without its case, spaces and punctuation, in which authors differ."""
    return "".join(filter(str.isalnum, title.lower()))
