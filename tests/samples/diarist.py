"""A player that notes each step of its life. It is both a bot file and a plugin."""

import asyncio
import atexit
import json
import os
import sys

from plyground import hookimpl


def note(step, **facts):
    """Add to the diary; or print, in a sandbox, which has neither the file nor its name."""
    line = json.dumps({"step": step, "pid": os.getpid(), **facts})
    if "DIARY" in os.environ:
        with open(os.environ["DIARY"], "a") as diary:  # noqa: PTH123
            print(line, file=diary)
    else:
        print(line, file=sys.stderr)


def choose_move(turn):
    move = turn.rng.choice(turn.board.legal_moves())
    note("asked", game_id=turn.game_id, side=turn.side, moves=[*turn.history, move])
    return move


def on_game_end(record, side):
    note(
        "told",
        game_id=record.game_id,
        side=side,
        moves=record.moves,
        winner=record.winner,
        reason=record.reason,
    )


class Diarist:
    def __init__(self):
        note("built")

    def prepare(self, board):
        note("prepared")

    def __call__(self, turn):
        return choose_move(turn)

    def on_game_end(self, record, side):
        on_game_end(record, side)

    def close(self):
        note("closed")


class AsyncDiarist(Diarist):
    """Every step must run on one event loop, as a client's connections need."""

    async def prepare(self, board):
        self.loop = asyncio.get_running_loop()
        super().prepare(board)

    async def __call__(self, turn):
        await self.loop.run_in_executor(None, int)
        return super().__call__(turn)

    async def on_game_end(self, record, side):
        await self.loop.run_in_executor(None, int)
        super().on_game_end(record, side)

    async def close(self):
        await self.loop.run_in_executor(None, int)
        super().close()


@hookimpl
def register_players(register):
    register("diarist", Diarist)
    register("reused", Diarist, reuse=True)
    register("async", AsyncDiarist)


def live_as_a_file():
    note("built")
    atexit.register(note, "closed")
