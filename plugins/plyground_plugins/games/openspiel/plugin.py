"""The board `openspiel`, its quick random games, and the command that lists its games."""

import json
from collections.abc import Hashable, Sequence
from inspect import Parameter, Signature
from random import Random
from typing import TYPE_CHECKING, Annotated

from plyground import (
    Board,
    GameInfo,
    Move,
    RegisterBoard,
    RegisterCommand,
    Spec,
    SpecError,
    hookimpl,
)
from plyground_plugins.games.openspiel.parameters import PARAMETERS, Value, parameter_types

if TYPE_CHECKING:
    from plyground import Played
    from plyground_plugins.games.openspiel.board import OpenSpiel

_TYPES = parameter_types()
_MAX_PLAYOUT_PLIES = 600  # some games never end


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


class OpenSpielPlayout:
    """Plays on one state in place, as copying it and naming its moves would cost ten times more."""

    def move_keys(self, board: "OpenSpiel", moves: Sequence[Move]) -> Sequence[Hashable]:
        """OpenSpiel's number for each of these legal moves."""
        actions = dict(zip(board.legal_moves(), board.state().legal_actions(), strict=True))
        return [actions[move] for move in moves]

    def run(self, board: "OpenSpiel", rng: Random, played: "Played") -> float:
        """Side 0's points in one random game, whose moves are added to `played`."""
        state = board.state()
        draw = rng.random
        side_0 = state.current_player() ^ board.to_move()  # as OpenSpiel numbers its players
        plies_left = state.get_game().max_game_length() - len(board.actions)
        for _ in range(min(_MAX_PLAYOUT_PLIES, plies_left)):
            legal = state.legal_actions()
            if not legal:
                break
            action = legal[int(draw() * len(legal))]
            played[state.current_player() ^ side_0].append(action)
            state.apply_action(action)
        gain = state.returns()[side_0]
        if gain == 0:
            return 0.5
        return 1.0 if gain > 0 else 0.0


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
