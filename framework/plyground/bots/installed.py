"""What is installed on this machine, found without running any of it."""

import hashlib
import inspect
import json
import os
import re
import site
import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from importlib.machinery import ModuleSpec, PathFinder, all_suffixes
from importlib.metadata import Distribution
from itertools import islice
from pathlib import Path
from types import ModuleType

from plyground.bots.bundle import ABSENT, Bundle, file_digest
from plyground.bots.scan import files_in
from plyground.bots.watching import OUR_PACKAGES
from plyground.registry.catalog import Entry
from plyground.registry.registry import Registry

_MAX_FILES = 5000
_MADE_BY_INSTALLER = re.compile(r"^\.\.|-info/|\.pyc$|\.pth$")


def files_digest(files: Mapping[str, Path]) -> str:
    """One fingerprint for several files, with their names."""
    digests = sorted((name, file_digest(file)) for name, file in files.items())
    return hashlib.sha256(json.dumps(digests).encode()).hexdigest()[:16]


def is_python(name: str) -> bool:
    """Whether Python could import a file of this name."""
    return name.lower().endswith(tuple(all_suffixes()))


def find_module(name: str, *, on_pythonpath: bool = True) -> ModuleSpec | None:
    """Where a bot's process would find a top-level module that is not beside the bot."""
    for finder in sys.meta_path:
        is_pythons_own = finder.__module__ == "_frozen_importlib"
        is_of_an_editable_install = "editable" in finder.__module__.lower()
        if finder is PathFinder:
            spec = PathFinder.find_spec(name, _search_path(on_pythonpath))
        elif is_pythons_own or is_of_an_editable_install:
            spec = finder.find_spec(name, None)
        else:
            continue  # other finders know no more, and some import as they look
        if spec:
            return spec
    return None


def _search_path(with_pythonpath: bool) -> list[str]:
    """A child's `sys.path`. It lacks the folders that this process has added to its own."""
    given = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    pythonpath = [str(Path(each).absolute()) for each in given if each]
    library = Path(os.__file__).parent
    folders = [str(each) for each in (library, library / "lib-dynload", library.parent / "DLLs")]
    user_site = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    for packages in map(Path, user_site + site.getsitepackages()):
        if packages.is_dir():
            folders += _with_added_folders(packages, packages.stat().st_mtime_ns)
    # A `.pth` file can also run code, which is how one environment is laid over another.
    known = {*pythonpath, *folders}
    folders += [each for each in sys.path if each.endswith("-packages") and each not in known]
    return pythonpath + folders if with_pythonpath else folders


@lru_cache(maxsize=8)
def _with_added_folders(packages: Path, changed_at: int) -> list[str]:
    """A site folder and those that its `.pth` files name.

    `changed_at` is there for the cache, so that they are read again after each install.
    """
    folders = [packages]
    for file in sorted(packages.glob("*.pth")):
        for line in os.fsdecode(file.read_bytes()).splitlines():
            if line.strip() and not line.startswith(("#", "import ", "import\t")):
                folders.append(packages / line.rstrip())
    return [str(folder) for folder in folders]


def module_fingerprint(name: str) -> str:
    """Its distribution's version; or a digest of its code, if that can change under one version."""
    found = _fingerprint_of(name, find_module(name))
    if not os.environ.get("PYTHONPATH"):
        return found
    # A sandbox shows none of the user's folders, so a bot there finds the installed one.
    hidden = _fingerprint_of(name, find_module(name, on_pythonpath=False))
    if hidden in (found, ABSENT):
        return found
    return f"{found}, over {hidden}"


def _fingerprint_of(name: str, spec: ModuleSpec | None) -> str:
    if spec is None:
        return ABSENT
    if name in sys.stdlib_module_names:
        return "present"
    places = places_of(spec)
    owners = [owner for place in places for owner in _owners(place)]
    if owners:
        return ", ".join(sorted(_version(owner, name) for owner in owners))
    if not spec.has_location:
        # Any folder on the path can be imported, even one that holds the class or its grades. To
        # read it would let a bot choose something that is always changing.
        return "a folder"
    code = {key: file for key, file in _files_of(places).items() if is_python(key)}
    return f"files {files_digest(code)}"


def places_of(spec: ModuleSpec) -> list[Path]:
    """A package's folders, or a module's file."""
    if spec.submodule_search_locations is not None:
        # A namespace package's own list would look itself up again on this process's path.
        folders = spec.submodule_search_locations
        return [Path(folder) for folder in getattr(folders, "_path", folders)]
    return [Path(spec.origin)] if spec.origin and spec.has_location else []


def _files_of(places: list[Path]) -> dict[str, Path]:
    """The files in these places, by their paths from the folder that a place is in."""
    files = {}
    for place in places:
        for file in islice(files_in(place), _MAX_FILES):
            files[file.relative_to(place.parent).as_posix()] = file
    return files


def _owners(place: Path) -> Iterator[Distribution]:
    """The distributions that installed a top-level package or module."""
    name = place.name.partition(".")[0]
    records = [*place.parent.glob("*.dist-info"), *place.parent.glob("*.egg-info")]
    # One of the same name is nearly always the owner, which saves reading all the others.
    namesakes = [each for each in records if each.name.lower().startswith(f"{name.lower()}-")]
    for record in namesakes or records:
        distribution = Distribution.at(record)
        if _recorded(distribution, name) or _is_of_the_system(distribution, place):
            yield distribution


def _is_of_the_system(distribution: Distribution, place: Path) -> bool:
    """Whether it is this package, installed as `apt` does it: with no list of its files."""
    names = (distribution.read_text("top_level.txt") or "").split()
    return place.parent.name.endswith("-packages") and place.stem in names


def _recorded(distribution: Distribution, name: str) -> list[str]:
    """The lines of its list of files, with their hashes, that are of this package."""
    text = distribution.read_text("RECORD") or ""
    if name not in text:  # quicker than matching each line
        return []
    lines = [line for line in text.splitlines() if line.startswith((f"{name}/", f"{name}."))]
    return sorted(line for line in lines if ".pyc," not in line)


def _version(distribution: Distribution, name: str) -> str:
    """Its number, with a digest if it came from a folder or an address, where code can change."""
    if distribution.read_text("direct_url.json") is None:
        return distribution.version
    digest = hashlib.sha256("\n".join(_recorded(distribution, name)).encode()).hexdigest()
    return f"{distribution.version} ({digest[:8]})"


def defining_file(entry: Entry) -> Path | None:
    """The file that holds a registered factory."""
    file = getattr(_defining_module(entry), "__file__", None)
    return Path(file) if file else None


def _defining_module(entry: Entry) -> ModuleType | None:
    factory = entry.target.func if isinstance(entry.target, partial) else entry.target
    return inspect.getmodule(factory)


def plugin_files(entry: Entry, registry: Registry) -> dict[str, Path]:
    """A plugin's own files, by their names: none of the packages that are installed beside it."""
    if entry.origin in registry.files:
        return _with_siblings(Path(entry.origin))
    # An installed plugin's origin ends with its entry point, as in `nim 1.0 (nim.plugin:hooks)`.
    entry_point = entry.origin.rpartition("(")[2].rstrip(")")
    modules = [entry_point.partition(":")[0]]
    # It may register a class from another package, which then counts too.
    defining = _defining_module(entry)
    if defining:
        modules.append(defining.__name__)
    files: dict[str, Path] = {}
    for package in {module.partition(".")[0] for module in modules} - OUR_PACKAGES:
        files |= _package_files(package)
    return files


def model_files(origin: str, registry: Registry) -> set[Path]:
    """The real paths of the models that a plugin ships, and of the locks that training leaves.

    They are no part of a game's rules, and one may be a rubric's baseline.
    """
    boards = [entry for entry in registry.boards if entry.origin == origin]
    models = [model for entry in boards for model in entry.models]
    return {file.resolve() for model in models for file in (model, Path(f"{model}-lock"))}


def _package_files(package: str) -> dict[str, Path]:
    spec = getattr(sys.modules.get(package), "__spec__", None)
    places = places_of(spec) if spec else []
    if len(places) != 1 or places[0].is_dir():
        return _files_of(places)

    # It is a single module. Its files are those of its distribution, if it has one.
    file = places[0]
    owners = list(_owners(file))
    if not owners and not file.parent.name.endswith("-packages"):
        return _with_siblings(file)
    names = [path.as_posix() for owner in owners for path in owner.files or ()]
    own = [name for name in names if not _MADE_BY_INSTALLER.search(name)]
    return {name: file.parent / name for name in (file.name, *own)}


def _with_siblings(file: Path) -> dict[str, Path]:
    return {name: Path(path) for name, path in Bundle.of_plugin(str(file)).originals.items()}
