"""The board `openspiel`, and the command that lists its games."""

import json
from inspect import Parameter, Signature
from typing import Annotated

from plyground import Board, RegisterBoard, RegisterCommand, hookimpl
from plyground_plugins.games.openspiel.parameters import PARAMETERS, Value, parameter_types
from plyground_plugins.games.openspiel.playout import OpenSpielPlayout

_TYPES = parameter_types()


def openspiel(game: str, **parameters: Value | None) -> Board:
    """One of OpenSpiel's games. The command `plyground openspiel` lists them and their options."""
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


def list_games(as_json: bool) -> None:
    """Print each game, with the values that its parameters may have."""
    from plyground.terminal import say  # here, since bots' processes load this module too
    from plyground_plugins.games.openspiel.games import playable

    titles = playable()
    takes = {
        game: {name: allowed.words for name, allowed in PARAMETERS.get(game, {}).items()}
        for game in titles
    }
    if as_json:
        games = [
            {"game": game, "title": titles[game], "parameters": takes[game]} for game in titles
        ]
        say(json.dumps({"games": games}), wrap=False)
        return
    for game, title in titles.items():
        say(f"{game:<22}{title}")
        for name, words in takes[game].items():
            say(f"    {name}: {words}")
    say(f"\n{len(titles)} games. Choose one like this: --board openspiel:game=hex,board_size=7")


@hookimpl
def register_boards(register: RegisterBoard) -> None:
    register(
        "openspiel",
        openspiel,
        title="OpenSpiel",
        order=90,
        later_options=_TYPES.keys(),
        playout=OpenSpielPlayout(),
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
