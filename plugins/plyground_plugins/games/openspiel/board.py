"""An OpenSpiel state as a board."""

import re
import sys
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import Any, Self

from plyground import Board, Diagram, IllegalMoveError, Move, Outcome, Side
from plyground.text import listing, quoted
from plyground_plugins.games.openspiel import endings, games
from plyground_plugins.games.openspiel.diagrams import LAYOUTS
from plyground_plugins.games.openspiel.parameters import Parameters
from plyground_plugins.games.openspiel.text import plain, tidy
from plyground_plugins.games.views import OpenSpielView

# In these games, the text, the mover and the number of moves played are the whole state. The rest
# keep more: earlier positions, moves since a capture, or a half-made move.
TEXT_IS_WHOLE = frozenset(
    {
        "breakthrough",
        "clobber",
        "connect_four",
        "dots_and_boxes",
        "gomoku",
        "havannah",
        "hex",
        "mancala",
        "mnk",
        "nim",
        "nine_mens_morris",
        "othello",
        "pentago",
        "tic_tac_toe",
        "ultimate_tic_tac_toe",
        "y",
    }
)
# In these, an action has a name of its own, which does not depend on the position.
NAMES_ARE_FIXED = frozenset(
    {
        "breakthrough",
        "checkers",
        "clobber",
        "connect_four",
        "dots_and_boxes",
        "go",
        "gomoku",
        "havannah",
        "hex",
        "lines_of_action",
        "mnk",
        "othello",
        "pentago",
        "tic_tac_toe",
        "y",
    }
)
# OpenSpiel's Oware fails, and does not end, once it has gone on for this long.
_MAX_OWARE_MOVES = 1000


@dataclass(frozen=True)
class OpenSpiel(Board):
    """A position of one of OpenSpiel's games. Side 0 is whoever moves first."""

    game: str
    parameters: Parameters
    actions: tuple[int, ...]
    """OpenSpiel's numbers for the moves so far."""
    _state: Any = field(compare=False, repr=False)
    first_player: int = field(compare=False, repr=False)
    """OpenSpiel's number for side 0."""

    @classmethod
    def after(cls, game: str, parameters: Parameters, actions: tuple[int, ...] = ()) -> Self:
        """The board after some legal actions."""
        state = games.load(game, parameters).new_initial_state()
        first_player = max(0, state.current_player())
        for action in actions:
            state.apply_action(action)
        return cls(game, parameters, actions, state, first_player)

    def __reduce__(self) -> tuple[object, ...]:
        return self.after, (self.game, self.parameters, self.actions)

    def state(self) -> Any:
        """A copy of the `pyspiel.State`, for OpenSpiel's own bots and algorithms."""
        return self._state.clone()

    def move_for(self, action: int) -> Move:
        """The move that stands for one of the state's legal actions."""
        return {number: move for move, number in self._moves.items()}[action]

    def action_for(self, move: Move) -> int:
        """OpenSpiel's number for a legal move."""
        return self._moves[move]

    def plies_left(self) -> int:
        """How many more moves OpenSpiel can safely be given."""
        return _MAX_OWARE_MOVES - len(self.actions) if self.game == "oware" else sys.maxsize

    def to_move(self) -> Side:
        return 0 if self._state.current_player() == self.first_player else 1

    def legal_moves(self) -> tuple[Move, ...]:
        return tuple(self._moves)

    def play(self, move: Move) -> Self:
        action = self._moves[move]
        state = self._state.child(action)
        actions = (*self.actions, action)
        return type(self)(self.game, self.parameters, actions, state, self.first_player)

    def outcome(self) -> Outcome | None:
        if not self._state.is_terminal():
            return None if self.plies_left() else Outcome(None, "move_limit")
        gain = self._state.returns()[self.first_player]
        winner: Side | None = None
        if gain != 0:
            winner = 0 if gain > 0 else 1
        end = endings.End(self.game, self.parameters, self.actions, self._state)
        return Outcome(winner, endings.reason(end, winner))

    def parse_move(self, text: str) -> Move:
        """Also reads a move's name in the diagram, OpenSpiel's spelling, and its last words."""
        typed = _as_move(text)
        if typed in self._moves:
            return typed
        diagram = self.diagram()
        names = diagram.move_names if diagram else {}
        meant = [move for move, name in names.items() if _bare(name) == _bare(typed)]
        if not meant:
            ending = f"_{typed}".lower()
            meant = [move for move in self._moves if f"_{move}".lower().endswith(ending)]
        if len(meant) == 1:
            return meant[0]
        if not names:
            return super().parse_move(text)
        choices = listing(list(names.values()))
        raise IllegalMoveError(f"{quoted(text)} is not legal here; choose from {choices}")

    def key(self) -> Hashable:
        if self.game not in TEXT_IS_WHOLE:
            return self.game, self.parameters, self.actions
        return self.game, self.parameters, str(self._state), self.to_move(), len(self.actions)

    def view(self) -> OpenSpielView:
        return {
            "game": self.game,
            "parameters": games.settings(self.game, self.parameters),
            "squares": games.squares(self.game, self.parameters),
            "text": plain(str(self._state)),
            "actions": list(self.actions),
            "legal_actions": list(self._moves.values()),
        }

    def diagram(self) -> Diagram | None:
        if not self._is_drawn():
            return None
        return LAYOUTS[self.game].diagram(str(self._state), self._moves, self.first_player)

    def __str__(self) -> str:
        if self._is_drawn():
            return super().__str__()
        return tidy(self.game, games.settings(self.game, self.parameters), str(self._state))

    def _is_drawn(self) -> bool:
        is_flat = dict(self.parameters).get("dims", 2) == 2
        return self.game in LAYOUTS and is_flat

    @cached_property
    def _moves(self) -> dict[Move, int]:
        """Each legal move's action. Actions that share a name get their numbers too: `e4~17`."""
        state = self._state
        actions = state.legal_actions()
        if not (actions and self.plies_left()):
            return {}
        player = state.current_player()
        if self.game in NAMES_ARE_FIXED:
            known = _fixed_names(self.game, self.parameters, player)
            return {known(action): action for action in actions}
        names = [_as_move(state.action_to_string(player, action)) for action in actions]
        moves = dict(zip(names, actions, strict=True))
        if len(moves) == len(actions):
            return moves
        uses = Counter(names)
        return {
            name if uses[name] == 1 else f"{name}~{action}": action
            for name, action in zip(names, actions, strict=True)
        }


@lru_cache(maxsize=128)
def _fixed_names(game: str, parameters: Parameters, player: int) -> Callable[[int], Move]:
    """A function that names a player's actions, and asks OpenSpiel only once for each."""
    state = games.load(game, parameters).new_initial_state()
    return cache(lambda action: _as_move(state.action_to_string(player, action)))


@lru_cache(maxsize=1 << 14)
def _as_move(text: str) -> Move:
    """`x(0,2)` becomes `x_0_2`."""
    return "_".join(re.findall(r"[^\s,:;()]+", text))


def _bare(name: str) -> str:
    """`A2xB3`, `a2-b3` and `a2 b3` all become `a2b3`."""
    return re.sub(r"(?<=\d)[-_x](?=[a-z])|(?<=[a-z])_", "", name.lower())
