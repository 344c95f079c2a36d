"""The player that every other should beat."""

from plyground import Move, Player, RegisterPlayer, Turn, hookimpl


def choose_move(turn: Turn) -> Move:
    """Play any legal move."""
    moves = turn.board.legal_moves()
    if len(moves) == 1:
        return moves[0]  # seeding the turn's generator takes longer than all the rest
    return turn.rng.choice(moves)


def random_player() -> Player:
    """Plays any legal move."""
    return choose_move


@hookimpl
def register_players(register: RegisterPlayer) -> None:
    register("random", random_player, title="Random", order=20)
