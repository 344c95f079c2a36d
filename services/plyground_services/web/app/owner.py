"""The routes for whoever runs the server: what is on offer, new games, and the lists of games."""

import hmac
from functools import cached_property
from typing import Any

from google.protobuf.json_format import MessageToDict
from starlette.requests import HTTPConnection, Request

from plyground import SpecError
from plyground.storage import kept, queries
from plyground.storage.store import Store
from plyground_services.backend.pool import Refusal
from plyground_services.web.app import presenting
from plyground_services.web.app.lobby import Lobby, Seat, links_for_host
from plyground_services.web.app.requests import Fields, bad_request, credentials
from plyground_services.web.app.storing import stored

_PAGE = 30
_MAX_SCORES = 1000
_NO_KEY = (
    "this page needs the key. If you started the app, open the whole address that the command "
    '"plyground web" printed in your terminal. If you are a guest, ask your host for a game\'s link'
)


class Owner:
    """A request must show the key, even on loopback: a machine may have other users."""

    def __init__(self, lobby: Lobby, key: str) -> None:
        self._lobby, self._key = lobby, key

    def is_owner(self, connection: HTTPConnection) -> bool:
        """Whether a request may see everything."""
        given = credentials(connection).key.encode(errors="replace")
        return hmac.compare_digest(given, self._key.encode())

    def require(self, request: Request) -> None:
        """Refuse a guest."""
        if not self.is_owner(request):
            raise Refusal("PERMISSION_DENIED", _NO_KEY)

    async def check_key(self, request: Request, fields: Fields) -> Any:
        """A page asks this before it trades the key that it has for another."""
        self.require(request)
        return {}

    async def offers(self, request: Request, fields: Fields) -> Any:
        """The boards and the bots."""
        self.require(request)
        return self._offers

    async def start(self, request: Request, fields: Fields) -> Any:
        """Begin a game."""
        self.require(request)
        seats = [
            Seat(each.get("kind", str), each.get("name", str))
            for each in map(Fields, fields.get("seats", list))
        ]
        moves = fields.get("moves", list, [])
        if len(moves) > 2000 or not all(isinstance(move, str) for move in moves):
            raise SpecError("a game may start from up to 2,000 moves, each of them text")
        links = await self._lobby.start(fields.get("board", str), seats, moves)
        return {"game": links["watch"].token, "seat": links["host"].token}

    async def resume(self, request: Request, fields: Fields) -> Any:
        """The links of an unfinished game. A seat against a friend stays with its own browser."""
        self.require(request)
        found = (await self._lobby.table(_id(request))).kept
        links = await stored(links_for_host, found.id, found.game._people)
        seat = None if found.seating.with_friend else links["host"].token
        return {"game": links["watch"].token, "seat": seat}

    async def delete(self, request: Request, fields: Fields) -> Any:
        """Forget an unfinished game."""
        self.require(request)
        await self._lobby.delete(_id(request))
        return {}

    async def unfinished(self, request: Request, fields: Fields) -> Any:
        """The games that can be continued."""
        self.require(request)
        games = await stored(kept.unfinished)
        return [presenting.listed(each.id, each.game) | {"when": each.updated_at} for each in games]

    async def past(self, request: Request, fields: Fields) -> Any:
        """A page of finished games, newest first."""
        self.require(request)
        before = fields.get("before", str, "")
        found = await stored(queries.latest_games, _PAGE + 1, number(before) if before else None)
        games = [presenting.listed(*each) for each in found[:_PAGE]]
        return {"games": games, "more": len(found) > _PAGE}

    async def scores(self, request: Request, fields: Fields) -> Any:
        """Wins, losses and draws, with people first."""
        self.require(request)
        return await stored(_scores)

    @cached_property
    def _offers(self) -> dict[str, Any]:
        limits, registry = self._lobby.backend.limits, self._lobby.registry
        listing = MessageToDict(limits.listing(), always_print_fields_with_no_presence=True)
        infos = {info["name"]: info for info in listing["boardInfos"]}
        entries = sorted(limits.boards.values(), key=lambda e: "" if e.is_bundled else e.name)
        boards = [infos[entry.name] | presenting.card(entry, registry) for entry in entries]
        boards.sort(key=lambda board: bool(board["problem"]))
        return {"boards": boards, "players": listing["players"]}


def number(text: str) -> int:
    """An id or a count in an address."""
    if not (text.isascii() and text.isdecimal() and len(text) < 18):
        raise bad_request(f"{text[:20]!r} is not a number")
    return int(text)


def _id(request: Request) -> int:
    return number(request.path_params["id"])


def _scores(store: Store) -> list[dict[str, Any]]:
    return queries.people_first(queries.totals(store)["scores"])[:_MAX_SCORES]
