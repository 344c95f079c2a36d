"""A game in play, and every way in which one can end."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Self

from plyground.core import seeds
from plyground.core.board import Outcome
from plyground.core.limit import NO_LIMIT, Limit
from plyground.core.moves import Move, Side, other
from plyground.core.record import Fault, GameRecord
from plyground.core.replies import json_ready
from plyground.core.settings import MAX_PLIES, MatchSettings
from plyground.core.spec import Spec
from plyground.core.turn import Choice, Forfeit, ForfeitCode, Turn
from plyground.errors import BoardError, IllegalMoveError, SpecError, blaming_board, board_error
from plyground.matches.faults import fault_of
from plyground.positions.position import DEFAULT_BOARD, History, Position
from plyground.registry.registry import Registry, installed

_AS_LONG_AS_POSSIBLE = MatchSettings(max_plies=MAX_PLIES)


def _rules_of_the_board(game: "Game") -> Outcome | None:
    outcome = game.boards[-1].outcome()
    if outcome and not (isinstance(outcome, Outcome) and outcome.winner in (0, 1, None)):
        raise BoardError(f"outcome() must give Outcome(0, 1 or None), not {outcome!r}")
    return outcome


def _adjudication(game: "Game") -> Outcome | None:
    if game.settings.adjudicate is None:
        return None
    return game.settings.adjudicate.outcome(game.movers, game.infos)


def _move_limit(game: "Game") -> Outcome | None:
    if len(game.moves) >= game.max_plies:
        return Outcome(None, "move_limit")
    return None


END_RULES: tuple[Callable[["Game"], Outcome | None], ...] = (
    _rules_of_the_board,
    _adjudication,
    _move_limit,
)
"""These are asked in order after every move, and the first to give an outcome ends the game.

The only other endings are the players' own doing: see `Game.resign`, `agree_draw` and `forfeit`.
"""


class Game:
    """One game of `board`, from after `moves`. It asks no player: you do, and `apply` the reply.

    `board` is a spec, or a `Position` or `History` that has its moves already. `seed` decides each
    turn's seed, so that bots play here as they do under the referee. The keywords after `settings`
    are as in a `GameRecord`.
    """

    def __init__(
        self,
        board: str | Position | History = DEFAULT_BOARD,
        moves: str | Iterable[str] = (),
        seed: int | None = None,
        registry: Registry | None = None,
        *,
        settings: MatchSettings = _AS_LONG_AS_POSSIBLE,
        players: Sequence[str] = ("X", "O"),
        first: int = 0,
        people: Collection[Side] = (),
        set_up: bool = False,
    ) -> None:
        self.registry = registry or installed()
        self.settings = settings
        self.max_plies = settings.max_plies
        self.seed = seeds.given_or_fresh(seed)
        self.id = seeds.new_game_id()
        self.players = list(players)
        self.first = first
        self.people = frozenset(people)
        self.helped: frozenset[Side] = frozenset()
        self.set_up = set_up
        self.time_control = str(settings.clock).removesuffix("+0") if settings.clock else ""

        if not isinstance(board, Position | History):
            board = Position.load(board, moves, registry=self.registry)
        self.opening_plies = len(board.moves)
        with blaming_board():
            if isinstance(board, Position):
                board = History(board.spec, board.moves, self.registry)
            self.history = board
            self.moves = self.history.moves
            self.boards = self.history.boards
            """The initial board, and the board after each move."""
            self.movers = [each.to_move() for each in self.boards[:-1]]
        self.times: list[float | None] = [None] * self.opening_plies
        self.infos: list[Mapping[str, object] | None] = [None] * self.opening_plies

        self.side: Side = 0
        """The side to move. This and `legal_moves` mean nothing once the game is over."""
        self.legal_moves: Sequence[Move] = ()
        self._outcome: Outcome | None = None
        self._forfeit: ForfeitCode | None = None
        self._fault: Fault | None = None
        self._last_info: Mapping[str, object] | None = None
        self._last_side: Side | None = None
        self._update()

    @classmethod
    def from_record(
        cls,
        record: GameRecord,
        registry: Registry | None = None,
        settings: MatchSettings = _AS_LONG_AS_POSSIBLE,
        history: History | None = None,
    ) -> Self:
        """Take up a recorded game where it stands. If it is finished, it keeps its result.

        With the `history` of its moves, they need not be played again.
        """
        game = cls(
            history or Position.at_end_of(record, registry=registry),
            seed=record.seed,
            registry=registry,
            settings=settings,
            players=record.players,
            first=record.first,
            people=record.people,
            set_up=record.set_up,
        )
        game.id = record.game_id or game.id
        game.opening_plies = record.opening_plies
        game.helped = record.helped
        game.time_control = record.time_control or game.time_control
        game.times[: len(record.times)] = record.times
        game.infos[: len(record.infos)] = record.infos
        if record.finished:
            game._outcome = Outcome(record.winner, record.reason)
            game._forfeit = record.forfeit
            game._fault = record.fault
            game._last_info = record.last_info
            game._last_side = record.last_side
        return game

    @property
    def position(self) -> Position:
        """The board as it stands, and the moves that led to it."""
        return Position(self.history.spec, tuple(self.moves), self.boards[-1])

    def outcome(self) -> Outcome | None:
        """Return the result, or None while the game goes on."""
        return self._outcome

    def turn(self, limit: Limit = NO_LIMIT, *, trusted: bool = False) -> Turn:
        """Return what to give the player whose move it is.

        Its board is a copy, unless the player is `trusted` not to tamper with it.
        """
        if self._outcome:  # this runs at every move, so it saves the call of `_check_not_over`
            raise IllegalMoveError("the game is already over")
        seed = seeds.turn_seed(self.seed, len(self.moves))
        return self.history.turn(seed, limit, self.id, trusted=trusted)

    def apply(self, move: Move | int | Choice, seconds: float | None = None) -> None:
        """Play a move, written in any way that `Position` reads. `Choice(None)` resigns.

        `seconds` is how long the move took. `IllegalMoveError` says why it cannot be played, and
        leaves the game as it was.
        """
        self._check_not_over()
        choice = move if isinstance(move, Choice) else Choice(str(move))
        if choice.move is None:
            self.resign(self.side, choice.info)
            return
        text = str(choice.move)
        if text not in self.legal_moves:
            text = self.position.parse_move(text)
        self.play(text, choice.info, seconds)

    def play(self, move: Move, info: Mapping[str, object], seconds: float | None) -> None:
        """Play a move that the caller has found in `legal_moves`. This does not check it."""
        try:
            self.history.play(move)
        except Exception as error:
            raise board_error(error) from error
        self.movers.append(self.side)
        self.times.append(seconds)
        self.infos.append(json_ready(info) if info else None)
        self._update()

    def resign(self, side: Side, info: Mapping[str, object] | None = None) -> None:
        """End the game with `side` giving up, whoever is to move. `info` is what it said."""
        self._check_not_over()
        if side not in (0, 1):
            raise SpecError(f"a side is 0 or 1, not {side!r}")
        self._outcome = Outcome(other(side), "resignation")
        self._keep_last_info(side, info)

    def agree_draw(self) -> None:
        """End the game in a draw, as both sides wish."""
        self._check_not_over()
        self._outcome = Outcome(None, "agreement")

    def forfeit(self, forfeit: Forfeit, reproduce: str = "") -> None:
        """End the game because the side to move has failed to. `reproduce` is as in a `Fault`.

        This raises `BoardError` if the failure turns out to be the board's.
        """
        self._check_not_over()
        self._keep_last_info(self.side, forfeit.info)
        if forfeit.code == "timeout" and not self._can_win(other(self.side)):
            self._outcome = Outcome(None, "timeout_against_insufficient_material")
        else:
            self.disqualify(self.side, forfeit, reproduce)

    def disqualify(self, side: Side, forfeit: Forfeit, reproduce: str = "") -> None:
        """Give `side` a loss by forfeit whoever is to move, as when its player cannot start."""
        self._fault = fault_of(forfeit, self.boards[-1], reproduce)
        self._forfeit = forfeit.code
        self._outcome = Outcome(other(side), "forfeit")

    def note_hint(self, side: Side) -> None:
        """Note that the person on `side` has had help, which the scores count."""
        self.helped |= {side}

    def take_back(self) -> None:
        """Undo the last move, or a resignation."""
        outcome_before = self._outcome
        self._rewind(len(self.moves))
        if self._outcome != outcome_before:  # it had ended with no move, and now goes on
            return
        if not self.moves:
            raise IllegalMoveError("there is no move to take back")
        self._rewind(len(self.moves) - 1)

    def undo(self, side: Side | None = None) -> None:
        """Go back to before the last move of `side`, or else of any person. That counts as help."""
        sides = self.people if side is None else {side}
        for ply in reversed(range(self.opening_plies, len(self.moves))):
            if self.movers[ply] in sides:
                self.note_hint(self.movers[ply])
                self._rewind(ply)
                return
        raise IllegalMoveError("there is no move to take back")

    def record(self) -> GameRecord:
        """Return the game so far. Its `finished` says whether it has a result."""
        outcome = self._outcome
        return GameRecord(
            board=self.history.spec,
            players=tuple(self.players),
            first=self.first,
            second=1 - self.first,
            seed=self.seed,
            moves=tuple(self.moves),
            opening_plies=self.opening_plies,
            winner=outcome.winner if outcome else None,
            reason=outcome.reason if outcome else "",
            forfeit=self._forfeit,
            fault=self._fault,
            last_info=self._last_info,
            last_side=self._last_side,
            assisted=bool(self.helped),
            finished=bool(outcome),
            times=tuple(self.times),
            infos=tuple(self.infos),
            people=self.people,
            helped=self.helped,
            set_up=self.set_up,
            movers=tuple(self.movers),
            final_board=self.boards[-1],
            game_id=self.id,
            board_origin=self.history.board_origin,
            time_control=self.time_control,
        )

    def __repr__(self) -> str:
        return f"<Game {self.record().describe()}>"

    def _repr_html_(self) -> str:
        return self.record()._repr_html_()

    def _check_not_over(self) -> None:
        if self._outcome:
            raise IllegalMoveError("the game is already over")

    def _keep_last_info(self, side: Side, info: Mapping[str, object] | None) -> None:
        """A turn that gave no move may still have cost something."""
        if info:
            self._last_info = json_ready(info)
            self._last_side = side

    def _update(self) -> None:
        """Find whether the game is over, and if not, who may play what."""
        try:  # `blaming_board` does the same, but this runs at every move and `try` costs nothing
            for rule in END_RULES:
                self._outcome = rule(self)
                if self._outcome:
                    return
            board = self.boards[-1]
            self.side = board.to_move()
            self.legal_moves = board.legal_moves()
        except BoardError:
            raise
        except Exception as error:
            raise board_error(error) from error
        if not self.legal_moves:
            raise BoardError("the board has no legal move and no outcome; add a pass or a draw")
        if self.side not in (0, 1):
            raise BoardError(f"to_move() must give 0 or 1, not {self.side!r}")

    def _rewind(self, plies: int) -> None:
        self.history.rewind(plies)
        del self.movers[plies:]
        del self.times[plies:]
        del self.infos[plies:]
        self.opening_plies = min(plies, self.opening_plies)
        self._forfeit = None
        self._fault = None
        self._last_info = None
        self._last_side = None
        self._update()

    def _can_win(self, side: Side) -> bool:
        """Whether any sequence of moves could give `side` a win, as far as the plugin says."""
        can_win = self.registry.boards[Spec.parse(self.history.spec).name].can_win
        with blaming_board():
            return can_win is None or can_win(self.boards[-1], side)
