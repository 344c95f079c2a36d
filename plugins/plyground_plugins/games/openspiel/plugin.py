"""The board `openspiel`, and the command that lists its games."""

import json
from collections.abc import Sequence
from inspect import Parameter, Signature
from typing import Annotated, Any

from plyground import (
    Board,
    Encoding,
    GameInfo,
    RegisterBoard,
    RegisterCommand,
    Spec,
    SpecError,
    hookimpl,
)
from plyground_plugins.games.openspiel.parameters import PARAMETERS, Value, parameter_types
from plyground_plugins.games.openspiel.playout import OpenSpielPlayout

_TYPES = parameter_types()


def openspiel(game: str, **parameters: Value | None) -> Board:
    """Games from the research library OpenSpiel, such as Go, Hex, shogi and mancala."""
    from plyground_plugins.games.openspiel.board import OpenSpiel  # most runs never need it

    given = sorted((name, value) for name, value in parameters.items() if value is not None)
    return OpenSpiel.after(game, tuple(given))


# A factory's options are read from its signature. Here they are those of all the games together.
openspiel.__signature__ = Signature(  # type: ignore[attr-defined]
    [Parameter("game", Parameter.POSITIONAL_OR_KEYWORD, annotation=str)]
    + [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=_TYPES[name])
        for name in sorted(_TYPES)
    ]
)


def encoding(start: Any) -> Encoding:
    """The game's own tensors."""
    # It needs numpy.
    from plyground_plugins.games.openspiel.learning.encoding import OpenSpielEncoding

    return OpenSpielEncoding(start)


def family() -> Sequence[GameInfo]:
    """Every game, with its rules and its own options."""
    from plyground_plugins.games.openspiel.games import listed  # most runs never need it

    return listed()


def list_games(as_json: bool) -> None:
    """Print each game, with the values that its parameters may have."""
    from plyground.terminal import say  # here, since bots' processes load this module too

    games = {Spec.parse(game.spec).options["game"]: game for game in family()}
    for game in games.values():
        if game.problem:
            raise SpecError(game.problem)
    if as_json:
        say(json.dumps({"games": [_as_json(*each) for each in games.items()]}), wrap=False)
        return
    for name, game in games.items():
        say(f"{name:<22}{game.title}")
        for option in game.options.values():
            say(f"    {option}")
    say(f"\n{len(games)} games. Choose one like this: --board openspiel:game=hex,board_size=7")
    say("For a game's rules: plyground plugins openspiel:game=hex")


def _as_json(name: str, game: GameInfo) -> dict[str, object]:
    takes = {key: allowed.words for key, allowed in PARAMETERS.get(name, {}).items()}
    return {"game": name, "title": game.title, "rules": game.rules, "parameters": takes}


@hookimpl
def register_boards(register: RegisterBoard) -> None:
    register(
        "openspiel",
        openspiel,
        title="OpenSpiel",
        order=90,
        later_options=_TYPES.keys(),
        playout=OpenSpielPlayout(),
        encoding=encoding,
        family=family,
    )


@hookimpl
def register_commands(register: RegisterCommand) -> None:
    from typer import Option  # here, since bots' processes load this module too

    def command(
        as_json: Annotated[bool, Option("--json", help="Print JSON.")] = False,
    ) -> None:
        """List the games that come from OpenSpiel.

        \b
        Example:
          plyground openspiel
        """
        list_games(as_json)

    register("openspiel", command)
