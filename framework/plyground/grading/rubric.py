"""A rubric: the baselines to meet, the scores needed against them, and the points for that."""

import logging
import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from contextlib import chdir
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from plyground import frontend
from plyground.archives.books import FileBook, read_book
from plyground.core.book import Opening
from plyground.core.record import BoardOrigin
from plyground.core.settings import DESCRIPTIONS, MAX_GAMES, MatchSettings, check_count
from plyground.core.spec import Spec
from plyground.errors import SpecError, blaming_board
from plyground.files.fields import as_dataclass, checked_fields, field_of, key_of
from plyground.files.inputs import naming, read_toml
from plyground.matches.openings import Openings, live_position
from plyground.positions.origin import board_problem, origin_of
from plyground.positions.position import Position
from plyground.registry.registry import Registry
from plyground.seats.resolving import split_label
from plyground.storage.roster import require_stored_board
from plyground.text import quoted

log = logging.getLogger("plyground")

MAX_LEVELS = 50
MAX_POINTS = 1_000_000
MAX_OPENINGS = 1000
_MAX_REPEATS = 200  # in a row, after which a board is taken to have no other opening

_SHARE = Meta(ge=0, le=1, description="a share from 0 to 1, such as 0.8 for 80%")
_POINTS = Meta(ge=0, le=MAX_POINTS, description=f"a number from 0 to {MAX_POINTS:,}")
# `MatchSettings` checks these for itself.
_LIMITS = {name: Any for name, description in DESCRIPTIONS.items() if description.in_rubric}
# Canvas takes a column with such a name for one of its own, and imports no grades from it.
_CANVAS_HEADING = re.compile(
    r"^(Student|ID|Section)$|(Current|Final|Override) (Score|Grade)|(Current|Final) Points"
    r"|Override Status"
)
_TITLE = Meta(pattern=r"\A *\S.{0,299}\Z", description='a name on one line, such as "Homework 3"')
_KEYS = {
    "assignment": Annotated[str, _TITLE],
    "board": str,
    "plugins": Annotated[list[str], Meta(description='a list of files, such as ["mygame.py"]')],
    "games": int,
    "seed": int,
    "openings": str,
    "opening_plies": int,
    "level": Annotated[list[dict[str, Any]], Meta(description="written [[level]]")],
    **_LIMITS,
}


@dataclass(frozen=True)
class Level:
    """A bot earns `points` if it takes at least the share `score` from `opponent`."""

    opponent: str
    score: Annotated[float, _SHARE]
    points: Annotated[int, _POINTS] | Annotated[float, _POINTS]


def total_points(levels: Iterable[Level]) -> float:
    """Add up what these levels are worth, to the six decimals that are kept."""
    return round(sum(level.points for level in levels), 6)


@dataclass(frozen=True, kw_only=True)
class Rubric:
    """A rubric that has been checked. The paths in its levels are from `folder`."""

    folder: Path
    registry: Registry = field(compare=False)
    """The run's plugins, with the rubric's own."""
    assignment: str
    """The heading of the column of grades in Canvas. It decides nothing of a game."""
    board: str
    games: int
    seed: int
    openings: Openings
    book: FileBook | None = field(default=None, compare=False)
    """The file of openings that it names."""
    settings: MatchSettings
    levels: tuple[Level, ...]
    opponents: Mapping[str, str]
    """The spec of each baseline, by the name in its levels: its label, or else that same spec."""

    @property
    def out_of(self) -> float:
        """The most that could be earned."""
        return total_points(self.levels)


def read_rubric(file: Path, registry: Registry, stored: Path | None = None) -> Rubric:
    """Read and check a rubric. `SpecError` names the key that is wrong.

    If the games in `stored` were played on a plugin's board of that name, the plugin is needed.
    """
    table = read_toml(file)
    with naming(file):
        keys = checked_fields(table, _KEYS)
        with naming("plugins"):
            registry = _with_plugins(keys.get("plugins", []), file.parent, registry)
        with chdir(file.parent):
            levels, opponents = _by_their_labels(_levels(keys.get("level", [])))
        if "board" not in keys:
            raise SpecError(
                'it names no board; add a first line such as: board = "tictactoe" '
                "(`plyground plugins` lists the boards)"
            )
        with naming("board"):
            require_stored_board(stored, keys["board"], registry)
            start = _start_of(keys["board"], file.parent, registry)
        assignment = keys.get("assignment", f"{Spec.name_of(start.spec)} bot").strip()
        if heading := _CANVAS_HEADING.search(assignment):
            raise SpecError(
                f"assignment: Canvas imports no column with {quoted(heading[0])} in its name; "
                "give another name, and pick the assignment when Canvas asks"
            )
    origin = origin_of(registry.boards[Spec.name_of(start.spec)], registry)
    if origin.is_plugin and "plugins" not in keys:
        # A student who lacks it might be graded at home on a bundled board of the same name.
        log.info(
            'So that students get the same game, add to %s: plugins = ["%s"]', file, origin.name
        )

    with naming(file), frontend.using(_RubricKeys()):
        games = check_count("games", keys.get("games", 10), 1, MAX_GAMES)
        if games % 2:
            raise SpecError(
                f"games must be even, so that a bot takes each side as often; write {games + 1}"
            )
        seed = keys.get("seed", 0)
        limits = {name: keys[name] for name in _LIMITS if name in keys}
        limits.setdefault("allow_search", False)
        settings = MatchSettings(**limits, isolate=True)

        plies = keys.get("opening_plies")
        book = None
        if "openings" in keys:
            with naming("openings"):
                name = str(file.parent / keys["openings"])
                book = read_book(name, start.spec, games // 2, registry, strict=True)
            openings = _from_book(book, plies or 0, start, games // 2, seed, registry)
        elif plies is None:
            random = Openings.given(start, None, None, registry)
            openings = Openings.listed(
                different_openings(random, start, games // 2, seed, registry)
            )
        else:
            openings = Openings.given(start, plies, None, registry)
    return Rubric(
        folder=file.parent,
        registry=registry,
        assignment=assignment,
        board=start.spec,
        games=games,
        seed=seed,
        openings=openings,
        book=book,
        settings=settings,
        levels=levels,
        opponents=opponents,
    )


def _with_plugins(names: Sequence[str], folder: Path, registry: Registry) -> Registry:
    """Add the files that a rubric names, and check that it has any packages that it names."""
    files = []
    for name in names:
        file = folder / name.replace("\\", "/")  # a rubric from Windows is graded on Linux
        if file.suffix.lower() != ".py":
            _require_package(name, registry)
        elif file.is_file():
            files.append(file)
        else:
            raise SpecError(
                f"it needs the plugin {name}, and there is no such file in {folder.absolute()}; "
                "copy it there, or give its path from that folder"
            )
    registry = registry.with_files(files)
    for file in files:
        if cause := registry.broken.get(str(file.resolve())):
            raise SpecError(f"mend the plugin {file.name}, or get a fresh copy of it: {cause}")
    return registry


def _require_package(name: str, registry: Registry) -> None:
    plugins = registry.installation.named(name)
    if not plugins:
        raise SpecError(
            f"it needs the plugin {quoted(name)}, which is not installed or is left out; install "
            "that package with pip (a course's kit has it as a .whl file), or name a .py file"
        )
    for plugin in plugins:
        if cause := registry.broken.get(plugin.origin):
            raise SpecError(f"mend the plugin {plugin.origin}, or install it again: {cause}")


def _start_of(board: str, folder: Path, registry: Registry) -> Position:
    if problem := board_problem(board, BoardOrigin(), registry, folder):
        raise SpecError(f'{problem}. The rubric can name it too, as in: plugins = ["FILE.py"]')
    return live_position(board, (), registry)


def _levels(tables: list[dict[str, Any]]) -> tuple[Level, ...]:
    if not 1 <= len(tables) <= MAX_LEVELS:
        raise SpecError(
            f"it needs 1 to {MAX_LEVELS} [[level]] tables, each with opponent, score and points"
        )
    levels = []
    for number, table in enumerate(tables, 1):
        with naming(f"level {number}"):
            for key in table:
                if field_of(key) in _KEYS:
                    raise SpecError(
                        f"{key} is for the whole rubric; move it above the first [[level]]"
                    )
            levels.append(as_dataclass(table, Level))
    return tuple(levels)


def _by_their_labels(levels: Sequence[Level]) -> tuple[tuple[Level, ...], dict[str, str]]:
    """Return the levels with just LABEL for each `LABEL=SPEC`, and the spec of each opponent."""
    renamed = []
    specs: dict[str, str] = {}
    names: dict[str, str] = {}
    for number, level in enumerate(levels, 1):
        with naming(f"level {number}"):
            label, spec = split_label(level.opponent)
            name = label or spec
            if specs.setdefault(name, spec) != spec:
                raise SpecError(f"the label {name} is used twice; give each opponent its own")
            if names.setdefault(spec, name) != name:
                raise SpecError(f"an earlier level calls this opponent {names[spec]}; use one name")
        renamed.append(replace(level, opponent=name))
    return tuple(renamed), specs


def _from_book(
    book: FileBook, plies: int, start: Position, pairs: int, seed: int, registry: Registry
) -> Openings:
    """Return a file's openings, each followed by `plies` random moves."""
    random = Openings.given(start, plies, None, registry)
    with naming("openings"):
        openings = Openings(random.plies, book)
        # Each is tried now, since its random moves might end the game.
        for pair in range(min(pairs, MAX_OPENINGS)):
            openings.of_game(2 * pair, start, seed, registry)
    return openings


def different_openings(
    random: Openings,
    start: Position,
    pairs: int,
    seed: int,
    registry: Registry,
    avoid: Collection[Hashable] = (),
) -> tuple[Opening, ...]:
    """Return random openings that all differ, as one that came twice would count twice.

    None leads to a board whose key is in `avoid`.
    """
    book: dict[Hashable, Opening] = {}
    pair = 0
    repeats = 0
    while len(book) < min(pairs, MAX_OPENINGS) and repeats < _MAX_REPEATS:
        position = random.of_game(2 * pair, start, seed, registry)
        pair += 1
        with blaming_board():
            key = position.board.key()
        if key in book or key in avoid:
            repeats += 1
        else:
            repeats = 0
            book[key] = Opening(position.spec, position.moves)
    return tuple(book.values())


class _RubricKeys(frontend.FrontEnd):
    """This makes a message name a setting by its key in the rubric, and not by its flag."""

    def setting(self, keyword: str) -> str:
        return key_of(keyword)
