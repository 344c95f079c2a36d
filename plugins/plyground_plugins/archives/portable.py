"""Between a game's text and its record: the tags that mean the same in PGN and in PDN."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, get_args

from plyground import (
    Analysis,
    Board,
    ForfeitCode,
    GameRecord,
    Move,
    Position,
    Registry,
    Side,
    Spec,
    SpecError,
    load_board,
    move_names,
)
from plyground.archives.formats import BookFormat
from plyground_plugins.archives.syntax import GAME_END, WrittenGame, compose, parse

if TYPE_CHECKING:
    from plyground import ReviewedMove

_TERMINATIONS = {
    "timeout": "time forfeit",
    "timeout_against_insufficient_material": "time forfeit",
    "illegal_move": "rules infraction",
    "crash": "abandoned",
    "disconnect": "abandoned",
    "move_limit": "adjudication",
    "adjudication": "adjudication",
}
# These tags are worked out from the game, and never copied from the archive that it came from.
_DERIVED_TAGS = ("fen", "setup", "gametype", "result", "plycount")


class PortableNotation(BookFormat):
    """A format for the games of one board, which has a `fen` option."""

    board: ClassVar[str]
    colours: ClassVar[tuple[str, str]]
    """The tags that name side 0 and side 1."""
    winners: ClassVar[Mapping[str, Side | None]] = {
        "1-0": 0,
        "0-1": 1,
        "1/2-1/2": None,
        "½-½": None,
        "1/2": None,
    }
    """Who has won, by each way to write a result. None is a draw."""
    no_results: ClassVar[tuple[str, ...]] = ("*",)
    """The ways to end a game that has no result."""
    own_tags: ClassVar[Mapping[str, str]] = {}
    """The tags that every game gets when it is written."""
    both_lose: ClassVar[str] = "*"
    """The result of a game that both sides have forfeited."""
    ends_with_result: ClassVar[bool] = True
    """If not, every game ends with `*`, and only its tag has the result."""
    game_end = GAME_END

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._usual_fen = self._start(self.board).view()["fen"]

    def read(self, lines: Iterable[str]) -> Iterator[tuple[int, GameRecord | str]]:
        """Each game's first line; and the game with its moves as written, or why there is none."""
        return self.read_starts(lines, None, 1)

    def read_starts(
        self, lines: Iterable[str], plies: int | None, first_line: int
    ) -> Iterator[tuple[int, GameRecord | str]]:
        for written in parse(lines, (*self.winners, *self.no_results), first_line):
            # The whole game is tried first, as a later move may show what an earlier one meant.
            game = self._record_or_fault(written)
            if isinstance(game, str) and plies is not None:
                game = self._record_or_fault(written.cut_short(plies))
            yield written.line, game

    def write(self, game: GameRecord, review: Sequence["ReviewedMove"] = ()) -> str | None:
        """The game's text, with any review of it; or None if it is a game of another board."""
        if Spec.name_of(game.board) != self.board:
            return None
        start = self._start(game.board)
        fen = str(start.view()["fen"])
        is_set_up = fen != self._usual_fen
        tags = self._tags(game)
        if is_set_up:
            tags |= {"SetUp": "1", "FEN": fen}
        first_ply = self._first_ply(start, is_set_up)
        ending = []
        if game.reason and not game.tags:
            ending = game.result(self.colours).replace("}", ")").split()
        if review:
            tags["Annotator"] = "Plyground"
            phrases = list(self._annotated(start, review, first_ply))
            phrases += _enclosed("{", ending, "}")
        else:
            phrases = list(self._as_played(start, game, first_ply, ending))
        return compose(tags, [*phrases, tags["Result"] if self.ends_with_result else "*"])

    @abstractmethod
    def _moves(self, written: WrittenGame, tags: Mapping[str, str]) -> Sequence[str]:
        """The moves as the board reads them. `SpecError` names a game that has other rules."""

    @abstractmethod
    def _first_ply(self, start: Board, is_set_up: bool) -> int:
        """How many plies the moves' numbers take to have come before the start."""

    @abstractmethod
    def _mark(self, move: "ReviewedMove") -> str:
        """What follows a move's name to show its verdict."""

    @abstractmethod
    def _score(self, move: "ReviewedMove") -> str:
        """The start of a move's comment, which says who is ahead after it."""

    @abstractmethod
    def _lead(self, score: float, info: Mapping[str, object]) -> float:
        """The mover's lead in this notation's unit, from its `score` and the rest of its info."""

    def _names(self, board: Board, moves: Sequence[Move]) -> Iterable[str]:
        """How each move of a line of play is written."""
        return move_names(board, moves)

    def _tags(self, game: GameRecord) -> dict[str, str]:
        """The standard's seven in their order, and then any others that are known."""
        names = {self.colours[0]: game.name(0), self.colours[1]: game.name(1)}
        tags = {
            "Event": "?",
            "Site": "?",
            "Date": game.date.replace("-", ".") or "????.??.??",
            "Round": str(game.round or "?"),
            "White": names["White"],
            "Black": names["Black"],
            "Result": self._result(game),
        }
        for name, text in game.tags.items():
            if name.lower() not in _DERIVED_TAGS:
                tags[name] = text
        tags |= self.own_tags
        tags["PlyCount"] = str(len(game.moves))
        if game.time_control:
            tags["TimeControl"] = game.time_control
        if game.reason and not game.tags:  # it was played here
            tags["Termination"] = _TERMINATIONS.get(game.forfeit or game.reason, "normal")
            tags["Reason"] = game.forfeit or game.reason
        return tags

    def _result(self, game: GameRecord) -> str:
        """Side 0's score comes first."""
        if game.winner is not None:
            return "0-1" if game.winner else "1-0"
        if game.forfeit:
            return self.both_lose
        return "1/2-1/2" if game.finished else "*"

    def _as_played(
        self, start: Board, game: GameRecord, first_ply: int, ending: list[str]
    ) -> Iterator[str]:
        """Each move with what its player said. The words of the `ending` join the last comment."""
        for index, move in enumerate(numbered(self._names(start, game.moves), first_ply)):
            yield move
            note = self._note(game, index)
            if note and ending and index == len(game.moves) - 1:
                ending = [f"{note},", *ending]
            elif note:
                yield f"{{{note}}}"
        yield from _enclosed("{", ending, "}")

    def _note(self, game: GameRecord, index: int) -> str:
        """A move's score, depth and time as fastchess writes them: `+0.31/12 0.045s`."""
        if index < game.opening_plies:
            return "book"
        info = game.infos[index] if index < len(game.infos) else None
        seconds = game.times[index] if index < len(game.times) else None
        parts = []
        if info and (found := Analysis.from_info(info)):
            if found.value in ("win", "loss") and found.plies:
                score = f"{'+' if found.value == 'win' else '-'}M{found.plies}"
            else:
                lead = round(self._lead(found.score, info), 2)
                score = f"{lead:+.2f}" if lead else "0.00"
            parts.append(f"{score}/{found.depth}" if found.depth else score)
        if seconds is not None:
            parts.append(f"{seconds:.3f}s")
        return " ".join(parts)

    def _annotated(
        self, board: Board, review: Sequence["ReviewedMove"], first_ply: int
    ) -> Iterator[str]:
        """Each move with its comment. The variations are better moves, and errors' refutations."""
        refutation: Sequence[Move] = ()
        for ply, move in enumerate(review, first_ply):
            [name] = self._names(board, [move.move])
            yield from numbered([name + self._mark(move)], ply)
            if move.judged and (score := self._score(move)):
                words = [score, *move.comment.split(), *move.lost_chances.split()]
                yield from _enclosed("{", words, "}")
            better = move.better_line if move.comment else ()
            yield from self._variation(board, better, ply)
            if refutation and refutation[0] not in (move.move, *better[:1]):
                yield from self._variation(board, refutation, ply)
            refutation = move.line[1:] if move.verdict else ()
            board = board.play(move.move)

    def _variation(self, board: Board, line: Sequence[Move], first_ply: int) -> list[str]:
        return _enclosed("(", list(numbered(self._names(board, line), first_ply)), ")")

    def _record_or_fault(self, written: WrittenGame) -> GameRecord | str:
        try:
            return written.fault or self._record(written)
        except SpecError as error:
            return str(error)

    def _record(self, written: WrittenGame) -> GameRecord:
        tags = written.plain_tags
        moves = self._moves(written, tags)
        if any(move.startswith("/FEN") for move in moves):
            raise SpecError("it sets up a position part-way; make that a game of its own")
        return GameRecord(
            board=self._spec(tags.get("fen", "")),
            players=tuple(written.player(colour) for colour in self.colours),
            seed=0,
            moves=tuple(moves),
            tags=written.tags,
            **self._ending(written.result, tags),
        )

    def _ending(self, last_word: str, tags: Mapping[str, str]) -> dict[str, Any]:
        """The fields of a record that say how the game ended."""
        tagged = tags.get("result", "").replace(" ", "")
        winners = {self.winners[each] for each in (tagged, last_word) if each in self.winners}
        if len(winners) > 1:
            raise SpecError(f"its Result tag is {tagged}, but it ends in {last_word}; correct one")
        reason = tags.get("reason", "")
        if reason in get_args(ForfeitCode):
            return {"winner": next(iter(winners), None), "reason": "forfeit", "forfeit": reason}
        if not winners:
            return {"finished": False}
        if not reason and tags.get("termination", "").lower() in _TERMINATIONS.values():
            reason = tags["termination"].lower().replace(" ", "_")
        return {"winner": winners.pop(), "reason": reason}

    def _spec(self, fen: str) -> str:
        """One spec for one position, however its FEN was spelt."""
        if not fen:
            return self.board
        as_written = str(Spec(name=self.board, options={"fen": fen}))
        try:
            standard_fen = str(load_board(as_written, registry=self._registry).view()["fen"])
        except SpecError:
            self._start(as_written)  # this raises if it is no position at all
            # No new game may start there. Respelt, it could lose what is wrong with it.
            return as_written
        if standard_fen == self._usual_fen:
            return self.board
        return str(Spec(name=self.board, options={"fen": standard_fen}))

    def _start(self, spec: str) -> Board:
        return Position.replay(spec, registry=self._registry).board


def numbered(moves: Iterable[str], first_ply: int) -> Iterator[str]:
    """`1. e4`, `e5`, `2. Nf3`; or from ply 1, counting from 0, `1... e5`, `2. Nf3`."""
    for ply, move in enumerate(moves, first_ply):
        number = ply // 2 + 1
        if ply % 2 == 0:
            yield f"{number}. {move}"
        elif ply == first_ply:
            yield f"{number}... {move}"
        else:
            yield move


def _enclosed(opening: str, phrases: Sequence[str], closing: str) -> list[str]:
    enclosed = list(phrases)
    if enclosed:
        enclosed[0] = opening + enclosed[0]
        enclosed[-1] += closing
    return enclosed
