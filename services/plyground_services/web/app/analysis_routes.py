"""The routes of the analysis board, and of a second try at a mistake. They store nothing."""

import asyncio
from collections.abc import Coroutine
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from starlette.requests import Request
from starlette.routing import Route

from plyground import Spec, SpecError
from plyground.reviews.reviewed import INACCURACY
from plyground_services.backend.pool import Job
from plyground_services.backend.status import CallError
from plyground_services.web.app import analysing, pasting
from plyground_services.web.app.api import Api, bad_request, read_fields
from plyground_services.web.app.list_routes import finished_game
from plyground_services.web.app.open_games import OpenGames
from plyground_services.web.app.pasting import Reading

MAX_PASTED_CHARS = 100_000
MAX_SEARCHES = 32
_LINES = 3
_GLANCE_SECONDS = 0.25
_LONG_LOOK_SECONDS = 1.5
_JUDGING_SECONDS = 5.0  # at most, as a review counts nodes
_GRACE_SECONDS = 10.0  # a slow board runs over, which must not cost the bots their worker

_Move = Annotated[str, msgspec.Meta(max_length=200)]


@dataclass(frozen=True)
class _Paste:
    board: str
    text: str = ""


@dataclass(frozen=True)
class _Position:
    """The moves from the start of a finished `game`'s board, or for the owner, of any `board`."""

    moves: tuple[_Move, ...]
    game: str = ""
    board: str = ""


@dataclass(frozen=True)
class _Step(_Position):
    move: _Move = ""
    """One more move, written in any way."""


@dataclass(frozen=True)
class _Search(_Position):
    is_long: bool = False


@dataclass(frozen=True)
class _Attempt:
    game: str
    ply: int
    move: Annotated[_Move, msgspec.Meta(min_length=1)]


class AnalysisRoutes:
    """A guest may use them for a finished game whose link they hold."""

    def __init__(self, games: OpenGames, api: Api) -> None:
        self._games = games
        self._rules = games.rules_for_analysis
        self._api = api
        self._searches_in_hand = 0
        self._search_lock = asyncio.Lock()
        self.routes: list[Route] = [
            api.route("POST", "/analysis/set-up", self.set_up, owner_only=True),
            api.route("POST", "/analysis/step", self.step),
            api.route("POST", "/analysis/lines", self.lines),
            api.route("POST", "/analysis/attempt", self.attempt),
        ]

    async def set_up(self, request: Request) -> Any:
        """Give the game that a text holds: a record, or a FEN or moves for the board."""
        paste = await read_fields(request, _Paste)
        if len(paste.text) > MAX_PASTED_CHARS:
            raise bad_request(f"paste one game, of at most {MAX_PASTED_CHARS:,} characters")
        self._games.backend.limits.check_board(paste.board)
        text = paste.text.replace("\ufeff", "").strip()
        found = await self._rules.run(paste.board, pasting.readings, paste.board, text)
        readings = [Reading(*each) for each in found]
        errors = []
        for reading in readings:
            try:
                return await self._read(reading, paste.board, text)
            except SpecError as error:
                errors.append(error)
        if len(readings) == 1 or Spec.name_of(readings[0].board) == Spec.name_of(paste.board):
            raise errors[0]
        reasons = [
            f"as {reading.suffix.upper()}: {error}"
            for reading, error in zip(readings, errors, strict=True)
        ]
        raise SpecError("\n".join(["that record cannot be read", *reasons]))

    async def step(self, request: Request) -> Any:
        """Give a position's picture and moves."""
        fields = await read_fields(request, _Step)
        board = await self._board(request, fields)
        return await self._rules.run(board, analysing.step, board, fields.moves, fields.move)

    async def lines(self, request: Request) -> Any:
        """Give the best few moves, each with its worth and the play that should follow."""
        fields = await read_fields(request, _Search)
        board = await self._board(request, fields)
        await self._rules.run(board, analysing.require_unfinished, board, fields.moves)
        seconds = _LONG_LOOK_SECONDS if fields.is_long else _GLANCE_SECONDS
        job = Job("hint", seconds, (board, fields.moves), grace=_GRACE_SECONDS)
        best = (await _while_wanted(request, self._search(job)))[:_LINES]
        lines = [each["line"] for each in best]
        named = await self._rules.run(board, analysing.named_lines, board, fields.moves, lines)
        return [each | {"line": line} for each, line in zip(best, named, strict=True)]

    async def attempt(self, request: Request) -> Any:
        """Give the `verdict` on a move in place of an error: good, played, worse or unknown."""
        fields = await read_fields(request, _Attempt)
        live = await finished_game(self._games, fields.game, is_owner=self._api.is_owner(request))
        review = await self._games.review(live)
        error = next((each for each in review if each["ply"] == fields.ply), None)
        if not (error and error["verdict"]):
            raise bad_request("the review marks no error there")
        board, moves = live.saved.record.board, live.saved.record.moves[: fields.ply]
        after = await self._rules.run(board, analysing.step, board, moves, fields.move)
        move = after["last"]["move"]
        if move == error["move"]:
            return {"verdict": "played"}
        if move == error["better"]:
            return {"verdict": "good"}
        arguments = board, [*moves, move], fields.ply
        job = Job("review", _JUDGING_SECONDS, arguments, grace=_GRACE_SECONDS)
        [tried] = await _while_wanted(request, self._search(job))
        return {"verdict": _verdict(tried, error)}

    async def _board(self, request: Request, position: _Position) -> str:
        if position.game:
            is_owner = self._api.is_owner(request)
            live = await finished_game(self._games, position.game, is_owner=is_owner)
            return live.saved.record.board
        self._api.require_owner(request)
        self._games.backend.limits.check_board(position.board)
        return position.board

    async def _read(self, reading: Reading, chosen: str, text: str) -> Any:
        """Somebody else may have written a record, so its board may name only a chosen file."""
        board = reading.board or chosen
        self._games.backend.limits.check_board(board)
        own_options = Spec.parse(chosen).options
        for key, value in pasting.options_naming_files(board, self._games.registry).items():
            if value != own_options.get(key):
                raise SpecError(
                    f"that record's option {key} may name a file; "
                    "to allow that, choose its game and give the option the same value"
                )
        return await self._rules.run(board, pasting.read, reading.suffix, board, text)

    async def _search(self, job: Job) -> Any:
        """Only one is in the workers' queue at a time, so no bot waits for more than one."""
        if self._searches_in_hand >= MAX_SEARCHES:
            raise CallError("RESOURCE_EXHAUSTED", "many positions are being searched; try again")
        self._searches_in_hand += 1
        try:
            async with self._search_lock:
                return await self._games.backend.pool.run(job)
        finally:
            self._searches_in_hand -= 1


async def _while_wanted(request: Request, work: Coroutine[Any, Any, Any]) -> Any:
    """Return the work's result, or cancel it as soon as the page hangs up."""
    working = asyncio.create_task(work)
    hanging_up = asyncio.ensure_future(request.receive())  # all that can follow the body
    try:
        await asyncio.wait([working, hanging_up], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise CallError("CANCELLED", "the position has been left")
        return working.result()
    finally:
        working.cancel()
        hanging_up.cancel()


def _verdict(tried: dict[str, Any], error: dict[str, Any]) -> str:
    """A move is good if it would earn no mark, and is nearer to the best than to the error."""
    if not tried["judged"]:
        return "unknown"
    best_score = error["score"] + error["cost"]
    if best_score - tried["score"] < min(INACCURACY, error["cost"] / 2):
        return "good"
    return "worse"
