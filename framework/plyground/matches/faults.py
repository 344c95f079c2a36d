"""The account of a forfeit: whether the board is to blame, and how to make it happen again."""

import inspect
import json
import random
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from plyground.bots.watching import OUR_PACKAGES
from plyground.core.board import Board
from plyground.core.moves import Side
from plyground.core.record import Fault, GameRecord
from plyground.core.settings import MatchSettings
from plyground.core.turn import Forfeit
from plyground.errors import BoardError, blaming_board
from plyground.positions.position import History
from plyground.registry.registry import Registry
from plyground.text import command_line

_POSITIONS_PROBED = 2000


def fault_of(forfeit: Forfeit, board: Board, reproduce: str) -> Fault:
    """Give the full account of a forfeit on `board`, or raise `BoardError` if that is to blame."""
    check_position(board, forfeit)
    with blaming_board():
        return Fault(
            message=forfeit.message,
            position=str(board),
            legal_moves=tuple(board.legal_moves()),
            traceback=forfeit.traceback,
            output=forfeit.output,
            reproduce=reproduce,
        )


def reproduction(
    game: GameRecord, side: Side, spec: str, registry: Registry, settings: MatchSettings
) -> str:
    """Return a command that gives the player `spec` the same turns as `side` had in `game`."""
    if not spec:
        return ""
    players = ["random", "random"]
    players[side] = f"./{spec}" if spec.startswith("-") else spec
    words = ["plyground", *registry.arguments]
    words += ["play", *players, "--board", game.board, "--game-seed", str(game.seed)]
    if opening := game.moves[: game.opening_plies]:
        words += ["--from", ",".join(opening)]
    if played := game.moves[game.opening_plies :]:
        words += ["--follow", ",".join(played)]
    if not settings.sandbox:
        # A bot that is named by itself gets no sandbox anyway, so --no-sandbox is never advised.
        settings = replace(settings, sandbox=None)
    words += [*settings.as_arguments(), "--no-save"]
    return command_line(words)


def check_position(board: Board, forfeit: Forfeit) -> None:
    """Raise `BoardError` if a player that did nothing wrong could have met this forfeit.

    After a crash, this calls the board's methods as a player would, to see whether any fails.
    """
    with blaming_board():
        if not all(isinstance(move, str) for move in board.legal_moves()):
            raise BoardError('the board\'s moves must be strings, such as "5"')
        if forfeit.code != "crash":
            return
        json.dumps(dict(board.view()))
        for move in board.legal_moves():
            board.play(move).outcome()
        if not _passed_through_the_rules(board, forfeit):
            return
        # Either the board failed deep in a search, or the player tried an illegal move there.
        near = islice(_breadth_first(board), _POSITIONS_PROBED)
        far = islice(_random_games(board), _POSITIONS_PROBED)
        for position in chain(near, far):
            position.key()
            if not position.outcome():
                position.evaluate()


def check_replay(history: History, times: int) -> None:
    """Raise `BoardError` unless the game's moves lead to the same positions each time."""
    with blaming_board():
        expected = [_state_of_play(board) for board in history.boards]
        for _ in range(times):
            board = history.initial_board()
            for ply, state in enumerate(expected):
                if _state_of_play(board) != state:
                    moves = " ".join(history.moves[:ply]) or "no moves"
                    raise BoardError(
                        f"the board is not the same each time after {moves}; its `play` must use "
                        "no randomness, and change nothing but give a new board"
                    )
                if ply < len(history.moves):
                    board = board.play(history.moves[ply])


def _state_of_play(board: Board) -> object:
    """Return what the referee goes by: the outcome, or else the mover and its moves."""
    if outcome := board.outcome():
        return outcome
    return board.to_move(), set(board.legal_moves())


def _passed_through_the_rules(board: Board, forfeit: Forfeit) -> bool:
    """Whether the traceback names the file that has the rules of a plugin's board."""
    if type(board).__module__.partition(".")[0] in OUR_PACKAGES:
        return False
    file = getattr(inspect.getmodule(type(board)), "__file__", None)
    return bool(file) and f'"{file}"' in forfeit.traceback + forfeit.message


def _breadth_first(start: Board) -> Iterator[Board]:
    waiting = deque([start])
    while waiting:
        parent = waiting.popleft()
        for move in parent.legal_moves():
            child = parent.play(move)
            waiting.append(child)
            yield child


def _random_games(start: Board) -> Iterator[Board]:
    rng = random.Random(0)
    board = start
    while moves := board.legal_moves():
        board = board.play(rng.choice(moves))
        yield board
        if board.outcome():
            board = start
