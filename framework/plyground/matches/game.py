"""A game that its caller steps, one move at a time."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from plyground.core import seeds
from plyground.core.board import Board, Outcome
from plyground.core.limit import NO_LIMIT, Limit
from plyground.core.moves import Move, Side, other
from plyground.core.record import GameRecord
from plyground.core.replies import json_ready
from plyground.core.turn import Choice, Turn
from plyground.errors import BoardError, IllegalMoveError, blaming_board, board_error
from plyground.positions.position import DEFAULT_BOARD, History, Position
from plyground.registry.registry import Registry, installed


class Game:
    """One game of `board`, from after `moves`. It has no players: ask them, and `apply` the reply.

    `seed` decides each turn's seed, so that bots play here as they do under the referee.
    """

    def __init__(
        self,
        board: str = DEFAULT_BOARD,
        moves: str | Iterable[str] = (),
        seed: int | None = None,
        registry: Registry | None = None,
    ) -> None:
        registry = registry or installed()
        opening = Position.load(board, moves, registry=registry)
        self._begin(opening, registry, {"players": ("X", "O"), "seed": seeds.given_or_fresh(seed)})

    @property
    def position(self) -> Position:
        """The board as it stands, and the moves that led to it."""
        history = self._history
        return Position(history.spec, tuple(history.moves), history.boards[-1])

    def outcome(self) -> Outcome | None:
        """The result, or None while the game goes on."""
        return self._outcome

    def turn(self, limit: Limit = NO_LIMIT) -> Turn:
        """What to give the player whose move it is."""
        if self._outcome:
            raise IllegalMoveError("the game is already over")
        history = self._history
        return history.turn(seeds.turn_seed(self._facts["seed"], len(history.moves)), limit)

    def apply(self, move: Move | int | Choice) -> None:
        """Play a move, written in any way that `Position` reads. `Choice(None)` resigns.

        `IllegalMoveError` says why it cannot be played, and leaves the game as it was.
        """
        if self._outcome:
            raise IllegalMoveError("the game is already over")
        meant = move.move if isinstance(move, Choice) else move
        if meant is None and isinstance(move, Choice):
            self._play(None, {})
            return
        if meant not in self._legal:
            meant = self.position.parse_move(str(meant))
        self._play(str(meant), move.info if isinstance(move, Choice) else {})

    def take_back(self) -> None:
        """Undo the last move, or a resignation."""
        history = self._history
        resigned = self._outcome and not history.boards[-1].outcome()
        if not (resigned or history.moves):
            raise IllegalMoveError("there is no move to take back")
        self._rewind(len(history.moves) - (not resigned))

    def record(self) -> GameRecord:
        """The game so far. Its `finished` says whether it has a result."""
        outcome, history = self._outcome, self._history
        record = GameRecord(
            board=history.spec,
            moves=tuple(history.moves),
            winner=outcome.winner if outcome else None,
            reason=outcome.reason if outcome else "",
            finished=bool(outcome),
            times=tuple(self._times),
            infos=tuple(self._infos),
            _movers=bytes(self._movers),
            **self._facts,
        )
        return record._showing(history.boards[-1])

    def __repr__(self) -> str:
        return f"<Game {self.record()._summary()}>"

    def _repr_html_(self) -> str:
        return self.record()._repr_html_()

    def _begin(self, opening: Position, registry: Registry, facts: dict[str, Any]) -> None:
        self._facts = facts
        facts["opening_plies"] = len(opening.moves)
        self._outcome: Outcome | None = None
        self._legal: Sequence[Move] = ()
        self._side: Side = 0
        self._times: list[float | None] = [None] * len(opening.moves)
        self._infos: list[Mapping[str, object] | None] = [None] * len(opening.moves)
        self._movers = bytearray(len(opening.moves))
        with blaming_board():
            self._history = History(opening.spec, opening.moves, registry)
            self._read(self._history.boards[-1])

    def _continue(self, record: GameRecord) -> None:
        """Having begun from a record's moves, take on the rest of what it says."""
        boards, start = self._history.boards, record.opening_plies
        self._times, self._infos = list(record.times), list(record.infos)
        self._movers = bytearray(board.to_move() for board in boards[:-1])
        self._facts["opening_plies"] = start
        for name in ("seed", "assisted", "_people", "_helped", "_set_up"):
            self._facts[name] = getattr(record, name)

    def _help(self, side: Side) -> None:
        """Note that the person on that side took a hint or a move back."""
        self._facts |= {"assisted": True, "_helped": self._facts.get("_helped", 0) | 1 << side}

    def _undo(self, people: int) -> bool:
        """Go back to before the last move of the sides that have a bit in `people`, if any."""
        for ply in reversed(range(self._facts["opening_plies"], len(self._history.moves))):
            if people >> (side := self._history.boards[ply].to_move()) & 1:
                self._rewind(ply)
                self._help(side)
                return True
        return False

    def _play(
        self, move: Move | None, info: Mapping[str, object], seconds: float | None = None
    ) -> None:
        if move is None:
            self._outcome = Outcome(other(self._side), "resignation")
            return
        self._times.append(seconds)
        self._infos.append(json_ready(info) if info else None)
        self._movers.append(self._side)
        try:
            self._read(self._history.play(move))
        except BoardError:
            raise
        except Exception as error:
            raise board_error(error) from error

    def _rewind(self, plies: int) -> None:
        self._history.rewind(plies)
        del self._times[plies:], self._infos[plies:], self._movers[plies:]
        self._facts["opening_plies"] = min(plies, self._facts["opening_plies"])
        with blaming_board():
            self._read(self._history.boards[-1])

    def _read(self, board: Board) -> None:
        """Ask the board, once, all that is needed of it for this ply."""
        self._outcome = outcome = board.outcome()
        if outcome:
            if not isinstance(outcome, Outcome) or outcome.winner not in (0, 1, None):
                raise BoardError(f"outcome() must give Outcome(0, 1 or None), not {outcome!r}")
            return
        self._side, self._legal = board.to_move(), board.legal_moves()
        if not self._legal:
            raise BoardError("the board has no legal move and no outcome; add a pass or a draw")
        if self._side not in (0, 1):
            raise BoardError(f"to_move() must give 0 or 1, not {self._side!r}")
