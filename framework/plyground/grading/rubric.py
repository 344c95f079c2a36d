"""A rubric: the baselines to meet, the scores needed against them, and the points for that."""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from plyground import frontend
from plyground.archives.books import Opening, read_book
from plyground.core.settings import MAX_GAMES, GameClock, MatchSettings, check_count
from plyground.errors import SpecError, blaming_board
from plyground.files.writing import read_toml
from plyground.matches.openings import Openings, live_position
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.text import quoted, suggestion

MAX_LEVELS = 50
MAX_POINTS = 1_000_000
_INTEGERS = range(-(2**63), 2**63)  # TOML's own, which Python's reader does not keep to
_MOST_OPENINGS = 1000
_MOST_REPEATS = 200  # in a row, after which a board is taken to have no other opening
_NUMBER = (int, float)
_KEYS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("board", "openings"), (str,)),
    **dict.fromkeys(("games", "seed", "opening-plies", "max-plies", "memory"), (int,)),
    **dict.fromkeys(("move-time", "grace", "startup-time"), _NUMBER),
    "clock": (str, *_NUMBER),
    "allow-search": (bool,),
    "level": (list,),
}
_LEVEL_KEYS: dict[str, tuple[type, ...]] = {"opponent": (str,), "score": _NUMBER, "points": _NUMBER}
_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "written [[level]]",
}
_LIMITS = ("move-time", "grace", "startup-time", "max-plies", "memory")


@dataclass(frozen=True)
class Level:
    """`points` for taking at least the share `score` of the points from `opponent`."""

    opponent: str
    score: float
    points: float


@dataclass(frozen=True, kw_only=True)
class Rubric:
    """Paths in it are from `folder`."""

    folder: Path
    board: str
    games: int
    seed: int
    openings: Openings
    settings: MatchSettings
    levels: tuple[Level, ...]


def read_rubric(file: Path, registry: Registry) -> Rubric:
    """Read and check a rubric. `SpecError` names the key that is wrong."""
    content = read_toml(file)
    with _naming(str(file)), frontend.using(_RubricKeys()):
        keys = _checked(content, _KEYS)
        if not 1 <= len(keys.get("level", ())) <= MAX_LEVELS:
            raise SpecError(
                f"it needs 1 to {MAX_LEVELS} [[level]] tables, each with opponent, score and points"
            )
        if "board" not in keys:
            raise SpecError(
                'it names no board; add a first line such as: board = "tictactoe" '
                "(`plyground plugins` lists the boards)"
            )
        with _naming("board"):
            start = live_position(keys["board"], (), registry)
        games = check_count("games", keys.get("games", 10), 1, MAX_GAMES)
        if games % 2:
            raise SpecError(
                f"games must be even, so that a bot takes each side as often; write {games + 1}"
            )
        seed = keys.get("seed", 0)
        limits = {key.replace("-", "_"): keys[key] for key in _LIMITS if key in keys}
        settings = MatchSettings(
            **limits,
            clock=GameClock.parse(keys.get("clock")),
            allow_search=keys.get("allow-search", False),
            isolate=True,
        )
        levels = tuple(_level(number, table) for number, table in enumerate(keys["level"], 1))
        book = file.parent / keys["openings"] if "openings" in keys else None
        return Rubric(
            folder=file.parent,
            board=start.spec,
            games=games,
            seed=seed,
            openings=_openings(start, keys.get("opening-plies"), book, games // 2, seed, registry),
            settings=settings,
            levels=levels,
        )


def _openings(
    start: Position, plies: int | None, file: Path | None, pairs: int, seed: int, registry: Registry
) -> Openings:
    """Those for `pairs` pairs of games. Each must leave something to play."""
    if file is None and plies is None:
        suited = Openings.given(start, None, None, registry)
        return _without_repeats(suited, start, min(pairs, _MOST_OPENINGS), seed, registry)
    openings = Openings.given(start, plies or 0, None, registry)
    if file is None:
        return openings
    with _naming("openings"):
        book = read_book(str(file), start.spec, pairs, registry, strict=True)
        openings = Openings(openings.plies, book)
        # The random moves after a line of the book might end the game.
        for pair in range(min(pairs, len(book), _MOST_OPENINGS)):
            openings.of_game(2 * pair, start, seed, registry)
    return openings


def _without_repeats(
    random: Openings, start: Position, wanted: int, seed: int, registry: Registry
) -> Openings:
    """A book of different positions, as one that came twice would count twice in a grade."""
    book: dict[Hashable, Opening] = {}
    index = repeats = 0
    while len(book) < wanted and repeats < _MOST_REPEATS:
        position = random.of_game(index, start, seed, registry)
        index += 2
        with blaming_board():
            key = position.board.key()
        if key in book:
            repeats += 1
        else:
            repeats = 0
            book[key] = Opening(position.spec, position.moves)
    return Openings(book=tuple(book.values()))


class _RubricKeys(frontend.FrontEnd):
    def setting(self, keyword: str) -> str:
        return keyword.replace("_", "-")


@contextmanager
def _naming(where: str) -> Iterator[None]:
    try:
        yield
    except SpecError as error:
        raise SpecError(f"{where}: {error}") from None


def _checked(table: object, kinds: Mapping[str, tuple[type, ...]]) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise SpecError("it must be a table, written [[level]]")
    keys = {key.lower().replace("_", "-"): value for key, value in table.items()}
    for key, value in keys.items():
        if key in _KEYS and key not in kinds:
            raise SpecError(f"{key} is for the whole rubric; move it above the first [[level]]")
        if key not in kinds:
            raise SpecError(f"there is no key {quoted(key)}; {suggestion(key, kinds)}")
        if isinstance(value, int) and value not in _INTEGERS:
            raise SpecError(f"{key} is far too large; write a number of at most 18 digits")
        if type(value) not in kinds[key]:
            kind = _KINDS[str if str in kinds[key] else kinds[key][-1]]
            if isinstance(value, list | dict):
                raise SpecError(f"{key} must be {kind}, not a list or a table")
            raise SpecError(f"{key} must be {kind}, not {quoted(str(value))}")
    return keys


def _level(number: int, table: object) -> Level:
    with _naming(f"level {number}"):
        keys = _checked(table, _LEVEL_KEYS)
        for key in _LEVEL_KEYS:
            if key not in keys:
                raise SpecError(f"it has no {key}")
        if not 0 <= keys["score"] <= 1:
            raise SpecError(
                f"score is a share from 0 to 1, such as 0.8 for 80%, not {keys['score']}"
            )
        if not 0 <= keys["points"] <= MAX_POINTS:
            raise SpecError(f"points must be from 0 to {MAX_POINTS:,}, not {keys['points']}")
        return Level(**keys)
