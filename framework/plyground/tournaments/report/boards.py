"""What the pages call a board and its moves."""

from collections.abc import Sequence

from plyground.core.board import Board
from plyground.core.record import BoardOrigin
from plyground.core.spec import Spec
from plyground.positions.numbering import move_number
from plyground.positions.origin import board_problem
from plyground.registry.registry import Registry
from plyground.text import plain


def variant_of(spec: str, origin: BoardOrigin, registry: Registry) -> str:
    """What the board's title leaves unsaid, such as "width 9, height 7"; often nothing."""
    options = Spec.parse(spec).options
    if not board_problem(spec, origin, registry):
        game = registry.boards.describe(spec)
        changed = Spec.parse(game.spec_with(options)).options
        in_the_title = Spec.parse(game.spec).options
        options = {key: value for key, value in changed.items() if key not in in_the_title}
    return ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in options.items())


def own_numbers(spec: str, boards: Sequence[Board], registry: Registry) -> list[str]:
    """The number of the move from each board; or none, if they just count up from 1."""
    numbers = [plain(move_number(spec, board, ply, registry)) for ply, board in enumerate(boards)]
    if numbers == [f"{ply + 1}." for ply in range(len(boards))]:
        return []
    return numbers
