"""Working out, once, what kind of player a spec or a function stands for."""

import inspect
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from plyground.checks.audit.watch import Watch
from plyground.core.settings import MatchSettings
from plyground.core.spec import MAX_SPEC_CHARS, NAME, Spec
from plyground.core.turn import Player
from plyground.errors import SpecError
from plyground.frontend import setting
from plyground.registry.loader import existing_file
from plyground.registry.registry import Registry, installed
from plyground.seats import botfile
from plyground.seats.base import PlayerSource, Seat
from plyground.seats.local import InterruptingSeat, LocalSeat

if TYPE_CHECKING:
    from plyground.isolation.launch import Launch
    from plyground.seats.placement import Placement

PlayerLike: TypeAlias = str | os.PathLike[str] | Player


@dataclass(frozen=True, kw_only=True)
class RegisteredPlayer(PlayerSource):
    """A player that a plugin named."""

    is_bundled: bool

    def is_sandboxed(self, settings: MatchSettings) -> bool:
        # Plyground's own players need no sandbox, and in one could not keep their compiled code.
        return not self.is_bundled and super().is_sandboxed(settings)

    def digests(self, registry: Registry) -> dict[str, str]:
        from plyground.bots.bundle import Bundle, file_digest

        entry = registry.players[Spec.parse(self.spec).name]
        file = getattr(inspect.getmodule(entry.target), "__file__", None)
        if self.is_bundled or not (file and Path(file).is_file()):
            return {}
        if Path(file).parent.name.endswith("-packages"):  # beside it is everything installed
            from plyground.bots.installed import plugin_files

            return {name: file_digest(path) for name, path in plugin_files(entry, registry).items()}
        return Bundle.gather(file).digests()

    def open(self, board: str, registry: Registry, settings: MatchSettings) -> Seat:
        make = _factory(self.spec, board, registry)
        sandboxed = self.is_sandboxed(settings)
        if self.kind == "person" or not (settings.isolate or sandboxed):
            ours = self.is_bundled or self.kind == "person"  # which never need interrupting
            local = LocalSeat if ours else InterruptingSeat
            return local(self.spec, self.kind, make, self.role(settings), self.timekeeper(settings))
        from plyground.seats.isolated import IsolatedSeat  # most matches start no process
        from plyground.seats.placement import place

        def locate(launch: "Launch") -> tuple["Placement", str]:
            return place(launch, self, None, settings, registry), self.spec

        return IsolatedSeat(self, registry, settings, locate)


@dataclass(frozen=True, kw_only=True)
class FunctionPlayer(PlayerSource):
    """A callable of the caller's, which can run only in the caller's process."""

    function: Player

    @property
    def label(self) -> str:
        return getattr(self.function, "__name__", type(self.function).__name__)

    def digests(self, registry: Registry) -> dict[str, str]:
        import hashlib
        import marshal

        function = (
            self.function if inspect.isroutine(self.function) else type(self.function).__call__
        )
        try:
            code = inspect.getsource(function).encode()
        except (OSError, TypeError):
            code = marshal.dumps(getattr(function, "__code__", None), 2)
        return {self.label: hashlib.sha256(code).hexdigest()[:16]}

    def open(self, board: str, registry: Registry, settings: MatchSettings) -> Seat:
        if settings.sandbox:
            raise SpecError(
                f"{self.label} is a function, which {setting('sandbox')} cannot hold; "
                "put it in a bot file"
            )
        seat = InterruptingSeat(
            self.label,
            self.kind,
            lambda: self.function,
            self.role(settings),
            self.timekeeper(settings),
        )
        seat.spec = ""
        return seat


@dataclass(frozen=True, kw_only=True)
class RemotePlayer(PlayerSource):
    """A player behind a transport."""

    def is_sandboxed(self, settings: MatchSettings) -> bool:
        return False

    def open(self, board: str, registry: Registry, settings: MatchSettings) -> Seat:
        from plyground.seats.remote import RemoteSeat

        remote, _, address = self.spec.partition("@")
        scheme, _, address = address.rpartition("://")
        connect = registry.transports[scheme or "grpc"].target
        return RemoteSeat(
            self.spec,
            partial(connect, remote, address, settings.grace),
            self.role(settings),
            self.timekeeper(settings),
        )


def resolve(player: PlayerLike, registry: Registry) -> PlayerSource:
    """Find what `player` stands for. `SpecError` says why there is no such player."""
    if isinstance(player, os.PathLike):
        player = os.fspath(player)
    if not isinstance(player, str):
        if not callable(player):
            raise SpecError(f"a player is a spec or a function of the turn, not {player!r}")
        return FunctionPlayer(spec="", kind="code", function=player)
    if player not in registry.players and (source := on_disk(player, registry)):
        return source
    if Spec.parse(player).address:
        return RemotePlayer(spec=player, kind="remote")
    return _registered(player, registry)


def on_disk(text: str, registry: Registry) -> PlayerSource | None:
    """The bot file, program or folder that `text` names; None if it is a name or an address."""
    if len(text) > MAX_SPEC_CHARS:
        return None
    name, colon, rest = text.partition(":")
    is_name = NAME.fullmatch(name.partition("@")[0])
    # Whatever else ends in .py has always been a path.
    if (
        is_name
        and (name in registry.players or "@" in text.partition("=")[0])
        and not re.search(r"\.py(:[^@]*)?$", text)
    ):
        return None
    is_file = os.path.isfile(text)  # noqa: PTH113 - which, unlike Path's, never raises
    if (
        colon
        and not is_file
        and name not in registry.players
        and (name == "program" or name in registry.protocols)
    ):
        return _command(text, name, rest, registry)
    if found := botfile.SPEC.fullmatch(text):
        if is_file and text.lower().endswith(".py"):
            return _bot_file(text, text, "")
        if not os.path.isdir(text):  # noqa: PTH112
            return _bot_file(text, found[1], found[2] or "")
    if os.path.isdir(text):  # noqa: PTH112
        return _folder(text)
    if is_file and text.lower().endswith(".zip"):
        raise SpecError(f"{text} is a zip; unpack it and name the bot, or give it to a tournament")
    if is_file or re.match(r"[^:@]*[/\\]", text):
        return _command(text, "", text if os.path.dirname(text) else f"./{text}", registry)  # noqa: PTH120
    return None


def _bot_file(spec: str, path: str, options: str) -> PlayerSource:
    existing_file(path)
    file = Path(path)
    folder = file.parent if file.name == "bot.py" and file.parent != Path() else None
    return botfile.BotFile(spec=spec, kind="file", path=path, options=options, folder=folder)


def _command(spec: str, protocol: str, text: str, registry: Registry) -> PlayerSource:
    from plyground.bots.manifest import LINES, Manifest, parse_command
    from plyground.seats.program import command_source

    if protocol:
        manifest = parse_command(LINES if protocol == "program" else protocol, text)
        manifest.adapter(registry)  # a misspelt setting is the caller's mistake, and no forfeit
    else:
        manifest = Manifest(run=(text,))
    return command_source(spec, manifest)


def _folder(spec: str) -> PlayerSource:
    from plyground.bots.manifest import read_manifest
    from plyground.bots.scan import manifest_in
    from plyground.seats.program import ProgramSource

    if file := manifest_in(Path(spec)):
        return ProgramSource(spec=spec, kind="file", path=str(file), manifest=read_manifest(file))
    if (file := Path(spec, "bot.py")).is_file():
        return _bot_file(spec, str(file), "")
    raise SpecError(f"the folder {spec} has no bot.toml or bot.py; name the bot's file")


@lru_cache(maxsize=128)
def _registered(player: str, registry: Registry) -> PlayerSource:
    entry = registry.players[Spec.parse(player).name]
    return RegisteredPlayer(
        spec=player,
        kind="person" if entry.interactive else "code",
        boards=entry.boards or (),
        is_bundled=entry.is_bundled,
    )


@lru_cache(maxsize=128)
def _factory(player: str, board: str, registry: Registry) -> Callable[[], Player]:
    spec = Spec.parse(player)
    entry = registry.players[spec.name]
    if entry.boards and (name := Spec.parse(board).name) not in entry.boards:
        raise SpecError(
            f"{entry.name} plays only {', '.join(entry.boards)}, not {name}; "
            "choose another player or board"
        )
    values = entry.values(spec.options)

    def make() -> Player:
        Watch.examine_source(entry.target)
        player: Player = entry.build(values, registry)
        return player

    return make


def load_bot(path: str | os.PathLike[str], *, registry: Registry | None = None) -> Player:
    """A bot file or a program as a player, loaded once. `SpecError` says why it cannot be.

    A bot file runs in this process, with the global `random` seeded from each turn while it
    moves. A program runs in a supervised child, for as long as the player is kept.
    """
    text = os.fspath(path)
    # A Python file is a bot file whatever it is called, unless it can be run as a program.
    is_file = os.path.isfile(text)  # noqa: PTH113
    if is_file and (text.endswith(".py") or not os.access(text, os.X_OK)):
        return botfile.load_file(text, {})
    registry = registry or installed()
    source = on_disk(text, registry)
    if isinstance(source, botfile.BotFile):
        return botfile.load_file(source.path, source.option_values())
    if not source:
        raise SpecError(
            f"there is no file {text}; check the path, which is taken from {Path.cwd()}"
        )
    from plyground.seats.child import SeatedPlayer

    return SeatedPlayer(source, registry, MatchSettings())
