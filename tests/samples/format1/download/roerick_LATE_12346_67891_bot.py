def choose_move(turn):
    return turn.rng.choice(turn.board.legal_moves())
