"""Portable Draughts Notation, for English checkers.

The same notation serves a dozen games with other rules, and many files do not say which they hold.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, ClassVar

from plyground import Board, GameRecord, IllegalMoveError, Move, Side, Spec, SpecError, load_board
from plyground_plugins.archives.portable import PortableNotation
from plyground_plugins.archives.syntax import WrittenGame

if TYPE_CHECKING:
    from plyground import ReviewedMove

_INTERNATIONAL = "international draughts (10 by 10)"
_GAME_TYPES = {
    "0": "chess",
    "20": _INTERNATIONAL,
    "22": "Italian draughts",
    "23": "pool checkers",
    "24": "Spanish draughts",
    "25": "Russian draughts",
    "26": "Brazilian draughts",
    "27": "Canadian draughts",
    "28": "Portuguese draughts",
    "29": "Czech draughts",
    "30": "Turkish draughts",
    "31": "Thai draughts",
    "40": "Frisian draughts",
    "41": "Spantsiretti draughts",
    "50": "Othello",
}
_OUT_OF_TWO: dict[str, Side | None] = {"2-0": 0, "0-2": 1, "1-1": None}
_MAX_READINGS = 32
_ENDS = re.compile(r"([0-9]{1,2})[-x:]([0-9]{1,2})")
_FROM_BLACKS_FRONT_ROW = re.compile(r"0?9\D|1[012]\D")
_PROSE_AFTER_A_MOVE = re.compile(r"(?<=\d)[A-Za-z]{3}\D*$")


class Pdn(PortableNotation):
    """Black moves first and has the first score, so `1-0` is a win for Black."""

    board = "checkers"
    colours = ("Black", "White")
    winners: ClassVar = {**PortableNotation.winners, **_OUT_OF_TWO}
    no_results = ("*", "0-0")
    own_tags: ClassVar = {"GameType": "21"}
    both_lose = "0-0"
    ends_with_result = False  # as PDN 3.0 has it, since 1-0 looks like a move

    _other_game = ""
    """The other kind of draughts that this file has shown signs of. A set-up may show none."""

    def _record(self, written: WrittenGame) -> GameRecord:
        fen = written.plain_tags.get("fen", "")
        # Where a FEN does not say who moves, the game's first move does.
        if (
            fen.startswith("?")
            and written.moves
            and self._readings(written.moves[:1], f"W{fen[1:]}")
        ):
            written.plain_tags["fen"] = f"W{fen[1:]}"
        return super()._record(written)

    def _moves(self, written: WrittenGame, tags: Mapping[str, str]) -> Sequence[str]:
        moves = [_PROSE_AFTER_A_MOVE.sub("", move[:200]) for move in written.moves]
        game_type = tags.get("gametype", "").replace(" ", "").upper().strip("?")
        difference = _difference_by_tag(game_type) if game_type else self._guess(moves, tags)
        if difference:
            raise SpecError(f"it {difference}, and only English checkers is read")
        if any(map(_skips_squares, moves)):
            readings = self._readings(moves, tags.get("fen", ""))
            if len(readings) == 1:
                return [readings[0].get(ply, move) for ply, move in enumerate(moves)]
        return moves

    def _guess(self, moves: Sequence[str], tags: Mapping[str, str]) -> str:
        """How a game with no GameType tag seems to differ from English checkers, if it does."""
        fen = tags.get("fen", "")
        if not fen and moves and _FROM_BLACKS_FRONT_ROW.match(moves[0]):
            self._other_game = ""
        elif shown := _game_shown_by(moves, fen):
            self._other_game = shown
        elif tags.get("result") in _OUT_OF_TWO:
            self._other_game = self._other_game or _INTERNATIONAL
        elif self._other_game and moves and self._readings(moves, fen):
            return ""  # its moves are legal in English checkers
        return f"seems to be {self._other_game}" if self._other_game else ""

    def _readings(self, moves: Sequence[str], fen: str) -> list[dict[int, Move]]:
        """Each way to make all the moves legal. It gives, by ply, the path of each unclear move.

        `10x26` may have two paths, and then a later move often shows which pieces were taken.
        """
        options = {"play_on": "true"}
        if fen:
            options["fen"] = fen
        try:
            start = load_board(str(Spec(name=self.board, options=options)), registry=self._registry)
        except SpecError:
            return []
        readings: list[tuple[Board, dict[int, Move]]] = [(start, {})]
        for ply, text in enumerate(moves):
            longer = []
            for board, paths in readings:
                meanings = _meanings(board, text)
                for move in meanings:
                    chosen = paths | {ply: move} if len(meanings) > 1 else paths
                    longer.append((board.play(move), chosen))
            if len(longer) > _MAX_READINGS:
                return []
            readings = longer
        return [paths for _, paths in readings]

    def _first_ply(self, start: Board, is_set_up: bool) -> int:
        # After a FEN, other programs expect each number to go with White's move.
        return 1 - start.to_move() if is_set_up else 0

    def _names(self, board: Board, moves: Sequence[Move]) -> Iterator[str]:
        """PDN 3.0 gives only the ends of a capture, unless another capture has the same."""
        for ply, move in enumerate(moves):
            legal = board.legal_moves()
            if move not in legal:
                yield from moves[ply:]
                return
            ends = _ends_of(move)
            yield ends if [_ends_of(each) for each in legal].count(ends) == 1 else move
            board = board.play(move)

    def _lead(self, score: float, info: Mapping[str, object]) -> float:
        return score

    def _mark(self, move: "ReviewedMove") -> str:
        return move.mark

    def _score(self, move: "ReviewedMove") -> str:
        """Black's chances, from -1 for a loss to +1 for a win."""
        return f"{move.score if move.side == 0 else -move.score:+z.2f}"


def _ends_of(move: Move) -> str:
    return re.sub("x.*x", "x", move)


def _skips_squares(move: str) -> bool:
    """Whether it gives only its two ends, and they are neither a step nor one jump apart."""
    found = _ENDS.fullmatch(move)
    return found is not None and abs(int(found[1]) - int(found[2])) not in (3, 4, 5, 7, 9)


def _meanings(board: Board, text: str) -> list[Move]:
    """The legal moves that `text` could stand for."""
    try:
        return [board.parse_move(text)]
    except IllegalMoveError:
        ends = _ENDS.fullmatch(text)
    if not ends:
        return []
    path = re.compile(f"{int(ends[1])}x.*x{int(ends[2])}")
    return [move for move in board.legal_moves() if path.fullmatch(move)]


def _difference_by_tag(game_type: str) -> str:
    """How a GameType tag differs from English checkers, if it does."""
    number = game_type.partition(",")[0]
    if number != "21":
        name = _GAME_TYPES.get(number, f"of the unknown GameType {number[:20]}")
        return f"is {name}"
    if game_type not in ("21", "21,B,8,8,N1", "21,B,8,8,N1,0"):
        return f"has its own layout of the board ({game_type[:20]}, not 21,B,8,8,N1,0)"
    return ""


def _game_shown_by(moves: Sequence[str], fen: str) -> str:
    """The other game that the notation gives away, if it does."""
    text = " ".join([fen, *moves])
    if re.search(r"[a-h][1-8]\b", text):
        return "Russian, Brazilian or Czech draughts (its squares have letters)"
    squares = [int(number) for number in re.findall(r"(?<!\d)\d\d?(?!\d)", text)]
    if any(32 < square <= 50 for square in squares):
        return _INTERNATIONAL
    if fen or not squares:
        return ""
    if squares[0] in (31, 32):
        return _INTERNATIONAL
    if 21 <= squares[0] <= 24:
        return "Italian or Spanish draughts (White moves first)"
    return ""
