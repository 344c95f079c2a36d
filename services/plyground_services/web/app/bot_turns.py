"""A browser game's dealings with its bots, which run in the backend's workers."""

import asyncio
import json
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from plyground import Forfeit, Side, SpecError, Unavailable
from plyground.core import seeds
from plyground.core.moves import SIDES
from plyground.matches.referee import Clocks
from plyground.seats.blame import Retries
from plyground.storage.saved_games import SavedGame
from plyground_services.backend.calls import Backend
from plyground_services.backend.limits import RequestLimits
from plyground_services.backend.messages import Ending, MoveRequest, fields_of
from plyground_services.backend.moves import MoveAnswer
from plyground_services.backend.status import CallError

Change: TypeAlias = tuple[Any, ...]
"""The name of one of `playing.py`'s changes, and then its arguments."""

OUT_OF_TIME: Change = ("forfeit", ["timeout", "ran out of time"], {})
_RETRY_SECONDS = 1.0


def bot_sides(saved: SavedGame) -> list[Side]:
    """Return the sides that no person plays."""
    return [side for side in SIDES if side not in saved.record.people]


def served_spec(saved: SavedGame, side: Side, limits: RequestLimits) -> str | None:
    """A game from the terminal may have a bot that this server was not told to run."""
    spec = saved.specs[side]
    if spec in limits.bots:
        if saved.folder == str(Path.cwd()):  # or else the same path is another file
            return spec
    elif spec in limits.players.values():
        return spec
    with suppress(SpecError):
        served = limits.player_spec(spec)
        if served not in limits.bots:
            return served
    return None


def missing_bot(saved: SavedGame, limits: RequestLimits) -> str:
    """Say why a game's bots cannot play here, or return "" if they can."""
    if all(served_spec(saved, side, limits) for side in bot_sides(saved)):
        return ""
    problem = "its bot is not on offer here; start the app in the same folder, with that --player"
    if saved.record.finished or saved.needs_a_browser:
        return problem
    return f"{problem}, or continue in a terminal with: plyground play --resume {saved.id}"


async def bots_change(saved: SavedGame, side: Side, backend: Backend) -> Change:
    """Ask the bot that is to move, and return what it does: a move, resigning or a forfeit."""
    record = saved.record
    request = MoveRequest(
        game_id=record.game_id,
        player=served_spec(saved, side, backend.limits) or "",
        board=record.board,
        moves=record.moves,
        seed=seeds.turn_seed(record.seed, len(record.moves)),
        seconds=saved.settings.move_time,
        is_stored=True,
    )
    clocks = Clocks.of(record, saved.settings.clock)
    if clocks:
        # However long its clock, one move may hold a worker for only so long.
        seconds = min(clocks.left[side], request.seconds)
        limit = clocks.limit(side)
        request = request._replace(
            seconds=seconds,
            share=min(limit.seconds or 0.0, seconds / 2),
            increment=limit.increment,
            moves_to_go=limit.moves_to_go,
        )
    try:
        answer = await _ask(request, backend)
    except Forfeit as forfeit:
        return "forfeit", fields_of(forfeit), forfeit.info
    if clocks and answer.seconds > clocks.left[side]:
        return OUT_OF_TIME
    if answer.move is None:
        return "resign", side
    return "play", answer.move, json.loads(answer.info or "{}"), answer.seconds


def tell_bots_the_end(saved: SavedGame, backend: Backend) -> None:
    """Tell a game's bots the result; or if it has none, that it has been left."""
    for side in bot_sides(saved):
        player = served_spec(saved, side, backend.limits)
        if player and not backend.limits.is_bundled(player):
            with suppress(CallError):  # there is no room
                backend.games.end(Ending.of(saved.record, player, side))


async def _ask(request: MoveRequest, backend: Backend) -> MoveAnswer:
    """Wait for as long as the workers are busy, and for a while if the bot is unavailable."""
    retries = Retries()
    while True:
        try:
            return await backend.games.ask(request)
        except Unavailable as error:
            seconds = retries.wait_after(error)
            if seconds is None:
                raise
            await asyncio.sleep(seconds)
        except CallError as error:
            if error.code != "RESOURCE_EXHAUSTED":
                raise
            await asyncio.sleep(_RETRY_SECONDS)
