"""Catalogs: the boards, players, solvers, transports or commands that plugins have named."""

import bisect
import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from plyground.core.spec import Spec
from plyground.errors import SpecError, UnknownNameError
from plyground.registry.options import REQUIRED, Option, as_text
from plyground.text import quoted, suggestion


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One thing that a plugin registered."""

    name: str
    origin: str
    target: Callable[..., Any]
    options: Mapping[str, Option] = field(default_factory=dict)
    wants_registry: bool = False
    boards: Collection[str] | None = None
    interactive: bool = False
    menu: str = ""
    fallback: bool = False
    later_options: Collection[str] = ()
    revision: int = 1
    check: Callable[..., None] | None = None
    can_win: Callable[..., bool] | None = None
    fixed_effort: Callable[..., str] | None = None

    @property
    def help(self) -> str:
        """The docstring of what was registered."""
        return inspect.cleandoc(self.target.__doc__ or "")

    @property
    def summary(self) -> str:
        """The first paragraph of the help, on one line."""
        return " ".join(self.help.partition("\n\n")[0].split())

    @property
    def is_bundled(self) -> bool:
        """Whether it comes with Plyground."""
        return self.origin.startswith("plyground ")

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
        """Call the factory. Its ValueError is its way to refuse an option."""
        try:
            if self.wants_registry:
                return self.target(**values, registry=registry)
            return self.target(**values)
        except ValueError as error:
            raise SpecError(f"{self.name}: {error}") from error


class Catalog:
    """Entries of one kind. Iterate for all of them, or index by name."""

    def __init__(self, kind: str, broken: Mapping[str, str]) -> None:
        self.kind = kind
        self._broken = broken
        self._claims: dict[str, list[Entry]] = {}
        self._ordered: list[tuple[int, Entry]] = []

    def add(self, entry: Entry, priority: int = 0) -> None:
        """Record a claim on a name. A clash is an error only once the name is used."""
        claims = self._claims.setdefault(entry.name, [])
        if claims and claims[0].fallback != entry.fallback:
            if entry.fallback:
                return
            self._ordered = [ranked for ranked in self._ordered if ranked[1].name != entry.name]
            claims.clear()
        claims.append(entry)
        bisect.insort(self._ordered, (priority, entry), key=lambda ranked: ranked[0])

    def __iter__(self) -> Iterator[Entry]:
        return (entry for _, entry in self._ordered)

    def __repr__(self) -> str:
        return f"<Catalog of {self.kind}s: {', '.join(self._claims)}>"

    def __contains__(self, name: str) -> bool:
        return name in self._claims

    def __getitem__(self, name: str) -> Entry:
        claims = self._claims.get(name)
        if not claims:
            broken = ". `plyground plugins` shows a plugin that failed to load" * bool(self._broken)
            raise UnknownNameError(
                f"there is no {self.kind} {quoted(name)}; {suggestion(name, self._claims)}{broken}"
            )
        if len(claims) > 1:
            origins = " and ".join(entry.origin for entry in claims)
            raise SpecError(
                f"the {self.kind} '{name}' is claimed by {origins}; rename or uninstall one"
            )
        return claims[0]
