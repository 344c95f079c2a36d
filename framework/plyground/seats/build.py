"""Running a bot.toml's build step, on a copy of its folder."""

import contextlib
import fnmatch
import shutil
from dataclasses import replace
from pathlib import Path

from plyground.bots.bundle import Bundle
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit, Killed
from plyground.isolation.folders import Files, read_folder
from plyground.isolation.launch import Launch
from plyground.isolation.process import Process
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource
from plyground.seats.placement import ROOM, Placement, place

STARTUPS_ALLOWED = 5
"""A build may take this many times the start-up time."""

_latest: dict[object, Bundle] = {}


def built(
    source: PlayerSource,
    bundle: Bundle,
    command: tuple[str, ...],
    registry: Registry,
    settings: MatchSettings,
) -> Bundle:
    """The files of `source` after the build. `Forfeit` gives the compiler's words."""
    conditions = source.is_submission, source.is_sandboxed(settings)
    key = bundle.path, command, conditions, *bundle.digests().items()
    # So that a bot that plays itself, or is checked twice, builds once.
    if known := _latest.get(key):
        return known
    # With no shell to do it, and `javac *.java` being what people write.
    argv = [name for word in command for name in _matches(word, bundle)]
    bundle = bundle.able_to_run(argv[0])
    placement = place(Launch(argv=argv), source, bundle, settings, registry, building=True)
    try:
        files = _run(placement, command, STARTUPS_ALLOWED * settings.startup_time)
    finally:
        if placement.launch.scratch:
            shutil.rmtree(placement.launch.scratch, ignore_errors=True)
    after = _with_files(bundle, files)
    if source.is_submission and _size(after) > _size(bundle) + (ROOM << 20):
        raise Forfeit(
            "crash",
            f"left over {ROOM} MB of new files after its build; have the build delete what the "
            "bot does not need",
        )
    _latest.clear()
    _latest[key] = after
    return after


def _run(placement: Placement, command: tuple[str, ...], seconds: float) -> Files:
    """The folder as the build left it."""
    # The copy must outlast the build, and so is not left to its supervisor.
    with contextlib.closing(Process(replace(placement.launch, scratch=None))) as process:
        finished = _finishes(process, seconds)
        if finished and process.succeeded:
            return _files_afterwards(placement)
    words = process.output.decode(errors="replace")
    why = _complaint(words, process.ending()) if finished else f"it took over {seconds:g} s"
    kind = Killed if finished and process.was_killed else Forfeit
    failure = kind(
        "crash", f"failed to build with `{' '.join(command)}`: {why[:300]}", output=words
    )
    placement.with_original_paths(failure)
    raise failure


def _finishes(process: Process, seconds: float) -> bool:
    """Wait for it, with all that it prints going to its log."""
    process.end_input()
    deadline = process.clock.start() + seconds
    try:
        while process.clock.tick() < deadline or process.clock.corrected() < deadline:
            line = process.receive(deadline)
            if line is not None:
                process.log(line + b"\n")
    except EOFError:
        return True
    return False


def _complaint(words: str, ending: str) -> str:
    """The line that best says why a build failed."""
    lines = [line.strip() for line in words.strip().splitlines()]
    if not lines or ending.startswith("ran out of"):
        return f"it {ending}"
    return next((line for line in lines if "error" in line.lower()), lines[-1])


def _files_afterwards(placement: Placement) -> Files:
    if placement.launch.sandbox:
        return placement.launch.sandbox.files_afterwards()
    assert placement.copy
    return read_folder(Path(placement.copy))


def _with_files(bundle: Bundle, files: Files) -> Bundle:
    executable = frozenset(name for name, (runs, _) in files.items() if runs)
    contents = {name: content for name, (_, content) in files.items()}
    large = {name: bundle.originals[name] for name in bundle.large}
    return replace(bundle, files=contents, executable=executable, originals=large)


def _size(bundle: Bundle) -> int:
    """With room for each file's name and place, as the referee holds them for the whole run."""
    return sum(len(content) + 4096 for content in bundle.files.values())


def _matches(word: str, bundle: Bundle) -> list[str]:
    names = [name for name in bundle.files if name.count("/") == word.count("/")]
    return (sorted(fnmatch.filter(names, word)) if "*" in word else []) or [word]
