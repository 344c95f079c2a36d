"""The index: a summary of each installed plugin, kept while all that its import used is unchanged.

A plugin with no good record is imported by a `bots.probe.Probe`, in a child process with a time
limit. Each record is a file of its own, with a checksum on its first line and then JSON:

    {"origin": ..., "summary": {...}, "stamps": {NAME: STAMP, ...}}

A stamp tells how one thing stood, and its name is one of these:

    file:/abs/path     a file that was run, read or looked for; or a folder that was listed
    module:scipy       where a top-level module was found, or that it was not
    variable:NAME      an environment variable that the plugin's own code read
    folder:            the working folder, if the plugin may have named a file from there
"""

import json
import logging
import os
import sys
import threading
import time
import zlib
from collections.abc import Callable, Collection, Sequence
from contextlib import closing, suppress
from functools import cache, partial
from importlib.machinery import PathFinder
from pathlib import Path

from plyground.errors import ChildError, Overdue, PlygroundError, SpecError
from plyground.files.places import create_private, plugin_index_folder
from plyground.registry.plugins import Installation, Plugin, Summary
from plyground.text import quoted
from plyground.version import VERSION

log = logging.getLogger("plyground")

LIMIT_VARIABLE = "PLYGROUND_IMPORT_SECONDS"

_FORMAT = 2
_DEFAULT_LIMIT = 45
_SILENT_SECONDS = 5
_MOST_AT_ONCE = 10  # each may load a model
_PROBE = "plyground.bots.probe:Probe"


def summarise(
    plugins: Sequence[Plugin], installation: Installation, *, afresh: bool = False
) -> None:
    """Give each plugin its summary. One gets none only if no process can be started here."""
    for plugin in plugins:
        plugin.summary = None
        plugin.is_recalled = False
    if not afresh:
        recall(plugins)
    unknown = [plugin for plugin in plugins if not plugin.summary]
    if unknown:
        _probe_all(unknown, installation)


def recall(plugins: Sequence[Plugin]) -> None:
    """Give each plugin the summary in its record, if that is whole and still holds."""
    stamp = cache(_stamp)
    for plugin in plugins:
        plugin.record = _record_file(plugin)
        try:
            checksum, _, content = plugin.record.read_bytes().partition(b"\n")
        except OSError:
            continue
        if checksum != _checksum(content):
            continue
        record = json.loads(content)
        is_unchanged = all(stamp(name) == then for name, then in record["stamps"].items())
        if is_unchanged and record["origin"] == plugin.origin:
            plugin.summary = Summary(**record["summary"])
            plugin.is_recalled = True


def _record_file(plugin: Plugin) -> Path:
    """Environments may share the folder. An upgraded plugin keeps its name, so none pile up."""
    key = [_FORMAT, VERSION, sys.prefix, sys.version, plugin.location]
    return plugin_index_folder() / _checksum(json.dumps(key).encode()).decode()


def _checksum(content: bytes) -> bytes:
    return b"%08x" % zlib.crc32(content)


def _stamp(name: str) -> str:
    kind, _, subject = name.partition(":")
    if kind == "variable":  # its value may be a secret
        return _checksum(ascii(os.environ.get(subject)).encode()).decode()
    if kind == "module":
        spec = PathFinder.find_spec(subject)
        return str(spec.origin) if spec else ""
    try:
        if kind == "folder":
            return str(Path.cwd())
        status = Path(subject).stat()
    except (OSError, ValueError):
        return ""
    return f"{status.st_ctime_ns} {status.st_mtime_ns} {status.st_size}"


def _probe_all(plugins: Sequence[Plugin], installation: Installation) -> None:
    """Probe them side by side. Each record is saved at once, so Ctrl-C loses none that is made."""
    from concurrent.futures import ThreadPoolExecutor, wait

    limit = _time_limit()
    has_stopped = threading.Event()
    # A plugin may call the library as it is imported. It must not meet another's hang.
    known = [each.to_json() for each in installation.plugins if each.is_bundled or each.summary]
    probe = partial(_probe, known, limit, lambda: not has_stopped.is_set())
    with ThreadPoolExecutor(_MOST_AT_ONCE) as threads:
        try:
            futures = {threads.submit(probe, plugin): plugin for plugin in plugins}
            _, slow = wait(futures, _SILENT_SECONDS)
            if slow:
                names = ", ".join(sorted(futures[each].origin for each in slow))
                log.info("Waiting up to %g s, this once, for the import of %s.", limit, names)
            failures = {future.result() for future in futures} - {""}
        finally:
            has_stopped.set()
    for failure in failures:
        log.warning(
            "cannot write to %s (%s), so every command has to look at the plugins again; "
            "set PLYGROUND_HOME to a folder of your own",
            *(plugin_index_folder(), failure),
        )


def _time_limit() -> float:
    text = os.environ.get(LIMIT_VARIABLE) or str(_DEFAULT_LIMIT)
    with suppress(ValueError):
        if float(text) > 0:
            return float(text)
    raise SpecError(f"{LIMIT_VARIABLE} must be a number of seconds over 0, not {quoted(text)}")


def _probe(
    others: Sequence[object], limit: float, wanted: Callable[[], bool], plugin: Plugin
) -> str:
    """Import a plugin in a child, and keep its summary. Return why that cannot be saved, if so."""
    from plyground.isolation.launch import Launch
    from plyground.isolation.worker import Worker

    if not wanted():
        return ""
    began = time.time()
    used = {f"module:{plugin.top_module}"}
    path = [entry for entry in sys.path if isinstance(entry, str)]
    launch = Launch(environment=dict(os.environ))
    try:
        worker = Worker(_PROBE, path, others, launch=launch, on_note=used.add)
    except (ChildError, PlygroundError, OSError):
        return ""  # the plugin is not to blame, and the registry will import it
    with closing(worker):
        try:
            fields = worker.call("summary", plugin.to_json(), timeout=limit, wanted=wanted)
            plugin.summary = Summary(**fields)
        except Overdue:
            if not wanted():
                return ""
            problem = f"its import did not end in {limit:g} s ({LIMIT_VARIABLE} allows more)"
            plugin.summary = Summary(problem=problem, is_fatal=True)
            used.add(f"variable:{LIMIT_VARIABLE}")
        except ChildError as error:
            plugin.summary = Summary(problem=f"its import {error.message}", is_fatal=True)
    try:
        _save(plugin, _stamps(used, began))
    except OSError as error:
        return str(error.strerror)
    return ""


def _stamps(used: Collection[str], began: float) -> dict[str, str]:
    """The stamps for a probe's notes. What the plugin wrote itself, such as a log, is left out."""
    # To install, upgrade or remove any package changes the folder of packages.
    names = {f"file:{folder}" for folder in sys.path if str(folder).endswith("-packages")}
    stamps = {name: _stamp(name) for name in names}
    for name in used:
        kind, _, subject = name.partition(":")
        if kind == "wrote" or f"wrote:{subject}" in used:
            continue
        if kind in ("code", "extra"):
            name = f"file:{subject}" if kind == "code" else f"module:{subject}"
        stamps[name] = _stamp(name)
        if kind == "code" and _has_changed_since(Path(subject), began):
            stamps[name] = "edited meanwhile"
        is_data = kind == "file" and f"code:{subject}" not in used
        if is_data and Path(subject).is_relative_to(_stamp("folder:")):
            stamps["folder:"] = _stamp("folder:")
    return stamps


def _has_changed_since(file: Path, began: float) -> bool:
    try:
        return began < file.stat().st_ctime <= time.time()
    except OSError:
        return False


def _save(plugin: Plugin, stamps: dict[str, str]) -> None:
    """Write a record whole, and for its owner alone: an option's default may be a key."""
    plugin.record = _record_file(plugin)
    record = {"origin": plugin.origin, "summary": vars(plugin.summary), "stamps": stamps}
    content = json.dumps(record).encode()
    draft = plugin.record.with_suffix(f".{os.urandom(8).hex()}")
    create_private(draft)
    try:
        draft.write_bytes(_checksum(content) + b"\n" + content)
        draft.replace(plugin.record)
    finally:
        draft.unlink(missing_ok=True)
