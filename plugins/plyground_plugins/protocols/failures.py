"""What an engine of ours says when it cannot do as it is told."""

import logging

from plyground import PlygroundError

log = logging.getLogger("plyground")


def complaint(error: PlygroundError) -> str:
    """One line for the caller. Any more, such as a bot's traceback, goes to standard error."""
    first_line, _, details = str(error).partition("\n")
    if details:
        log.warning("%s", error)
    return first_line
