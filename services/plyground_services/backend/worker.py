"""What runs in a service's worker processes. Arguments and results travel as JSON."""

import json
import logging
import os
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from logging.handlers import QueueHandler
from queue import SimpleQueue
from typing import Any

from plyground import (
    Adviser,
    Analysis,
    Forfeit,
    Limit,
    NoResult,
    PlygroundError,
    Position,
    Solution,
    SpecError,
    Turn,
    Unavailable,
    other,
    solve,
)
from plyground.core.randomness import seed_generators
from plyground.core.replies import accept, json_ready
from plyground.core.settings import MatchSettings
from plyground.errors import blaming_board
from plyground.matches.faults import check_position
from plyground.models.identity import WrongBoardError
from plyground.positions.position import turn_at
from plyground.reviews.review import Review
from plyground.seats.base import Seat
from plyground_services.backend.describing import describe
from plyground_services.backend.endings import record_of
from plyground_services.backend.messages import (
    Ending,
    ForfeitFields,
    GameKey,
    MoveRequest,
    Reply,
    fields_of,
)
from plyground_services.backend.positions import Positions
from plyground_services.backend.preparing import DeferringRegistry, Engines, Unprepared
from plyground_services.backend.seating import Seating, hiding_path

_strict_json = json.JSONEncoder(allow_nan=False).encode


class Handler:
    """The object in each `Worker`. A job is one of the methods that first take their seconds."""

    def __init__(
        self,
        registry_recipe: Any,
        bots: list[str],
        bot_settings: dict[str, Any],
        max_moves: int,
        max_squares: int,
        niceness: int,
    ) -> None:
        if hasattr(os, "nice"):
            os.nice(niceness)
        self._logged: SimpleQueue[logging.LogRecord] = SimpleQueue()
        logging.getLogger("plyground").addHandler(QueueHandler(self._logged))
        self._registry = registry = DeferringRegistry.from_recipe(registry_recipe)
        self._positions = Positions(registry, max_moves, max_squares)
        self._engines = Engines(registry)
        self._seating = Seating(registry, self._engines, bots, MatchSettings(**bot_settings))
        self._preparation: Callable[[], object]
        # A worker that a plugin's file would end has not started, as the operator named that file.
        for entry in (*registry.boards, *registry.players):
            if entry.origin in registry.files:
                with suppress(PlygroundError):
                    _ = entry.target

    def run(self, method: str, *arguments: object) -> Reply:
        """Do a job, unless something slow must first be started."""
        reply = self._reply(method, *arguments)
        if self._logged.empty():
            return reply
        records = [self._logged.get() for _ in range(self._logged.qsize())]
        return reply._replace(warnings=[record.getMessage() for record in records])

    def _reply(self, method: str, *arguments: object) -> Reply:
        try:
            return Reply(getattr(self, method)(*arguments))
        except Unprepared as need:
            self._preparation = need.prepare
            return Reply(is_unprepared=True, engines=need.engines)
        except Unavailable:
            raise
        except NoResult as error:
            return Reply(no_result=str(error) or "it has no result")
        except Forfeit as error:
            if not error.output:
                raise
            return Reply(forfeit=fields_of(error), value=json_ready(error.info))

    def prepare(self) -> None:
        """Start what the last job lacked. No clock runs."""
        self._preparation()

    def close(self, most_experience: int) -> list[ForfeitFields]:
        """Close the players with no more `Experience` than that, and return their failures."""
        return _failures(*self._seating.close(most_experience))

    def load_board(self, seconds: float, name: str) -> None:
        """Import all that a board needs."""
        self._positions.import_board(name)

    def load(self, seconds: float, player: str, board: str) -> dict[str, Any]:
        """Load a player; and if the board can be built, prepare it for that and close it.

        Say whether it `has_started`, or give its `refusal` of the board.
        """
        seating = self._seating
        try:
            seat = seating.load(player, board)
        except WrongBoardError as error:
            return {"refusal": str(error)}
        if not board:
            return {}
        try:
            start = self._positions.start_of(board)
        except PlygroundError:
            return {}
        try:
            if seating.is_kept(player):
                with closing(seat):
                    seat.start(start)
                    seat.finish()
            else:
                seating.seat_for(GameKey("", player, board), 0, start)
        except SpecError as error:
            if error.__cause__:  # something else went wrong first, such as opening a file
                raise
            return {"refusal": str(error)}
        return {"has_started": True}

    def choose(self, seconds: float, fields: list[Any]) -> dict[str, Any] | None:
        """Return the `move`, `info` and `seconds` for a `MoveRequest`, and any `after`.

        Return None if the game is over. A player that stood alone may have `failures` to close.
        """
        request = MoveRequest(*fields)
        is_kept = self._seating.is_kept(request.player)
        if is_kept or request.is_stored:
            position = self._positions.load(
                request.board, request.moves, is_stored=request.is_stored
            )
        else:
            position = self._positions.continued(request.board, request.moves)
        board = position.board
        limit = request.limit(seconds)
        with blaming_board():
            if board.outcome():
                return None
            legal = board.legal_moves()
            turn = turn_at(
                position.spec, position.moves, board, request.seed, limit, request.game_id
            )
        game = request.game
        start = self._positions.start_of(request.board)
        seat = self._seating.seat_for(game, turn.side, start, has_started=request.has_started)
        try:
            move, info = accept(_ask(seat, turn, request), legal, board)
        except BaseException as error:
            self._seating.note_failure(game, turn.side, error)
            raise
        finally:
            if not is_kept:
                seat.finish()  # which frees any tree
        info_json = _info_json(info, is_trusted=not is_kept)
        answer: dict[str, Any] = {"move": move, "info": info_json, "seconds": seat.seconds}
        if request.stands_alone:
            answer["failures"] = _failures(self._seating.finish(game, turn.side))
        if request.describe:
            return answer | {"after": _describe_after(position, move)}
        return answer

    def end(self, seconds: float, fields: list[Any]) -> tuple[bool, list[ForfeitFields]]:
        """Tell a player of an `Ending`, and close it.

        Return whether the other side's player is still kept, and any failure of this one.
        """
        ending = Ending(*fields)
        game, side = ending.game, ending.side
        seating = self._seating
        record = None
        if not ending.is_abandoned:
            position = self._positions.load(ending.board, ending.moves, is_stored=ending.is_stored)
            record = record_of(ending, position, self._registry)
            if seating.is_kept(ending.player) and not seating.has_lost_at_start(game, side):
                seating.seat_for(game, side, self._positions.start_of(ending.board))
        failure = seating.finish(game, side, record)
        return seating.has_begun(game, other(side)), _failures(failure)

    def forget(self, seconds: float, fields: list[str]) -> list[ForfeitFields]:
        """Close the players of a `GameKey`, whose game has no result. Return their failures."""
        game = GameKey(*fields)
        return _failures(self._seating.finish(game, 0), self._seating.finish(game, 1))

    def check_board(self, seconds: float, fields: list[Any], traceback: str) -> None:
        """Do with a `MoveRequest`'s position what any player might, and fail if the board does."""
        request = MoveRequest(*fields)
        position = self._positions.load(request.board, request.moves, is_stored=request.is_stored)
        check_position(position.board, Forfeit("crash", "", traceback))

    def solve(
        self, seconds: float, board: str, moves: list[str], each_move: bool
    ) -> dict[str, Any]:
        """Return the fields of a SolveResponse."""
        position = self._positions.load(board, moves)
        self._engines.require(position.board)
        limit = Limit(seconds=seconds)
        found = solve(position.board, limit=limit, registry=self._registry, each_move=each_move)
        values = [{"move": move, **_value(each)} for move, each in found.moves.items()]
        return {"moves": values, **_value(found)}

    def analyse(self, seconds: float, board: str, moves: list[str]) -> dict[str, Any] | None:
        """Return the fields of an AnalyseResponse, or None if the game is over."""
        position = self._positions.load(board, moves)
        if _is_over(position):
            return None
        found = self._each_move(position, seconds)
        scores = [
            {"move": move, "score": each.score, "line": each.lines[move], **_value(each)}
            for move, each in found.each_move.items()
        ]
        return {"moves": scores, "best_moves": found.moves, "score": found.score, **_value(found)}

    def describe(self, seconds: float, board: str, moves: list[str]) -> dict[str, Any]:
        """Return the fields of a DescribeResponse."""
        return describe(self._positions.load(board, moves))

    def hint(self, seconds: float, board: str, moves: list[str]) -> list[dict[str, Any]]:
        """Return each move's worth and `line` in a stored game's position, the best first."""
        position = self._positions.load(board, moves, is_stored=True)
        found = self._each_move(position, seconds)
        ranked = sorted(found.each_move.items(), key=lambda pair: pair[1].rank, reverse=True)
        return [
            {
                "move": move,
                "worth": each.worth,
                "score": each.score,
                "best": move in found.moves,
                "line": each.lines[move],
            }
            for move, each in ranked
        ]

    def _each_move(self, position: Position, seconds: float) -> Analysis:
        self._engines.require(position.board)
        adviser = Adviser(position.spec, registry=self._registry)
        return adviser.analyse(position.board, Limit(seconds=seconds), each_move=True)

    def review(
        self, seconds: float, board: str, moves: list[str], first_ply: int = 0
    ) -> list[dict[str, object]]:
        """Review a stored game as the terminal does. What `seconds` do not reach is not judged."""
        end = self._positions.load(board, moves, is_stored=True)
        self._engines.require(end.board)
        limit = Limit(clock=seconds)
        review = Review(end.spec, end.moves, self._registry, limit, opening_plies=first_ply)
        return [each.to_json() for each in review.all_moves()]


def _ask(seat: Seat, turn: Turn, request: MoveRequest) -> object:
    if seat.source.is_bundled:
        return seat.ask(turn)
    # Each call has the whole grace, whatever came before. The caller keeps count for the game.
    seat.timekeeper.new_game(seat.timekeeper.grace_left)
    if seat.is_child:
        with hiding_path(seat):
            seat.set_options(request.options)
    else:
        seed_generators(turn.seed)  # as they are for a player in any child process
    return seat.ask(turn)


def _failures(*outcomes: Forfeit | None) -> list[ForfeitFields]:
    return [fields_of(each) for each in outcomes if each]


def _info_json(info: Mapping[str, object], *, is_trusted: bool) -> str:
    if not info:
        return ""
    if is_trusted:  # a bundled player's is small and plain, unless a plugin's engine had a say
        with suppress(TypeError, ValueError):
            return _strict_json(info)
    return json.dumps(json_ready(info))


def _describe_after(position: Position, move: str | None) -> dict[str, Any]:
    """Describe the position after a move, or after the side to move has resigned."""
    with blaming_board():
        if move is not None:
            return describe(position.after([move]))
        outcome = {"winner": other(position.board.to_move()), "reason": "resignation"}
        over: dict[str, Any] = {"outcome": outcome, "side": None, "legal_moves": [], "moves": []}
        return describe(position) | over


def _is_over(position: Position) -> bool:
    with blaming_board():
        return position.board.outcome() is not None


def _value(found: Solution | Analysis) -> dict[str, Any]:
    return {"value": f"VALUE_{found.value.upper()}", "plies": found.plies}
