"""Games and boards as JSON for the pages. Only shapes are markup, and their text is escaped."""

import random
import re
from collections.abc import Sequence
from typing import Any

from plyground import Board, Entry, GameRecord, Move, PlygroundError, Registry, Spec, load_board
from plyground.core.board import move_names
from plyground.core.diagram import cells
from plyground.drawing import picture
from plyground.drawing.scene import Scene
from plyground.matches.hosted import HostedGame
from plyground.storage.kept import Kept
from plyground.text import plain
from plyground_services.backend.describing import move_infos

_SAMPLE_PLIES = 16
# A name, with numbers for any options, as in `minimax:level=3`.
_PLAIN_BOT = re.compile(r"[\w-]+(:\w+=[0-9.]+(,\w+=[0-9.]+)*)?")


def state(found: Kept, game: HostedGame, registry: Registry) -> dict[str, Any]:
    """A game and the board as it stands, with nothing that a guest may not see."""
    record, boards = found.game, game.boards
    start, entry = boards[0].diagram(), registry.boards[Spec.parse(record.board).name]
    keys, discs = picture.side_keys(start), picture.discs(start)
    people = [bool(record._people >> side & 1) for side in (0, 1)]
    names = [
        plain(player) if is_person else _public_name(player)
        for player, is_person in zip(record.players, people, strict=True)
    ]
    return {
        "revision": found.revision,
        "game": entry.name,
        "help": entry.help,
        "sides": [
            {"name": name, "disc": discs[side], "player": names[side], "person": people[side]}
            for side, (name, _) in enumerate(keys)
        ],
        "bottom": start and start.bottom,
        "withFriend": found.seating.with_friend,
        "moves": [*map(plain, move_names(boards[0], record.moves))],
        "played": record.moves,
        "movers": [board.to_move() for board in boards],
        "opening": record.opening_plies,
        "finished": record.finished,
        "winner": record.winner,
        "result": plain(record.result(names)) if record.finished else "",
        "fault": "",
        "frame": frame(boards, record.moves, len(record.moves)),
    }


def private_state(found: Kept) -> dict[str, Any]:
    """What the owner is sent as well. A spec may name a file, and a fault has a bot's own words."""
    record = found.game
    return {
        "board": record.board,
        "players": record.players,
        "fault": plain(f"It {record.fault.message}.") if record.fault else "",
    }


def frame(
    boards: Sequence[Board], moves: Sequence[Move], ply: int, better: Move | None = None
) -> dict[str, Any]:
    """The board after `ply` moves, both ways up, with what can be clicked on it."""
    board, diagram = boards[ply], boards[ply].diagram()
    before, move = (boards[ply - 1], moves[ply - 1]) if ply else (board, None)
    marked = [better] if better and ply and better in before.legal_moves() else []
    drops, earlier = board.view().get("gravity") is True, before.diagram()
    scene = Scene(diagram) if diagram else None
    return {
        "ply": ply,
        "pictures": [
            _shapes(before, move, marked, turned)
            for turned in ((False, True) if diagram and not drops else (False,))
        ],
        "cells": [
            [*cell, " ".join(filter(None, (scene.name(cell), *scene.held_in(cell))))]
            for cell in (cells(diagram) if diagram else ())
            if scene
        ],
        "legal": move_infos(board, diagram),
        "last": picture.whereabouts(before, earlier, move) if earlier and move else [],
        "better": [name for each in marked for name in move_names(before, [each])],
        "drops": drops,
        "pits": bool(diagram and diagram.counts),
    }


def card(entry: Entry, registry: Registry) -> dict[str, Any]:
    """A board's picture for the first page, or why it cannot be played as it is."""
    told = {"summary": entry.summary, "picture": None, "problem": ""}
    try:
        board, rng = load_board(entry.name, registry=registry), random.Random(4)
        for _ in range(min(_SAMPLE_PLIES, len(board.legal_moves()) + 2) if board.diagram() else 0):
            after = board.play(rng.choice(board.promising_moves()[:6] or board.legal_moves()))
            board = board if after.outcome() else after
        return told | {"picture": _shapes(board, None, (), False) if board.diagram() else None}
    except PlygroundError as error:
        return told | {"problem": str(error).partition("\n")[0]}
    except Exception:  # noqa: BLE001
        return told | {"problem": f"it is broken; try: plyground check {entry.name}"}


def listed(number: int, game: GameRecord) -> dict[str, Any]:
    """A game in a list."""
    return {
        "id": number,
        "game": game.board.partition(":")[0],
        "players": [*map(plain, game.players)],
        "moves": len(game.moves),
        "result": plain(game.result()) if game.finished else "",
    }


def _public_name(bot: str) -> str:
    """A bot from the terminal is named by its spec, which may hold a path or an address."""
    if _PLAIN_BOT.fullmatch(bot):
        return bot
    file = re.search(r"([\w-]+)\.py$", bot)
    if file:
        return file[1]
    kind = re.match(r"([a-z][\w-]+)[:@]", bot)
    return kind[1] if kind else "Bot"


def _shapes(
    before: Board, move: Move | None, marked: Sequence[Move], turned: bool
) -> list[tuple[int, int, int, str]]:
    shapes = picture.move_shapes(before, move, marked=marked, turned=turned)
    return [(layer, row, column, markup) for layer, (row, column), markup in shapes]
