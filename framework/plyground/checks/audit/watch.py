"""Finding out what a player's moves depend on besides the game, so that no false proof is made."""

from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from plyground.core.limit import Limit
from plyground.core.randomness import CLOCK, DATES, SEED, Seeded
from plyground.core.turn import Turn

if TYPE_CHECKING:
    from plyground.checks.audit.purity import Reach

__all__ = ["CLOCK", "DATES", "Watch", "WatchedTurn", "seed_of"]

_Result = TypeVar("_Result")


class Watch:
    """Adds to `seen` whatever the player in calls to `run` uses that is not known to be pure.

    Each finding completes "It uses ...". Some are sources of randomness.
    """

    _running: ClassVar["Watch | None"] = None

    def __init__(self, seen: set[str]) -> None:
        self._seen = seen
        self._may_be_pure = True
        self._has_run = False
        self._source: object = None
        self._player: object = None
        self._reaches: dict[str, Reach] = {}
        self._undo = ExitStack()
        self._undo.enter_context(Seeded(0))  # saves the caller's generators once, for all calls
        self._undo.callback(setattr, Seeded, "restores", Seeded.restores)
        Seeded.restores = False

    @staticmethod
    def note(finding: str) -> None:
        """Tell the watch, if a watched player is running, of something that it has used."""
        if Watch._running:
            Watch._running._add(finding)

    @staticmethod
    def examine_source(source: object) -> None:
        """Show the watch, if there is one, a bot file's function or a player's factory."""
        watch = Watch._running
        if watch and source is not watch._source:
            watch._source = source
            watch._examine("source", source, loaded=True)

    def examine(self, player: object) -> None:
        """Look at a game's player, before it is prepared."""
        # The wrapper round a bot file's function is the framework's, and adds nothing to it.
        is_wrapper = self._source and type(player).__module__.startswith("plyground.seats.")
        is_news = self._may_be_pure or self._player is None
        if player is not self._player and is_news and not is_wrapper:
            self._player = player
            self._examine("player", player, loaded=False)

    def run(self, seed: int | None, call: Callable[[], _Result]) -> _Result:
        """Call a player's code, with the global generators seeded as by `Seeded`."""
        if seed is None and not self._has_run:
            seed = 0
        self._has_run = True
        Watch._running = self
        try:
            with Seeded(seed):
                return call()
        finally:
            Watch._running = None
            self._look_for_changes()

    def close(self) -> None:
        """Put the global generators back."""
        self._undo.close()

    def _examine(self, role: str, root: object, *, loaded: bool) -> None:
        from plyground.checks.audit.purity import Reach  # only an audit pays for importing this

        self._look_for_changes()  # such as the last game's player made as it closed
        self._reaches[role] = reach = Reach(root, loaded=loaded)
        for doubt in reach.doubts:
            self._add(doubt)

    def _look_for_changes(self) -> None:
        for reach in self._reaches.values():
            if self._may_be_pure and (change := reach.change()):
                self._add(change)

    def _add(self, finding: str) -> None:
        self._seen.add(finding)
        self._may_be_pure = False


class WatchedTurn(Turn):
    """A turn that tells the watch when its `limit` or its `seed` is read, as its `rng` does."""

    def __init__(self, turn: Turn | None = None, **fields: Any) -> None:
        if turn:
            vars(self).update(vars(turn))
        else:  # as dataclasses.replace calls it
            super().__init__(**fields)

    @property
    def seed(self) -> int:
        Watch.note(SEED)
        return seed_of(self)

    @property
    def limit(self) -> Limit:
        Watch.note("its time limit")
        limit: Limit = vars(self)["limit"]
        return limit


def seed_of(turn: Turn) -> int:
    """A turn's seed, for the framework's own use, which no watch counts."""
    number: int = vars(turn)["seed"]
    return number
