"""The seats in one worker: one for each game of a plugin's player, and one for each bot."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial

from plyground import Forfeit, GameRecord, NoResult, Position, Side, Spec, SpecError
from plyground.core.settings import MatchSettings
from plyground.seats.base import Seat, SeatOptions
from plyground.seats.blame import Role
from plyground.seats.host import files_of
from plyground.seats.resolving import resolve
from plyground_services.backend.copies import Copies, Experience
from plyground_services.backend.messages import GameKey
from plyground_services.backend.preparing import DeferringRegistry, Engines, Unprepared

_OPTIONS = SeatOptions(waits_when_unavailable=False, warns=False)
_UNTIMED = MatchSettings(isolate=False)  # a bundled player watches its own time


class Seating:
    """`bots` are the specs of the published bots, each of which runs in a process of its own.

    A bot's one seat has all of its games, and is started again whenever the game changes.
    """

    def __init__(
        self,
        registry: DeferringRegistry,
        engines: Engines,
        bots: Collection[str],
        bot_settings: MatchSettings,
    ) -> None:
        self._registry = registry
        self._engines = engines
        self._bots = bots
        self._bot_settings = bot_settings
        self._plugin_settings = MatchSettings(grace=bot_settings.grace)
        self._source = lru_cache(maxsize=256)(partial(resolve, registry=registry))
        self._bundled_seat = lru_cache(maxsize=256)(self._open_bundled)
        self._bot_seats: dict[str, Seat] = {}
        self._playing: dict[tuple[GameKey, Side], Seat] = {}
        self._unfinished: set[tuple[GameKey, Side]] = set()
        """Those, and the games that a bot has put aside for another."""
        self._lost_at_start: set[tuple[GameKey, Side]] = set()
        self._copies = Copies(registry)

    def is_kept(self, player: str) -> bool:
        """Whether a player lasts from move to move. A bundled one is built for each."""
        return player in self._bots or not self._source(player).is_bundled

    def load(self, player: str, board: str) -> Seat:
        """Return a seat whose bot has been run, or whose `reuse` player has been built."""
        seat = self._bot_seats.get(player) or self._open(player, board)
        if player in self._bots:
            self._bot_seats[player] = seat
            seat.role = Role.NAMED  # so that a refusal is never turned into a forfeit
        seat.load()
        self._copies.add(seat)
        return seat

    def seat_for(
        self, game: GameKey, side: Side, start: Position, *, has_started: bool = False
    ) -> Seat:
        """Return the seat in which a game has begun from `start`, or raise `Unprepared`.

        `has_started` is as in `MoveRequest`.
        """
        if not self.is_kept(game.player):
            self._require_files(game.player, start.spec)
            seat = self._bundled_seat(game.player, start.spec)
            self._start_without_engines(seat, start)
            return seat
        if (game, side) not in self._playing:
            self._require_files(game.player, start.spec)
            raise Unprepared(partial(self._start, game, side, start, has_started=has_started))
        return self._playing[game, side]

    def note_failure(self, game: GameKey, side: Side, error: BaseException) -> None:
        """Have a bot begin this game again before its next move, as its process may have ended."""
        if game.player in self._bots:
            seat = self._playing.pop((game, side))
            if not isinstance(error, Exception):  # the call was cancelled in the middle of its move
                seat.close()

    def finish(self, game: GameKey, side: Side, record: GameRecord | None = None) -> Forfeit | None:
        """End a side's game, if it has begun here. With no `record`, it had no result.

        Return how the player's `on_game_end` or `close` failed, if either did.
        """
        self._unfinished.discard((game, side))
        self._lost_at_start.discard((game, side))
        seat = self._playing.pop((game, side), None)
        if not seat:
            return None
        if record:
            self._copies.note(seat, Experience.A_RESULT)
        seat.finish(record, side)
        if not seat.is_child:
            seat.close()
        failure = seat.failure_to_finish
        seat.failure_to_finish = None  # a seat keeps only the first, and a bot's has more games
        return failure

    def has_begun(self, game: GameKey, side: Side) -> bool:
        """Whether a side's game is in progress here."""
        return (game, side) in self._unfinished

    def has_lost_at_start(self, game: GameKey, side: Side) -> bool:
        """Whether a side has forfeited as it was built or prepared."""
        return (game, side) in self._lost_at_start

    def close(self, most_experience: int) -> list[Forfeit | None]:
        """End every game, and close copies as `Copies` does. Return what each `finish` gave."""
        failures = [self.finish(game, side) for game, side in list(self._playing)]
        self._copies.close(most_experience)
        return failures

    def _open(self, player: str, board: str, options: SeatOptions = _OPTIONS) -> Seat:
        source = self._source(player)
        settings = self._plugin_settings
        if player in self._bots:
            settings = self._bot_settings
        elif source.is_bundled:
            settings = _UNTIMED
        return source.open(board, self._registry, settings, options)

    def _require_files(self, player: str, board: str) -> None:
        """The player's own refusal would tell a caller where its files are, and which exist."""
        if player in self._bots:
            return
        try:
            files_of(player, board, self._registry)
        except SpecError:
            name = Spec.name_of(player)
            raise SpecError(
                f"on this server, {name} has no usable file for {board}; "
                "choose another player or board. `plyground play` there would say why"
            ) from None

    def _open_bundled(self, player: str, board: str) -> Seat:
        """Nothing but its engines can be slow. Once they have started, it is built on the clock."""
        start = Position.replay(board, registry=self._registry)
        seat = self._open(player, board)
        self._start_without_engines(seat, start)
        if self._registry.was_asked_for_engines:
            self._engines.require(start.board)
        return seat

    def _start_without_engines(self, seat: Seat, start: Position) -> None:
        registry = self._registry
        registry.was_asked_for_engines = False
        registry.is_deferring = True
        try:
            seat.start(start)
        finally:
            registry.is_deferring = False

    def _start(self, game: GameKey, side: Side, start: Position, *, has_started: bool) -> None:
        """Begin a game. `SpecError` is the player's refusal to play it."""
        self._lost_at_start.discard((game, side))
        if game.player in self._bots:
            seat = self._free_seat_of_bot(game.player)
            with hiding_path(seat):
                seat.start(start)
        else:
            seat = self._open(game.player, game.board, replace(_OPTIONS, has_started=has_started))
            if has_started:
                seat.role = Role.ENTRANT  # as a match's seat is, after its first game
            try:
                seat.start(start)
            except BaseException as error:
                seat.close()
                if isinstance(error, Forfeit):
                    self._lost_at_start.add((game, side))
                raise
        self._copies.note(seat, Experience.A_GAME)
        self._playing[game, side] = seat
        self._unfinished.add((game, side))

    def _free_seat_of_bot(self, bot: str) -> Seat:
        for game, side in list(self._playing):
            if game.player == bot:
                self._playing.pop((game, side)).finish()
        try:
            return self.load(bot, "")
        except (SpecError, Forfeit) as error:
            # It loaded when the server started, so something else has changed.
            raise NoResult(f"{bot} could not be loaded: {error}") from None


@contextmanager
def hiding_path(seat: Seat) -> Iterator[None]:
    """A bot's refusal reaches the caller, who is not to learn where its file is."""
    try:
        yield
    except SpecError as refusal:
        path = seat.source.path or seat.spec
        raise SpecError(str(refusal).replace(path, "the bot")) from None
