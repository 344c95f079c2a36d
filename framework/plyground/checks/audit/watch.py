"""A wrapper round the audited player, which notes whatever its moves depend on besides the game.

It runs in the player's own process. Each finding completes the sentence "It uses ...".
"""

from typing import Any

from plyground.checks.audit.allowed import GAME_ID, RESULTS, SEED, TIME_LIMIT
from plyground.checks.audit.purity import Reach
from plyground.core.awaiting import awaited
from plyground.core.board import Board
from plyground.core.limit import Limit
from plyground.core.randomness import seed_generators
from plyground.core.turn import Turn
from plyground.seats.base import SeatOptions
from plyground.seats.host import PlayerFactory

WATCHED = SeatOptions(wrapper=f"{__name__}:Watch")
"""A seat that is opened with these has what was found in its `findings`."""


class Watch:
    """Takes the place of a player's factory, and examines the player that it makes."""

    def __init__(self, factory: PlayerFactory, findings: set[str]) -> None:
        self._factory = factory
        self._findings = findings
        self._may_be_pure = True
        self._reaches: dict[str, Reach] = {}

    def __call__(self) -> "_WatchedPlayer":
        factory = self._factory
        if not factory.is_file:
            self._examine("code", factory.code, loaded=False)  # before it can change anything
        player = factory()
        if hasattr(player, "on_game_end"):  # an audit tells it none, so it may play otherwise later
            self.note(RESULTS)
        if factory.code is None:
            self.note("another framework's way of running it")
        elif player is not factory.code:
            self._examine("loading", factory.code, loaded=True)
            if not factory.is_file:
                self._examine("player", player, loaded=False)
        return _WatchedPlayer(player, self, needs_seeding=not factory.is_file)

    def note(self, finding: str) -> None:
        """Report something that the player has used."""
        self._findings.add(finding)
        self._may_be_pure = False

    def look_for_changes(self) -> None:
        """Report any change in the player's data. That is slow, so it stops at the first doubt."""
        for reach in self._reaches.values():
            if self._may_be_pure and (change := reach.change()):
                self.note(change)

    def _examine(self, part: str, root: object, *, loaded: bool) -> None:
        if earlier := self._reaches.get(part):
            if earlier.root is root or not self._may_be_pure:
                return
            self.look_for_changes()  # such as the last game's player made as it closed
        self._reaches[part] = Reach(root, loaded=loaded)
        for doubt in self._reaches[part].doubts:
            self.note(doubt)


class _WatchedPlayer:
    def __init__(self, player: Any, watch: Watch, *, needs_seeding: bool) -> None:
        self._player = player
        self._watch = watch
        self._needs_seeding = needs_seeding
        if hasattr(player, "close"):  # otherwise its seat can spare the call
            self.close = player.close
        if hasattr(player, "on_game_end"):
            self.on_game_end = player.on_game_end

    def prepare(self, board: Board) -> None:
        if hasattr(self._player, "prepare"):
            awaited(self._player.prepare(board))
        self._watch.look_for_changes()

    def __call__(self, turn: Turn) -> object:
        if self._needs_seeding:  # as a bot file is, so that an audit repeats
            seed_generators(turn.seed)
        watched_turn = _WatchedTurn.__new__(_WatchedTurn)
        vars(watched_turn).update(vars(turn), watch=self._watch)
        reply = awaited(self._player(watched_turn))
        self._watch.look_for_changes()
        return reply


class _WatchedTurn(Turn):
    """A turn that tells the watch when its `limit`, `game_id`, `seed` or `rng` is read."""

    @property
    def seed(self) -> int:
        seed: int = self._noting("seed", SEED)
        return seed

    @property
    def limit(self) -> Limit:
        limit: Limit = self._noting("limit", TIME_LIMIT)
        return limit

    @property
    def game_id(self) -> str:
        game_id: str = self._noting("game_id", GAME_ID)
        return game_id

    def _noting(self, field: str, finding: str) -> Any:
        # A copy by `dataclasses.replace` has no watch, but making it has read every field.
        if watch := vars(self).get("watch"):
            watch.note(finding)
        return vars(self)[field]
