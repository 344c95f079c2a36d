"""How much of its time an engine may be told that it has."""

LARGEST_NUMBER = 2**31 - 1
"""Engines read their limits into 32-bit integers."""

_MARGIN_SECONDS = 0.05


def usable(seconds: float) -> float:
    """Take enough off `seconds` for an engine to notice the time and send its move."""
    return seconds - min(_MARGIN_SECONDS, seconds / 4)
