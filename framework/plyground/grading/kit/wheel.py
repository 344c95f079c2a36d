"""Packing an installed plugin as a wheel again, as it may be on no index."""

import base64
import csv
import hashlib
import io
import re
import zipfile
from importlib import metadata
from pathlib import Path

from plyground.bots.bundle import MAX_BYTES
from plyground.bots.installed import model_files, plugin_files
from plyground.files.inputs import read_whole
from plyground.registry.catalog import Entry
from plyground.registry.plugins import normalised
from plyground.registry.registry import Registry

_OF_THE_INSTALLER = re.compile(r"^\.\.|^_+editable|-info/|\.pyc$|\.pth$")


def wheel_of(package: metadata.Distribution, entry: Entry, registry: Registry) -> dict[str, bytes]:
    """Return the wheel of the package that has this entry, by its file's name."""
    # An editable install records none of its own files.
    paths = plugin_files(entry, registry)
    for recorded in package.files or ():
        if not _OF_THE_INSTALLER.search(recorded.as_posix()):
            paths[recorded.as_posix()] = Path(str(recorded.locate()))
    models = model_files(entry.origin, registry)
    paths = {name: path for name, path in paths.items() if path.resolve() not in models}
    files = {name: read_whole(path, MAX_BYTES) for name, path in sorted(paths.items())}

    tags = re.findall(r"^Tag: (\S+)", package.read_text("WHEEL") or "", re.MULTILINE)
    tag = tags[-1] if tags else "py3-none-any"
    release = f"{normalised(package.name).replace('-', '_')}-{package.version}"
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
