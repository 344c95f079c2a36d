"""The player that every other should beat."""

from plyground import Move, Player, RegisterPlayer, Turn, hookimpl


def choose_move(turn: Turn) -> Move:
    """Play any legal move."""
    return turn.rng.choice(turn.board.legal_moves())


def random_player() -> Player:
    """Plays any legal move."""
    return choose_move


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register("random", random_player)
