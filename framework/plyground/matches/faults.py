"""The account of a forfeit, with a command that makes it happen again."""

import shlex
import sys

from plyground.core.board import Board, Outcome
from plyground.core.moves import Side, other
from plyground.core.record import Fault, GameRecord
from plyground.core.settings import MatchSettings
from plyground.core.spec import Spec
from plyground.core.turn import Forfeit
from plyground.errors import blaming_board
from plyground.matches.board_faults import check_position
from plyground.positions.position import Position
from plyground.registry.registry import Registry

DRAWN_ON_TIME = Outcome(None, "timeout_against_insufficient_material")


def fault_of(forfeit: Forfeit, board: Board, reproduce: str) -> Fault:
    """The full account of a forfeit on `board`; or `BoardError`, if the board is to blame."""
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
    """A command that gives the player `spec` the same turns as `side` had in `game`."""
    if not spec:
        return ""
    players = ["random", "random"]
    players[side] = f"./{spec}" if spec.startswith("-") else spec
    words = ["plyground", *(word for file in registry.files for word in ("--plugin", file))]
    words += ["play", *players, "--board", game.board, "--game-seed", str(game.seed)]
    plies = game.opening_plies
    for flag, moves in (("--from", game.moves[:plies]), ("--follow", game.moves[plies:])):
        words += [flag, ",".join(moves)] if moves else []
    words += [*_flags(settings), "--no-save"]
    if sys.platform == "win32":
        return " ".join(f'"{word}"' if {" ", ","} & set(word) else word for word in words)
    return shlex.join(words)


def _flags(settings: MatchSettings) -> list[str]:
    """Those of `play` for the settings that are not at their defaults."""
    flags = []
    for name in ("move_time", "clock", "grace", "startup_time", "max_plies", "memory"):
        value = getattr(settings, name)
        if value != getattr(MatchSettings, name):
            flags += [f"--{name.replace('_', '-')}", str(value)]
    if settings.isolate is not None:
        flags.insert(0, "--isolate" if settings.isolate else "--in-process")
    if settings.sandbox:
        flags.append("--sandbox")
    if settings.forfeit_unreachable:
        flags.append("--forfeit-unreachable")
    return flags


def is_drawn_on_time(forfeit: Forfeit, position: Position, registry: Registry) -> bool:
    """Whether the side to move ran out of time against an opponent who could never have won."""
    can_win = registry.boards[Spec.parse(position.spec).name].can_win
    if forfeit.code != "timeout" or not can_win:
        return False
    with blaming_board():
        return not can_win(position.board, other(position.board.to_move()))
