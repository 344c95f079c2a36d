"""What a board needs on a student's machine, besides a plain install of Plyground."""

import re
from dataclasses import dataclass, field
from importlib import metadata

from plyground.bots.bundle import MAX_BYTES, Bundle
from plyground.bots.installed import model_files
from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.grading.kit.wheel import wheel_of
from plyground.registry.catalog import Entry
from plyground.registry.plugins import normalised
from plyground.registry.registry import Registry
from plyground.tournaments.dependencies import of_board, subjects

_REQUIREMENT = re.compile(r"(?P<package>[\w.-]+).*?(?:extra == .(?P<extra>[\w-]+).*)?")
_EXTRAS_FOR_DEVELOPERS = ("dev", "bench")


@dataclass
class Needs:
    """At most one of `plugin` and `package` is set, and neither for a bundled board."""

    files: dict[str, bytes] = field(default_factory=dict)
    """The plugin's files, as they go in the kit."""
    plugin: str = ""
    """The name of a plugin's main file."""
    module: str = ""
    """The name by which a bot imports that file, if it can."""
    package: str = ""
    """The name of an installed plugin's package. Its wheel is the only one of `files`."""
    answers: list[str] = field(default_factory=list)
    """The names of the players, engines and solvers that are in those files too."""
    extras: list[str] = field(default_factory=list)
    """Plyground's own extras."""
    to_install: list[str] = field(default_factory=list)
    """The words for `pip install`: any wheel, and libraries at this machine's versions."""


def needs_of(board: str, registry: Registry) -> Needs:
    """Gather the plugin that has this board, and name the packages that its rules import."""
    entry = registry.boards[Spec.parse(board).name]
    needs = Needs()
    if not entry.is_bundled:
        needs.answers = _answers_with(entry, registry)
    if entry.origin in registry.files:
        bundle = Bundle.of_plugin(entry.origin, rules_only=not needs.answers)
        bundle = bundle.without(model_files(entry.origin, registry))
        if bundle.large:
            raise SpecError(f"the files of {bundle.name} are over {MAX_BYTES >> 20} MB; trim them")
        needs.plugin = bundle.name
        if (module := registry.modules.name_of(entry.origin)).isidentifier():
            needs.module = module
        needs.files = dict(bundle.files)
    elif not entry.is_bundled:
        needs.package = next(p.package for p in registry.plugins if p.origin == entry.origin)
        needs.files = wheel_of(metadata.distribution(needs.package), entry, registry)
        needs.to_install += needs.files

    packages_of = metadata.packages_distributions()
    modules = subjects(of_board(board, registry), "module")
    packages = {normalised(each) for module in modules for each in packages_of.get(module, ())}
    extra_of = _plygrounds_packages()
    for package in sorted(packages - {normalised(needs.package)}):
        if package not in extra_of:
            needs.to_install.append(f"{package}=={metadata.version(package)}")
        elif extra_of[package]:
            needs.extras.append(extra_of[package])
    return needs


def _answers_with(board: Entry, registry: Registry) -> list[str]:
    """Name what chooses moves, and is registered by a plugin that would go with this board."""
    if board.origin in registry.files:
        origins = set(Bundle.of_plugin(board.origin, rules_only=True).originals.values())
    else:
        package = next(p.package for p in registry.plugins if p.origin == board.origin)
        origins = {plugin.origin for plugin in registry.plugins if plugin.package == package}
    return sorted({entry.name for entry in registry.move_choosers() if entry.origin in origins})


def _plygrounds_packages() -> dict[str, str]:
    """Return the extra that brings each package that Plyground uses, or "" if it needs none."""
    extra_of: dict[str, str] = {}
    for requirement in metadata.requires("plyground") or ():
        found = _REQUIREMENT.fullmatch(requirement)
        if found and found["extra"] not in _EXTRAS_FOR_DEVELOPERS:
            extra_of.setdefault(normalised(found["package"]), found["extra"] or "")
    return extra_of
