"""Programs as players. They are in any language, and speak a protocol that a plugin knows."""

import contextlib
import os
import shutil
import weakref
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from plyground.bots.build import build
from plyground.bots.bundle import Bundle
from plyground.bots.commands import check_runnable, command_bundle, words_in_a_copy
from plyground.bots.conversation import Conversation
from plyground.bots.manifest import LINES, Manifest, parse_command, read_manifest
from plyground.core.board import Board
from plyground.core.moves import Side
from plyground.core.record import GameRecord
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit, Turn
from plyground.errors import SpecError
from plyground.isolation.launch import Launch
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.base import PlayerSource, Seat, SeatContext
from plyground.seats.child import ChildSeat
from plyground.seats.results import told_record


@dataclass(frozen=True, kw_only=True)
class ProgramSource(PlayerSource):
    """A folder whose bot.toml is at `path`; or with no path, a command to run from this folder."""

    manifest: Manifest
    copies: Mapping[str, str] = field(default_factory=dict)
    """For a command's words that name files outside the working folder: their place in a copy."""

    @classmethod
    def of_manifest(cls, spec: str, file: Path) -> Self:
        """The program that a bot.toml describes."""
        return cls(spec=spec, kind="file", path=str(file), manifest=read_manifest(file))

    @classmethod
    def of_executable(cls, spec: str) -> Self:
        """The program in the file `spec`, which speaks the default protocol."""
        has_folder = bool(os.path.dirname(spec))  # noqa: PTH120 - a Path would drop a leading ./
        return cls._of_command(spec, Manifest(run=(spec if has_folder else f"./{spec}",)))

    @classmethod
    def of_spec(cls, spec: str, registry: Registry) -> Self:
        """The program in `PROTOCOL:run=COMMAND`, where `program` means the default protocol."""
        protocol, _, rest = spec.partition(":")
        manifest = parse_command(LINES if protocol == "program" else protocol, rest)
        manifest.adapter(registry)  # a misspelt setting is the user's mistake, and no forfeit
        return cls._of_command(spec, manifest)

    @classmethod
    def _of_command(cls, spec: str, manifest: Manifest) -> Self:
        check_runnable(manifest.run[0])
        return cls(spec=spec, kind="file", manifest=manifest, copies=words_in_a_copy(manifest.run))

    @property
    def label(self) -> str:
        if self.path:
            return Path(self.path).absolute().parent.name
        if self.manifest.run == (self.spec,):
            return Path(self.spec).stem
        return self.spec

    def why_effort_varies(self, registry: Registry) -> str | None:
        protocol = registry.protocols[self.manifest.protocol]
        if not protocol.fixed_effort:
            return None
        return protocol.fixed_effort(**self.manifest.setting_values(protocol))

    def files(self, others: Collection[Path] | None = None) -> Bundle:
        if not self.path:
            return command_bundle(self.manifest.run, others)
        return Bundle.gather(self.path, folder=Path(self.path).parent, others=others, keep_all=True)

    def _new_seat(self, context: SeatContext) -> Seat:
        return ProgramSeat(self, context)


class ProgramSeat(ChildSeat):
    """The protocol's adapter runs in this process, and only the program in the child."""

    source: ProgramSource
    """Once the program has been built, this holds the built files."""

    def __init__(self, source: ProgramSource, context: SeatContext) -> None:
        super().__init__(source, context)
        self._connect = source.manifest.adapter(context.registry)
        self._conversation: Conversation | None = None
        self._adapter: Any = None

    def close(self) -> None:
        adapter = self._adapter
        self._adapter = None
        if self._conversation:
            if hasattr(adapter, "quit") and self._conversation.process.running:
                adapter.quit()
            self._conversation.close()

    def _launch(self) -> None:
        if self._conversation and self._conversation.process.running:
            self._conversation.process.forget_output()
            return
        self.close()
        self._read_files()
        self._build()
        self._conversation = Conversation(self._place)
        self._conversation.allow(self._settings.startup_time)
        self._adapter = self._connect(self._conversation)

    def _start_game(self, position: Position) -> None:
        if hasattr(self._adapter, "prepare"):
            with self._talking(self._settings.startup_time):
                self._adapter.prepare(position.board)
        self.wants_result = hasattr(self._adapter, "on_game_end") and not self._hangs_on_results

    def _finish(self, result: dict[str, Any] | None, side: Side) -> None:
        if result and self._conversation and self._conversation.process.running:
            with self._talking(self._seconds_to_end):
                self._adapter.on_game_end(told_record(result, self._registry), side)

    def _ask(self, turn: Turn) -> object:
        seconds = self.timekeeper.deadline(turn.limit)
        try:
            with self._talking(seconds, self.timekeeper.terms(turn.limit)):
                return self._adapter(turn)
        except SpecError as error:  # such as a limit that its protocol cannot express
            if self.source.is_submission:
                raise Forfeit("crash", f"could not play: {error}") from None
            raise

    def _lost_since(self, began: float) -> float:
        assert self._conversation
        return self._conversation.process.clock.lost_since_start()

    @contextlib.contextmanager
    def _talking(self, seconds: float, terms: str = "") -> Iterator[None]:
        """Give the adapter this much time. If it fails, end the program."""
        assert self._conversation
        self._conversation.allow(seconds, terms)
        try:
            yield
        except BaseException as error:
            if isinstance(error, Forfeit):
                error.output = error.output or self._conversation.process.output
            self._conversation.process.close()  # nobody knows where in the protocol it has got to
            raise

    def _read_files(self) -> None:
        """Read the program's files into its source, if it is to run in a copy of them."""
        source = self.source
        if source.bundle:
            return
        program = Path(source.path).parent / source.manifest.run[0]
        # A script in a zip from Windows has lost its permission to run, which a copy can restore.
        cannot_run_here = program.is_file() and not os.access(program, os.X_OK)
        if self._placer.is_restricted:
            self.source = replace(source, bundle=source.files(others=()))
        elif source.manifest.build or cannot_run_here:
            self.source = replace(source, bundle=source.files())

    def _build(self) -> None:
        source = self.source
        if not (source.bundle and source.manifest.build):
            return
        try:
            built = build(source.bundle, source.manifest.build, self._placer)
        except Forfeit as failure:
            self.failure = failure  # building it again would only fail again
            raise
        self.source = replace(source, bundle=built, manifest=replace(source.manifest, build=()))

    def _place(self) -> Launch:
        source = self.source
        argv = list(source.manifest.run)
        folder = Path(source.path).parent if source.path else None
        bundle = source.bundle.able_to_run(argv[0]) if source.bundle else None
        launch = replace(self._new_launch(), folder=folder, argv=argv)
        self._placement = self._placer.place(launch, bundle)
        if self._placement.copy:
            argv = [source.copies.get(word, word) for word in argv]
        if self._names_own_file(argv[0], bundle, folder):
            argv[0] = f"./{argv[0]}"
        return replace(self._placement.launch, argv=argv)

    def _names_own_file(self, program: str, bundle: Bundle | None, folder: Path | None) -> bool:
        """`run = "mybot"` means the bot's file of that name, unless such a program is installed."""
        path = self._placement.launch.variables()["PATH"]
        if Path(program).name != program or shutil.which(program, path=path):
            return False
        if bundle:
            return program in bundle.files
        return folder is not None and (folder / program).is_file()


class ProgramPlayer:
    """A program as a plain player, outside any match. It runs for as long as this is kept."""

    def __init__(self, source: PlayerSource, registry: Registry) -> None:
        self.__name__ = source.spec
        self._seat = source.open("", registry, MatchSettings())
        self._is_started = False
        weakref.finalize(self, self._seat.close)
        self._seat.load()

    def prepare(self, board: Board) -> None:
        """Begin a game."""
        self._seat.start(Position("", (), board))
        self._is_started = True

    def on_game_end(self, record: GameRecord, side: Side) -> None:
        """Tell it a game's result."""
        self._seat.finish(record, side)

    def __call__(self, turn: Turn) -> Any:
        if not self._is_started:
            self.prepare(turn.board)
        try:
            return self._seat.ask(turn)
        except BaseException:
            self._is_started = False
            raise
