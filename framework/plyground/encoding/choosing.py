"""Which encoding a registered game has."""

from collections.abc import Sequence

from plyground.core.board import Board
from plyground.core.encoding import Encoding
from plyground.drawing.grid import grid_of
from plyground.encoding import limits
from plyground.encoding.contract import checked_encoding
from plyground.encoding.derived import DerivedEncoding
from plyground.encoding.deriving import derive_scheme
from plyground.encoding.sample import SampleGame, some_boards
from plyground.errors import blaming_board
from plyground.registry.catalog import Entry

_BOARDS_CHECKED = 300


def check_size(entry: Entry, start: Board) -> None:
    """Refuse at once a game whose start shows that it is too large to learn.

    What shows only later is refused by `sample_games` or `encoding_of`, as soon as they see it.
    """
    with blaming_board():
        limits.LEGAL_MOVES.check(len(start.legal_moves()))
    if entry.encoding:
        checked_encoding(entry.encoding, [start])
    elif grid := grid_of(start):
        limits.CELLS.check(len(grid.cells))


def encoding_of(entry: Entry, games: Sequence[SampleGame], *, is_for_a_model: bool) -> Encoding:
    """Its author's, or else one that is worked out from these games of it.

    Only a model gets to read a board's own fields and evaluation, and only a plugin's: those of a
    bundled board may change in any release, and a stored model must outlast that.
    """
    if entry.encoding:
        last_boards = [game.boards[-1] for game in games[:_BOARDS_CHECKED]]
        boards = some_boards(games, _BOARDS_CHECKED) + last_boards
        return checked_encoding(entry.encoding, boards)
    only_what_it_shows = entry.is_bundled or not is_for_a_model
    with blaming_board():
        return DerivedEncoding(derive_scheme(games, only_what_it_shows=only_what_it_shows))
