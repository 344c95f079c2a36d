"""A bot for any board: play the move that leaves the best position, by the board's own guess."""

from plyground import Choice, Move, Turn


def choose_move(turn: Turn) -> Choice:
    def worth(move: Move) -> float:
        after = turn.board.play(move)
        if outcome := after.outcome():
            return {turn.side: 2, None: 0}.get(outcome.winner, -2)
        # evaluate() speaks for the side to move, which is not always the opponent.
        return after.evaluate() * (1 if after.to_move() == turn.side else -1)

    moves = list(turn.board.legal_moves())
    turn.rng.shuffle(moves)  # so that ties are broken at random
    move = max(moves, key=worth)
    return Choice(move, {"worth": round(worth(move), 2)})
