"""Boards as observations and moves as actions, for the environments and the bots they train."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple, SupportsIndex
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from plyground.core.board import Board
from plyground.core.encoding import UNNUMBERED, Encoding
from plyground.core.moves import Move
from plyground.core.spec import Spec
from plyground.encoding.choosing import check_size, encoding_of
from plyground.encoding.sample import SampleGame, sample_games, some_boards
from plyground.errors import BoardError, IllegalMoveError
from plyground.matches.openings import live_position
from plyground.positions.position import load_board
from plyground.registry.registry import Registry, installed

_LEAST_SPARE_ACTIONS = 64
_RARE_GAMES = 2  # a move that was legal in no more games than this was nearly missed
_BOARDS_MEASURED = 200


class Translator:
    """Turns the boards of one game into observations, and actions back into its moves.

    The numbers are the same in every process. The first translator of a game takes a moment to
    make, so a bot should make it at its top level, which is off the clock.
    """

    def __init__(self, board: str, registry: Registry | None = None) -> None:
        self.registry = registry or installed()
        self.start = live_position(board, (), self.registry)
        study = _study(self.start.spec, self.registry)
        self._encoding = study.encoding
        self._spare_count = study.spare_count
        self.action_count = study.encoding.move_count + study.spare_count
        self.observation_size = study.size + 2
        self.planes = study.encoding.planes
        """How many planes an observation starts with, and their height and width."""
        self.is_binary = study.is_binary
        """Whether each number of an observation is 0 or 1."""

    def __reduce__(self) -> tuple[object, ...]:
        return Translator, (self.start.spec, self.registry)

    def observation(self, board: Board) -> NDArray[np.float32]:
        """The board as a flat array. It ends in 1, 0 if side 0 is to move, and else in 0, 1."""
        observation = np.zeros(self.observation_size, np.float32)
        board_size = self.observation_size - 2
        observation[:board_size] = self._encoding.observe(board)
        observation[board_size + board.to_move()] = 1
        return observation

    def action_mask(self, board: Board) -> NDArray[np.bool_]:
        """For each action, whether it is legal."""
        mask = np.zeros(self.action_count, np.bool_)
        mask[list(self.actions(board))] = True
        return mask

    def move(self, board: Board, action: SupportsIndex) -> Move:
        """The move that a legal action stands for."""
        actions = self.actions(board)
        if int(action) not in actions:
            raise IllegalMoveError(f"action {action} is not legal here; give the model the mask")
        return actions[int(action)]

    def actions(self, board: Board, legal: Sequence[Move] | None = None) -> dict[int, Move]:
        """Each legal action, and its move. Give the `legal` moves if you have them already."""
        if legal is None:
            legal = board.legal_moves()
        numbers = self._encoding.move_numbers(board, legal)
        actions = dict(zip(numbers, legal, strict=True))
        if UNNUMBERED not in actions:
            return actions

        if len(legal) > self.action_count:
            raise BoardError(
                f"{self.start.spec} has {len(legal)} legal moves here, and random games suggested "
                f"only {self.action_count} actions; register the board with an `encoding`"
            )
        del actions[UNNUMBERED]
        for move, number in sorted(zip(legal, numbers, strict=True)):
            if number == UNNUMBERED:
                actions[self._free_action(move, actions)] = move
        return actions

    def _free_action(self, move: Move, taken: dict[int, Move]) -> int:
        """The move's usual spare action; or else the next that no legal move has, spare or not."""
        action = self.action_count - 1 - crc32(move.encode()) % (self._spare_count or 1)
        while action in taken:
            action = (action + 1) % self.action_count
        return action


class _Study(NamedTuple):
    """What random games have shown of a game."""

    encoding: Encoding
    size: int
    is_binary: bool
    spare_count: int


@lru_cache(maxsize=32)
def _study(spec: str, registry: Registry) -> _Study:
    entry = registry.boards[Spec.name_of(spec)].loaded()
    start = load_board(spec, registry=registry)
    check_size(entry, start)
    games = sample_games(start)
    encoding = encoding_of(entry, games, is_for_a_model=False)
    seen = np.array([encoding.observe(board) for board in some_boards(games, _BOARDS_MEASURED)])
    needs_spares = not entry.encoding and _has_rare_moves(games)  # an author numbers every move
    most_legal = max(len(legal) for game in games for legal in game.legal_moves)
    return _Study(
        encoding,
        size=seen.shape[1],
        is_binary=bool(np.isin(seen, (0, 1)).all()),
        spare_count=max(_LEAST_SPARE_ACTIONS, 2 * most_legal) if needs_spares else 0,
    )


def _has_rare_moves(games: Sequence[SampleGame]) -> bool:
    """Whether more games, or longer ones, would be likely to show more moves."""
    game_counts = Counter(move for game in games for move in set().union(*game.legal_moves))
    return min(game_counts.values()) <= _RARE_GAMES or not all(game.outcome for game in games)
