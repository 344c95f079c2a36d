"""Working out what kind of player a spec or a function stands for.

The modules for bot files and programs are imported only once a spec turns out to name one, since
they would slow the start of a match between registered players.
"""

# Unlike Path's methods, os.path's take any text without raising.
# ruff: noqa: PTH112, PTH113
import os
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from os.path import isdir, isfile, lexists
from pathlib import Path
from typing import TypeAlias

from plyground.core.settings import MatchSettings
from plyground.core.spec import MAIN_FILES, MAX_SPEC_CHARS, Spec
from plyground.core.turn import Player
from plyground.errors import SpecError, UnknownNameError
from plyground.frontend import setting
from plyground.positions.position import DEFAULT_BOARD
from plyground.registry.loader import existing_file
from plyground.registry.registry import Registry, installed
from plyground.seats.base import PlayerSource
from plyground.seats.local import FunctionSource
from plyground.seats.registered import RegisteredSource
from plyground.seats.remote import RemoteSource
from plyground.text import quoted

PlayerLike: TypeAlias = str | os.PathLike[str] | Player

_STARTS_AS_A_PATH = re.compile(r"[^:@]*[/\\]")


def resolve(player: PlayerLike, registry: Registry) -> PlayerSource:
    """Find what `player` stands for. `SpecError` says why there is no such player."""
    if isinstance(player, str):
        label, spec = split_label(player)
        source = _named_by(spec, registry)
        return replace(source, given_label=label) if label else source
    if isinstance(player, os.PathLike):
        return _named_by(os.fspath(player), registry)
    if not callable(player):
        raise SpecError(f"a player is a spec or a function of the turn, not {player!r}")
    return FunctionSource(spec="", kind="code", function=player)


def split_label(text: str) -> tuple[str, str]:
    """Return the label of `LABEL=SPEC`, or "", and the spec. A path that exists has no label."""
    if "=" not in text:
        return "", text
    without_options = text.partition(":")[0]
    if lexists(text) or (Spec.is_bot_file(text) and isfile(without_options)):
        return "", text
    return Spec.parse_label(text)


def board_for(sources: Iterable[PlayerSource], given: str | None = None) -> str:
    """Return the board that was `given`; or else one that all of these play, the usual if it is."""
    if given is not None:
        return given
    choosy = [source for source in sources if source.boards]
    if not choosy:
        return DEFAULT_BOARD
    shared = [board for board in choosy[0].boards if all(board in each.boards for each in choosy)]
    if not shared:
        boards = [f"{each.spec} plays only {', '.join(each.boards)}" for each in choosy]
        raise SpecError(f"{'; '.join(boards)}; choose players that share a board")
    return DEFAULT_BOARD if DEFAULT_BOARD in shared else shared[0]


def names_a_board(spec: str, registry: Registry) -> bool:
    """Whether somebody has given a board where a player belongs."""
    name = Spec.name_of(spec)
    is_elsewhere = "@" in spec or lexists(spec)
    if is_elsewhere or name in registry.players or name in registry.protocols:
        return False
    return name in registry.boards


def _named_by(spec: str, registry: Registry) -> PlayerSource:
    if spec in registry.players:
        return _registered(spec, registry)
    if source := on_disk(spec, registry):
        return source
    if Spec.parse(spec).address:
        return RemoteSource(spec=spec, kind="remote")
    if names_a_board(spec, registry):
        raise UnknownNameError(
            f"{quoted(spec)} is a board, and not a player; give it as {setting('board')}"
        )
    return _registered(spec, registry)


def on_disk(spec: str, registry: Registry) -> PlayerSource | None:
    """Find the bot file, program or folder that `spec` names. Return None for any other spec."""
    name = Spec.name_of(spec)
    is_remote = bool(name) and "@" in spec.partition("=")[0]
    if len(spec) > MAX_SPEC_CHARS or is_remote or name in registry.players:
        return None
    is_protocol = name == "program" or name in registry.protocols
    if is_protocol and spec.startswith(f"{name}:") and not isfile(spec):
        from plyground.seats.program import ProgramSource

        return ProgramSource.of_spec(spec, registry)
    if isdir(spec):
        return _folder(spec)
    if isfile(spec) and spec.lower().endswith(".py"):
        return _bot_file(spec, spec)
    if Spec.is_bot_file(spec):
        path = Spec.parse(spec).path
        return _bot_file(spec, path, spec.removeprefix(path).removeprefix(":"))
    if isfile(spec) and spec.lower().endswith(".zip"):
        raise SpecError(f"{spec} is a zip; unpack it and name the bot, or give it to a tournament")
    if isfile(spec) and _is_a_tar(spec):
        from plyground.seats.packed import PackedSource

        return PackedSource.of(spec)
    if isfile(spec) or _STARTS_AS_A_PATH.match(spec):
        from plyground.seats.program import ProgramSource

        return ProgramSource.of_executable(spec)
    return None


def require_sandbox(sources: Iterable[PlayerSource], settings: MatchSettings) -> None:
    """Raise `MachineError` if any of these players needs a sandbox, and none starts here."""
    if any(source.is_sandboxed(settings) for source in sources):
        from plyground.isolation import sandbox

        sandbox.require()


def load_bot(path: str | os.PathLike[str], *, registry: Registry | None = None) -> Player:
    """Load a bot file or a program once, as a player. `SpecError` says why that cannot be done.

    A bot file runs in this process, with the global `random` seeded from each turn while it
    moves. A program runs in a supervised child, for as long as the player is kept.
    """
    from plyground.bots.botfile import BotFileFactory, SeededPlayer

    spec = os.fspath(path)
    if _is_a_tar(spec):
        raise SpecError(f"{spec} is an archive; unpack it, or give it to a match as it is")
    # A Python file is a bot file whatever it is called, unless it can be run as a program.
    if isfile(spec) and (spec.endswith(".py") or not os.access(spec, os.X_OK)):
        return SeededPlayer(spec, BotFileFactory(spec, {}, registry)())
    from plyground.seats.botfile import BotFileSource
    from plyground.seats.program import ProgramPlayer

    registry = registry or installed()
    source = on_disk(spec, registry)
    if not source:
        raise SpecError(
            f"there is no file {spec}; check the path, which is taken from {Path.cwd()}"
        )
    if isinstance(source, BotFileSource):
        factory = BotFileFactory(source.path, source.option_values(), registry)
        return SeededPlayer(source.path, factory())
    return ProgramPlayer(source, registry)


def _is_a_tar(spec: str) -> bool:
    from plyground.bots.scan import is_zip_or_tar

    return is_zip_or_tar(spec) and not spec.lower().endswith(".zip")


def _bot_file(spec: str, path: str, options: str = "") -> PlayerSource:
    from plyground.seats.botfile import BotFileSource

    existing_file(path)
    file = Path(path)
    has_own_folder = (file.name == "bot.py" or isdir(spec)) and file.parent != Path()
    folder = file.parent if has_own_folder else None
    return BotFileSource(spec=spec, kind="file", path=path, options=options, folder=folder)


def _folder(spec: str) -> PlayerSource:
    from plyground.bots.scan import manifest_in
    from plyground.seats.program import ProgramSource

    if manifest := manifest_in(Path(spec)):
        return ProgramSource.of_manifest(spec, manifest)
    for name in MAIN_FILES:
        if Path(spec, name).is_file():
            return _bot_file(spec, str(Path(spec, name)))
    if Path(spec, "pyproject.toml").is_file():
        raise SpecError(
            f"there is no player {quoted(spec)}, and that folder is a package; install it with "
            f"`pip install -e ./{spec}`, or see whether `plyground plugins` lists it as broken"
        )
    raise SpecError(f"the folder {spec} has no bot.toml, bot.py or main.py; name the bot's file")


@lru_cache(maxsize=128)
def _registered(spec: str, registry: Registry) -> PlayerSource:
    entry = registry.players[Spec.parse(spec).name]
    return RegisteredSource(
        spec=spec,
        kind="person" if entry.interactive else "code",
        boards=entry.boards or (),
        is_bundled=entry.is_bundled,
        has_files=entry.files is not None,
    )
