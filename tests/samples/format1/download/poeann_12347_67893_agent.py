def choose_move(turn):
    return turn.board.legal_moves()[-1]
