"""What runs in a service's worker processes. Arguments and results travel as JSON."""

import contextlib
import json
import os
import random
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from plyground import (
    Analysis,
    Forfeit,
    Limit,
    NoResult,
    PlygroundError,
    Position,
    Registry,
    Solution,
    Spec,
    SpecError,
    analyse,
    choose_move,
    solve,
)
from plyground.core.replies import accept, json_ready
from plyground.core.settings import MatchSettings
from plyground.errors import blaming_board
from plyground.matches.faults import check_position
from plyground.positions.position import turn_at
from plyground.search.review import Review
from plyground.seats.base import Seat
from plyground.seats.resolving import on_disk
from plyground_services.backend.describing import check_squares, describe

_NICENESS = 5  # so that searches never keep the server from answering


class MoveRequest(NamedTuple):
    """All that a worker needs to ask a player for a move."""

    player: str
    board: str
    moves: Sequence[str]
    seed: int
    seconds: float
    """The most that the move may take. Under a game clock, that is the time left."""
    share: float | None = None
    """Under a game clock, how many of those seconds are meant for this move."""
    increment: float = 0.0
    is_stored: bool = False
    """Whether the moves come from a store, and not from a caller who may write them any way."""

    def limit(self, seconds: float) -> Limit:
        """Return the player's limit, given the `seconds` that the call's deadline has left it."""
        if self.share is None:
            return Limit(seconds=seconds)
        return Limit(seconds=min(seconds, self.share), clock=seconds, increment=self.increment)


class Handler:
    """The object in each `Worker`. Every method but `prepare` first takes the seconds it may use.

    The published `bots`, and the engines of the `preload` boards, start here, before any call's
    clock. In a worker that replaces another, a bot that no longer loads fails only its own calls.
    """

    def __init__(
        self,
        registry_recipe: Any,
        bots: list[str],
        bot_settings: dict[str, Any],
        preload: list[str],
        max_moves: int,
        max_squares: int,
        is_replacement: bool,
    ) -> None:
        if hasattr(os, "nice"):
            os.nice(_NICENESS)
        self._max_moves = max_moves
        self._max_squares = max_squares
        self._check_size = lru_cache(maxsize=256)(self._check_size_uncached)
        self._registry = Registry.from_recipe(registry_recipe)
        settings = MatchSettings(**bot_settings)
        self._bots = {spec: PublishedBot(spec, self._registry, settings) for spec in bots}
        for bot in self._bots.values():
            try:
                bot.load()
            except (PlygroundError, Forfeit):
                if not is_replacement:
                    raise
        for board in preload:
            with contextlib.suppress(PlygroundError):  # it needs options or an extra, or is broken
                self.prepare(board, None)

    def prepare(self, board: str, player: str | None) -> None:
        """Start what a player needs for a board; or, with no player, what analysis needs."""
        start = Position.replay(board, registry=self._registry)
        if player is None:
            self._registry.prepare_solvers(start.board)
        elif player in self._bots:
            self._check_size(board)
            self._bots[player].prepare(start)
        else:
            spec = Spec.parse(player)
            entry = self._registry.players[spec.name]
            built = entry.build(entry.values(spec.options), self._registry)
            if hasattr(built, "prepare"):
                built.prepare(start.board)
            if hasattr(built, "close"):
                built.close()

    def choose(self, seconds: float, fields: list[Any]) -> dict[str, Any] | None:
        """Return the `move` and the `info` that a `MoveRequest` gets; None if the game is over.

        A published bot must have been prepared, and answers as `PublishedBot.ask` says.
        """
        request = MoveRequest(*fields)
        position = self._position(request.board, request.moves, is_stored=request.is_stored)
        if _is_over(position):
            return None
        limit = request.limit(seconds)
        if request.player in self._bots:
            return self._bots[request.player].ask(position, request.seed, limit)
        random.seed(request.seed)  # as it is for a player in any child process
        choice = choose_move(
            request.player, position, seed=request.seed, limit=limit, registry=self._registry
        )
        return {"move": choice.move, "info": json.dumps(choice.info) if choice.info else ""}

    def check_board(self, seconds: float, fields: list[Any], traceback: str) -> None:
        """Do with a `MoveRequest`'s position what any player might, and fail if the board does."""
        request = MoveRequest(*fields)
        position = self._position(request.board, request.moves, is_stored=request.is_stored)
        check_position(position.board, Forfeit("crash", "", traceback))

    def solve(
        self, seconds: float, board: str, moves: list[str], each_move: bool
    ) -> dict[str, Any]:
        """Return the fields of a SolveResponse."""
        position = self._position(board, moves)
        limit = Limit(seconds=seconds)
        found = solve(position.board, limit=limit, registry=self._registry, each_move=each_move)
        values = [{"move": move, **_value(each)} for move, each in found.moves.items()]
        return {"moves": values, **_value(found)}

    def analyse(self, seconds: float, board: str, moves: list[str]) -> dict[str, Any] | None:
        """Return the fields of an AnalyseResponse, or None if the game is over."""
        position = self._position(board, moves)
        if _is_over(position):
            return None
        found = analyse(position.board, seconds=seconds, registry=self._registry, each_move=True)
        scores = [
            {"move": move, "score": each.score, "line": each.lines[move], **_value(each)}
            for move, each in found.each_move.items()
        ]
        return {"moves": scores, "best_moves": found.moves, "score": found.score, **_value(found)}

    def describe(self, seconds: float, board: str, moves: list[str]) -> dict[str, Any]:
        """Return the fields of a DescribeResponse."""
        return describe(self._position(board, moves))

    def hint(self, seconds: float, board: str, moves: list[str]) -> list[dict[str, Any]]:
        """Return what each move is worth in a stored game's position, the best first."""
        position = self._position(board, moves, is_stored=True)
        found = analyse(position.board, seconds=seconds, registry=self._registry, each_move=True)
        ranked = sorted(found.each_move.items(), key=lambda pair: pair[1].rank, reverse=True)
        return [
            {"move": move, "worth": each.worth, "score": each.score, "best": move in found.moves}
            for move, each in ranked
        ]

    def review(self, seconds: float, board: str, moves: list[str]) -> list[dict[str, object]]:
        """Review a stored game as the terminal does. What `seconds` do not reach is not judged."""
        end = self._position(board, moves, is_stored=True)
        review = Review(end.spec, end.moves, self._registry, Limit(clock=seconds))
        reviewed = []
        for each in review.all_moves():
            worth = Analysis(score=each.score, value=each.value, plies=each.plies).worth
            reviewed.append(each.to_json() | {"worth": worth})
        return reviewed

    def _position(self, board: str, moves: Sequence[str], *, is_stored: bool = False) -> Position:
        self._check_size(board)
        if is_stored:
            return Position.replay(board, moves, registry=self._registry)
        position = Position.load(board, moves, registry=self._registry)
        if len(position.moves) > self._max_moves:  # one text may have held many
            raise SpecError(f"this server takes at most {self._max_moves} moves")
        return position

    def _check_size_uncached(self, board: str) -> None:
        with blaming_board():
            view = Position.replay(board, registry=self._registry).board.view()
        check_squares(view, self._max_squares)


class PublishedBot:
    """A bot file or a program, which a seat runs in a process of its own, as in any match.

    Its faults are returned, and never raised. So whatever a worker raises is not the bot's doing.
    """

    def __init__(self, spec: str, registry: Registry, settings: MatchSettings) -> None:
        self._spec = spec
        self._registry = registry
        self._settings = settings
        self._seat: Seat | None = None
        self._failure_to_prepare: Forfeit | NoResult | None = None

    def load(self) -> Seat:
        """Start its process and run its file, unless that has been done."""
        if self._seat:
            return self._seat
        source = on_disk(self._spec, self._registry)
        if not source:
            raise SpecError(
                f"there is no file {self._spec}; check the path, which is taken from {Path.cwd()}"
            )
        seat = source.open("", self._registry, self._settings)
        try:
            seat.load()
        except BaseException:
            seat.close()
            raise
        self._seat = seat
        return seat

    def prepare(self, start: Position) -> None:
        """Get ready for one move, off the clock. A process that has ended is started again."""
        self._failure_to_prepare = None
        try:
            seat = self.load()
        except (PlygroundError, Forfeit) as error:
            # It loaded when the server started, so something else has changed.
            self._failure_to_prepare = NoResult(f"{self._spec} could not be loaded: {error}")
            return
        try:
            seat.finish()
            seat.start(start)
        except (Forfeit, NoResult) as failure:
            self._failure_to_prepare = failure

    def ask(self, position: Position, seed: int, limit: Limit) -> dict[str, Any]:
        """Return its `move`, `info` and `seconds`; or else a `forfeit`, or `no_result`."""
        if self._failure_to_prepare:
            return _failure_json(self._failure_to_prepare)
        seat = self.load()
        with blaming_board():
            legal = position.board.legal_moves()
            turn = turn_at(position.spec, position.moves, position.board, seed, limit, "")
        try:
            move, info = accept(seat.ask(turn), legal, position.board)
        except (Forfeit, NoResult) as failure:
            return _failure_json(failure)
        except BaseException:
            seat.close()  # or its answer to a cancelled call would go to the next caller
            raise
        info_json = json.dumps(json_ready(info)) if info else ""
        return {"move": move, "info": info_json, "seconds": seat.seconds}


def _failure_json(failure: Forfeit | NoResult) -> dict[str, Any]:
    if isinstance(failure, NoResult):
        return {"no_result": str(failure)}
    return {"forfeit": [failure.code, failure.message, failure.traceback, failure.output]}


def _is_over(position: Position) -> bool:
    with blaming_board():
        return position.board.outcome() is not None


def _value(found: Solution | Analysis) -> dict[str, Any]:
    return {"value": f"VALUE_{found.value.upper()}", "plies": found.plies}
