"""The player that picks the best way to play a board."""

from plyground import RegisterPlayer, hookimpl
from plyground_plugins.players.minimax import LEVELS, Minimax, _why_effort_varies


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register(
        "computer",
        Minimax,
        title="Computer",
        order=5,
        levels={number: level.description for number, level in LEVELS.items()},
        fixed_effort=_why_effort_varies,
    )
