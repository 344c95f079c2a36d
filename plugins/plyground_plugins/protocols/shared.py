"""What all the protocols share."""

import logging

from plyground import PlygroundError

log = logging.getLogger("plyground")

LARGEST_NUMBER = 2**31 - 1
"""Engines read their limits into 32-bit integers."""

_MARGIN_SECONDS = 0.05


def usable(seconds: float) -> float:
    """Take enough off `seconds` for an engine to notice the time and send its move."""
    return seconds - min(_MARGIN_SECONDS, seconds / 4)


def complaint(error: PlygroundError) -> str:
    """One line for our engine's caller. Any more, such as a traceback, goes to standard error."""
    first_line, _, details = str(error).partition("\n")
    if details:
        log.warning("%s", error)
    return first_line
