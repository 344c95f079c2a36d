"""An async bot that buys its moves from an HTTP service, such as the one in mock.py.

MOVES_API_KEY is its key, and MOVES_URL is the service's address.
"""

import asyncio
import json
import logging
import math
import os
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from plyground import Choice, Turn, Unavailable

URL = os.environ.get("MOVES_URL", "http://127.0.0.1:8765/move")
KEY = os.environ.get("MOVES_API_KEY", "").strip()
DOLLARS_PER_TOKEN = 0.0001

log = logging.getLogger(__name__)

# At the top level, this stops a match or a tournament before any game is lost.
if not KEY:
    raise Unavailable("set MOVES_API_KEY to your key for the service")


async def choose_move(turn: Turn) -> Choice:
    question = {"board": str(turn.board), "legal": turn.board.legal_moves(), "seed": turn.seed}
    # Give up well inside the move's time: a late move would lose the game.
    timeout = (turn.limit.seconds or 60) / 2
    # urllib blocks, so it gets a thread. An async client, such as httpx's, is simply awaited.
    answer = await asyncio.to_thread(ask, question, timeout)
    tokens = answer["tokens"]
    log.info("the service chose %s for %d tokens", answer["move"], tokens)
    # Plyground adds up the numbers in a move's info, for each player.
    return Choice(answer["move"], {"tokens": tokens, "cost": tokens * DOLLARS_PER_TOKEN})


def ask(question: dict[str, object], timeout: float) -> Any:
    """Make one request. After `Unavailable`, it is Plyground that waits and tries again."""
    request = Request(URL, json.dumps(question).encode(), {"Content-Type": "application/json"})
    request.add_unredirected_header("Authorization", f"Bearer {KEY}")
    try:
        with urlopen(request, timeout=timeout) as response:
            return json.load(response)
    except HTTPError as error:
        log.warning("the service answered %d", error.code)
        if error.code in (401, 403):  # no wait will mend this, so the run stops at once
            raise Unavailable("the service refused MOVES_API_KEY", retry_after=math.inf) from error
        if error.code == 429 or error.code >= 500:
            wait = error.headers.get("Retry-After", "")  # seconds, or a date that we do without
            seconds = int(wait) if wait.isdecimal() else 0
            raise Unavailable(f"the service answered {error.code}", retry_after=seconds) from error
        raise  # our request was wrong, which is this bot's own fault
    except (OSError, HTTPException) as error:
        log.warning("the service did not answer: %s", error)
        raise Unavailable(f"the service did not answer: {error}", retry_after=1) from error
