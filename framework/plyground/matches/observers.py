"""Telling plugins' observer hooks of games."""

from dataclasses import replace

from plyground.core.record import GameRecord
from plyground.matches.game import Game
from plyground.matches.referee import Listener, PlayedMove
from plyground.positions.position import History
from plyground.registry.observers import Observers
from plyground.registry.registry import Registry


class _ToObservers(Listener):
    def __init__(self, observers: Observers) -> None:
        self._observers = observers

    def started(self, game: Game) -> None:
        self._observers.tell("game_started", game=_so_far(game.record(), len(game.moves)))

    def wants_moves(self, game: Game) -> bool:
        return "move_played" in self._observers

    def moved(self, game: Game, move: PlayedMove) -> None:
        record = _so_far(game.record(), len(game.moves))
        self._observers.tell("move_played", game=record, move=move.move, board=game.boards[-1])

    def finished(self, game: Game) -> None:
        self._observers.tell("game_finished", game=game.record())


def observers_of(registry: Registry) -> list[Listener]:
    """Return the listeners that pass a game on to a registry's observers as it is played."""
    return [_ToObservers(registry.observers)] if registry.observers else []


def replay_to_observers(game: GameRecord, registry: Registry) -> None:
    """Tell observers of a game that was played with no listener, as in another process."""
    observers = registry.observers
    if "game_started" in observers:
        observers.tell("game_started", game=_so_far(game, game.opening_plies))
    if "move_played" in observers:
        boards = History(game.board, game.moves, registry).boards
        for ply in range(game.opening_plies + 1, len(boards)):
            move = game.moves[ply - 1]
            observers.tell("move_played", game=_so_far(game, ply), move=move, board=boards[ply])
    observers.tell("game_finished", game=game)


def _so_far(game: GameRecord, plies: int) -> GameRecord:
    """Return the game after so many moves. Only `game_finished` hears of a result."""
    return replace(
        game,
        moves=game.moves[:plies],
        times=game.times[:plies],
        infos=game.infos[:plies],
        movers=game.movers[:plies],
        final_board=game.final_board if plies == len(game.moves) else None,
        winner=None,
        reason="",
        forfeit=None,
        fault=None,
        last_info=None,
        last_side=None,
        finished=False,
    )
