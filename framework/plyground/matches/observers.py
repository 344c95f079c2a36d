"""Telling plugins' observer hooks of games."""

from dataclasses import replace

from plyground.core.record import GameRecord
from plyground.matches.referee import Listener, PlayedMove, RefereedGame
from plyground.positions.position import History
from plyground.registry.observers import Observers
from plyground.registry.registry import Registry


class ToObservers(Listener):
    """Passes a game on as it is played."""

    def __init__(self, observers: Observers) -> None:
        self._observers = observers

    def started(self, game: RefereedGame) -> None:
        self._observers.tell("game_started", game=game.record())

    def moved(self, game: RefereedGame, move: PlayedMove) -> None:
        if "move_played" in self._observers:
            record = _so_far(game.record(), len(game.boards) - 1)
            self._observers.tell(
                "move_played", game=record, move=move.choice.move, board=game.boards[-1]
            )

    def finished(self, game: RefereedGame) -> None:
        self._observers.tell("game_finished", game=game.record())


def observers_of(registry: Registry) -> list[Listener]:
    """The listener for a registry's observers, if it has any."""
    return [ToObservers(registry._observers)] if registry._observers else []


def replay_to_observers(game: GameRecord, registry: Registry) -> None:
    """Tell observers of a game that was played in another process."""
    observers = registry._observers
    if "game_started" in observers:
        observers.tell("game_started", game=_so_far(game, game.opening_plies))
    if "move_played" in observers:
        boards = History(game.board, game.moves, registry).boards
        for ply in range(game.opening_plies + 1, len(boards)):
            move = game.moves[ply - 1]
            observers.tell("move_played", game=_so_far(game, ply), move=move, board=boards[ply])
    observers.tell("game_finished", game=game)


def _so_far(game: GameRecord, plies: int) -> GameRecord:
    """Only `game_finished` hears of a result."""
    moves = game.moves[:plies]
    return replace(
        game,
        moves=moves,
        times=game.times[:plies],
        infos=game.infos[:plies],
        winner=None,
        reason="",
        forfeit=None,
        fault=None,
        finished=False,
    )
