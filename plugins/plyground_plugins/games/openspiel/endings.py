"""Why a game has ended. OpenSpiel tells only who won, so the rest is read from the last state."""

from collections.abc import Callable, Mapping
from itertools import groupby
from typing import Any, NamedTuple, TypeAlias

from plyground import Side
from plyground_plugins.games.openspiel import games
from plyground_plugins.games.openspiel.diagrams import LAYOUTS
from plyground_plugins.games.openspiel.parameters import Parameters

_HIVE_MOVE_LIMIT = 500
_FIFTY_MOVES = 100  # plies


class End(NamedTuple):
    """A finished game, with its last `pyspiel.State`."""

    game: str
    parameters: Parameters
    actions: tuple[int, ...]
    state: Any

    def setting(self, name: str) -> Any:
        """The value of one of the game's parameters."""
        return games.settings(self.game, self.parameters)[name]


Reason: TypeAlias = str | Callable[[End], str]


def reason(end: End, winner: Side | None) -> str:
    """The reason for the result of a finished game, or "" for a game that is not known here."""
    if_won, if_drawn = _REASONS.get(end.game, ("", ""))
    found = if_drawn if winner is None else if_won
    return found if isinstance(found, str) else found(end)


def _breakthrough_win(end: End) -> str:
    top, *_, bottom = LAYOUTS["breakthrough"].rows(str(end.state))
    return "reached_the_far_row" if "w" in top or "b" in bottom else "captured_every_piece"


def _chess_draw(end: End) -> str:
    state = end.state
    if state.is_repetition_draw():
        return "repetition"
    if not state.board().has_legal_moves():
        return "stalemate"
    return "fifty_moves" if _quiet_plies(end) >= _FIFTY_MOVES else "insufficient_material"


def _antichess_win(end: End) -> str:
    placement = str(end.state).split()[0]
    return "lost_every_piece" if placement.islower() or placement.isupper() else "had_no_move"


def _antichess_draw(end: End) -> str:
    return "fifty_moves" if _quiet_plies(end) >= _FIFTY_MOVES else "repetition"


def _crazyhouse_win(end: End) -> str:
    state = end.state
    is_mate = state.in_check() and not state.board().has_legal_moves()
    return "checkmate" if is_mate else "king_of_the_hill"


def _quiet_plies(end: End) -> int:
    """The plies since a capture or a pawn's move, which a FEN has as its last field but one."""
    return int(str(end.state).split()[-2])


def _shogi_win(end: End) -> str:
    state = end.state
    if state.is_repetition_end():
        return "perpetual_check_by_opponent"
    if state.board().has_legal_moves(False):  # which is not to leave out drops
        return "entering_king"
    return "checkmate" if state.in_check() else "opponent_cannot_move"


def _shogi_draw(end: End) -> str:
    return "repetition" if end.state.is_repetition_end() else "both_kings_entered"


def _go_ending(end: End) -> str:
    """Cursor Go, which has no limit of its own, plays on after a repetition until two passes."""
    passes = (end.setting("board_size") ** 2,) * 2
    if end.game == "cursor_go" or end.actions[-2:] == passes:
        return "after_two_passes"
    return "at_the_move_limit"


def _go_win(end: End) -> str:
    return f"more_points_{_go_ending(end)}"


def _go_draw(end: End) -> str:
    state = games.load(end.game, end.parameters).new_initial_state()
    positions = [LAYOUTS["go"].rows(str(state))]
    for action in end.actions:
        state.apply_action(action)
        positions.append(LAYOUTS["go"].rows(str(state)))
    changes = [tuple(rows) for rows, _ in groupby(positions)]  # a pass repeats nothing
    if len(set(changes)) < len(changes):
        return "repetition"
    return f"equal_points_{_go_ending(end)}"


def _gomoku_win(end: End) -> str:
    return "opponent_made_a_line" if end.setting("anti") else "made_a_line"


def _hive_draw(end: End) -> str:
    if len(end.actions) >= _HIVE_MOVE_LIMIT:
        return "move_limit"
    # Only the tensor could tell these apart, and with a tile off the board, OpenSpiel would write
    # outside it.
    return "out_of_room_or_both_queens_surrounded"


def _lines_of_action_win(end: End) -> str:
    state = end.state
    symbol = "x" if state.returns()[0] > 0 else "o"
    rows = LAYOUTS["lines_of_action"].rows(str(state))
    apart = {(y, x) for y, row in enumerate(rows) for x, each in enumerate(row) if each == symbol}
    group = [apart.pop()]
    for y, x in group:
        touching = {cell for cell in apart if abs(cell[0] - y) <= 1 and abs(cell[1] - x) <= 1}
        apart -= touching
        group.extend(touching)
    return "opponent_cannot_move" if apart else "joined_every_piece"


def _lines_of_action_draw(end: End) -> str:
    return "move_limit" if len(end.actions) >= end.setting("max_game_length") else "repetition"


def _morris_win(end: End) -> str:
    men = str(end.state).split()[-2:]
    return "opponent_has_two_men" if "2" in men else "opponent_cannot_move"


def _nim_win(end: End) -> str:
    return "opponent_took_the_last_object" if end.setting("is_misere") else "took_the_last_object"


def _pentago_draw(end: End) -> str:
    return "both_made_a_line" if "." in str(end.state) else "full_board"


_IN_A_ROW = ("made_a_line", "full_board")
_MORE_SEEDS = ("more_seeds", "equal_seeds")

# For each game, the reason for a win and the reason for a draw.
_REASONS: Mapping[str, tuple[Reason, Reason]] = {
    "amazons": ("opponent_cannot_move", ""),
    "antichess": (_antichess_win, _antichess_draw),
    "breakthrough": (_breakthrough_win, ""),
    "checkers": ("opponent_cannot_move", "forty_moves_with_no_capture"),
    "chess": ("checkmate", _chess_draw),
    "chinese_checkers": ("brought_every_piece_across", "move_limit"),
    "clobber": ("opponent_cannot_move", ""),
    "connect_four": _IN_A_ROW,
    "crazyhouse": (_crazyhouse_win, _chess_draw),
    "cursor_go": (_go_win, _go_draw),
    "dots_and_boxes": ("more_boxes", "equal_boxes"),
    "go": (_go_win, _go_draw),
    "gomoku": (_gomoku_win, "full_board"),
    "havannah": ("made_a_ring_bridge_or_fork", "full_board"),
    "hex": ("joined_the_edges", ""),
    "hive": ("surrounded_the_queen", _hive_draw),
    "lines_of_action": (_lines_of_action_win, _lines_of_action_draw),
    "mancala": _MORE_SEEDS,
    "mnk": _IN_A_ROW,
    "nim": (_nim_win, ""),
    "nine_mens_morris": (_morris_win, "move_limit"),
    "othello": ("more_discs", "equal_discs"),
    "oware": _MORE_SEEDS,
    "pentago": ("made_a_line", _pentago_draw),
    "quoridor": ("reached_the_far_row", "move_limit"),
    "shogi": (_shogi_win, _shogi_draw),
    "tic_tac_toe": _IN_A_ROW,
    "twixt": ("joined_the_edges", "no_hole_left"),
    "ultimate_tic_tac_toe": ("made_a_line", "no_board_left"),
    "xiangqi": ("opponent_cannot_move", "move_limit"),
    "y": ("joined_the_edges", ""),
}
