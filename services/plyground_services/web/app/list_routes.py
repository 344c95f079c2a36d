"""The routes of the lists of games and of the scores, and a finished game's link and download."""

import json
from typing import Any

import msgspec
from starlette.requests import Request
from starlette.routing import Route

from plyground import GameRecord
from plyground.storage import queries, saved_games
from plyground.storage.queries import GameFilter
from plyground.storage.store import Store
from plyground_services.backend.status import CallError
from plyground_services.web.app import downloads, listing
from plyground_services.web.app.api import Api, bad_request, read_number
from plyground_services.web.app.live_game import LiveGame
from plyground_services.web.app.open_games import OpenGames
from plyground_services.web.app.store_thread import with_store

_GAMES_ON_A_PAGE = 30
_GAMES_SEARCHED_AT_ONCE = 100_000  # between two such searches, a move can be stored
_MAX_SCORES = 1000


class ListRoutes:
    """The lists need the key. `address` is where other machines reach this server, if they can."""

    def __init__(self, games: OpenGames, api: Api, address: str) -> None:
        self._games = games
        self._registry = games.registry
        self._api = api
        self._address = address
        self.routes: list[Route] = [
            api.route("GET", "/scores", self.scores, owner_only=True),
            api.route("GET", "/past", self.past, owner_only=True),
            api.route("GET", "/past/choices", self.choices, owner_only=True),
            api.route("GET", "/unfinished", self.unfinished, owner_only=True),
            api.route("POST", "/games/{game}/share", self.share),
            api.route("GET", "/games/{game}/download", self.download),
        ]

    async def scores(self, request: Request) -> Any:
        """List the wins, losses and draws on each board, with people first."""
        totals = await with_store(queries.totals)
        rows = queries.people_first(totals["scores"])[:_MAX_SCORES]
        return listing.score_tables(rows, self._registry)

    async def past(self, request: Request) -> Any:
        """List a page of finished games, newest first. A `GameFilter`'s fields narrow them down."""
        before = await with_store(queries.latest_id) + 1
        if "before" in request.query_params:
            before = min(before, read_number(request.query_params["before"]))
        try:
            wanted = msgspec.convert(dict(request.query_params), GameFilter)
        except msgspec.ValidationError as error:
            raise bad_request(f"the filter is wrong: {error}") from None
        found: list[tuple[int, GameRecord, str]] = []
        while before > 1 and len(found) <= _GAMES_ON_A_PAGE:
            found += await with_store(_dated_games, before, wanted)
            before -= _GAMES_SEARCHED_AT_ONCE
        games = [
            listing.list_item(game_id, record, when, self._registry)
            for game_id, record, when in found[:_GAMES_ON_A_PAGE]
        ]
        return {"games": games, "more": len(found) > _GAMES_ON_A_PAGE}

    async def choices(self, request: Request) -> Any:
        """List the boards and the players that there are finished games of."""
        totals = await with_store(queries.totals)
        return listing.filter_choices(totals["scores"], self._registry)

    async def unfinished(self, request: Request) -> Any:
        """List the games that are not over, and why any cannot be continued here."""
        return [
            listing.list_item(saved.id, saved.record, saved.updated_at, self._registry)
            | {"problem": self._games.problem_of(saved)}
            for saved in await with_store(saved_games.unfinished)
        ]

    async def share(self, request: Request) -> Any:
        """Give the token for watching a finished game. One from the terminal gets it now."""
        link = await with_store(saved_games.share, await self._id_in_scores(request))
        return {"game": link.token, "address": self._address}

    async def download(self, request: Request) -> Any:
        """Give a finished game as a file's `name` and `text`."""
        game_id, record = await with_store(queries.game_by_id, await self._id_in_scores(request))
        stem = downloads.file_stem(record, self._registry)
        if not self._api.is_owner(request):
            record = downloads.for_a_guest(record, self._registry)
        line = json.dumps(record.to_full_json(game_id))
        rules = self._games.rules_for_analysis
        suffix, text = await rules.run(record.board, downloads.written, line)
        return {"name": f"{stem}.{suffix}", "text": text}

    async def _id_in_scores(self, request: Request) -> int:
        name = request.path_params["game"]
        live = await finished_game(self._games, name, is_owner=self._api.is_owner(request))
        return live.saved.finished_as or max(1, int(name))


async def finished_game(games: OpenGames, name: str, *, is_owner: bool) -> LiveGame:
    """Return the game that an address names, or refuse one that is still being played."""
    live = await games.find(name, is_owner=is_owner)
    if not live.saved.record.finished:
        raise CallError("FAILED_PRECONDITION", "this game is not over; come back when it is")
    return live


def _dated_games(
    store: Store, before: int, wanted: GameFilter
) -> list[tuple[int, GameRecord, str]]:
    """Return up to a page and one more of the games just `before` an id, with when they ended."""
    lowest_id = before - _GAMES_SEARCHED_AT_ONCE
    with store.snapshot():
        found = queries.latest_games(store, _GAMES_ON_A_PAGE + 1, before, wanted, lowest_id)
        return [(number, game, queries.finished_at(store, number)) for number, game in found]
