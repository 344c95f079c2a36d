"""The routes of one game. Its link lets anybody watch, and only a seat's own token moves for it."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
from starlette.requests import HTTPConnection, Request
from starlette.routing import BaseRoute, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from plyground import PlygroundError, Side, SpecError, other
from plyground.matches.play import checked_name
from plyground.storage import saved_games
from plyground.storage.saved_games import Link, Proposal, ProposalKind
from plyground_services.backend.status import CallError
from plyground_services.web.app import proposals
from plyground_services.web.app.api import (
    Api,
    bad_request,
    credentials,
    read_fields,
    read_number,
)
from plyground_services.web.app.live_game import LiveGame
from plyground_services.web.app.new_games import told_apart
from plyground_services.web.app.open_games import NO_SUCH_GAME, OpenGames, awaits_friend
from plyground_services.web.app.store_thread import with_store

MAX_WATCHERS = 300  # of one game
_PROTOCOL = "plyground"


@dataclass(frozen=True)
class _Action:
    revision: int
    """The revision of the game that the page was showing."""


@dataclass(frozen=True)
class _Move(_Action):
    move: Annotated[str, msgspec.Meta(max_length=200)]


@dataclass(frozen=True)
class _Proposal:
    kind: ProposalKind


@dataclass(frozen=True)
class _Answer(_Action):
    kind: ProposalKind
    accept: bool


@dataclass(frozen=True)
class _Join:
    name: str


class GameRoutes:
    """`address` is where other machines reach this server, if they can."""

    def __init__(self, games: OpenGames, api: Api, address: str) -> None:
        self._games = games
        self._api = api
        self._address = address
        self.routes: list[BaseRoute] = [
            api.route("GET", "/games/{game}", self.open),
            api.route("GET", "/games/{game}/frame", self.frame),
            api.route("POST", "/games/{game}/move", self.move),
            api.route("POST", "/games/{game}/undo", self.undo),
            api.route("POST", "/games/{game}/resign", self.resign),
            api.route("POST", "/games/{game}/hint", self.hint),
            api.route("POST", "/games/{game}/propose", self.propose),
            api.route("POST", "/games/{game}/answer", self.answer),
            api.route("POST", "/games/{game}/review", self.review),
            api.route("GET", "/invitations/{invite}", self.invitation),
            api.route("POST", "/invitations/{invite}/join", self.join),
            WebSocketRoute("/api/games/{game}/live", self.follow),
        ]

    async def open(self, request: Request) -> Any:
        """Give the game, and what this visitor may do in it."""
        live = await self._game(request)
        await self._games.wake(live)
        return await self._opened(request, live)

    async def frame(self, request: Request) -> Any:
        """Give an earlier board of the game, on which a `better` move may be marked."""
        live = await self._game(request)
        ply = read_number(request.query_params.get("ply", ""))
        return await live.earlier_frame(ply, request.query_params.get("better"))

    async def move(self, request: Request) -> Any:
        """Play a move, as it was clicked or typed."""
        live, sides = await self._game_and_sides(request)
        fields = await read_fields(request, _Move)
        is_alone = await _is_alone(live)
        async with live.held(fields.revision) as seconds:
            _require_turn(live, sides)
            await live.change(("apply", fields.move, seconds), must_go_on=is_alone)
        return await self._state(request, live)

    async def undo(self, request: Request) -> Any:
        """Take back the last move that a person made."""
        live, _ = await self._game_and_sides(request)
        if live.saved.with_friend:
            raise CallError("PERMISSION_DENIED", "against a friend, ask for a take-back")
        fields = await read_fields(request, _Action)
        async with live.held(fields.revision):
            await live.change(("undo",))
        return await self._state(request, live)

    async def resign(self, request: Request) -> Any:
        """Give up. At a shared screen, it is the side to move that does.

        A game that no friend has joined yet is withdrawn, as there is nobody to win it.
        """
        live, sides = await self._game_and_sides(request)
        if await self._games.withdraw(live.saved.id):
            return {"withdrawn": True}
        async with live.held():
            await live.change(("resign", _own_side(live, sides)))
        return await self._state(request, live)

    async def hint(self, request: Request) -> Any:
        """Give what each move is worth, and note that the mover has had help."""
        live, sides = await self._game_and_sides(request)
        if live.saved.with_friend:
            raise CallError("PERMISSION_DENIED", "against a friend, there are no hints")
        fields = await read_fields(request, _Action)
        async with live.held(fields.revision):
            _require_turn(live, sides)
            await live.change(("note_hint", live.side))
        hint = await live.hint()
        return {"state": await self._state(request, live), "hint": hint}

    async def propose(self, request: Request) -> Any:
        """Ask a friend for something. With no friend to ask, it is granted at once."""
        live, sides = await self._game_and_sides(request)
        kind = (await read_fields(request, _Proposal)).kind
        if await _is_alone(live):
            raise CallError("FAILED_PRECONDITION", "let your friend join first")
        async with live.held():
            saved = live.saved
            side = _own_side(live, sides)
            proposals.check_possible(kind, side, saved)
            if not saved.with_friend or proposals.is_mutual(kind, side, saved):
                await self._grant(live, Proposal(kind, side))
            elif proposals.is_news(kind, side, saved):
                proposals.check_may_ask(kind, side, saved)
                await live.amend(proposal=Proposal(kind, side))
        return await self._opened(request, live)

    async def answer(self, request: Request) -> Any:
        """Accept or decline what a friend has asked. To decline one's own is to withdraw it."""
        live, sides = await self._game_and_sides(request)
        fields = await read_fields(request, _Answer)
        async with live.held(fields.revision):
            proposal = live.saved.proposal
            if not proposal or proposal.is_declined or proposal.kind != fields.kind:
                raise CallError("FAILED_PRECONDITION", "that is no longer on offer")
            if proposal.side in sides:
                await live.amend(proposal=None)
            elif fields.accept:
                await self._grant(live, proposal)
            else:
                await live.amend(proposal=proposal._replace(is_declined=True))
        return await self._state(request, live)

    async def review(self, request: Request) -> Any:
        """Give each move's review, once the game is over."""
        live = await self._game(request)
        if not live.saved.record.finished:
            raise CallError("FAILED_PRECONDITION", "a game is reviewed once it is over")
        return await self._games.review(live)

    async def invitation(self, request: Request) -> Any:
        """Say which game an invitation is to, and whether its seat is still free."""
        invite, live, watch_token = await self._invitation(request)
        if invite.role == "spent" or live.saved.record.finished:
            return {"game": watch_token, "open": False}
        [side] = invite.sides
        host = live.saved.record.name(other(side))
        title = self._games.registry.boards.describe(live.saved.record.board).title
        return {"game": watch_token, "open": True, "host": host, "title": title}

    async def join(self, request: Request) -> Any:
        """Take the seat that an invitation offers."""
        invite, live, watch_token = await self._invitation(request)
        fields = await read_fields(request, _Join)
        try:
            name = checked_name(fields.name)
        except SpecError as error:
            raise bad_request(str(error)) from None
        seat = await with_store(saved_games.take_seat, invite)
        [side] = seat.sides

        async with live.held():
            name = told_apart(name, live.saved.record.name(other(side)))
            with suppress(CallError):  # the host has resigned meanwhile
                await live.change(("rename", side, name))
        return {"game": watch_token, "seat": seat.token}

    async def follow(self, socket: WebSocket) -> None:
        """Send the state whenever it changes. A slow reader misses all but the latest."""
        try:
            live = await self._game(socket)
            private = await self._sees_all(socket, live)
            if len(live.watchers) >= MAX_WATCHERS:
                raise CallError("RESOURCE_EXHAUSTED", "this game has too many watchers")
        except (CallError, PlygroundError):
            await socket.close()
            return
        changed = asyncio.Event()
        live.watchers.add(changed)
        try:
            # A browser that offers protocols hangs up unless one of them is chosen.
            await socket.accept(_PROTOCOL if _PROTOCOL in socket.scope["subprotocols"] else None)
            left = asyncio.create_task(socket.receive())  # a page sends nothing until it leaves
            left.add_done_callback(lambda _: changed.set())
            with suppress(WebSocketDisconnect):
                while not (left.done() or live.is_deleted):
                    changed.clear()
                    state = msgspec.json.encode(live.state(private=private))
                    await socket.send_text(state.decode())
                    await changed.wait()
                if live.is_deleted:
                    await socket.close()
        finally:
            live.watchers.discard(changed)

    async def _grant(self, live: LiveGame, proposal: Proposal) -> None:
        if proposal.kind == "rematch":
            await self._games.rematch(live)
        elif proposal.kind == "takeback":
            await live.change(("undo", proposal.side))
        else:
            await live.change(("agree_draw",))

    async def _opened(self, request: Request, live: LiveGame) -> dict[str, Any]:
        seat = await self._seat(request, live)
        invite = None
        if seat and seat.role == "host":
            links = await with_store(saved_games.links_to, live.saved.id)
            invite = links.get("invite")
        rematch = None
        if seat and live.saved.rematch is not None:
            links = await with_store(saved_games.links_to, live.saved.rematch)
            if seat.role in links:  # or else it has been deleted
                rematch = {"game": links["watch"].token, "seat": links[seat.role].token}
        return {
            "state": await self._state(request, live),
            "sides": sorted(seat.sides) if seat else [],
            "invite": invite.token if invite else None,
            "rematch": rematch,
            "owner": self._api.is_owner(request),
            "address": self._address,
        }

    async def _state(self, request: Request, live: LiveGame) -> dict[str, Any]:
        return live.state(private=await self._sees_all(request, live))

    async def _sees_all(self, connection: HTTPConnection, live: LiveGame) -> bool:
        """The host's seat counts as the key does, since only the owner is given it."""
        if self._api.is_owner(connection):
            return True
        seat = await self._seat(connection, live)
        return seat is not None and seat.role == "host"

    async def _game(self, request: HTTPConnection) -> LiveGame:
        name = request.path_params["game"]
        return await self._games.find(name, is_owner=self._api.is_owner(request))

    async def _invitation(self, request: Request) -> tuple[Link, LiveGame, str]:
        """Return the invitation in the address, its game, and the token for watching that."""
        invite = await with_store(saved_games.link, request.path_params["invite"])
        if not invite or invite.role not in ("invite", "spent"):
            raise CallError("NOT_FOUND", NO_SUCH_GAME)
        links = await with_store(saved_games.links_to, invite.game_id)
        return invite, await self._games.saved_game(invite.game_id), links["watch"].token

    async def _seat(self, connection: HTTPConnection, live: LiveGame) -> Link | None:
        token = credentials(connection).seat
        link = await with_store(saved_games.link, token) if token else None
        if link and link.game_id == live.saved.id and link.role in ("host", "friend"):
            return link
        return None

    async def _game_and_sides(self, request: Request) -> tuple[LiveGame, frozenset[Side]]:
        """Return the game and the sides that this visitor plays. A mere watcher is refused."""
        live = await self._game(request)
        seat = await self._seat(request, live)
        if not seat or not seat.sides:
            message = "you are watching this game, and have no seat in it"
            raise CallError("PERMISSION_DENIED", message)
        return live, seat.sides


async def _is_alone(live: LiveGame) -> bool:
    return live.saved.with_friend and await with_store(awaits_friend, live.saved.id)


def _own_side(live: LiveGame, sides: frozenset[Side]) -> Side:
    """At a shared screen, it is the side to move that acts."""
    return live.side if live.side in sides else other(live.side)


def _require_turn(live: LiveGame, sides: frozenset[Side]) -> None:
    if live.side not in sides and not live.saved.record.finished:
        raise CallError("PERMISSION_DENIED", "it is not your turn")
