"""Finding the plugins, and what can be known of one without importing it."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Self

from plyground.errors import SpecError, headline
from plyground.registry.catalog import is_bundled
from plyground.registry.loader import existing_file
from plyground.registry.siblings import is_same_plugin

PLUGINS_VARIABLE = "PLYGROUND_PLUGINS"
NO_PLUGINS_VARIABLE = "PLYGROUND_NO_PLUGINS"


@dataclass(frozen=True, kw_only=True)
class Summary:
    """What came of importing a plugin, here or in another process. JSON can carry it."""

    entries: dict[str, list[dict[str, Any]]] = field(default_factory=dict)
    """The facts of what it registers, by kind. Commands are absent if nobody has asked for them."""
    observes: bool = False
    modules: list[str] = field(default_factory=list)
    """The top-level modules that it imports, but for Python's and Plyground's."""
    seconds: float = 0.0
    problem: str = ""
    """Why it is broken. If it has entries even so, the problem is only with a command."""
    is_fatal: bool = False
    """Whether its import hangs or ends the process, so that it must never be tried here."""

    def names(self) -> set[tuple[str, str]]:
        """The kind and the name of each entry that is no command."""
        kinds = self.entries.keys() - {"command"}
        return {(kind, facts["name"]) for kind in kinds for facts in self.entries[kind]}

    def for_children(self) -> Self:
        """Without the text that may have come from the user's variables, such as a key."""
        private = "options", "help"
        entries = {
            kind: [{key: each[key] for key in each if key not in private} for each in found]
            for kind, found in self.entries.items()
        }
        return replace(self, entries=entries, problem="it failed to load" if self.problem else "")


@dataclass(kw_only=True)
class Plugin:
    """An entry point, or a file. With a `summary`, its import can wait until it is used."""

    origin: str
    """A file's path; or else a package, its version and the entry point's value."""
    name: str = ""
    """The entry point's name. A file has none, nor the next two."""
    package: str = ""
    location: str = ""
    """What to import, as `module:attribute`."""
    summary: Summary | None = None
    record: Path | None = None
    """The file of the index that holds its summary."""
    is_recalled: bool = False
    """Whether the summary is from an earlier run."""

    @property
    def is_file(self) -> bool:
        return not self.location

    @property
    def is_bundled(self) -> bool:
        return is_bundled(self.origin)

    @property
    def has_failed(self) -> bool:
        return self.summary is not None and not self.summary.entries

    @property
    def is_fatal(self) -> bool:
        return bool(self.summary and self.summary.is_fatal)

    @property
    def may_have_recovered(self) -> bool:
        """Whether its import raised in an earlier run, which is quick to try again."""
        return self.has_failed and self.is_recalled and not self.is_fatal

    @property
    def top_module(self) -> str:
        return re.split("[.:]", self.location)[0]

    def answers_to(self, name: str) -> bool:
        """Whether this is the name of its entry point, or of its package, however pip spells it."""
        names = [self.name] if self.is_bundled else [self.name, self.package, self.top_module]
        return normalised(name) in map(normalised, names)

    def to_json(self) -> dict[str, Any]:
        """What another process is told of it."""
        summary = vars(self.summary.for_children()) if self.summary else None
        return vars(self) | {"summary": summary, "record": None, "is_recalled": False}

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Self:
        plugin = cls(**fields)
        if fields["summary"]:
            plugin.summary = Summary(**fields["summary"])
        return plugin


@dataclass
class Installation:
    """The installed plugins that a run has."""

    plugins: list[Plugin]
    left_out: list[str] = field(default_factory=list)
    """The names by which others were left out."""
    unknown_names: list[str] = field(default_factory=list)
    """The names that were to be left out, and that no plugin here has."""
    unreadable: dict[str, str] = field(default_factory=dict)
    """For each folder with a package whose entry points cannot be read, the cause."""

    _has_searched: ClassVar[bool] = False
    _inherited: ClassVar["Installation | None"] = None

    @classmethod
    def find(cls, without: Iterable[str] = ()) -> Self:
        """All that is installed, but for those named here or in PLYGROUND_NO_PLUGINS."""
        found = cls([])
        if cls._inherited:
            found.plugins = list(cls._inherited.plugins)
            found.left_out = list(cls._inherited.left_out)
        else:
            Installation._has_searched = True
            found.plugins = list(_entry_points(found.unreadable))
        found._leave_out([*without, *unwanted_names()])
        return found

    def inherit(self) -> bool:
        """Be what `find` finds, if this is a child, which has not searched. Say whether it is."""
        if not self._has_searched:
            Installation._inherited = self
        return not self._has_searched

    def without_summaries(self) -> list[Plugin]:
        """The plugins to ask the index about. A child has been told all that is known."""
        if self._inherited:
            return []
        return [plugin for plugin in self.plugins if not (plugin.is_bundled or plugin.summary)]

    def modules(self) -> set[str]:
        """The top-level modules of the plugins that are not bundled, and what they import."""
        names = set()
        for plugin in self.plugins:
            if not plugin.is_bundled:
                names.add(plugin.top_module)
                names.update(plugin.summary.modules if plugin.summary else ())
        return names

    def short_name(self, plugin: Plugin) -> str:
        """The name that leaves out this plugin, and if possible no other."""
        others = (each for each in self.plugins if each is not plugin)
        if plugin.is_bundled or any(each.answers_to(plugin.package) for each in others):
            return plugin.name
        return plugin.package

    def short_names(self) -> set[str]:
        """The `short_name` of each plugin that is not bundled."""
        return {self.short_name(plugin) for plugin in self.plugins if not plugin.is_bundled}

    def named(self, name: str) -> list[Plugin]:
        """The plugins that a name stands for. A bundled one counts only if no other answers."""
        matches = [plugin for plugin in self.plugins if plugin.answers_to(name)]
        return [plugin for plugin in matches if not plugin.is_bundled] or matches

    def _leave_out(self, names: Iterable[str]) -> None:
        matches = {name: self.named(name) for name in names if name not in self.left_out}
        for name, plugins in matches.items():
            self.plugins = [plugin for plugin in self.plugins if plugin not in plugins]
            if plugins:
                self.left_out.append(name)
            else:
                self.unknown_names.append(name)


def _entry_points(unreadable: dict[str, str]) -> Iterator[Plugin]:
    """The plugins of the group `plyground`, in the order in which they load."""
    from importlib.metadata import distributions  # slow to import, and a child needs none

    seen: set[tuple[str, str] | str] = set()
    for package in distributions():
        try:
            # Parsing every package's entry points would take longer than this quick look.
            if "[plyground]" not in (package.read_text("entry_points.txt") or ""):
                continue
            points = package.entry_points.select(group="plyground")
            locations = [f"{point.module}:{point.attr or ''}" for point in points]
            name = package.name
            release = f"{name} {package.version}"
        except Exception as error:  # noqa: BLE001
            unreadable[str(package.locate_file(""))] = f"bad entry points: {headline(error)}"
            continue
        for point, location in zip(points, locations, strict=True):
            if (name, point.name) in seen or location in seen:  # a package can be on the path twice
                continue
            seen |= {(name, point.name), location}
            origin = f"{release} ({point.value})"
            yield Plugin(origin=origin, name=point.name, package=name, location=location)


def file_plugins(
    files: Iterable[str | os.PathLike[str]], loaded: Iterable[Plugin] = ()
) -> list[Plugin]:
    """The `loaded` plugins, and one for each file that is not among them, nor a copy of one.

    `SpecError` names a file that is not there.
    """
    plugins = list(loaded)
    for file in files:
        path = existing_file(os.fspath(file))
        if not any(is_same_plugin(path, Path(plugin.origin)) for plugin in plugins):
            plugins.append(Plugin(origin=str(path)))
    return plugins


def files_in_variable() -> list[Path]:
    """The files in PLYGROUND_PLUGINS. `SpecError` names one that is not there."""
    parts = [part.strip(' "') for part in os.environ.get(PLUGINS_VARIABLE, "").split(os.pathsep)]
    try:
        return [existing_file(os.path.expanduser(part)) for part in parts if part]  # noqa: PTH111
    except SpecError as error:
        raise SpecError(f"{PLUGINS_VARIABLE}: {error}") from error


def unwanted_names() -> list[str]:
    """The names in PLYGROUND_NO_PLUGINS."""
    return re.findall(r"[^\s,:;]+", os.environ.get(NO_PLUGINS_VARIABLE, ""))


def normalised(name: str) -> str:
    """A package's name as pip compares it."""
    return re.sub(r"[-_.]+", "-", name).lower()
