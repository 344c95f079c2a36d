"""Fast random games on OpenSpiel's boards, for Monte Carlo tree search."""

from collections.abc import Hashable, Sequence
from random import Random
from typing import TYPE_CHECKING

from plyground import Move

if TYPE_CHECKING:
    from plyground import Played
    from plyground_plugins.games.openspiel.board import OpenSpiel

_MAX_PLIES = 600  # some games never end


class OpenSpielPlayout:
    """Plays on one state in place, as copying it and naming its moves would cost ten times more."""

    def move_keys(self, board: "OpenSpiel", moves: Sequence[Move]) -> Sequence[Hashable]:
        """OpenSpiel's number for each of these legal moves."""
        actions = dict(zip(board.legal_moves(), board.state().legal_actions(), strict=True))
        return [actions[move] for move in moves]

    def run(self, board: "OpenSpiel", rng: Random, played: "Played") -> float:
        """Side 0's points in one random game, whose moves are added to `played`."""
        state = board.state()
        draw = rng.random
        side_0 = state.current_player() ^ board.to_move()  # as OpenSpiel numbers its players
        plies_left = state.get_game().max_game_length() - len(board.actions)
        for _ in range(min(_MAX_PLIES, plies_left)):
            legal = state.legal_actions()
            if not legal:
                break
            action = legal[int(draw() * len(legal))]
            played[state.current_player() ^ side_0].append(action)
            state.apply_action(action)
        gain = state.returns()[side_0]
        if gain == 0:
            return 0.5
        return 1.0 if gain > 0 else 0.0
