import abacus


def choose_move(turn):
    return abacus.first(turn.board.legal_moves())
