"""The board `openspiel`, its quick random games, and the command that lists its games."""

import json
from collections.abc import Hashable, Sequence
from inspect import Parameter, Signature
from random import Random
from typing import TYPE_CHECKING, Annotated

from plyground import Board, Move, RegisterBoard, RegisterCommand, hookimpl
from plyground_plugins.games.openspiel.parameters import PARAMETERS, Value, parameter_types

if TYPE_CHECKING:
    from plyground import Played
    from plyground_plugins.games.openspiel.board import OpenSpiel

_TYPES = parameter_types()
_MAX_PLAYOUT_PLIES = 600  # some games never end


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
