"""Random games, played in place on one of OpenSpiel's states. A move's key is its action."""

from collections.abc import Hashable, Sequence
from random import Random
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # every process loads this module, and most play none of these games
    from plyground import Played
    from plyground_plugins.games.openspiel.board import OpenSpiel

_MAX_PLIES = 600  # some games never end
_FILLING = frozenset({"gomoku", "havannah", "hex", "mnk", "tic_tac_toe", "y"})
"""Once the chance to swap has gone, the sides take turns to fill any empty cell."""


class OpenSpielPlayout:
    """Copying the state and naming its moves would cost ten times more than playing them."""

    def move_keys(self, board: "OpenSpiel", moves: Sequence[str]) -> Sequence[Hashable]:
        """OpenSpiel's number for each of these legal moves."""
        return list(map(board.action_for, moves))

    def run(self, board: "OpenSpiel", rng: Random, played: "Played") -> float:
        """Side 0's points in one random game, whose moves are added to `played`."""
        state = board.state()
        by_player = played if board.first_player == 0 else (played[1], played[0])
        if board.game in _FILLING:
            _play_any(state, 2 - len(board.actions), rng, by_player)
            _fill(state, rng, by_player)
        else:
            _play_any(state, min(_MAX_PLIES, board.plies_left()), rng, by_player)
        gain = state.returns()[board.first_player]
        if gain == 0:
            return 0.5
        return 1.0 if gain > 0 else 0.0


def _play_any(state: Any, plies: int, rng: Random, played: "Played") -> None:
    draw = rng.random
    for _ in range(plies):
        legal = state.legal_actions()
        if not legal:
            return
        action = legal[int(draw() * len(legal))]  # quicker than `rng.choice`
        played[state.current_player()].append(action)
        state.apply_action(action)


def _fill(state: Any, rng: Random, played: "Played") -> None:
    """Ask for the empty cells only once, since that is most of the cost of a move."""
    draw = rng.random
    empty = state.legal_actions()
    player = state.current_player()
    while not state.is_terminal():
        action = empty.pop(int(draw() * len(empty)))
        played[player].append(action)
        state.apply_action(action)
        player = 1 - player
