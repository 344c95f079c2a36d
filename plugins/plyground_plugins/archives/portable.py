"""Between a game's text and its record: the tags that mean the same in PGN and in PDN."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, get_args

from plyground import (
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
from plyground_plugins.archives.syntax import WrittenGame, compose, parse

if TYPE_CHECKING:
    from plyground import ReviewedMove

_REQUIRED_TAGS = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?"}
_TERMINATIONS = {
    "timeout": "time forfeit",
    "timeout_against_insufficient_material": "time forfeit",
    "illegal_move": "rules infraction",
    "crash": "abandoned",
    "disconnect": "abandoned",
    "move_limit": "adjudication",
}
# These tags are worked out from the game, and never copied from the archive that it came from.
_DERIVED_TAGS = ("fen", "setup", "gametype", "result")


class PortableNotation(ABC):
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

    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._usual_fen = self._fen(self.board)

    def read(self, lines: Iterable[str]) -> Iterator[tuple[int, GameRecord | str]]:
        """Each game's first line; and the game with its moves as written, or why there is none."""
        for written in parse(lines, (*self.winners, *self.no_results)):
            try:
                yield written.line, written.fault or self._record(written)
            except SpecError as error:
                yield written.line, str(error)

    def write(self, game: GameRecord, review: Sequence["ReviewedMove"] = ()) -> str | None:
        """The game's text, with any review of it; or None if it is a game of another board."""
        if Spec.name_of(game.board) != self.board:
            return None
        start = self._start(game.board)
        fen = str(start.view()["fen"])
        is_set_up = fen != self._usual_fen
        result = _result(game)
        names = {self.colours[0]: game.name(0), self.colours[1]: game.name(1)}
        tags = {
            **_REQUIRED_TAGS,
            "White": names["White"],
            "Black": names["Black"],
            "Result": result,
        }
        for name, text in game.tags.items():
            if name.lower() not in _DERIVED_TAGS:
                tags[name] = text
        tags |= self.own_tags
        if is_set_up:
            tags |= {"SetUp": "1", "FEN": fen}
        first_ply = self._first_ply(start, is_set_up)
        if review:
            tags["Annotator"] = "Plyground"
            phrases = list(self._annotated(start, review, first_ply))
        else:
            phrases = list(numbered(move_names(start, game.moves), first_ply))
        if game.reason and not game.tags:  # it was played here
            tags["Termination"] = _TERMINATIONS.get(game.forfeit or game.reason, "normal")
            tags["Reason"] = game.forfeit or game.reason
            phrases.append(f"{{{game.result(self.colours)}}}")
        return compose(tags, [*phrases, result])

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

    def _annotated(
        self, board: Board, review: Sequence["ReviewedMove"], first_ply: int
    ) -> Iterator[str]:
        """Each move with its comment. The variations are better moves, and errors' refutations."""
        refutation: Sequence[Move] = ()
        for ply, move in enumerate(review, first_ply):
            yield from numbered([move.name + self._mark(move)], ply)
            if move.judged and (score := self._score(move)):
                words = [score, *move.comment.split(), *move.lost_chances.split()]
                yield from _enclosed("{", words, "}")
            better = move.better_line if move.comment else ()
            yield from _variation(board, better, ply)
            if refutation and refutation[0] not in (move.move, *better[:1]):
                yield from _variation(board, refutation, ply)
            refutation = move.line[1:] if move.verdict else ()
            board = board.play(move.move)

    def _record(self, written: WrittenGame) -> GameRecord:
        tags = {name.lower(): text.strip() for name, text in written.tags.items()}
        moves = self._moves(written, tags)
        if any(move.startswith("/FEN") for move in moves):
            raise SpecError("it sets up a position part-way; make that a game of its own")
        return GameRecord(
            board=self._spec(tags.get("fen", "")),
            players=tuple(_player(colour, tags) for colour in self.colours),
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
        standard_fen = self._fen(as_written)
        try:
            load_board(as_written, registry=self._registry)
        except SpecError:
            # No new game may start there. Respelt, it could lose what is wrong with it.
            return as_written
        if standard_fen == self._usual_fen:
            return self.board
        return str(Spec(name=self.board, options={"fen": standard_fen}))

    def _fen(self, spec: str) -> str:
        return str(self._start(spec).view()["fen"])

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


def _variation(board: Board, line: Sequence[Move], ply: int) -> list[str]:
    return _enclosed("(", list(numbered(move_names(board, line), ply)), ")") if line else []


def _enclosed(opening: str, phrases: Sequence[str], closing: str) -> list[str]:
    enclosed = list(phrases)
    enclosed[0] = opening + enclosed[0]
    enclosed[-1] += closing
    return enclosed


def _player(colour: str, tags: Mapping[str, str]) -> str:
    """Who played a colour; or the colour itself, if the tags do not say."""
    name = tags.get(colour.lower(), "")
    return name if name.strip("?") else colour


def _result(game: GameRecord) -> str:
    """Side 0's score comes first. There is no way to write that both sides lost."""
    if game.winner is None:
        return "1/2-1/2" if game.finished and not game.forfeit else "*"
    return "0-1" if game.winner else "1-0"
