"""Running a bot.toml's build step, on a copy of its folder."""

import contextlib
import fnmatch
import shutil
from dataclasses import replace
from pathlib import Path

from plyground.bots.bundle import Bundle
from plyground.bots.placement import BOT_LIMITS, Placement, Placer
from plyground.core.turn import Forfeit
from plyground.errors import Killed
from plyground.isolation.folders import Files, read_folder
from plyground.isolation.process import Process

STARTUPS_ALLOWED = 5
"""A build may take this many times the start-up time."""

_BYTES_PER_FILE = 4096  # what even an empty file is taken to cost
_MAX_REASON_CHARS = 300

_last_build: dict[object, Bundle] = {}
"""This is kept so that a bot that plays itself, or is checked twice, is built once."""


def build(bundle: Bundle, command: tuple[str, ...], placer: Placer) -> Bundle:
    """Return a bot's files as its build leaves them. `Forfeit` gives the compiler's words."""
    key = bundle.path, command, placer.is_submission, placer.is_sandboxed, *bundle.digests().items()
    if known := _last_build.get(key):
        return known
    argv = [name for word in command for name in _expanded(word, bundle)]
    bundle = bundle.able_to_run(argv[0])
    placement = placer.place_build(argv, bundle)
    try:
        files = _run(placement, command, STARTUPS_ALLOWED * placer.settings.startup_time)
    finally:
        if placement.launch.scratch:
            shutil.rmtree(placement.launch.scratch, ignore_errors=True)
    built = bundle.with_files(files)
    # The referee holds these files in its memory for the whole run.
    if placer.is_submission and _size(built) > _size(bundle) + (BOT_LIMITS.room << 20):
        raise Forfeit(
            "crash",
            f"left over {BOT_LIMITS.room} MB of new files after its build; have the build delete "
            "what the bot does not need",
        )
    _last_build.clear()
    _last_build[key] = built
    return built


def _expanded(word: str, bundle: Bundle) -> list[str]:
    """Expand a pattern as a shell would, since `javac *.java` is what people write."""
    if "*" not in word:
        return [word]
    at_that_depth = [name for name in bundle.files if name.count("/") == word.count("/")]
    return sorted(fnmatch.filter(at_that_depth, word)) or [word]


def _run(placement: Placement, command: tuple[str, ...], seconds: float) -> Files:
    """Run the build, and return the folder as it left it."""
    # The copy must outlast the build, so its supervisor is not asked to delete it.
    with contextlib.closing(Process(replace(placement.launch, scratch=None))) as process:
        has_ended = _wait_for_end(process, seconds)
        if has_ended and process.succeeded:
            return _files_afterwards(placement)
    reason = _reason(process) if has_ended else f"it took over {seconds:g} s"
    message = f"failed to build with `{' '.join(command)}`: {reason[:_MAX_REASON_CHARS]}"
    failure: Exception = Forfeit("crash", message, output=process.output)
    if has_ended and process.was_killed:
        failure = Killed(message, output=process.output)
    placement.name_originals(failure)
    raise failure


def _wait_for_end(process: Process, seconds: float) -> bool:
    """Log all that the process prints. Return False if it is still running after `seconds`."""
    process.end_input()
    deadline = process.clock.start() + seconds
    try:
        while not process.clock.has_passed(deadline):
            line = process.receive(deadline)
            if line is not None:
                process.log(line + b"\n")
    except EOFError:
        return True
    return False


def _reason(process: Process) -> str:
    """Find the line that best says why a build failed."""
    ending = process.ending()
    lines = [line.strip() for line in process.output.strip().splitlines()]
    if not lines or ending.startswith("ran out of"):
        return f"it {ending}"
    for line in lines:
        if "error" in line.lower():
            return line
    return lines[-1]


def _files_afterwards(placement: Placement) -> Files:
    if placement.launch.sandbox:
        return placement.launch.sandbox.files_afterwards()
    assert placement.copy
    return read_folder(Path(placement.copy))


def _size(bundle: Bundle) -> int:
    return sum(len(content) + _BYTES_PER_FILE for content in bundle.files.values())
