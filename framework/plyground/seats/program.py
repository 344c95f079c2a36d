"""Programs as players: in any language, speaking a protocol that a plugin has an adapter for."""

import contextlib
import os
import shutil
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from plyground.bots.bundle import Bundle
from plyground.bots.conversation import Conversation, Stuck
from plyground.bots.manifest import Manifest
from plyground.bots.scan import files_in, is_someone_elses, needed_by
from plyground.clocks.clock import ChildClock
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit, Killed, Turn
from plyground.errors import SpecError
from plyground.isolation.environment import inherited, system_path
from plyground.isolation.launch import Launch
from plyground.isolation.worker import Overdue
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource
from plyground.seats.build import built
from plyground.seats.child import ChildSeat
from plyground.seats.placement import is_kept_apart, place


@dataclass(frozen=True, kw_only=True)
class ProgramSource(PlayerSource):
    """A command, which runs in the caller's folder; or a folder with a bot.toml, at `path`."""

    manifest: Manifest
    copies: Mapping[str, str] = field(default_factory=dict)
    """For a command's words that name files outside the working folder: their place in a copy."""

    @property
    def label(self) -> str:
        if self.path:
            return Path(self.path).absolute().parent.name
        return Path(self.spec).stem if self.manifest.run == (self.spec,) else self.spec

    def files(self, others: Collection[Path] | None = None) -> Bundle:
        if self.path:
            return Bundle.gather(
                self.path, folder=Path(self.path).parent, others=others, keep_all=True
            )
        named = {_name_in_bundle(file): file for file in _named_files(self.manifest.run, others)}
        return Bundle.of("", "", named)

    def open(self, board: str, registry: Registry, settings: MatchSettings) -> "ProgramSeat":
        return ProgramSeat(self, registry, settings)


class ProgramSeat(ChildSeat):
    """The adapter runs in this process, and only the program in the child."""

    def __init__(self, source: ProgramSource, registry: Registry, settings: MatchSettings) -> None:
        super().__init__(source, registry, settings)
        self.source = source
        """Once it has been built, this holds the built files."""
        self._connect = source.manifest.adapter(registry)
        self._talk: Conversation | None = None
        self._adapter: Any = None

    def launch(self) -> None:
        """Build the program and start it, unless it is running."""
        if self._talk and self._talk.process.running:
            self._talk.process.forget_output()
            return
        self.close()
        self._build()
        self._talk = Conversation(self._placed)
        self._talk.allow(self._settings.startup_time)
        self._adapter = self._connect(self._talk)

    def close(self) -> None:
        adapter, self._adapter = self._adapter, None
        if self._talk:
            if hasattr(adapter, "quit") and self._talk.process.running:
                adapter.quit()
            self._talk.close()

    def output(self) -> str:
        return self._talk.process.new_output() if self._talk else ""

    def _clock(self) -> ChildClock:
        assert self._talk
        return self._talk.process.clock

    def _start_game(self, position: Position) -> None:
        self.launch()
        if hasattr(self._adapter, "prepare"):
            with self._within(self._settings.startup_time):
                self._adapter.prepare(position.board)

    def _ask(self, turn: Turn) -> object:
        try:
            with self._within(self.timekeeper.deadline(turn.limit)):
                return self._adapter(turn)
        except Overdue as forfeit:
            if not isinstance(forfeit, Stuck):
                forfeit.message += self.timekeeper.terms(turn.limit)
            raise
        except SpecError as error:  # such as a limit that its protocol cannot express
            if self.source.is_submission:
                raise Forfeit("crash", f"could not play: {error}") from None
            raise

    @contextlib.contextmanager
    def _within(self, seconds: float) -> Iterator[None]:
        assert self._talk
        self._talk.allow(seconds)
        try:
            yield
        except BaseException as error:
            if isinstance(error, Forfeit):
                error.output = self._talk.output()
            self._talk.process.close()  # nobody knows where in the protocol it has got to
            raise

    def _build(self) -> None:
        source, settings = self.source, self._settings
        if not source.bundle:
            if is_kept_apart(source, settings):
                source = self.source = replace(source, bundle=source.files(others=()))
            elif source.manifest.build or not self._can_run_in_place():
                source = self.source = replace(source, bundle=source.files())
        if source.bundle and source.manifest.build:
            try:
                bundle = built(
                    source, source.bundle, source.manifest.build, self._registry, settings
                )
            except Killed:
                raise  # perhaps by the machine, so it may be tried again
            except Forfeit as failure:
                self.failure = failure
                raise
            self.source = replace(
                source, bundle=bundle, manifest=replace(source.manifest, build=())
            )

    def _can_run_in_place(self) -> bool:
        """False for a script that lost its permission to run, as in a zip from Windows."""
        program = Path(self.source.path).parent / self.source.manifest.run[0]
        return not program.is_file() or os.access(program, os.X_OK)

    def _placed(self) -> Launch:
        source, argv = self.source, list(self.source.manifest.run)
        folder = Path(source.path).parent if source.path else None
        bundle = source.bundle and source.bundle.able_to_run(argv[0])
        self._placement = placement = place(
            replace(self._new_launch(), folder=folder, argv=argv),
            source,
            bundle,
            self._settings,
            self._registry,
        )
        if placement.copy:
            argv = [source.copies.get(word, word) for word in argv]
        # `run = "mybot"` can only mean the file of that name.
        own = argv[0] in bundle.files if bundle else bool(folder and (folder / argv[0]).is_file())
        installed = shutil.which(argv[0], path=placement.launch.variables()["PATH"])
        if own and Path(argv[0]).name == argv[0] and not installed:
            argv[0] = f"./{argv[0]}"
        return replace(placement.launch, argv=argv)


def command_source(spec: str, manifest: Manifest) -> ProgramSource:
    """The source of a command, which must be one that can be run from here."""
    _check_command(manifest.run[0])
    outside = [word for word in manifest.run if _is_outside(Path(word)) and os.path.isfile(word)]  # noqa: PTH113
    copies = {
        word: _name_in_bundle(Path(word)) for word in outside if not _is_installed(Path(word))
    }
    return ProgramSource(spec=spec, kind="file", manifest=manifest, copies=copies)


def _check_command(program: str) -> None:
    """Raise `SpecError` unless this is something that can be run from here."""
    if shutil.which(program) or shutil.which(program, path=inherited()["PATH"]):
        return
    if Path(program).is_file():
        advice = (
            f"write ./{program}"
            if os.access(program, os.X_OK)
            else f"if it is a program, run: chmod +x {program}"
        )
        raise SpecError(
            f"{program} cannot be run; {advice}. A folder with a bot.toml can build one"
        )
    raise SpecError(f"there is no program {program}; check its path, or install it")


def _named_files(argv: tuple[str, ...], others: Collection[Path] | None) -> Iterator[Path]:
    """What a command's words name: files, what a script needs, and a Java class's parts."""

    def excluded(file: Path) -> bool:
        return others is not None and (file.resolve() in others or is_someone_elses(file))

    for index, word in enumerate(argv):
        path = Path(word)
        with contextlib.suppress(OSError):
            if path.is_file() and (index or path.name != word) and not _is_installed(path):
                yield from needed_by(path, excluded) if path.suffix == ".py" else [path]
            elif index and path.is_dir() and not _is_outside(path) and path != Path():
                yield from files_in(path)
            elif index and word.isidentifier():
                yield from (
                    file for end in ("", "$*") for file in Path().glob(f"{word}{end}.class")
                )


def _is_installed(path: Path) -> bool:
    """Whether a sandbox and a cluster's machines have it already."""
    return str(path.parent) in system_path()


def _is_outside(path: Path) -> bool:
    return path.is_absolute() or ".." in path.parts


def _name_in_bundle(file: Path) -> str:
    """Files from outside the working folder go below `outside`, and so stay beside each other."""
    return (
        Path("outside", *file.resolve().parts[1:]).as_posix()
        if _is_outside(file)
        else file.as_posix()
    )
