"""The checks of `plyground check`, for your own test suite."""

import warnings
from dataclasses import replace
from typing import Unpack

from plyground.checks.contract import boards, players
from plyground.checks.contract.result import Checked
from plyground.core.board import Board
from plyground.core.settings import Limits, MatchSettings
from plyground.core.turn import Player
from plyground.registry.registry import Registry, installed
from plyground.seats.resolving import resolve

__all__ = ["check_board", "check_player"]


def check_board(
    board: str | Board,
    *,
    games: int = boards.GAMES,
    seed: int = 0,
    registry: Registry | None = None,
) -> None:
    """Play random games from a board or a spec. AssertionError names each broken promise.

    A diagram that disagrees with the moves, and a slow board, each give a `UserWarning`.
    """
    _assert_none(boards.check(board, games, seed, registry or installed()))


def check_player(
    player: str | Player,
    *,
    board: str | None = None,
    games: int = players.GAMES,
    seed: int = 0,
    registry: Registry | None = None,
    ungraded: bool = False,
    **limits: Unpack[Limits],
) -> None:
    """Play a spec (in a child process) or a callable against random moves, twice over.

    A bot file or a program runs as it would when graded, but with no sandbox. With `ungraded`,
    it runs as in a match: in place, and with your environment variables.
    `board` defaults to the first that the player is registered for, or else to the default board.
    AssertionError names each broken promise. `Unavailable` means that it could not be checked.
    """
    registry = registry or installed()
    settings = replace(MatchSettings.from_keywords(**limits), isolate=True)
    source = resolve(player, registry)
    _assert_none(players.check(source, board, games, seed, registry, settings, ungraded=ungraded))


def _assert_none(checked: Checked) -> None:
    __tracebackhide__ = True
    for subject, warning in checked.warnings.items():
        warnings.warn(f"{subject}: {warning}", stacklevel=3)
    if not checked.problems:
        warnings.warn("a person at the terminal cannot be checked, so nothing was", stacklevel=3)
    elif checked.not_run or not checked.passed:
        found = [f"{check}: {problem}" for check, problem in checked.problems.items() if problem]
        if checked.not_run:
            found.append(f"not run: {', '.join(checked.not_run)}")
        raise AssertionError("\n".join(found))
