"""Why a game has ended. OpenSpiel tells only who won, so the rest is read from the last state."""

from collections.abc import Callable, Mapping
from itertools import groupby
from typing import TYPE_CHECKING, TypeAlias

from plyground import Side
from plyground_plugins.games.openspiel import games
from plyground_plugins.games.openspiel.diagrams import LAYOUTS

if TYPE_CHECKING:
    from plyground_plugins.games.openspiel.board import OpenSpiel

Reason: TypeAlias = str | Callable[["OpenSpiel"], str]

_HIVE_MOVE_LIMIT = 500
_FIFTY_MOVES = 100  # plies


def reason(board: "OpenSpiel", winner: Side | None) -> str:
    """The reason for the result of a finished game, or "" for a game that is not known here."""
    if_won, if_drawn = _REASONS.get(board.game, ("", ""))
    found = if_drawn if winner is None else if_won
    return found if isinstance(found, str) else found(board)


def _breakthrough_win(board: "OpenSpiel") -> str:
    top, *_, bottom = LAYOUTS["breakthrough"].rows(str(board.state()))
    return "reached_the_far_row" if "w" in top or "b" in bottom else "captured_every_piece"


def _chess_draw(board: "OpenSpiel") -> str:
    state = board.state()
    if state.is_repetition_draw():
        return "repetition"
    if not state.board().has_legal_moves():
        return "stalemate"
    return "fifty_moves" if _quiet_plies(board) >= _FIFTY_MOVES else "insufficient_material"


def _antichess_win(board: "OpenSpiel") -> str:
    placement = str(board.state()).split()[0]
    return "lost_every_piece" if placement.islower() or placement.isupper() else "had_no_move"


def _antichess_draw(board: "OpenSpiel") -> str:
    return "fifty_moves" if _quiet_plies(board) >= _FIFTY_MOVES else "repetition"


def _crazyhouse_win(board: "OpenSpiel") -> str:
    state = board.state()
    is_mate = state.in_check() and not state.board().has_legal_moves()
    return "checkmate" if is_mate else "king_of_the_hill"


def _quiet_plies(board: "OpenSpiel") -> int:
    """The plies since a capture or a pawn's move, which a FEN has as its last field but one."""
    return int(str(board.state()).split()[-2])


def _shogi_win(board: "OpenSpiel") -> str:
    state = board.state()
    if state.is_repetition_end():
        return "perpetual_check_by_opponent"
    if state.board().has_legal_moves(False):  # which is not to leave out drops
        return "entering_king"
    return "checkmate" if state.in_check() else "opponent_cannot_move"


def _shogi_draw(board: "OpenSpiel") -> str:
    return "repetition" if board.state().is_repetition_end() else "both_kings_entered"


def _go_ending(board: "OpenSpiel") -> str:
    """Cursor Go, which has no limit of its own, plays on after a repetition until two passes."""
    passes = (board.setting("board_size") ** 2,) * 2
    if board.game == "cursor_go" or board.actions[-2:] == passes:
        return "after_two_passes"
    return "at_the_move_limit"


def _go_win(board: "OpenSpiel") -> str:
    return f"more_points_{_go_ending(board)}"


def _go_draw(board: "OpenSpiel") -> str:
    state = games.load(board.game, board.parameters).new_initial_state()
    positions = [LAYOUTS["go"].rows(str(state))]
    for action in board.actions:
        state.apply_action(action)
        positions.append(LAYOUTS["go"].rows(str(state)))
    changes = [tuple(rows) for rows, _ in groupby(positions)]  # a pass repeats nothing
    if len(set(changes)) < len(changes):
        return "repetition"
    return f"equal_points_{_go_ending(board)}"


def _gomoku_win(board: "OpenSpiel") -> str:
    return "opponent_made_a_line" if board.setting("anti") else "made_a_line"


def _hive_draw(board: "OpenSpiel") -> str:
    if len(board.actions) >= _HIVE_MOVE_LIMIT:
        return "move_limit"
    # Only the tensor could tell these apart, and with a tile off the board, OpenSpiel would write
    # outside it.
    return "out_of_room_or_both_queens_surrounded"


def _lines_of_action_win(board: "OpenSpiel") -> str:
    state = board.state()
    symbol = "x" if state.returns()[0] > 0 else "o"
    rows = LAYOUTS["lines_of_action"].rows(str(state))
    apart = {(y, x) for y, row in enumerate(rows) for x, each in enumerate(row) if each == symbol}
    group = [apart.pop()]
    for y, x in group:
        touching = {cell for cell in apart if abs(cell[0] - y) <= 1 and abs(cell[1] - x) <= 1}
        apart -= touching
        group.extend(touching)
    return "opponent_cannot_move" if apart else "joined_every_piece"


def _lines_of_action_draw(board: "OpenSpiel") -> str:
    return "move_limit" if len(board.actions) >= board.setting("max_game_length") else "repetition"


def _morris_win(board: "OpenSpiel") -> str:
    men = str(board.state()).split()[-2:]
    return "opponent_has_two_men" if "2" in men else "opponent_cannot_move"


def _nim_win(board: "OpenSpiel") -> str:
    return "opponent_took_the_last_object" if board.setting("is_misere") else "took_the_last_object"


def _pentago_draw(board: "OpenSpiel") -> str:
    return "both_made_a_line" if "." in str(board.state()) else "full_board"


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
