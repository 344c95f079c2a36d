"""Comparing what a release printed of a sample store with what is printed now."""

# The keys are promised, but their values are prose, estimates, or depend on the machine.
LOOSE = {
    *("comparison", "elo", "elo_low", "elo_high", "questions"),
    *("message", "traceback", "position", "reproduce", "help", "origin"),
    *("times", "infos", "llr"),
}


def differences(released, now, path=""):
    """Where `now` has lost or changed something of `released`. New keys are welcome."""
    if isinstance(released, dict) and isinstance(now, dict):
        for key, value in released.items():
            if key not in now:
                yield f"{path}/{key} is gone"
            elif key not in LOOSE or type(value) is not type(now[key]):
                yield from differences(value, now[key], f"{path}/{key}")
    elif isinstance(released, list) and isinstance(now, list) and len(released) == len(now):
        for index, pair in enumerate(zip(released, now, strict=True)):
            yield from differences(*pair, f"{path}/{index}")
    elif (type(released), released) != (type(now), now):
        yield f"{path} was {released!r}, and is {now!r}"
