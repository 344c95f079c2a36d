"""A bot for any board: play the move that leaves the best position, by the board's own guess."""

from plyground import Choice, Move, Turn


def choose_move(turn: Turn) -> Choice:
    def worth(move: Move) -> float:
        after = turn.board.play(move)
        outcome = after.outcome()
        if outcome and outcome.winner is None:
            return 0
        if outcome:
            return 2 if outcome.winner == turn.side else -2  # beyond any guess
        # evaluate() speaks for the side to move, which is not always the opponent.
        if after.to_move() == turn.side:
            return after.evaluate()
        return -after.evaluate()

    moves = list(turn.board.legal_moves())
    turn.rng.shuffle(moves)  # so that ties are broken at random
    move = max(moves, key=worth)
    return Choice(move, {"worth": round(worth(move), 2)})
