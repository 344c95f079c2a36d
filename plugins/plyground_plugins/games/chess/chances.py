"""Between chess programs' centipawns, and a score that is the result to expect, from -1 to 1."""

import math

_SCORE_SCALE = 400
"""A lead of this many centipawns is a score of tanh(1), or about seven points in eight."""

_SUREST_SCORE = 0.999


def score_of(centipawns: int) -> float:
    """The result that such a lead foretells."""
    return math.tanh(centipawns / _SCORE_SCALE)


def centipawns_of(score: float) -> int:
    """The lead that foretells such a result."""
    return round(_SCORE_SCALE * math.atanh(max(-_SUREST_SCORE, min(_SUREST_SCORE, score))))
