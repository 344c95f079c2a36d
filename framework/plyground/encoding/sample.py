"""Seeded random games, from which all else about a game is worked out."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from plyground.core.board import Board, Outcome
from plyground.core.moves import Move
from plyground.encoding import limits
from plyground.errors import BoardError, SpecError, blaming_board

MAX_PLIES = 400
"""Some games never end, so a game is cut short here."""
_SAMPLE_PLIES = 16_000
_SAMPLE_MOVES = 1_500_000  # the legal ones, which are what a large board's time goes on
_MOST_GAMES = 600


@dataclass(frozen=True)
class SampleGame:
    """A random game."""

    boards: list[Board]
    """From the start to the last, so there is one more than there are moves."""
    moves: list[Move]
    legal_moves: list[Sequence[Move]]
    """Those from which each move was chosen."""
    outcome: Outcome | None
    """None if it was cut short."""


def sample_games(start: Board) -> list[SampleGame]:
    """About as many plies for any game, and the same ones on every machine.

    `SpecError` says that the game has too many moves to learn, or none.
    """
    rng = Random(0)
    games: list[SampleGame] = []
    seen: set[Move] = set()
    plies = moves = 0
    while plies < _SAMPLE_PLIES and moves < _SAMPLE_MOVES and len(games) < _MOST_GAMES:
        with blaming_board():
            games.append(random_game(start, rng))
        if not games[-1].moves:
            raise SpecError("there is nothing to learn, as this game is over before it starts")
        seen.update(*games[-1].legal_moves)
        limits.MOVES.check(len(seen))
        plies += len(games[-1].moves)
        moves += sum(map(len, games[-1].legal_moves))
    return games


def some_boards(games: Sequence[SampleGame], most: int) -> list[Board]:
    """The start, and other boards from all through these games. None is a last one."""
    boards = [board for game in games for board in game.boards[1:-1]]
    return [games[0].boards[0], *Random(0).sample(boards, min(most, len(boards)))]


def random_game(start: Board, rng: Random) -> SampleGame:
    """One game, which is cut short after `MAX_PLIES`."""
    boards = [start]
    moves: list[Move] = []
    legal_moves = []
    while len(moves) < MAX_PLIES and (legal := boards[-1].legal_moves()):
        limits.LEGAL_MOVES.check(len(legal))
        legal_moves.append(legal)
        index = int(rng.random() * len(legal))  # `choice` may change with Python
        moves.append(sorted(legal)[index])  # a board that lists a set has no order of its own
        boards.append(boards[-1].play(moves[-1]))
    outcome = boards[-1].outcome()
    is_stuck = not (outcome or legal)
    if is_stuck or (outcome and outcome.winner not in (0, 1, None)):
        raise BoardError(
            f"the board has no legal move after {' '.join(moves) or 'no moves'}, and its outcome"
            f" is {outcome!r}; give Outcome(0, 1 or None), or add a pass"
        )
    return SampleGame(boards, moves, legal_moves, outcome)
