"""Portable Game Notation, for chess."""

from collections.abc import Iterator, Mapping, Sequence

from plyground import Board, SpecError, move_names
from plyground_plugins.archives.portable import PortableNotation, numbered
from plyground_plugins.archives.syntax import WrittenGame

_USUAL_RULES = ("", "?", "standard", "chess", "normal", "from position")


class Pgn(PortableNotation):
    """Moves are written in Standard Algebraic Notation, and `1-0` is a win for White."""

    board = "chess"
    colours = ("White", "Black")

    def _moves(self, written: WrittenGame, tags: Mapping[str, str]) -> Sequence[str]:
        variant = tags.get("variant", "")
        if variant.lower() not in _USUAL_RULES:
            raise SpecError(f"it is a game of {variant[:40]}, and only standard chess is read")
        for move in written.moves:
            if move in ("--", "Z0"):
                raise SpecError(f"it has a null move ({move}), and in chess nobody may pass")
        # "0-0" is castling, unless the tag says that both sides lost.
        if tags.get("result") == "0-0" and not written.result and written.moves[-1:] == ["0-0"]:
            return written.moves[:-1]
        return written.moves

    def _phrases(self, start: Board, moves: Sequence[str], is_set_up: bool) -> Iterator[str]:
        move_number = int(str(start.view()["fen"]).split()[-1])
        return numbered(move_names(start, moves), 2 * (move_number - 1) + start.to_move())
