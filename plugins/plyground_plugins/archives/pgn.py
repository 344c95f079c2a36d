"""Portable Game Notation, for chess. Games of Othello are read from it too."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from plyground import Board, GameRecord, SpecError
from plyground_plugins.archives.othello import is_othello, othello_record
from plyground_plugins.archives.portable import PortableNotation
from plyground_plugins.archives.syntax import WrittenGame
from plyground_plugins.games.chess.chances import centipawns_of

if TYPE_CHECKING:
    from plyground import ReviewedMove

_USUAL_RULES = ("", "?", "standard", "chess", "normal", "from position")
_MAX_CENTIPAWNS = 10**9
_GLYPHS = {"inaccuracy": " $6", "mistake": " $2", "blunder": " $4"}
"""The standard's numbers for ?!, ? and ??."""


class Pgn(PortableNotation):
    """Moves are written in Standard Algebraic Notation, and `1-0` is a win for White."""

    board = "chess"
    colours = ("White", "Black")

    def _record(self, written: WrittenGame) -> GameRecord:
        if is_othello(written):
            return othello_record(written)
        return super()._record(written)

    def _moves(self, written: WrittenGame, tags: Mapping[str, str]) -> Sequence[str]:
        variant = tags.get("variant", "")
        if variant.lower() not in _USUAL_RULES:
            raise SpecError(f"it is a game of {variant[:40]}, and only standard chess is read")
        for move in ("--", "Z0"):
            if move in written.moves:
                raise SpecError(f"it has a null move ({move}), and in chess nobody may pass")
        # "0-0" is castling, unless the tag says that both sides lost.
        if tags.get("result") == "0-0" and not written.result and written.moves[-1:] == ["0-0"]:
            return written.moves[:-1]
        return written.moves

    def _first_ply(self, start: Board, is_set_up: bool) -> int:
        move_number = int(str(start.view()["fen"]).split()[-1])
        return 2 * (move_number - 1) + start.to_move()

    def _mark(self, move: "ReviewedMove") -> str:
        return _GLYPHS.get(move.verdict, "")

    def _lead(self, score: float, info: Mapping[str, object]) -> float:
        """In pawns. An engine's own figure is the more exact."""
        centipawns = info.get("centipawns")
        if type(centipawns) is not int or abs(centipawns) > _MAX_CENTIPAWNS:
            centipawns = centipawns_of(score)
        return centipawns / 100

    def _score(self, move: "ReviewedMove") -> str:
        """White's lead in pawns, or the moves to mate, from which programs draw a graph."""
        score = move.score if move.side == 0 else -move.score
        if move.value in ("win", "loss") and move.plies:
            moves_to_mate = move.plies // 2
            if not moves_to_mate:
                return ""
            return f"[%eval #{moves_to_mate if score > 0 else -moves_to_mate}]"
        return f"[%eval {centipawns_of(score) / 100:.2f}]"
