"""What the first page offers: the games, a picture of each, the computer's levels and the bots."""

from functools import cached_property
from typing import Any

from starlette.requests import Request
from starlette.routing import Route

from plyground import BoardError, Entry, PlygroundError, Spec
from plyground_services.backend.describing import option_infos
from plyground_services.backend.status import CallError
from plyground_services.web.app.api import Api
from plyground_services.web.app.open_games import OpenGames
from plyground_services.web.app.playing import sample_picture
from plyground_services.web.app.presenting import level_title

_COMPUTER = "computer"


class OfferRoutes:
    """Every one of these needs the key.

    The list builds no board, so that it is quick however many there are. The page asks for each
    picture as its card comes into view.
    """

    def __init__(self, games: OpenGames, api: Api) -> None:
        self._limits = games.backend.limits
        self._registry = games.registry
        self._rules = games.rules
        self._previews: dict[str, Any] = {}
        """Those that have been made, by the spec of a listed game."""
        self.routes: list[Route] = [
            api.route("GET", "/offers", self.offers, owner_only=True),
            api.route("GET", "/offers/games", self.games, owner_only=True),
            api.route("GET", "/offers/preview", self.preview, owner_only=True),
        ]

    async def offers(self, request: Request) -> Any:
        """List the boards, the computer's levels, and the other bots."""
        return self._offers

    async def games(self, request: Request) -> Any:
        """List the games of a board's family, or else its one game, each with its own options."""
        return [
            {
                "spec": game.spec,
                "title": game.title,
                "rules": game.rules,
                "options": option_infos(game, allowed=()),
            }
            for game in self._entry(request.query_params.get("board", "")).games()
        ]

    async def preview(self, request: Request) -> Any:
        """Give a listed game's picture, or else the reason why it cannot be played as it is.

        A family as a whole is pictured by its first game.
        """
        spec = request.query_params.get("board", "")
        try:
            games = self._entry(spec).games()
            game = next((each for each in games if each.spec == spec), games[0])
            if game.problem:
                return {"picture": None, "problem": game.problem}
            if game.spec not in self._previews:
                self._previews[game.spec] = await self._rules.glance(game.spec, sample_picture)
        except BoardError:
            return {"picture": None, "problem": f"it is broken; try: plyground check {spec}"}
        except PlygroundError as error:
            return {"picture": None, "problem": str(error).partition("\n")[0]}
        return {"picture": self._previews[game.spec], "problem": ""}

    @cached_property
    def _offers(self) -> dict[str, Any]:
        limits = self._limits
        boards = self._registry.boards.in_menu_order()
        levels = []
        if limits.players.get(_COMPUTER) == _COMPUTER:
            computer = self._registry.players[_COMPUTER]
            levels = [_level(computer, number) for number in computer.levels]
        return {
            "boards": [_card(entry) for entry in boards if entry.name in limits.boards],
            "levels": levels,
            "bots": sorted(name for name in limits.players if name != _COMPUTER or not levels),
            "served": sorted(limits.players),
            "playsOnly": {
                each.name: list(each.boards) for each in limits.listing().players if each.boards
            },
        }

    def _entry(self, spec: str) -> Entry:
        entry = self._limits.boards.get(Spec.name_of(spec))
        if entry is None:
            raise CallError("NOT_FOUND", "there is no such game")
        return entry


def _card(entry: Entry) -> dict[str, Any]:
    return {
        "name": entry.name,
        "title": entry.title,
        "rules": entry.help,
        "isFamily": entry.family is not None,
        "hasOptions": bool(entry.options),
        "needsOptions": entry.needs_options,
    }


def _level(entry: Entry, number: int) -> dict[str, Any]:
    return {
        "number": number,
        "spec": entry.at_level(number),
        "title": level_title(entry, number),
        "description": entry.levels[number],
    }
