"""A guess at who is winning, in hundredths of a pawn, and an order in which to try moves."""

import chess

_WORTH = (0, 100, 310, 325, 500, 950, 2000)  # by python-chess's piece type; 0 is no piece
_CENTRE = chess.BB_CENTER
_MIDDLE = 0x00003C3C3C3C0000  # c3 to f6
_RIM = chess.BB_BACKRANKS | chess.BB_FILE_A | chess.BB_FILE_H
_CASTLED = chess.BB_BACKRANKS & ~(chess.BB_FILE_D | chess.BB_FILE_E | chess.BB_FILE_F)
_ADVANCE = (2, 5, 12, 25, 50)  # for a pawn on its third to seventh rank
_ENDGAME = 1400  # with less than this in pieces, a side can hardly hunt a king


def lead(position: chess.Board) -> int:
    """How far the side to move is ahead."""
    mover = position.turn
    mine = _piece_material(position, mover)
    theirs = _piece_material(position, not mover)
    score = mine - theirs
    score += _placement(position, mover, theirs) - _placement(position, not mover, mine)
    if abs(mine - theirs) >= _WORTH[chess.ROOK] - 50 and min(mine, theirs) < _ENDGAME:
        score += _mop_up(position, mover) if mine > theirs else -_mop_up(position, not mover)
    return score + _best_capture(position)


def move_priority(position: chess.Board, move: chess.Move) -> int:
    """Higher for moves to try first: promotions, and taking a big piece with a small one."""
    gain = _WORTH[position.piece_type_at(move.to_square) or 0] + _WORTH[move.promotion or 0]
    if gain:
        return 10 * gain - (position.piece_type_at(move.from_square) or 0)
    return (_MIDDLE >> move.to_square & 1) - (_MIDDLE >> move.from_square & 1)


def _piece_material(position: chess.Board, colour: chess.Color) -> int:
    """What a side's pieces are worth, without its pawns and its king."""
    own = position.occupied_co[colour]
    return (
        _WORTH[chess.KNIGHT] * (own & position.knights).bit_count()
        + _WORTH[chess.BISHOP] * (own & position.bishops).bit_count()
        + _WORTH[chess.ROOK] * (own & position.rooks).bit_count()
        + _WORTH[chess.QUEEN] * (own & position.queens).bit_count()
    )


def _placement(position: chess.Board, colour: chess.Color, rival_pieces: int) -> int:
    """The pawns, and what the pieces gain by where they stand."""
    own = position.occupied_co[colour]
    pawns = own & position.pawns
    king = own & position.kings
    minors = own & (position.knights | position.bishops)
    ranks = chess.BB_RANKS[2:7] if colour else chess.BB_RANKS[5:0:-1]
    advance = sum(
        (pawns & rank).bit_count() * bonus for rank, bonus in zip(ranks, _ADVANCE, strict=True)
    )
    score = (
        _WORTH[chess.PAWN] * pawns.bit_count()
        + 18 * (pawns & _CENTRE).bit_count()
        + 10 * (minors & _MIDDLE).bit_count()
        - 16 * (minors & _RIM).bit_count()
    )
    if rival_pieces < _ENDGAME:
        # The king is safe now, and should come out to fight.
        if king & _MIDDLE:
            score += 20
        elif king & _RIM:
            score -= 15
        return score + 3 * advance
    if king & _CASTLED:
        score += 35
    elif not king & chess.BB_BACKRANKS:
        score -= 30
    return score + advance


def _mop_up(position: chess.Board, hunter: chess.Color) -> int:
    """A mate needs the weak king at the edge with little room, and the strong king near it."""
    own, prey = position.king(hunter), position.king(not hunter)
    assert own is not None and prey is not None
    from_centre = abs(2 * chess.square_file(prey) - 7) + abs(2 * chess.square_rank(prey) - 7)
    flights = chess.scan_forward(chess.BB_KING_ATTACKS[prey])
    covered = sum(position.is_attacked_by(hunter, square) for square in flights)
    return 8 * from_centre - 9 * chess.square_manhattan_distance(own, prey) + 4 * covered + 100


def _best_capture(position: chess.Board) -> int:
    """What the mover can win at once. The search stops mid-exchange, so this stands in for it."""
    mover = position.turn
    best = 0
    for square in chess.scan_forward(position.occupied_co[not mover] & ~position.kings):
        if attackers := position.attackers_mask(mover, square):
            gain = _WORTH[position.piece_type_at(square) or 0]
            if gain > best and position.is_attacked_by(not mover, square):
                kinds = map(position.piece_type_at, chess.scan_forward(attackers))
                gain -= min(_WORTH[kind or 0] for kind in kinds)
            best = max(best, gain)
    return best * 9 // 10
