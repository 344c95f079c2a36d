"""How much of a limit an engine may be told that it has."""

_MARGIN_SECONDS = 0.05


def usable(seconds: float) -> float:
    """Less than `seconds`, by enough for an engine to notice the time and send its move."""
    return seconds - min(_MARGIN_SECONDS, seconds / 4)
