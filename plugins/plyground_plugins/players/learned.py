"""The player that plays by a trained model."""

from plyground import RegisterPlayer, hookimpl


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    """No model can be loaded yet."""
