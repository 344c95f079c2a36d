"""A player outside any match, which is asked about one position after another."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from plyground.core import seeds
from plyground.core.limit import NO_LIMIT, Limit
from plyground.core.moves import Side
from plyground.core.record import GameRecord
from plyground.core.replies import accept, json_ready
from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.core.turn import Choice, Forfeit
from plyground.errors import IllegalMoveError, PlygroundError, SpecError, blaming_board
from plyground.positions.position import Position, turn_at
from plyground.registry.registry import Registry
from plyground.search.engines import accepting
from plyground.seats.base import PlayerSource
from plyground.seats.blame import with_details


class HostedPlayer:
    """A player for a protocol's `serve` to ask. Use it on one thread, and `close` it at the end.

    Its caller is the referee. So a failure is a `PlygroundError`, and it can then be asked again.
    """

    def __init__(
        self,
        source: PlayerSource,
        board: str,
        registry: Registry,
        settings: MatchSettings,
        seed: int | None = None,
    ) -> None:
        if source.kind == "person":
            raise SpecError(f"{source.spec} is a person, and this needs a bot; choose another")
        self.name = source.given_label or source.label
        self.registry = registry
        self.board = Position.load(board, registry=registry, played=True).spec
        """The spec of the board that the user chose."""
        self.seat = source.open(self.board, registry, settings)
        self.after_turn: Callable[[], None] = lambda: None
        """It is called after each turn, however that has ended."""
        self._move_time = settings.move_time
        self._seed = seeds.given_or_fresh(seed)
        self._games = 0
        self._game_id = ""
        self._game_board = ""
        """The spec of the board on which it is in a game, if it is in one."""

    def start_position(self, options: Mapping[str, str] | None = None) -> Position:
        """The start of its board, with these options in place of the user's."""
        spec = Spec.parse(self.board).with_options(options or {})
        return Position.load(str(spec), registry=self.registry, played=True)

    def new_game(self, position: Position, game_id: str = "") -> None:
        """Begin a game. Any slow start-up is done now, so call this while no clock runs."""
        self.end_game()
        self._games += 1
        self._game_id = game_id or seeds.new_game_id()
        self._start(position)

    def get_ready(self, position: Position) -> None:
        """Begin a game, unless it is in one on this position's board."""
        if not self._game_id:
            self.new_game(position)
        elif position.spec != self._game_board:
            self._start(position)

    def new_tables(self, position: Position, megabytes: int) -> None:
        """Give the engines that this process has started for a board empty tables of that size."""
        for engine in accepting(self.registry.engines, position.board):
            engine.new_table(megabytes)

    def choose(self, position: Position, limit: Limit, seed: int | None = None) -> Choice:
        """Its legal move, or `Choice(None)` if it resigns. A game is begun if need be.

        The limit is binding, unless it is empty. A player then takes its own usual time.
        """
        with blaming_board():
            legal = position.board.legal_moves()
        if not legal:
            raise IllegalMoveError("the game is already over")
        self.get_ready(position)
        if seed is None:
            seed = seeds.turn_seed(seeds.derive(self._seed, self._games), len(position.moves))
        if limit != NO_LIMIT:
            limit = replace(limit, binding=True)
        if limit.seconds is None and not self.seat.source.is_bundled:
            limit = replace(limit, seconds=self._move_time)  # it may never look at `stop`

        turn = turn_at(position.spec, position.moves, position.board, seed, limit, self._game_id)
        self.seat.timekeeper.new_game()  # here the grace serves only to end a bot that hangs
        try:
            move, info = accept(self.seat.ask(turn), legal, position.board)
        except Forfeit as forfeit:
            self._leave()
            raise self._failure(forfeit) from None
        finally:
            self.after_turn()
        return Choice(move, json_ready(info))

    def end_game(self, record: GameRecord | None = None, side: Side = 0) -> None:
        """End the game that it is in, if any. With a `record`, it hears how `side` fared."""
        self._leave(record, side)
        self._game_id = ""

    def close(self) -> None:
        """End its last game, and its process if it has one."""
        self._leave()
        self.seat.close()

    def _start(self, position: Position) -> None:
        self._leave()
        try:
            self.seat.start(position)
        except Forfeit as forfeit:
            self.seat.finish()
            raise self._failure(forfeit) from None
        self._game_board = position.spec

    def _leave(self, record: GameRecord | None = None, side: Side = 0) -> None:
        if self._game_board:
            self._game_board = ""
            self.seat.finish(record, side)

    def _failure(self, forfeit: Forfeit) -> PlygroundError:
        return PlygroundError(with_details(f"{self.name} {forfeit.message}", forfeit))
