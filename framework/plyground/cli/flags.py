"""Flags that several commands share.

A single flag is a type to annotate a parameter with. Flags that go together come as a group: see
`with_groups`.
"""

import functools
import inspect
import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from typing import Annotated, TypeAlias, TypedDict

import typer

from plyground.core.settings import (
    DESCRIPTIONS,
    MAX_OPENING_PLIES,
    MAX_WORKERS,
    Limits,
    MatchSettings,
    key_of,
)
from plyground.errors import SpecError
from plyground.files.places import scores_file

Command: TypeAlias = Callable[..., None]


def _allow_insecure(given: bool) -> bool:
    """A transport finds its tokens in the environment, also in a worker; so this goes there too."""
    if given:
        os.environ["PLYGROUND_INSECURE"] = "1"
    return given


Board = Annotated[
    str, typer.Option("--board", metavar="SPEC", help="The game; `plyground plugins` lists them.")
]
DefaultBoard = Annotated[
    str | None,
    typer.Option(
        "--board",
        metavar="SPEC",
        help="The game; by default the player's own, or else the usual one.",
    ),
]
Seed = Annotated[int | None, typer.Option(metavar="N", help="The same seed gives the same games.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
Insecure = Annotated[
    bool,
    typer.Option(
        "--insecure", callback=_allow_insecure, help="Send a token to another machine without TLS."
    ),
]
Times = Annotated[bool, typer.Option("--times", help="Put timings in the JSON, which then varies.")]
Ponder = Annotated[bool, typer.Option("--ponder", help="Let bots run while they wait their turn.")]
Workers = Annotated[
    int | None,
    typer.Option(
        metavar="N", min=1, max=MAX_WORKERS, help="Games at once; by default, one a core."
    ),
]
StoreFile = Annotated[
    Path | None,
    typer.Option("--file", metavar="FILE", help="Read the store that an --out named instead."),
]


def store_path(file: Path | None) -> Path:
    """Return the store that the user named, or else the user's scores."""
    if file is None:
        return scores_file()
    if not file.is_file():
        raise SpecError(f"there is no file {file}; give the one that --out named")
    return file


class Start(TypedDict):
    """The position that a command starts from, as the library's keywords."""

    opening: Annotated[
        str, typer.Option("--from", metavar="MOVES", help='Start after these moves, such as "5 1".')
    ]
    fen: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Set up this position, on a board that reads FEN."),
    ]


class OpeningFlags(TypedDict):
    """How the games of a pair of players are varied, as the library's keywords."""

    opening_plies: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            max=MAX_OPENING_PLIES,
            help="Open each pair of games with N random moves. By default `play` has none, and "
            "other commands a few to suit the board.",
        ),
    ]
    openings: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Open each pair of games from a book: moves, FEN, EPD, PGN or PDN, also as .gz or "
            ".zip. Its options are as in FILE:order=random,plies=8.",
        ),
    ]


def _flag(name: str, annotation: object, default: object = None) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def _limit_flags() -> Iterator[inspect.Parameter]:
    for name, description in DESCRIPTIONS.items():
        if not description.has_flag:
            continue
        spelling = f"--{key_of(name)}"
        if description.opposite_flag:
            spelling += f"/{description.opposite_flag}"
        least, most = description.bounds
        option = typer.Option(
            spelling, metavar=description.metavar, min=least, max=most, help=description.help
        )
        kind = description.written_as | None
        yield _flag(name, Annotated[kind, option], getattr(MatchSettings, name))


_GROUPS: dict[type, list[inspect.Parameter]] = {
    Limits: list(_limit_flags()),
    Start: [
        _flag("opening", Start.__annotations__["opening"], default=""),
        _flag("fen", Start.__annotations__["fen"]),
    ],
    OpeningFlags: [
        _flag(name, annotation) for name, annotation in OpeningFlags.__annotations__.items()
    ],
}


def with_groups(*, without: Collection[str] = ()) -> Callable[[Command], Command]:
    """Give a command a group of flags for each parameter whose type is one of `_GROUPS`.

    The parameter receives the group's values in a dict, to pass on to the library with `**`.
    `without` names any keywords that mean nothing to this command.
    """

    def decorate(command: Command) -> Command:
        groups: dict[str, list[str]] = {}
        parameters = []
        for parameter in inspect.signature(command).parameters.values():
            if isinstance(parameter.annotation, type) and parameter.annotation in _GROUPS:
                group = [each for each in _GROUPS[parameter.annotation] if each.name not in without]
                groups[parameter.name] = [each.name for each in group]
                parameters += group
            else:
                parameters.append(parameter)

        @functools.wraps(command)
        def run(**values: object) -> None:
            grouped = {}
            for group_name, names in groups.items():
                grouped[group_name] = {name: values.pop(name) for name in names}
            command(**values, **grouped)

        # Typer finds a command's flags in its signature and its annotations.
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {each.name: each.annotation for each in parameters}
        return run

    return decorate
