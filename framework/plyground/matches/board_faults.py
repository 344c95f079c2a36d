"""Finding out whether the board is to blame, before any player is."""

import inspect
import json
import random
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice

from plyground.bots.watching import OUR_PACKAGES
from plyground.core.board import Board
from plyground.core.turn import Forfeit
from plyground.errors import BoardError, blaming_board
from plyground.positions.position import History

_POSITIONS_PROBED = 2000


def check_position(board: Board, forfeit: Forfeit) -> None:
    """Raise `BoardError` if a player that did nothing wrong could have met this forfeit."""
    with blaming_board():
        if not all(isinstance(move, str) for move in board.legal_moves()):
            raise BoardError('the board\'s moves must be strings, such as "5"')
        if forfeit.code != "crash":
            return
        json.dumps(dict(board.view()))
        for move in board.legal_moves():
            board.play(move).outcome()
        if _arose_in(board, forfeit):  # perhaps in a search, and perhaps from an illegal move
            near = islice(_nearest_first(board), _POSITIONS_PROBED)
            far = islice(_random_games(board), _POSITIONS_PROBED)
            for position in chain(near, far):
                position.key()
                if not position.outcome():
                    position.evaluate()


def check_replay(history: History, times: int) -> None:
    """Raise `BoardError` unless the game's moves lead to the same positions each time."""
    with blaming_board():
        expected = [_facts(board) for board in history.boards]
        for _ in range(times):
            board = history.initial_board()
            for ply, facts in enumerate(expected):
                if _facts(board) != facts:
                    moves = " ".join(history.moves[:ply]) or "no moves"
                    raise BoardError(
                        f"the board is not the same each time after {moves}; its `play` must use "
                        "no randomness, and change nothing but give a new board"
                    )
                if ply < len(history.moves):
                    board = board.play(history.moves[ply])


def _facts(board: Board) -> object:
    return board.outcome() or (board.to_move(), set(board.legal_moves()))


def _arose_in(board: Board, forfeit: Forfeit) -> bool:
    """Whether the traceback passes through the file that has the rules of a plugin's board."""
    if type(board).__module__.partition(".")[0] in OUR_PACKAGES:
        return False
    file = getattr(inspect.getmodule(type(board)), "__file__", None)
    return bool(file) and f'"{file}"' in forfeit.traceback + forfeit.message


def _nearest_first(board: Board) -> Iterator[Board]:
    waiting = deque([board])
    while waiting:
        parent = waiting.popleft()
        for move in parent.legal_moves():
            waiting.append(parent.play(move))
            yield waiting[-1]


def _random_games(start: Board) -> Iterator[Board]:
    rng, board = random.Random(0), start
    while moves := board.legal_moves():
        board = board.play(rng.choice(moves))
        yield board
        if board.outcome():
            board = start
