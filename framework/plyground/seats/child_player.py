"""The child's end of an `IsolatedSeat`. It rebuilds each turn, and asks the player.

Every bot's process imports this module as it starts, so it imports as little as it can.
"""

import atexit
import contextlib
import gc
import io
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from plyground.bots import watching
from plyground.bots.botfile import BotFileFactory
from plyground.bots.no_search import forbid_search
from plyground.core.limit import Limit, is_on_the_clock, threads_are_on_the_clock
from plyground.core.moves import Move, Side
from plyground.core.randomness import seed_generators
from plyground.core.replies import accept, json_ready
from plyground.core.turn import as_forfeit
from plyground.errors import BoardError, PlygroundError, SpecError, Unavailable
from plyground.isolation.child import note
from plyground.positions.position import History
from plyground.registry.loader import source_of
from plyground.registry.registry import Registry
from plyground.seats.host import PlayerFactory, PlayerHost, registered_factory, show_logs
from plyground.seats.results import told_record

_SEARCHES = {"plyground.search.analyse", "plyground.search.solve"}


class ChildSetup(NamedTuple):
    """All that a child is told of its player."""

    spec: str
    path: str
    """Where the child finds the bot file. It is empty for a registered player."""
    file_options: Mapping[str, str]
    board: str
    """The spec of the first game's board, if that is known."""
    registry: Any
    """The `recipe` of the referee's registry."""
    wrapper: str
    is_bundled: bool
    is_submission: bool
    shows_logs: bool
    may_search: bool
    finds_models: bool
    modules: list[str] | None
    """For a restricted player, all that it may import from the plugin files' folders."""
    reports_dependencies: bool


class ChildPlayer:
    """A `Worker` handler for one player."""

    def __init__(self, fields: list[Any]) -> None:
        """None of the player's code runs here, so no failure here is the player's."""
        self._setup = setup = ChildSetup(*fields)
        Registry.finds_models = setup.finds_models
        self._registry = Registry.from_recipe(setup.registry)
        if setup.modules is not None:
            self._registry.modules.keep_only(setup.modules)
        if setup.board:
            self._history = History(setup.board, (), self._registry)
        self._factory: PlayerFactory
        if setup.path:
            options = setup.file_options
            self._factory = BotFileFactory(setup.path, options, self._registry, owns_process=True)
        else:
            self._factory = registered_factory(setup.spec, self._registry, setup.board)
        self._host = PlayerHost(self._factory, setup.wrapper)
        self._limit = Limit()
        # Bots' folders stay free of litter, and an edit within the same second is not missed.
        sys.dont_write_bytecode = self._factory.is_file
        threads_are_on_the_clock.set()
        is_on_the_clock.set(False)  # this thread alone is off it, between moves
        if setup.shows_logs:
            show_logs()
        if not setup.is_bundled:
            atexit.register(_flush_open_files)  # the first to be registered runs last
        if not setup.may_search:
            forbid_search(self._registry)
        if setup.reports_dependencies:
            watching.watch(note, own=self._registry.modules.names())

    def load(self) -> str:
        """Build what is built only once. Return the name of the adapter that plays it, if any."""
        try:
            self._host.load()
        except Unavailable as error:
            raise self._failure(error) from None
        if self._will_need_engines():
            self._registry.import_engines()
        return self._factory.adapter if isinstance(self._factory, BotFileFactory) else ""

    def set_options(self, options: dict[str, str]) -> None:
        """Give a bot file these options, on top of those in its spec."""
        assert isinstance(self._factory, BotFileFactory)
        self._factory.set_options({**self._setup.file_options, **options})

    def start(self, board: str, moves: list[Move]) -> str:
        """Begin a game. Return what it needs at the end: "result", "close" or nothing."""
        self._history = History(board, moves, self._registry)
        try:
            self._host.start(self._history.fresh_position().board)
        except SpecError:
            raise
        except PlygroundError as error:
            raise self._failure(error) from None
        if self._host.wants_result:
            return "result"
        return "close" if hasattr(self._host.player, "close") else ""

    def move(
        self, kept: int, moves: list[Move], seed: int, limit: dict[str, Any] | None, game_id: str
    ) -> object:
        """Ask for the move after the first `kept` moves of the last position, and then `moves`.

        With no `limit`, the last one holds. Return the move alone if there is no more to say, or
        else with its info and the findings.
        """
        if limit:
            self._limit = Limit(**limit)
        history = self._history
        history.rewind(kept)
        for played in moves:
            history.play(played)
        turn = history.turn(seed, self._limit, game_id)
        seed_generators(seed)
        try:
            reply = self._host.ask(turn)
        except PlygroundError as error:
            raise self._failure(error) from None
        board = history.boards[-1]
        move, info = accept(reply, board.legal_moves(), board)
        if move is not None and not info and not self._host.findings:
            return move
        findings = sorted(self._host.findings)
        self._host.findings.clear()
        return move, json_ready(info), findings

    def finish(self, result: dict[str, Any] | None, side: Side) -> None:
        """End a game. `result` is as `told_fields` gives it, or None if there is none."""
        if not result:
            self._host.finish()
            return
        record = told_record(result, self._registry)
        seed_generators(record.seed)
        try:
            self._host.finish(record, side)
        except PlygroundError as error:
            raise as_forfeit(error) from None

    def _will_need_engines(self) -> bool:
        """Whether it is a bot file that searches, so that its first move might import a plugin."""
        setup = self._setup
        if not (setup.path and setup.may_search):
            return False
        if all(each.is_bundled for each in (*self._registry.solvers, *self._registry.engines)):
            return False
        if _SEARCHES & sys.modules.keys():
            return True
        source = source_of(Path(setup.path))
        return ".analyse(" in source or ".solve(" in source

    def _failure(self, error: PlygroundError) -> Exception:
        """A worker sends such an error without its traceback, which a forfeit must show."""
        if isinstance(error, BoardError) and self._setup.is_bundled:
            return error
        if isinstance(error, Unavailable) and not self._setup.is_submission:
            return error
        return as_forfeit(error)


def _flush_open_files() -> None:
    """Python does this as a script ends, so bots count on it. A child ends more abruptly."""
    gc.unfreeze()  # starting an engine hides the older objects from the collector
    for each in gc.get_objects():
        if type(each) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with contextlib.suppress(OSError, ValueError):
                each.flush()
