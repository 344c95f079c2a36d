"""What a board needs on a student's machine, besides a plain install of Plyground."""

import base64
import csv
import hashlib
import io
import re
import zipfile
from dataclasses import dataclass, field
from importlib import metadata
from pathlib import Path

from plyground.bots.bundle import MAX_BYTES
from plyground.bots.installed import plugin_files
from plyground.bots.plugin_paths import plugin_bundle
from plyground.core.spec import Spec
from plyground.errors import SpecError
from plyground.files.inputs import read_whole
from plyground.registry.catalog import Entry
from plyground.registry.registry import Registry
from plyground.tournaments.dependencies import of_board, subjects

_REQUIREMENT = re.compile(r"(?P<package>[\w.-]+).*?(?:extra == .(?P<extra>[\w-]+).*)?")
_OF_THE_INSTALLER = re.compile(r"^\.\.|^_+editable|-info/|\.pyc$|\.pth$")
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
    extras: list[str] = field(default_factory=list)
    """Plyground's own extras."""
    to_install: list[str] = field(default_factory=list)
    """The words for `pip install`: any wheel, and libraries at this machine's versions."""


def needs_of(board: str, registry: Registry) -> Needs:
    """Gather the plugin that has this board, and name the packages that its rules import."""
    entry = registry.boards[Spec.parse(board).name]
    needs = Needs()
    if entry.origin in registry.files:
        bundle = plugin_bundle(entry.origin)
        if bundle.large:
            raise SpecError(f"the files of {bundle.name} are over {MAX_BYTES >> 20} MB; trim them")
        needs.plugin = bundle.name
        if (module := registry.modules.name_of(entry.origin)).isidentifier():
            needs.module = module
        needs.files = dict(bundle.files)
    elif not entry.is_bundled:
        needs.package = next(p.package for p in registry.plugins if p.origin == entry.origin)
        needs.files = _wheel(metadata.distribution(needs.package), entry, registry)
        needs.to_install += needs.files

    packages_of = metadata.packages_distributions()
    modules = subjects(of_board(board, registry), "module")
    packages = {_normalised(each) for module in modules for each in packages_of.get(module, ())}
    extra_of = _plygrounds_packages()
    for package in sorted(packages - {_normalised(needs.package)}):
        if package not in extra_of:
            needs.to_install.append(f"{package}=={metadata.version(package)}")
        elif extra_of[package]:
            needs.extras.append(extra_of[package])
    return needs


def _plygrounds_packages() -> dict[str, str]:
    """Return the extra that brings each package that Plyground uses, or "" if it needs none."""
    extra_of: dict[str, str] = {}
    for requirement in metadata.requires("plyground") or ():
        found = _REQUIREMENT.fullmatch(requirement)
        if found and found["extra"] not in _EXTRAS_FOR_DEVELOPERS:
            extra_of.setdefault(_normalised(found["package"]), found["extra"] or "")
    return extra_of


def _normalised(package: str) -> str:
    return re.sub(r"[-_.]+", "-", package).lower()


def _wheel(package: metadata.Distribution, entry: Entry, registry: Registry) -> dict[str, bytes]:
    """Pack an installed plugin again, as it may be on no index. Return the file by its name."""
    # An editable install records none of its own files.
    paths = plugin_files(entry, registry)
    for recorded in package.files or ():
        if not _OF_THE_INSTALLER.search(recorded.as_posix()):
            paths[recorded.as_posix()] = Path(str(recorded.locate()))
    files = {name: read_whole(path, MAX_BYTES) for name, path in sorted(paths.items())}

    tags = re.findall(r"^Tag: (\S+)", package.read_text("WHEEL") or "", re.MULTILINE)
    tag = tags[-1] if tags else "py3-none-any"
    release = f"{_normalised(package.name).replace('-', '_')}-{package.version}"
    description = {
        "METADATA": package.read_text("METADATA") or package.read_text("PKG-INFO") or "",
        "entry_points.txt": package.read_text("entry_points.txt") or "",
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: plyground\nRoot-Is-Purelib: true\nTag: {tag}\n",
    }
    for name, text in description.items():
        files[f"{release}.dist-info/{name}"] = text.encode()
    record = f"{release}.dist-info/RECORD"
    files[record] = _record(files, record)

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
    return {f"{release}-{tag}.whl": packed.getvalue()}


def _record(files: dict[str, bytes], own_name: str) -> bytes:
    """Return a wheel's list of its files, each with its hash and size."""
    text = io.StringIO()
    rows = csv.writer(text)
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        rows.writerow([name, f"sha256={digest}", len(content)])
    rows.writerow([own_name, "", ""])
    return text.getvalue().encode()
