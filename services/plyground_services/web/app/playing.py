"""The routes of one game. Its link lets anybody watch, and only a seat's own token moves for it."""

import asyncio
from contextlib import suppress
from typing import Any

from starlette.requests import HTTPConnection, Request
from starlette.websockets import WebSocket, WebSocketDisconnect

from plyground import PlygroundError, Side, SpecError
from plyground.matches.hosted import HostedGame
from plyground.matches.play import checked_name
from plyground.storage import kept
from plyground_services.backend.pool import Refusal
from plyground_services.web.app import presenting
from plyground_services.web.app.lobby import Lobby, awaits_friend
from plyground_services.web.app.owner import Owner, number
from plyground_services.web.app.requests import Fields, bad_request, credentials
from plyground_services.web.app.storing import stored
from plyground_services.web.app.table import Table

MAX_WATCHERS = 300  # of one game
_PROTOCOL = "plyground"
_NO_SUCH_GAME = "NOT_FOUND", "there is no game at this link; it may have been withdrawn or deleted"


class Playing:
    """`address` is where other machines reach this server, if they can."""

    def __init__(self, lobby: Lobby, owner: Owner, address: str) -> None:
        self._lobby, self._owner, self._address = lobby, owner, address

    async def open(self, request: Request, fields: Fields) -> Any:
        """The game, and what this visitor may do in it."""
        table = await self._table(request)
        await table.refresh()
        seat, invite = await self._seat(request, table), None
        if seat and seat.role == "host":
            invite = (await stored(kept.links_to, table.kept.id)).get("invite")
        return {
            "state": await self._state(request, table),
            "sides": _sides(seat),
            "invite": invite and invite.token,
            "owner": self._owner.is_owner(request),
            "address": self._address,
        }

    async def frame(self, request: Request, fields: Fields) -> Any:
        """An earlier board of the game."""
        table = await self._table(request)
        moves = table.kept.game.moves
        ply = min(number(fields.get("ply", str)), len(moves))
        return presenting.frame(table.game.boards, moves, ply, fields.get("better", str, ""))

    async def move(self, request: Request, fields: Fields) -> Any:
        """Play a move, as clicked or typed."""
        table, sides = await self._seated(request)
        text = fields.get("move", str)[:200]
        is_alone = table.kept.seating.with_friend and await stored(awaits_friend, table.kept.id)

        def play(game: HostedGame) -> None:
            _require_turn(game, sides)
            game.move(game.position.parse_move(text), {}, None)
            if is_alone and game.outcome():
                raise Refusal(
                    "FAILED_PRECONDITION", "that ends the game; let your friend join first"
                )

        await table.change(fields.get("revision", int), play)
        return await self._state(request, table)

    async def undo(self, request: Request, fields: Fields) -> Any:
        """Take back the last move of a person."""
        table, _ = await self._seated(request, alone="a move cannot be taken back")
        await table.change(fields.get("revision", int), HostedGame.undo)
        return await self._state(request, table)

    async def resign(self, request: Request, fields: Fields) -> Any:
        """Give up. At a shared screen, it is the side to move that does.

        A game that no friend has joined yet is withdrawn, as there is nobody to win it.
        """
        table, sides = await self._seated(request)
        if await self._lobby.withdraw(table.kept.id):
            return {"withdrawn": True}

        def give_up(game: HostedGame) -> None:
            mover = game.boards[-1].to_move()
            game.resign(mover if mover in sides else sides[0])

        await table.change(None, give_up)
        return await self._state(request, table)

    async def hint(self, request: Request, fields: Fields) -> Any:
        """A value for every move."""
        table, sides = await self._seated(request, alone="there are no hints")

        def note(game: HostedGame) -> None:
            _require_turn(game, sides)
            game.note_hint()

        await table.change(fields.get("revision", int), note)
        state = await self._state(request, table)
        return {"state": state, "hint": await self._lobby.hint(table)}

    async def review(self, request: Request, fields: Fields) -> Any:
        """Each move's score, once the game is over."""
        table = await self._table(request)
        if not table.kept.game.finished:
            raise Refusal("FAILED_PRECONDITION", "a game is reviewed once it is over")
        return await self._lobby.review(table)

    async def invitation(self, request: Request, fields: Fields) -> Any:
        """Which game an invitation is to, and whether its seat is still free."""
        invite, table, watch = await self._invited(request)
        game = table.kept.game
        is_open = invite.role == "invite" and not game.finished
        host = game.players[1 - _sides(invite)[0]] if is_open else ""
        return {"game": watch, "open": is_open, "host": host, "board": table.state()["game"]}

    async def join(self, request: Request, fields: Fields) -> Any:
        """Take the seat that an invitation offers."""
        invite, table, watch = await self._invited(request)
        try:
            name = checked_name(fields.get("name", str))
        except SpecError as error:
            raise bad_request(str(error)) from None
        seat = await stored(kept.take_seat, invite)
        with suppress(Refusal):  # the host has resigned meanwhile
            await table.change(None, lambda game: game.rename(_sides(seat)[0], name))
        return {"game": watch, "seat": seat.token}

    async def follow(self, socket: WebSocket) -> None:
        """Send the state whenever it changes. A slow reader misses all but the latest."""
        try:
            table = await self._watched(socket.path_params["game"])
            private = await self._sees_all(socket, table)
        except (Refusal, PlygroundError):
            await socket.close()
            return
        if len(table.watchers) >= MAX_WATCHERS:
            await socket.close()
            return
        table.watchers.add(changed := asyncio.Event())
        try:
            # A browser that offers protocols hangs up unless one of them is chosen.
            await socket.accept(_PROTOCOL if _PROTOCOL in socket.scope["subprotocols"] else None)
            ended = asyncio.ensure_future(socket.receive())  # a page sends nothing but its leaving
            ended.add_done_callback(lambda _: changed.set())
            with suppress(WebSocketDisconnect):
                while not (ended.done() or table.is_deleted):
                    changed.clear()
                    await socket.send_json(table.state(private=private))
                    await changed.wait()
        finally:
            table.watchers.discard(changed)

    async def _state(self, request: Request, table: Table) -> dict[str, Any]:
        return table.state(private=await self._sees_all(request, table))

    async def _sees_all(self, connection: HTTPConnection, table: Table) -> bool:
        """The host's seat counts as the key does, since only the owner is given it."""
        if self._owner.is_owner(connection):
            return True
        seat = await self._seat(connection, table)
        return seat is not None and seat.role == "host"

    async def _table(self, request: Request) -> Table:
        name: str = request.path_params["game"]
        if len(name) < 18 and name.isdecimal():  # a token is longer
            self._owner.require(request)
            return await self._lobby.past_table(max(1, number(name)))
        return await self._watched(name)

    async def _watched(self, token: str) -> Table:
        link = await stored(kept.link, token)
        if not (link and link.role == "watch"):
            raise Refusal(*_NO_SUCH_GAME)
        return await self._lobby.table(link.kept_game)

    async def _invited(self, request: Request) -> tuple[kept.Link, Table, str]:
        invite = await stored(kept.link, request.path_params["invite"])
        if not (invite and invite.role in ("invite", "spent")):
            raise Refusal(*_NO_SUCH_GAME)
        links = await stored(kept.links_to, invite.kept_game)
        return invite, await self._lobby.table(invite.kept_game), links["watch"].token

    async def _seat(self, connection: HTTPConnection, table: Table) -> kept.Link | None:
        token = credentials(connection).seat
        link = await stored(kept.link, token) if token else None
        is_seat = link and link.kept_game == table.kept.id and link.role in ("host", "friend")
        return link if is_seat else None

    async def _seated(self, request: Request, alone: str = "") -> tuple[Table, list[Side]]:
        """`alone` says what is refused in a game against a friend."""
        table = await self._table(request)
        if not (sides := _sides(await self._seat(request, table))):
            raise Refusal("PERMISSION_DENIED", "you are watching this game, and have no seat in it")
        if alone and table.kept.seating.with_friend:
            raise Refusal("PERMISSION_DENIED", f"against a friend, {alone}")
        return table, sides


def _sides(link: kept.Link | None) -> list[Side]:
    both: tuple[Side, Side] = (0, 1)
    return [side for side in both if link and link.sides >> side & 1]


def _require_turn(game: HostedGame, sides: list[Side]) -> None:
    if game.boards[-1].to_move() not in sides:
        raise Refusal("PERMISSION_DENIED", "it is not your turn")
